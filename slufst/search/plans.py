"""The weights and beams of each pass of the search."""

from functools import lru_cache
from typing import Literal, TypeAlias

from slufst.jit.pinning import pinned
from slufst.search.machine import Beams, Plan
from slufst.search.weights import Weights
from slufst.search.words import HMM_ROW, LM_ROW

BEAM = 13.0
# Each pass's beams, as shares of that one. The first has only a rough look-ahead, and the last has exact costs.
LANGUAGE_BEAMS = Beams(search=1.38, node=0.77, opening=1.0, kept=1.0)
CONCEPT_BEAMS = {
    "lattice": Beams(search=1.0, node=0.62, opening=0.93, kept=0.62),
    "listing": Beams(search=1.0, node=0.46, opening=0.7, kept=0.62),
    "strings": Beams(search=1.0, node=0.62, opening=0.62, kept=0.62),
}
LISTING_SHARE = 0.74  # passes that only choose word strings need less
LEAST_FIRST_HMM = 0.8
_WIDER = 1.5  # the first of two LMs prunes alone, so it gets more room

# What a pass over concepts is for: a lattice's answer, its best word strings for a tagger, or the answer among those.
Purpose: TypeAlias = Literal["lattice", "listing", "strings"]

_NO_SHARES = Weights(*[0.0] * len(Weights._fields))


@lru_cache(maxsize=64)
def language_plans(
    weights: Weights, integrated: bool, has_lm: bool, fusion: float, beam: float
) -> list[tuple[bool, Plan]]:
    """The passes of the word LM and of a fused LM, the weightier first, each after whether it is the fused one.

    The first stands in, for pruning, for all the language that is yet to come, the HMM's too.
    """
    weights = _with_fusion(weights, integrated, fusion)
    weights = weights._replace(word_lm=weights.word_lm + weights.hmm * integrated)
    shares = {False: _NO_SHARES._replace(word_lm=1.0, language=0.0 if has_lm else 1 - fusion)}
    if fusion:
        shares[True] = _NO_SHARES._replace(language=fusion)
    scales = {fused: sum(weight * share for weight, share in zip(weights, own)) for fused, own in shares.items()}
    first, *second = sorted(scales, key=lambda fused: -scales[fused])
    beams = LANGUAGE_BEAMS.times(beam)
    plans = [(first, _plan(LM_ROW, weights, shares[first], sum(scales.values()), beams.times(_WIDER ** len(second))))]
    return plans + [(fused, _plan(LM_ROW, weights, shares[fused], scales[fused], beams)) for fused in second]


@lru_cache(maxsize=64)
def concept_plan(weights: Weights, integrated: bool, purpose: Purpose, fusion: float, beam: float) -> Plan:
    weights = _with_fusion(weights, integrated, fusion)
    if purpose == "listing":  # before the tagger has spoken, the HMM alone must tell concepts apart
        raised = max(0.0, LEAST_FIRST_HMM - weights.hmm)
        weights = weights._replace(word_lm=weights.word_lm - raised, hmm=weights.hmm + raised)
    return _plan(HMM_ROW, weights, _NO_SHARES._replace(hmm=1.0), weights.hmm, CONCEPT_BEAMS[purpose].times(beam))


def _with_fusion(weights: Weights, integrated: bool, fusion: float) -> Weights:
    """A fused LM takes its share of the weight of language as a whole, which stays as it was tuned."""
    fused = fusion * (weights.word_lm + weights.hmm * integrated)
    return weights._replace(language=weights.language + fused, word_lm=weights.word_lm - fused)


def _plan(column: int, weights: Weights, shares: Weights, scale: float, beams: Beams) -> Plan:
    return pinned(Plan(column, tuple(map(float, weights)), tuple(map(float, shares)), float(scale), beams))
