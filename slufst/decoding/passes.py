"""The weights and beams of each pass of the search."""

import math
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from slufst._plumbing.jit.pinning import pinned
from slufst.search.class_lm import Beams, ClassLm, ComposeOptions
from slufst.search.weights import Weights
from slufst.search.word_table import HMM_ROW, LM_ROW

# What a pass is for:
#   lattice        an HMM's answer from a lattice
#   nbest          the word strings for a tagger
#   short nbest    the same from a lattice without LM scores, which is large
#   long nbest     the same, where even faint strings count
#   strings        the answer among those strings, or in a text
#   patterns       the parses of patterns
#   path           the one path of sequential decoding
type Purpose = Literal["lattice", "nbest", "short nbest", "long nbest", "strings", "patterns", "path"]

# Each pass's beams in nats, when `decode` is given BEAM. They were chosen on the ATIS dev lattices. The pass of the
# word LM has only a rough look-ahead, so it needs the widest.
BEAM = 13.0
LANGUAGE_BEAMS: dict[Purpose, Beams] = {
    "lattice": Beams(search=16.0, state=10.0, opening=0.0, kept=10.0),
    "nbest": Beams(search=11.5, state=7.0, opening=0.0, kept=7.0),
    "short nbest": Beams(search=9.0, state=6.0, opening=0.0, kept=6.0),
    "long nbest": Beams(search=18.0, state=10.0, opening=0.0, kept=13.0),
    "patterns": Beams(search=18.0, state=10.0, opening=0.0, kept=13.0),
    "path": Beams(search=13.3, state=7.4, opening=0.0, kept=9.6),
}
CONCEPT_BEAMS: dict[Purpose, Beams] = {
    "lattice": Beams(search=10.0, state=7.0, opening=8.0, kept=6.0),
    "nbest": Beams(search=6.5, state=4.4, opening=6.7, kept=6.0),
    "short nbest": Beams(search=6.5, state=4.4, opening=6.7, kept=5.0),
    "long nbest": Beams(search=13.0, state=6.0, opening=9.1, kept=8.0),
    "strings": Beams(search=13.0, state=8.0, opening=8.0, kept=8.0),
    "patterns": Beams(search=13.0, state=15.6, opening=13.0, kept=8.0),
}
LEAST_FIRST_HMM = 0.8  # the HMM's weight in a pass before the tagger, in which it alone must tell concepts apart
_CROWD = 128.0  # pattern states in one place of a lattice; chosen to change no answer on the hotel lattices
_WIDER = 1.5  # the first of two LMs prunes alone, so it gets more room
_FEW_STRINGS, _MANY_STRINGS, _STRINGS_A_READING = 20, 32, 2  # word strings for a tagger to see
# For a list of n readings, each try widens the beam by log n and this much more, and looks for this many times n.
_TRIES = ((0.0, 1), (2.0, 2), (9.0, 4))

_NO_SHARES = Weights(*[0.0] * len(Weights._fields))


@lru_cache(maxsize=64)
def language_passes(
    weights: Weights, purpose: Purpose, has_lm: bool, fusion: float, beam: float
) -> list[tuple[bool, ComposeOptions]]:
    """The passes of the word LM and of a fused LM, as (is_fused, options) pairs, highest LM weight first.

    The first pass prunes with the summed weight of all the language models that follow, the HMM included.
    """
    integrated = purpose != "path"
    weights = _with_fusion(weights, integrated, fusion)
    weights = weights._replace(word_lm=weights.word_lm + weights.hmm * integrated)
    shares = {False: _NO_SHARES._replace(word_lm=1.0, language=0.0 if has_lm else 1 - fusion)}
    if fusion:
        shares[True] = _NO_SHARES._replace(language=fusion)
    scales = {fused: sum(weight * share for weight, share in zip(weights, own)) for fused, own in shares.items()}
    first, *second = sorted(scales, key=lambda fused: -scales[fused])
    beams = _at(LANGUAGE_BEAMS[purpose], beam)
    passes = [
        (first, _options(LM_ROW, weights, shares[first], sum(scales.values()), beams.times(_WIDER ** len(second))))
    ]
    return passes + [(fused, _options(LM_ROW, weights, shares[fused], scales[fused], beams)) for fused in second]


@lru_cache(maxsize=64)
def concept_pass(weights: Weights, integrated: bool, purpose: Purpose, fusion: float, beam: float) -> ComposeOptions:
    weights = _with_fusion(weights, integrated, fusion)
    if purpose.endswith("nbest"):
        raised = max(0.0, LEAST_FIRST_HMM - weights.hmm)
        weights = weights._replace(word_lm=weights.word_lm - raised, hmm=weights.hmm + raised)
    if purpose == "strings" and beam > BEAM:  # this pass is cheap, and a tagger leaves its rivals far behind
        beam += beam - BEAM
    beams, crowd = _at(CONCEPT_BEAMS[purpose], beam), _CROWD if integrated else math.inf
    return _options(HMM_ROW, weights, _NO_SHARES._replace(hmm=1.0), weights.hmm, beams, crowd)


def string_limits(purpose: Purpose, beam: float, size: int) -> tuple[int, float]:
    """How many word strings a tagger sees for a list of `size` readings, and how far behind the best they may be."""
    is_short = purpose in ("nbest", "short nbest") and beam < 2 * BEAM
    count = max(_FEW_STRINGS if is_short else _MANY_STRINGS, _STRINGS_A_READING * size)
    return count, _at(CONCEPT_BEAMS[purpose], beam).kept if is_short else math.inf


def list_tries(size: int) -> list[tuple[float, int]]:
    """The beam and size of each search to try, until a list of `size` readings is filled."""
    return [(BEAM + math.log(size) + more, size * times) for more, times in _TRIES]


@cache
def exact_pass() -> ComposeOptions:
    """No exact parse is pruned before its end."""
    beams = Beams(math.inf, math.inf, math.inf, CONCEPT_BEAMS["patterns"].kept)
    return _options(HMM_ROW, Weights(hmm=1.0), _NO_SHARES._replace(hmm=1.0), 1.0, beams)


def favouring(class_lm: ClassLm, bonus: float, concepts: tuple[int, ...]) -> ClassLm:
    """`class_lm`, pinned, with a bonus for the first of each of `concepts` on a path. They may stand anywhere."""
    entries = class_lm.entries.copy()
    for rank, concept in enumerate(concepts):
        own = entries["concept"] == concept
        entries["bias"][own], entries["favour"][own] = -bonus, 1 << rank % 31
        entries["prior"][own & np.isinf(entries["prior"])] = bonus / 2  # free text, which nothing else finds alone
    return pinned(class_lm._replace(entries=entries))


def _at(beams: Beams, beam: float) -> Beams:
    """`beams` shrink in proportion under BEAM, and each grows by as much as `beam` does above it."""
    return beams.times(beam / BEAM) if beam <= BEAM else Beams(*(own + beam - BEAM for own in beams))


def _with_fusion(weights: Weights, integrated: bool, fusion: float) -> Weights:
    """A fused LM takes its share of the weight of language as a whole, which stays as it was tuned."""
    fused = fusion * (weights.word_lm + weights.hmm * integrated)
    return weights._replace(language=weights.language + fused, word_lm=weights.word_lm - fused)


def _options(
    column: int, weights: Weights, shares: Weights, scale: float, beams: Beams, crowd: float = math.inf
) -> ComposeOptions:
    floats = tuple(map(float, weights)), tuple(map(float, shares)), float(scale)
    return pinned(ComposeOptions(column, *floats, beams, crowd))
