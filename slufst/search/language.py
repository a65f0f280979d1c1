"""The first pass: language-model scores onto a lattice's graph, which the beam then shrinks."""

import functools

import numpy as np

from slufst.arrays import Floats, Records
from slufst.ngram.acceptor import Acceptor
from slufst.ngram.classes import ClassNgram
from slufst.ngram.reading import LanguageModel
from slufst.ngram.spellings import likeliest_spellings
from slufst.search.composition import Beams, compose, estimate_costs
from slufst.search.machine import NO_TABLE, Machine, Pass
from slufst.search.weights import LANGUAGE, SCORES, WORD_LM

_WIDER = 1.5  # the first of two LMs prunes alone, so it gets more room


def add_language(
    graph: Records, words: list[str], models: list[tuple[ClassNgram, Floats]], weights: Floats, to_come: float,
    beams: Beams,
) -> Records:  # fmt: skip
    """Compose `graph` with each of `models`, given with its shares of the scores: the word LM, and perhaps another.

    `to_come` is the weight of the language that a later pass will add. The word LM stands in for it in pruning.
    """
    weights = weights.copy()
    weights[WORD_LM] += to_come
    passes = sorted([(float(weights.dot(shares)), model, shares) for model, shares in models], key=lambda own: -own[0])
    size, scale = len(graph), sum([own for own, _, _ in passes])
    for rank, (own_scale, model, shares) in enumerate(passes):
        machine, rows = Machine.of(model), model.rows(words)
        this = Pass(rows, rows, NO_TABLE, weights, shares, own_scale if rank else scale)
        if rank == 0:
            estimate_costs(graph, machine, this)
        graph = compose(graph, machine, this, beams.times(_WIDER) if rank + 1 < len(passes) else beams, size)
    return graph


@functools.lru_cache(maxsize=64)
def shares_of(score: int, share: float = 1.0, language_share: float = 0.0) -> Floats:
    """A vector that sends `share` of a cost to `score`, and `language_share` of it to the language score."""
    shares = np.zeros(SCORES)
    shares[LANGUAGE] = language_share
    shares[score] += share
    return shares


def fused_model(lm: LanguageModel, graph: Records, words: list[str], language: str) -> ClassNgram:
    """A user's LM, in the form that the search reads."""
    if isinstance(lm, Acceptor):
        return _matching_pieces(lm, language)
    return ClassNgram(lm.acceptor_for(words, graph["source"], graph["target"], graph["word"], language))


@functools.lru_cache(maxsize=4)
def _matching_pieces(lm: Acceptor, language: str) -> ClassNgram:
    """Let each normalised word score as the LM's likeliest spelling of it: `paris` as `PARIS`."""
    unigrams = lm.automaton.arcs[: lm.automaton.states["stop"][0]]
    by_cost = unigrams["label"][np.argsort(unigrams["cost"], kind="stable")].tolist()
    spellings = likeliest_spellings((lm.words[label] for label in by_cost), language)
    return ClassNgram(lm, {word: (spelling, 0.0) for word, spelling in spellings.items() if word != spelling})
