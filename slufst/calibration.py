"""From the search's posteriors, which know only the paths in the lattice, to the probability of being right."""

import math
from collections.abc import Sequence
from typing import NamedTuple

_SUREST = 1 - 1e-4
_LEAST_VARIANCE, _MOST_VARIANCE = 0.05, 3.0


class Curve(NamedTuple):
    """A line through log odds, shifted by the doubt in the rest of the utterance: errors come in company."""

    slope: float = 1.0
    offset: float = 0.0
    per_doubt: float = 0.0

    def apply(self, posterior: float, doubt: float = 0.0) -> float:
        odds = self.offset + self.slope * log_odds(posterior) + self.per_doubt * doubt
        return 1 / (1 + math.exp(min(700.0, -odds)))


class Calibration(NamedTuple):
    concept: Curve = Curve()
    utterance: Curve = Curve()


def doubt_of(posteriors: Sequence[float]) -> float:
    """The log of the variance of the number of concepts, were they independent; from 0, for none, up to a ceiling."""
    variance = sum([posterior * (1 - posterior) for posterior in posteriors if posterior < 1])
    return math.log(1 + min(variance, _MOST_VARIANCE) / _LEAST_VARIANCE)


def log_odds(posterior: float) -> float:
    """Clipped, since a beam leaves posteriors of exactly one."""
    posterior = _SUREST if posterior > _SUREST else posterior if posterior > 1 - _SUREST else 1 - _SUREST
    return math.log(posterior / (1 - posterior))
