"""Adds to a lattice the respellings that a model calls for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_letters, digits

import numpy as np

from slufst._plumbing.arrays import Records
from slufst.decoding.joins import template_sources
from slufst.decoding.parts import Parts
from slufst.decoding.spell_out import spell_out
from slufst.decoding.word_cache import WordCache, Words
from slufst.fst.automaton import UNKNOWN
from slufst.languages.codes import SHORTEST_CODES
from slufst.languages.spelling import spelling_of
from slufst.languages.word_classes import word_classes
from slufst.lattice.formats.alternatives import Hypothesis, lattice_from_lists
from slufst.lattice.lattice import Lattice
from slufst.near.characters import character_reader
from slufst.near.elisions import Elisions
from slufst.near.list_matcher import ListMatcher
from slufst.near.respelling import Respelling, with_respellings
from slufst.near.spelled_codes import CodeUse, SpelledCodes
from slufst.search.weights import ACOUSTIC, BIAS
from slufst.values.symbols import opening

type RespellingSource = Callable[[Lattice], list[Respelling]]

_NUMBER_BUILTINS = ("cardinal", "digits")


class Respeller:
    """Its graphs are those of `spell_out` with more paths. An arc's `origin` is still an arc of the given lattice."""

    def __init__(self, parts: Parts, word_cache: WordCache) -> None:
        self._parts, self._word_cache = parts, word_cache
        language = parts.matching_language
        self._sources: list[RespellingSource] = template_sources(parts)
        if word_classes(language).elisions and parts.crf is None:  # a corpus shows its own elisions
            self._sources.append(Elisions(language, frozenset(parts.vocabulary)))
        is_open = parts.hmm is not None or bool(parts.patterns and parts.patterns.slots["has_text"].any())
        lists, has_patterns = _lists(parts), bool(parts.patterns and parts.patterns.marks)
        self._matcher = ListMatcher(lists, language, self._is_known, is_open, has_patterns) if lists else None
        self._codes, self._formats = None, _concepts_with(parts, ("letter", "digit")) - _concepts_with(parts, ("code",))
        if (use := _code_use(parts)) and (reader := character_reader(language)):
            self._codes = SpelledCodes(reader, language, self._is_known, use)

    def warm_up(self) -> None:
        """Index the lists and load the kernels of near matching."""
        if self._matcher:
            for hypotheses in ([Hypothesis(["xq"])], [Hypothesis(["xq"]), Hypothesis(["zq"])]):
                self.graph(lattice_from_lists([hypotheses]), (), 1.0)

    def graph(
        self, lattice: Lattice, expect: tuple[int, ...], language_share: float, near: bool = True
    ) -> tuple[Records, Words] | None:
        """None if there is nothing to respell. Without `near`, no list is searched and no code repaired."""
        respellings = [respelling for source in self._sources for respelling in source(lattice)]
        if self._codes:
            respellings += self._codes.respellings(lattice, repair=near and not self._formats.isdisjoint(expect))
        if self._matcher and near:
            respellings += self._matcher.respellings(lattice, expect)
        if not respellings:
            return None
        respelled, origins = with_respellings(lattice, respellings)
        words = self._word_cache.respelled_words(respelled.words)
        graph = spell_out(respelled, words.table, language_share)
        graph["origin"] = origins[graph["origin"]]
        graph["cost"] = graph["scores"][:, BIAS] + graph["scores"][:, ACOUSTIC]  # the look-ahead of the next pass
        return graph, words

    def path_graph(
        self, lattice: Lattice, path: Records, expect: tuple[int, ...], near: bool = True
    ) -> tuple[Records, Words] | None:
        """The same for one `path` of the lattice's graph, taken as a text."""
        arcs = np.unique(path["origin"][path["token"] > 0])
        if not ((self._sources or self._codes or self._matcher) and len(arcs)):
            return None
        text = Lattice.from_words([lattice.words[label] for label in lattice.label[arcs].tolist()])
        found = self.graph(
            text if lattice.times is None else replace(text, times=lattice.times[arcs]), expect, 1.0, near
        )
        if found:
            found[0]["origin"] = arcs[found[0]["origin"]]
        return found

    def _is_known(self, word: str) -> bool:
        return self._parts.word_lm.row(word) > 0 or self._parts.concepts.label(word) != UNKNOWN


def _lists(parts: Parts) -> dict[tuple[str, ...], list[int]]:
    """The phrases of each list, and the concepts that use it."""
    lists: dict[tuple[str, ...], list[int]] = {}
    for number, name in enumerate(parts.concepts.names):
        own = [table.phrases for table in parts.values.lists.get(name, ())]
        for phrases in filter(None, (*own, parts.inner_lists.get(name, ()))):
            lists.setdefault(phrases, []).append(number)
    return lists


def _code_use(parts: Parts) -> CodeUse | None:
    used = {name: concepts for name in SHORTEST_CODES if (concepts := _concepts_with(parts, (name,)))}
    if not used:
        return None
    formats = used.get("letter", frozenset()) | used.get("digit", frozenset())
    numbers = [
        *map(opening, _NUMBER_BUILTINS),
        *digits,
        *(spelling.units if (spelling := spelling_of(parts.language)) else ()),
    ]
    writes_letters = not formats.isdisjoint(_concepts_writing(parts, ascii_letters))
    only_digits = not (writes_letters or "letter" in used or "code" in used)
    has_numbers = not formats.isdisjoint(_concepts_writing(parts, numbers))
    return CodeUse(min(map(SHORTEST_CODES.__getitem__, used)), only_digits, writes_letters, has_numbers)


def _concepts_with(parts: Parts, builtins: Sequence[str]) -> frozenset[int]:
    """The concepts whose grammars use one of `builtins`."""
    return _concepts_writing(parts, [*map(opening, builtins)])


def _concepts_writing(parts: Parts, outputs: Sequence[str]) -> frozenset[int]:
    symbols = set(outputs)
    return frozenset(
        number
        for number, name in enumerate(parts.concepts.names)
        if not all(symbols.isdisjoint(grammar.outputs) for grammar in parts.values.grammars.get(name, ()))
    )
