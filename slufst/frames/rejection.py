"""Whether what was heard is a command at all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from slufst.frames.order import PhraseAlignment
from slufst.storage.upgrades import SINCE_2

# Thresholds, as shares of the median command's match. That for text is lower, since it may hold new words.
_SPEECH_BAR = 0.78
_LOWEST_SPEECH_BAR = 0.65
_TEXT_BAR = 0.4
_DOUBT = 0.03  # the scale of the logistic curve around a threshold
# The threshold on the mean match. On takes 0-24 of the spoken digits, under 5% of untrained words reach it.
_MEAN_BAR = 0.835
# With one example of a value, a model that leaves it out matches nothing, which says little about new commands.
_LEAST_TYPICAL_MATCH = 0.7
_REPEAT_COST = 3.0


@dataclass(frozen=True)
class CommandDetector:
    """A match of `bar` is as likely to be a command as not, and each `doubt` more multiplies the odds by e.

    `mean_bar` is a second such threshold, for the mean match, which tells untrained words apart better. The
    lower of the two margins counts.
    """

    bar: float
    doubt: float
    mean_bar: float | None = field(default=None, metadata=SINCE_2)

    def probability(self, alignment: PhraseAlignment) -> float:
        margin = alignment.match - self.bar
        if self.mean_bar is not None:
            margin = min(margin, alignment.mean_match - self.mean_bar)
        return float(expit(margin / self.doubt)) * math.exp(-_REPEAT_COST * alignment.repeats)


def learn_detector(held_out: Sequence[PhraseAlignment], speech: bool) -> CommandDetector:
    """Set the thresholds by how well the speaker's own commands match, and lower if those vary much."""
    poor, typical = np.percentile([alignment.match for alignment in held_out], (5, 50))
    typical = max(typical, _LEAST_TYPICAL_MATCH)
    doubt, lowest = float(_DOUBT * typical), _LOWEST_SPEECH_BAR * typical
    if not speech:
        return CommandDetector(float(_TEXT_BAR * typical), doubt)
    bar = np.clip(poor - 2 * doubt, lowest, _SPEECH_BAR * typical)
    poor, typical = np.percentile([alignment.mean_match for alignment in held_out], (10, 50))
    return CommandDetector(float(bar), doubt, float(max(lowest, min(poor, _MEAN_BAR * typical))))
