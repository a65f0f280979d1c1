"""The weights and beams of each pass of the search."""

import math
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from slufst._plumbing.jit.pinning import pinned
from slufst.search.class_lm import Beams, ClassLm, ComposeOptions
from slufst.search.weights import Weights
from slufst.search.word_table import HMM_ROW, LM_ROW

BEAM = 13.0
# Each pass's beams, as shares of that one. The first has only a rough look-ahead, and the last has exact costs.
LANGUAGE_BEAMS = Beams(search=1.38, state=0.77, opening=1.0, kept=1.0)
CONCEPT_BEAMS = {
    "lattice": Beams(search=1.0, state=0.62, opening=0.93, kept=0.62),
    "nbest": Beams(search=1.0, state=0.46, opening=0.7, kept=0.62),
    "strings": Beams(search=1.0, state=0.62, opening=0.62, kept=0.62),
    "patterns": Beams(search=1.0, state=1.2, opening=1.0, kept=0.62),
}
NBEST_PASS_SHARE = 0.74  # passes that only choose word strings need less
LEAST_FIRST_HMM = 0.8
_WIDER = 1.5  # the first of two LMs prunes alone, so it gets more room

# What a pass over concepts is for: a lattice's answer, its best word strings for a tagger, or the answer among those.
# Patterns have one pass for all of these.
type Purpose = Literal["lattice", "nbest", "strings", "patterns"]

_NO_SHARES = Weights(*[0.0] * len(Weights._fields))


@lru_cache(maxsize=64)
def language_passes(
    weights: Weights, integrated: bool, has_lm: bool, fusion: float, beam: float
) -> list[tuple[bool, ComposeOptions]]:
    """The passes of the word LM and of a fused LM, as (is_fused, options) pairs, highest LM weight first.

    The first pass prunes with the summed weight of all the language models that follow, the HMM included.
    """
    weights = _with_fusion(weights, integrated, fusion)
    weights = weights._replace(word_lm=weights.word_lm + weights.hmm * integrated)
    shares = {False: _NO_SHARES._replace(word_lm=1.0, language=0.0 if has_lm else 1 - fusion)}
    if fusion:
        shares[True] = _NO_SHARES._replace(language=fusion)
    scales = {fused: sum(weight * share for weight, share in zip(weights, own)) for fused, own in shares.items()}
    first, *second = sorted(scales, key=lambda fused: -scales[fused])
    beams = LANGUAGE_BEAMS.times(beam)
    passes = [
        (first, _options(LM_ROW, weights, shares[first], sum(scales.values()), beams.times(_WIDER ** len(second))))
    ]
    return passes + [(fused, _options(LM_ROW, weights, shares[fused], scales[fused], beams)) for fused in second]


@lru_cache(maxsize=64)
def concept_pass(weights: Weights, integrated: bool, purpose: Purpose, fusion: float, beam: float) -> ComposeOptions:
    weights = _with_fusion(weights, integrated, fusion)
    if purpose == "nbest":  # before the tagger has spoken, the HMM alone must tell concepts apart
        raised = max(0.0, LEAST_FIRST_HMM - weights.hmm)
        weights = weights._replace(word_lm=weights.word_lm - raised, hmm=weights.hmm + raised)
    return _options(HMM_ROW, weights, _NO_SHARES._replace(hmm=1.0), weights.hmm, CONCEPT_BEAMS[purpose].times(beam))


@cache
def exact_pass() -> ComposeOptions:
    """No exact parse is pruned before its end."""
    beams = Beams(math.inf, math.inf, math.inf, CONCEPT_BEAMS["patterns"].kept * BEAM)
    return _options(HMM_ROW, Weights(hmm=1.0), _NO_SHARES._replace(hmm=1.0), 1.0, beams)


def favouring(class_lm: ClassLm, bonus: float, concepts: tuple[int, ...]) -> ClassLm:
    """`class_lm`, pinned, with a bonus for the first of each of `concepts` on a path. They may stand anywhere."""
    entries = class_lm.entries.copy()
    for rank, concept in enumerate(concepts):
        own = entries["concept"] == concept
        entries["bias"][own], entries["favour"][own] = -bonus, 1 << rank % 31
        entries["prior"][own & np.isinf(entries["prior"])] = bonus / 2  # free text, which nothing else finds alone
    return pinned(class_lm._replace(entries=entries))


def _with_fusion(weights: Weights, integrated: bool, fusion: float) -> Weights:
    """A fused LM takes its share of the weight of language as a whole, which stays as it was tuned."""
    fused = fusion * (weights.word_lm + weights.hmm * integrated)
    return weights._replace(language=weights.language + fused, word_lm=weights.word_lm - fused)


def _options(column: int, weights: Weights, shares: Weights, scale: float, beams: Beams) -> ComposeOptions:
    return pinned(ComposeOptions(column, tuple(map(float, weights)), tuple(map(float, shares)), float(scale), beams))
