import itertools

import numpy as np
import pytest
from scipy.special import logsumexp

from slufst.errors import UsageError
from slufst.frames import inference
from slufst.frames.inference import Factor, MarkovNetwork


def random_network(random):
    sizes = random.integers(1, 5, random.integers(1, 7))
    factors = []
    for _ in range(random.integers(7)):
        scope = tuple(sorted(set(random.integers(len(sizes), size=3).tolist())))
        table = random.normal(size=sizes[list(scope)])
        factors.append(Factor(scope, np.where(random.random(table.shape) < 0.2, -np.inf, table)))
    return [3 * random.normal(size=size) for size in sizes], factors


def enumerate_frames(unary, factors):
    scores = np.zeros([len(potential) for potential in unary])
    for frame in np.ndindex(scores.shape):
        scores[frame] = sum(potential[value] for potential, value in zip(unary, frame))
        scores[frame] += sum(table[tuple(frame[variable] for variable in scope)] for scope, table in factors)
    return scores


@pytest.mark.parametrize("seed", range(60))
def test_against_enumeration(seed):
    unary, factors = random_network(np.random.default_rng(seed))
    scores, network = enumerate_frames(unary, factors), MarkovNetwork(unary, factors)
    frame, score = network.best()
    assert network.exact
    assert score == pytest.approx(scores.max()) == scores[frame]
    if score > -np.inf:
        marginals, log_partition = network.marginals()
        assert log_partition == pytest.approx(logsumexp(scores))
        for variable, marginal in enumerate(marginals):
            joint = np.moveaxis(np.exp(scores - log_partition), variable, 0)
            np.testing.assert_allclose(marginal, joint.reshape(len(marginal), -1).sum(1), atol=1e-12)


def all_different(count, size):
    return [Factor(pair, np.where(np.eye(size), -np.inf, 0)) for pair in itertools.combinations(range(count), 2)]


def test_a_large_network_keeps_its_likely_values_and_obeys_hard_factors(monkeypatch):
    unary = [np.array([0.0, -9, 5, -9, 4, -9, 3, -9])] * 3
    exact = MarkovNetwork(unary, all_different(3, 8))
    monkeypatch.setattr(inference, "MAX_EXACT_TABLE", 64)
    narrow = MarkovNetwork(unary, all_different(3, 8))
    assert not narrow.exact
    assert sorted(narrow.best()[0]) == [2, 4, 6]
    np.testing.assert_allclose(narrow.marginals()[0], exact.marginals()[0], atol=1e-4)


def test_a_long_chain_is_exact_and_a_huge_clique_is_refused():
    chain = [Factor((variable, variable + 1), np.eye(20)) for variable in range(29)]
    assert MarkovNetwork([np.zeros(20)] * 30, chain).exact
    with pytest.raises(UsageError, match="tie 30 variables"):
        MarkovNetwork([np.zeros(20)] * 30, all_different(30, 20))
