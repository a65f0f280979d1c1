"""How badly an answer fits the sound. Its posterior cannot show that, since its rivals may all fit worse."""

from slufst._plumbing.arrays import Floats, Records
from slufst._plumbing.jit import kernel
from slufst.search.posteriors import best_path
from slufst.search.weights import ACOUSTIC

# Log odds lost for each nat of acoustic cost per word. Logistic regression gave 0.9 to 1.3 on coffee, Home
# Assistant's sentences and ATIS dev, but so much made wav2vec2's right answers too unsure.
MISFIT_WEIGHT = 0.75


@kernel
def with_misfit(curves: Floats, graph: Records) -> Floats:
    """`curves`, a Calibration as an array, shifted so that the odds of every posterior of `graph` are lowered first."""
    cost, words = 0.0, 1
    for index in best_path(graph).arcs:
        cost, words = cost + graph[index].scores[ACOUSTIC], words + (graph[index].word > 0)
    shifted = curves.copy()
    for curve in shifted:
        curve[1] -= curve[0] * MISFIT_WEIGHT * cost / words
    return shifted
