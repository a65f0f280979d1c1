"""Adds to a lattice the respellings that a model calls for."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from slufst._plumbing.arrays import Records
from slufst.decoding.parts import Parts
from slufst.decoding.spell_out import spell_out
from slufst.decoding.word_cache import WordCache, Words
from slufst.languages.word_classes import word_classes
from slufst.lattice.lattice import Lattice
from slufst.near.elisions import Elisions
from slufst.near.respelling import Respelling, with_respellings
from slufst.search.weights import BIAS

type Source = Callable[[Lattice], list[Respelling]]


class Respeller:
    """Its graphs are those of `spell_out` with more paths. An arc's `origin` is still an arc of the given lattice."""

    def __init__(self, parts: Parts, word_cache: WordCache) -> None:
        self._word_cache = word_cache
        self._sources: list[Source] = []
        if word_classes(parts.language).elisions and parts.crf is None:  # a corpus shows its own elisions
            self._sources.append(Elisions(parts.language, frozenset(parts.vocabulary)))

    def graph(self, lattice: Lattice, expect: tuple[int, ...], language_share: float) -> tuple[Records, Words] | None:
        """None if there is nothing to respell."""
        respellings = [respelling for source in self._sources for respelling in source(lattice)]
        if not respellings:
            return None
        respelled, origins = with_respellings(lattice, respellings)
        words = self._word_cache.respelled_words(respelled.words)
        graph = spell_out(respelled, words.table, language_share)
        graph["origin"], graph["cost"] = origins[graph["origin"]], graph["scores"][:, BIAS]
        return graph, words

    def path_graph(self, lattice: Lattice, path: Records, expect: tuple[int, ...]) -> tuple[Records, Words] | None:
        """The same for one `path` of the lattice's graph, taken as a text."""
        arcs = np.unique(path["origin"][path["token"] > 0])
        if not (self._sources and len(arcs)):
            return None
        text = Lattice.from_words([lattice.words[label] for label in lattice.label[arcs].tolist()])
        found = self.graph(text if lattice.times is None else replace(text, times=lattice.times[arcs]), expect, 1.0)
        if found:
            found[0]["origin"] = arcs[found[0]["origin"]]
        return found
