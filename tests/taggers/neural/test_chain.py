import itertools

import pytest
import torch

from slufst.taggers.neural.crf_layer import CrfLayer

TAGS, LENGTHS = 5, (4, 1, 3)


def path_probabilities(chain, scores):
    """Every valid tagging of one sentence, by enumeration."""
    totals = {}
    for path in itertools.product(range(TAGS), repeat=len(scores)):
        pairs = list(itertools.pairwise((0, *path)))
        if all(tag in (0, 1, 3) or before in (tag - 1, tag) for before, tag in pairs):
            totals[path] = sum(chain.pairs[pair] + row[pair[1]] for pair, row in zip(pairs, scores))
    return dict(zip(totals, torch.stack(list(totals.values())).softmax(0)))


@pytest.fixture
def problem():
    random = torch.Generator().manual_seed(0)
    chain = CrfLayer(TAGS).requires_grad_(False)
    chain.pairs.normal_(generator=random)
    return chain, 2 * torch.randn(3, 4, TAGS, generator=random), torch.arange(4) < torch.tensor(LENGTHS)[:, None]


def test_marginals_equal_enumeration(problem):
    chain, scores, present = problem
    for row, costs, length in zip(scores, chain.costs(scores, present), LENGTHS):
        expected = torch.zeros(length, TAGS)
        for path, probability in path_probabilities(chain, row[:length]).items():
            expected[range(length), path] += probability
        torch.testing.assert_close((-costs[:length]).exp(), expected)


def test_loss_equals_enumeration(problem):
    chain, scores, present = problem
    paths = [(0, 1, 2, 3), (3,), (3, 4, 4)]
    tags = torch.tensor([path + (0,) * (4 - len(path)) for path in paths])
    expected = -sum(path_probabilities(chain, row[: len(path)])[path].log() for row, path in zip(scores, paths))
    torch.testing.assert_close(chain.loss(scores, present, tags), expected)


def test_extreme_scores_give_finite_costs(problem):
    chain, scores, present = problem
    assert chain.costs(1000 * scores, present).isfinite().all()
