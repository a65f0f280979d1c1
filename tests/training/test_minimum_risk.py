import numpy as np
import pytest
from scipy import optimize, sparse

from slufst.search.weights import ACOUSTIC, HMM, SCORES, Weights
from slufst.training import minimum_risk
from slufst.training.lists import NbestList
from slufst.training.minimum_risk import fit_weights

FEATURES = 12
FREE = ("acoustic", "hmm", "words")


def random_lists(count, errors_of, seed=0):
    random, lists = np.random.default_rng(seed), []
    for size in random.integers(2, 7, count):
        scores, features = random.normal(size=(size, SCORES)), (random.random((size, FEATURES)) < 0.3).astype("f4")
        errors = errors_of(scores, features).astype(float)
        lists.append(NbestList(scores, random.normal(size=size) / 10, errors, sparse.csr_array(features)))
    return lists


def expected_errors(lists, weights, rescorer):
    masses = [np.exp(-(each.scores @ weights + each.rest + each.features @ rescorer)) for each in lists]
    return sum(own @ each.errors / own.sum() for own, each in zip(masses, lists))


def test_the_gradient_of_the_loss_equals_finite_differences(monkeypatch):
    minimize, losses = optimize.minimize, []

    def watched(loss, start, **options):
        losses.append((loss, start))
        return minimize(loss, start, **options)

    monkeypatch.setattr(minimum_risk.optimize, "minimize", watched)
    fit_weights(random_lists(20, lambda _, features: features[:, :3].sum(axis=1)), Weights(), FREE, np.zeros(FEATURES))
    loss, start = losses[0]
    for point in np.random.default_rng(1).normal(size=(3, len(start))):
        assert loss(point)[1] == pytest.approx(optimize.approx_fprime(point, lambda x: loss(x)[0], 1e-6), abs=1e-3)


def test_only_free_weights_move_and_toward_the_score_that_predicts_errors():
    lists, prior = random_lists(300, lambda scores, _: scores[:, HMM] > 0), Weights()
    weights, _ = fit_weights(lists, prior, FREE)
    assert weights.hmm > 2 * prior.hmm
    assert weights._replace(**{name: getattr(prior, name) for name in FREE}) == prior
    assert expected_errors(lists, weights, np.zeros(FEATURES)) < expected_errors(lists, prior, np.zeros(FEATURES))


def test_the_acoustic_weight_never_turns_negative():
    assert fit_weights(random_lists(300, lambda scores, _: scores[:, ACOUSTIC] < 0), Weights(), FREE)[0].acoustic > 0


def test_the_rescorer_learns_the_feature_of_errors_and_gains_on_new_lists():
    seen, new = (random_lists(200, lambda _, features: features[:, 5], seed) for seed in (0, 1))
    start = np.zeros(FEATURES, np.float32)
    weights, rescorer = fit_weights(seen, Weights(), FREE, start)
    assert rescorer.argmax() == 5
    assert not start.any()
    assert expected_errors(new, weights, rescorer) < 0.8 * expected_errors(new, Weights(), start)


@pytest.mark.parametrize("count", [0, 5])
def test_lists_that_offer_no_choice_change_nothing(count):
    assert fit_weights(random_lists(count, lambda scores, _: np.ones(len(scores))), Weights(), FREE) == (
        Weights(),
        None,
    )
