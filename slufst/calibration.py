"""From the search's posteriors, which know only the paths in the lattice, to the probability of being right."""

import math
from typing import NamedTuple

_SUREST = 1 - 1e-4


class Curve(NamedTuple):
    """A line through log odds."""

    slope: float = 1.0
    offset: float = 0.0

    def apply(self, posterior: float) -> float:
        return 1 / (1 + math.exp(min(700.0, -self.offset - self.slope * log_odds(posterior))))


class Calibration(NamedTuple):
    concept: Curve = Curve()
    utterance: Curve = Curve()


def log_odds(posterior: float) -> float:
    """Clipped, since a beam leaves posteriors of exactly one."""
    posterior = _SUREST if posterior > _SUREST else posterior if posterior > 1 - _SUREST else 1 - _SUREST
    return math.log(posterior / (1 - posterior))
