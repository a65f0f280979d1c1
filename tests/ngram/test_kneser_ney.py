import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.errors import UsageError
from slufst.fst.automaton import step
from slufst.ngram.arpa import write_arpa
from slufst.ngram.kneser_ney import estimate


def zipf_sentences(count, seed):
    rng = random.Random(seed)
    vocabulary, weights = [f"w{rank}" for rank in range(150)], [1 / (rank + 1) ** 1.3 for rank in range(150)]
    return [rng.choices(vocabulary, weights, k=rng.randrange(8)) for _ in range(count)]


def assert_normalised(model):
    states, arcs = model.automaton
    for state in range(len(states)):
        mass = sum(math.exp(-step(states, arcs, state, label)[1]) for label in range(1, len(model.words)))
        assert mass + math.exp(-states["final"][state]) == pytest.approx(1, abs=1e-4)


@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", "<unk>"]), max_size=5), min_size=1), st.integers(1, 4))
def test_every_distribution_sums_to_one(sentences, order):
    assert_normalised(estimate(sentences, order))


def test_distributions_sum_to_one_with_estimated_discounts():
    assert_normalised(estimate(zipf_sentences(400, seed=0)))


def test_a_word_seen_in_many_contexts_beats_a_commoner_one_seen_in_one():
    model = estimate([["san", "francisco"]] * 10 + [[verb, "glasses"] for verb in ("wear", "buy", "lose", "mend")])
    assert model.cost(["new", "glasses", "new"]) < model.cost(["new", "francisco", "new"])


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_scores_equal_kenlm(order, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model = estimate(zipf_sentences(300, seed=1), order)
    write_arpa(model, tmp_path / "lm.arpa")
    oracle = kenlm.Model(str(tmp_path / "lm.arpa"))
    for sentence in zipf_sentences(300, seed=1) + zipf_sentences(300, seed=2):
        assert model.cost(sentence) == pytest.approx(-math.log(10) * oracle.score(" ".join(sentence)), abs=1e-3)


@pytest.mark.parametrize(("sentences", "order"), [(["a double room"], 3), ([["a", "room"]], 0)])
def test_unsplit_sentences_and_a_senseless_order_are_refused(sentences, order):
    with pytest.raises(UsageError):
        estimate(sentences, order)
