"""The weights and calibrations of a model that nothing has tuned, and from which tuning starts."""

from slufst.decoding.parts import tuning_key
from slufst.lattice.lattice import OWN_LM
from slufst.search.calibration import Calibration, Curve
from slufst.search.weights import Weights


def _by_key(integrated: Weights, integrated_with_lm: Weights, sequential: Weights) -> dict[str, Weights]:
    return {
        tuning_key("integrated", ""): integrated,
        tuning_key("integrated", OWN_LM): integrated_with_lm,
        tuning_key("sequential", ""): sequential,
        tuning_key("sequential", OWN_LM): Weights(),  # the recogniser's own best path
    }


HMM_WEIGHTS = _by_key(
    Weights(acoustic=0.9, word_lm=-0.7, posterior_lm=0.2, hmm=0.9, words=-0.7),
    Weights(acoustic=0.9, language=0.7, word_lm=-0.35, hmm=0.8, words=-0.7, concepts=-0.3),
    Weights(posterior_lm=0.3, hmm=1.0, words=-0.7),
)
CRF_WEIGHTS = _by_key(
    Weights(acoustic=0.9, word_lm=-0.4, posterior_lm=0.2, hmm=0.5, tagger=0.8, words=-0.4, concepts=-0.6),
    Weights(acoustic=0.85, language=0.7, word_lm=-0.15, hmm=0.55, tagger=0.8, words=-0.7, concepts=-0.7),
    Weights(posterior_lm=0.3, hmm=0.5, tagger=0.7, words=-0.7, concepts=-0.6),
)
# Chosen on the coffee and hotel lattices.
_FROM_GRAMMAR = Weights(language=0.2, word_lm=0.3, posterior_lm=0.35, hmm=0.7, words=-0.5, concepts=-1.0)
GRAMMAR_WEIGHTS = _by_key(_FROM_GRAMMAR, _FROM_GRAMMAR._replace(language=0.6), HMM_WEIGHTS["sequential"])

# Fitted on the dev sets of ATIS and SNIPS, and rounded.
HMM_CALIBRATIONS = {
    "text": Calibration(Curve(0.6, 0.1), Curve(0.65, -0.15)),
    "sequential": Calibration(Curve(0.35, -0.4), Curve(0.3, -1.3)),
    "integrated": Calibration(Curve(0.5, -0.25), Curve(0.65, -1.35)),
}
# Fitted on the coffee and hotel lattices, whose best path hides the recogniser's doubt. Elsewhere the review suffices.
GRAMMAR_CALIBRATIONS = {"sequential": Calibration(Curve(0.35, 0.4), Curve(0.35, -0.9))}
# The CRF and the HMM judge the same words, so together they are too sure; and a lattice may lack the right words.
CRF_CALIBRATIONS = {
    "text": Calibration(Curve(0.6, 0.0), Curve(0.75, -0.4)),
    "sequential": Calibration(Curve(0.4, -0.8), Curve(0.3, -1.2)),
    "integrated": Calibration(Curve(0.5, -0.5), Curve(0.55, -1.1)),
}
