"""A user's language model, in the form that the search reads."""

import functools

import numpy as np

from slufst._plumbing.arrays import Ints, Records
from slufst._plumbing.jit.pinning import pinned
from slufst.decoding.word_cache import Words
from slufst.fst.acceptor import Acceptor
from slufst.ngram.classes import ClassNgram
from slufst.ngram.lm_files import LanguageModel
from slufst.ngram.spellings import likeliest_spellings
from slufst.search.class_lm import ClassLm
from slufst.search.word_table import LM_ROW


def fused_class_lm(lm: LanguageModel, graph: Records, words: Words, language: str) -> tuple[Ints, ClassLm]:
    """The table of `words` with `lm` in the place of the word LM, and its class LM."""
    spellings, table = words.spellings(), words.table.copy()
    if isinstance(lm, Acceptor):
        ngram = _matching_pieces(lm, language)
    else:
        ngram = ClassNgram(lm.acceptor_for(spellings, graph["source"], graph["target"], graph["word"], language))
    table[:, LM_ROW] = ngram.rows(spellings)
    return table, pinned(ClassLm.of(ngram))


@functools.lru_cache(maxsize=4)
def _matching_pieces(lm: Acceptor, language: str) -> ClassNgram:
    """Let each normalised word score as the LM's likeliest spelling of it: `paris` as `PARIS`."""
    unigrams = lm.automaton.arcs[: lm.automaton.states["stop"][0]]
    by_cost = unigrams["label"][np.argsort(unigrams["cost"], kind="stable")].tolist()
    spellings = likeliest_spellings((lm.words[label] for label in by_cost), language)
    return ClassNgram(lm, {word: (spelling, 0.0) for word, spelling in spellings.items() if word != spelling})
