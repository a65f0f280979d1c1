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
    graph: Records,
    words: list[str],
    models: list[tuple[ClassNgram, Floats]],
    weights: Floats,
    to_come: float,
    beams: Beams,
) -> Records:
    """Compose `graph` with each of `models`, given with its shares of the scores, the word LM first.

    `to_come` is the weight of the language that a later pass will add. The word LM stands in for it in pruning.
    """
    scales = [float(weights @ shares) for _, shares in models]
    scales[0] += to_come
    order = sorted(range(len(models)), key=lambda index: -scales[index])
    size = len(graph)
    for index in order:
        (model, shares), last = models[index], index == order[-1]
        machine, rows = Machine.of(model), model.rows(words)
        this = Pass(rows, rows, NO_TABLE, weights, shares, scales[index] if last else sum(scales))
        if index == order[0]:
            estimate_costs(graph, machine, this)
        graph = compose(graph, machine, this, beams if last else beams.times(_WIDER), size)
        if index == 0:
            weights = weights + to_come * shares_of(WORD_LM)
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
