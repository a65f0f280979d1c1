"""From the search's posteriors, which know only the paths in the lattice, to the probability of being right."""

import math
from typing import NamedTuple

from slufst._plumbing.arrays import Floats
from slufst._plumbing.jit import lean_kernel

_SUREST = 1 - 1e-4
_LEAST_VARIANCE, _MOST_VARIANCE = 0.05, 3.0


class Curve(NamedTuple):
    """A line through log odds, shifted by the doubt in the rest of the utterance: errors come in company."""

    slope: float = 1.0
    offset: float = 0.0
    per_doubt: float = 0.0


class Calibration(NamedTuple):
    concept: Curve = Curve()
    utterance: Curve = Curve()


@lean_kernel
def calibrated(curve: Floats, posterior: float, doubt: float) -> float:
    """The confidence that a Curve, as an array, gives a posterior."""
    odds = curve[0] * log_odds(posterior) + curve[1] + curve[2] * doubt
    return 1 / (1 + math.exp(min(700.0, -odds)))


@lean_kernel
def doubt_of(posteriors: Floats) -> float:
    """The log of the variance of the number of concepts, were they independent; from 0, for none, up to a ceiling."""
    variance = 0.0
    for posterior in posteriors:
        variance += posterior * max(0.0, 1 - posterior)
    return math.log(1 + min(variance, _MOST_VARIANCE) / _LEAST_VARIANCE)


@lean_kernel
def log_odds(posterior: float) -> float:
    """Clipped, since a beam leaves posteriors of exactly one."""
    posterior = _SUREST if posterior > _SUREST else posterior if posterior > 1 - _SUREST else 1 - _SUREST
    return math.log(posterior / (1 - posterior))
