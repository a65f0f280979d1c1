"""The weights and calibrations for spelled posteriors, in a model that has not been tuned on any.

`posterior_lm` weighs the prices that the speller puts on unknown words.
"""

from typing import Literal, NamedTuple

from slufst.ctc.search_options import SearchOptions
from slufst.search.calibration import Calibration
from slufst.search.weights import Weights

type Family = Literal["grammar", "hmm", "crf"]


class CtcDefaults(NamedTuple):
    """`weights` and `calibrations` are keyed by mode."""

    weights: dict[str, Weights]
    calibrations: dict[str, Calibration]
    search: SearchOptions = SearchOptions(
        scale=0.6,
        beam=14.0,
        kept=8.0,
        alignment=1.0,
        blank=8.0,
        token=25.0,
        novelty=6.0,
        word_bonus=1.0,
        token_bonus=0.5,
        unknown_price=0.0,
        token_price=0.5,
        doubt_price=0.0,
    )


_SEQUENTIAL = Weights(acoustic=0.8, posterior_lm=1.0, words=-1.0)
_UNCALIBRATED = {"integrated": Calibration(), "sequential": Calibration()}

CTC_DEFAULTS: dict[Family, CtcDefaults] = {
    "grammar": CtcDefaults(
        {
            "integrated": Weights(acoustic=0.5, language=0.3, posterior_lm=0.8, hmm=0.7, words=-0.5, concepts=-1.0),
            "sequential": _SEQUENTIAL,
        },
        _UNCALIBRATED,
    ),
    "hmm": CtcDefaults(
        {
            "integrated": Weights(acoustic=0.7, word_lm=-0.7, posterior_lm=1.0, hmm=0.8, words=-1.0),
            "sequential": _SEQUENTIAL,
        },
        _UNCALIBRATED,
    ),
    "crf": CtcDefaults(
        {
            "integrated": Weights(
                acoustic=0.8, word_lm=-0.4, posterior_lm=1.0, hmm=0.5, tagger=0.8, words=-1.0, concepts=-0.6
            ),
            "sequential": _SEQUENTIAL,
        },
        _UNCALIBRATED,
    ),
}
