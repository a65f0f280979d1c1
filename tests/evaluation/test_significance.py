import itertools

import numpy as np
import pytest
from scipy import stats

from slufst.evaluation.significance import bootstrap_interval, paired_gain, paired_p_value


def test_interval_agrees_with_scipy():
    rng = np.random.default_rng(1)
    sizes = rng.integers(0, 8, 300)
    errors = rng.binomial(sizes, 0.3)
    expected = stats.bootstrap(
        (errors, sizes), lambda e, s, axis: 100 * e.sum(axis) / s.sum(axis), paired=True, method="percentile", rng=rng
    )
    assert bootstrap_interval(errors, sizes) == pytest.approx(expected.confidence_interval, abs=0.2)


@pytest.mark.parametrize("differences", [[1, 1, 2, -1, 0, 3, 1, 1, -2, 2], [-1] * 6, [1, -1], [0, 0], [4]])
def test_p_value_agrees_with_every_flip_of_signs(differences):
    sums = [np.dot(signs, differences) for signs in itertools.product([1, -1], repeat=len(differences))]
    exact = np.mean(np.abs(sums) >= abs(sum(differences)))
    assert paired_p_value(np.array(differences)) == pytest.approx(exact, abs=0.005)


def test_pairing_finds_a_gain_that_the_separate_intervals_hide():
    errors, sizes = np.tile([0, 9], 20), np.full(40, 10)
    assert bootstrap_interval(errors, sizes).high > bootstrap_interval(errors + 1, sizes).low
    gain = paired_gain(errors + 1, errors, sizes)
    assert (gain.points, gain.interval) == (10, (10, 10))
    assert gain.p_value < 0.001
