"""Whether what was heard is a command at all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from slufst.frames.order import PhraseAlignment

# Shares of a typical command's match. The bar is lower for text, which may well hold a few new words.
_SPEECH_BAR = 0.78
_LOWEST_SPEECH_BAR = 0.65
_TEXT_BAR = 0.4
_DOUBT = 0.03
# With one example of a value, a model that leaves it out matches nothing, which says little about new commands.
_LEAST_TYPICAL_MATCH = 0.7
_REPEAT_COST = 3.0


@dataclass(frozen=True)
class CommandDetector:
    """A match of `bar` is as likely to be a command as not, and each `doubt` more multiplies the odds by e."""

    bar: float
    doubt: float

    def probability(self, alignment: PhraseAlignment) -> float:
        return float(expit((alignment.match - self.bar) / self.doubt)) * math.exp(-_REPEAT_COST * alignment.repeats)


def learn_detector(held_out: Sequence[PhraseAlignment], speech: bool) -> CommandDetector:
    """Set the bar by how well the speaker's own commands match, and lower for one whose commands vary much."""
    poor, typical = np.percentile([alignment.match for alignment in held_out], (5, 50))
    typical = max(typical, _LEAST_TYPICAL_MATCH)
    bar = np.clip(poor - 2 * _DOUBT * typical, _LOWEST_SPEECH_BAR * typical, _SPEECH_BAR * typical)
    return CommandDetector(float(bar if speech else _TEXT_BAR * typical), float(_DOUBT * typical))
