"""How far an error rate can be trusted. Utterances are taken as independent, and the draws are seeded."""

from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints

BOOTSTRAP_SAMPLES = 5_000
PERMUTATIONS = 100_000


class Interval(NamedTuple):
    low: float
    high: float


class Gain(NamedTuple):
    """By how many points one system's error rate is below another's on the same utterances."""

    points: float
    interval: Interval
    p_value: float


def bootstrap_interval(errors: Ints, sizes: Ints) -> Interval:
    """The 95% percentile interval of 100 · sum(errors) / sum(sizes), with one entry an utterance."""
    # Utterances with equal counts are interchangeable, so the cost does not grow with the corpus.
    kinds, counts = np.unique(np.column_stack([errors, sizes]), axis=0, return_counts=True)
    totals = np.random.default_rng(0).multinomial(len(errors), counts / len(errors), BOOTSTRAP_SAMPLES) @ kinds
    return Interval(*np.percentile(100 * totals[:, 0] / np.maximum(totals[:, 1], 1), [2.5, 97.5]).tolist())


def paired_p_value(differences: Ints) -> float:
    """The chance of a sum so far from zero if each difference could as well have the other sign."""
    magnitudes, counts = np.unique(np.abs(differences), return_counts=True)
    positive = np.random.default_rng(0).binomial(counts, 0.5, (PERMUTATIONS, len(counts)))
    extreme = np.count_nonzero(np.abs((2 * positive - counts) @ magnitudes) >= abs(differences.sum()))
    return float(extreme + 1) / (PERMUTATIONS + 1)


def paired_gain(baseline_errors: Ints, errors: Ints, sizes: Ints) -> Gain:
    differences = baseline_errors - errors
    points = 100 * int(differences.sum()) / max(int(sizes.sum()), 1)
    return Gain(points, bootstrap_interval(differences, sizes), paired_p_value(differences))
