"""The speller's options, and the weights and calibrations of a model that has not been tuned on CTC posteriors.

`posterior_lm` weighs the speller's prices. The values for grammars were chosen on coffee orders (Parakeet and
wav2vec2), half of Home Assistant's sentences, and ATIS dev as speech outside the domain; the others on ATIS dev.
"""

from typing import Literal, NamedTuple

from slufst.ctc.search_options import SearchOptions
from slufst.search.calibration import Calibration, Curve
from slufst.search.weights import Weights

type Family = Literal["grammar", "templates", "hmm", "crf"]


class CtcDefaults(NamedTuple):
    """`weights` and `calibrations` are keyed by mode."""

    search: SearchOptions
    weights: dict[str, Weights]
    calibrations: dict[str, Calibration]


# A grammar's patterns are stricter than the LM drawn from them, so its speller gives the acoustics less weight.
_WITH_GRAMMAR = SearchOptions(
    scale=0.54, token_bonus=1.65, unknown_price=-4.0, token_price=0.6, word_bonus=0.0, novelty=6.0, beam=9.0, kept=7.0
)
_WITH_CORPUS = SearchOptions(
    scale=0.75, token_bonus=1.6, unknown_price=0.0, token_price=0.5, word_bonus=2.0, novelty=7.0, beam=11.0, kept=9.0
)
_BEST_PATH_WITH_CORPUS = Weights(acoustic=0.75, posterior_lm=1.2, words=-2.0)

CTC_DEFAULTS: dict[Family, CtcDefaults] = {
    "grammar": CtcDefaults(
        _WITH_GRAMMAR,
        {
            "integrated": Weights(acoustic=0.6, language=0.5, posterior_lm=1.1, hmm=0.7, words=-0.1),
            "sequential": Weights(acoustic=0.5, posterior_lm=1.0),
        },
        {
            "integrated": Calibration(Curve(0.65, 1.6), Curve(0.6, 1.0)),
            "sequential": Calibration(Curve(0.62, -0.3), Curve(0.65, -0.9)),
        },
    ),
    # Chosen on the odd half of the commands in benchmarks/home.py. A wrong command does harm, so no curve has a bonus.
    "templates": CtcDefaults(
        _WITH_GRAMMAR._replace(unknown_price=-1.0, beam=13.0, kept=10.0, token=25.0),
        {
            "integrated": Weights(acoustic=0.75, language=0.05, posterior_lm=1.4, hmm=0.9, words=-0.5),
            "sequential": Weights(acoustic=0.5, posterior_lm=1.0),
        },
        {"integrated": Calibration(), "sequential": Calibration(Curve(0.62, -0.3), Curve(0.65, -0.9))},
    ),
    "hmm": CtcDefaults(
        _WITH_CORPUS,
        {
            "integrated": Weights(acoustic=0.6, word_lm=-0.95, posterior_lm=1.1, hmm=1.0, words=-2.0, concepts=-1.6),
            "sequential": _BEST_PATH_WITH_CORPUS,
        },
        {
            "integrated": Calibration(Curve(0.41, 1.45, -0.36), Curve(0.52, 0.25)),
            "sequential": Calibration(Curve(0.4, 0.3, -0.1), Curve(0.34, -0.4)),
        },
    ),
    "crf": CtcDefaults(
        _WITH_CORPUS,
        {
            "integrated": Weights(
                acoustic=0.52, word_lm=-0.7, posterior_lm=0.9, hmm=0.4, tagger=0.8, words=-2.0, concepts=-1.7
            ),
            "sequential": _BEST_PATH_WITH_CORPUS,
        },
        {
            "integrated": Calibration(Curve(0.36, 1.2, -0.38), Curve(0.49, 0.1)),
            "sequential": Calibration(Curve(0.35, 0.3), Curve(0.29, -0.4)),
        },
    ),
}
