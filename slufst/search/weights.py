"""The scores that stay apart during the search, and the vector that joins them."""

from typing import NamedTuple


class Weights(NamedTuple):
    """One weight for each score of a path. Every score is a cost, so lower is better.

    Attributes:
        acoustic: the lattice's acoustic cost, already under its format's scale.
        language: the lattice's own LM cost, else the model's word LM; mixed with a fused LM if there is one.
        word_lm: the model's word LM. A negative weight takes out the language that the HMM would count twice.
        posterior_lm: the LM cost that link posteriors imply, in a lattice that has no LM scores.
        hmm: the joint cost of words and concepts under the n-gram tagger and the phrase classes.
        tagger: the cost of the tags given the words, from the CRF or the neural tagger, less the bonus of `expect`.
        words: the number of words.
        concepts: the number of concepts.
        bias: what is not weighted: hesitations, the rescorer, the mass of merged paths.
    """

    acoustic: float = 1.0
    language: float = 1.0
    word_lm: float = 0.0
    posterior_lm: float = 0.0
    hmm: float = 0.5
    tagger: float = 1.0
    words: float = 0.0
    concepts: float = 0.0
    bias: float = 1.0


SCORES = len(Weights._fields)
ACOUSTIC, LANGUAGE, WORD_LM, POSTERIOR_LM, HMM, TAGGER, WORDS, CONCEPTS, BIAS = range(SCORES)
