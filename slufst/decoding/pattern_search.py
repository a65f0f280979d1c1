"""The pass that composes a graph with a model's patterns."""

import math
from enum import Enum, auto
from functools import cached_property, lru_cache

import numpy as np

from slufst._plumbing.arrays import Ints, Records
from slufst.concepts.patterns import SILENT_MARK, Patterns
from slufst.concepts.union import ConceptUnion
from slufst.decoding.passes import exact_pass, favouring
from slufst.fst.automaton import UNKNOWN
from slufst.languages.normalise import word_categories
from slufst.languages.word_classes import word_classes
from slufst.search.class_lm import ENTRY, NO_TABLE, ClassLm, ComposeOptions
from slufst.search.composition import compose
from slufst.search.pattern_arcs import ALL_EDITS, END, FUNCTION_WORD_EDITS, NO_EDITS, PATTERN_WORD, PatternArcs
from slufst.search.pattern_moves import CONTENT_WORD_COST, FUNCTION_WORD_COST, NEGATOR_COST
from slufst.search.weights import BIAS

EXPECT_BONUS = 7.0
_FREE_RESPELLING = 1.0  # one that costs no more, such as an elision, leaves a sentence exact


class Fit(Enum):
    """How closely the words must follow a pattern. A search that finds nothing is made again with the next."""

    EXACT = auto()
    AROUND_TEXT = auto()  # only function words may differ, so that free text in a pattern is not read as other concepts
    NEAR = auto()  # any edit is allowed, at a price
    NONE = auto()  # concepts are only spotted


class PatternSearch:
    """`has_text` tells whether the model reports any free text, which takes searches of its own."""

    def __init__(self, patterns: Patterns, concepts: ConceptUnion, language: str) -> None:
        self._patterns, self._concepts, self._language = patterns, concepts, language
        texts = patterns.slots["concept"][patterns.slots["has_text"]].tolist()
        self.has_text = any(not concepts.names[concept].startswith(SILENT_MARK) for concept in texts)
        self.has_fixed_concepts = any(mark.kind == "concept" for mark in patterns.marks)
        self._class_lm = lru_cache(maxsize=64)(self._favouring)
        self._plain = lru_cache(maxsize=len(Fit))(self._build)

    def exact(
        self, text: Records, table: Ints, is_respelled: bool, expect: tuple[int, ...]
    ) -> tuple[Records, Fit] | None:
        """The graph of all exact parses of `text`, else of those that may fit around free text; or None."""
        if not self._patterns.marks:
            return None
        if is_respelled:
            text = text.copy()
            text["cost"][text["scores"][:, BIAS] > _FREE_RESPELLING] = math.inf
        for fit in (Fit.EXACT, Fit.AROUND_TEXT)[: 1 + self.has_text]:
            if len(graph := compose(text, table, NO_TABLE, self._class_lm(fit, expect), exact_pass(), len(text))):
                return graph, fit
        return None

    def nearest(
        self, graph: Records, table: Ints, fit: Fit, expect: tuple[int, ...], options: ComposeOptions, size: int
    ) -> Records:
        """The graph of the parses with edits and of the concepts spotted outside any; only these if `fit` is NONE."""
        return compose(graph, table, NO_TABLE, self._class_lm(fit, expect), options, size)

    def _favouring(self, fit: Fit, expect: tuple[int, ...]) -> ClassLm:
        return favouring(self._plain(fit), EXPECT_BONUS, expect)

    def _build(self, fit: Fit) -> ClassLm:
        edits = {Fit.EXACT: NO_EDITS, Fit.AROUND_TEXT: FUNCTION_WORD_EDITS}.get(fit, ALL_EDITS)
        patterns, entries = self._patterns, self._entries("forgiving" if edits == ALL_EDITS else "exact")
        first, arcs, _, beside_text = patterns.folded
        filler, widest = len(first) - 3, int(np.diff(first).max())
        most_moves = (2 * widest + 4) * int(np.bincount(entries["token"]).max(initial=1)) + 4 * len(entries) + 4
        folded = PatternArcs(first, arcs, self._words, beside_text, patterns.start, filler, most_moves, edits)
        start = filler if fit is Fit.NONE or not patterns.marks else filler + 1
        class_lm = ClassLm.of_automaton(patterns.contexts, start << 32)
        return class_lm.with_entries(self._concepts.phrases, len(self._words), entries)._replace(patterns=folded)

    def _entries(self, form: str) -> Records:
        """One for each slot, and one more for each run-time list of its concept."""
        slots, lists = self._patterns.slots, self._concepts.classes[self._patterns.class_count :]
        slot, listed = np.nonzero(slots["concept"][:, None] == lists["concept"])
        rows = np.append(np.arange(len(slots)), slot)
        entries = np.zeros(len(rows), ENTRY)
        entries["concept"], entries["prior"] = slots["concept"][rows], slots["cost"][rows]
        entries["token"], entries["start"] = (
            rows + len(self._patterns.words),
            np.append(slots[form], lists["start"][listed]),
        )
        entries["cost"][: len(slots)] = -slots["refund"]
        return entries

    @cached_property
    def _words(self) -> Records:
        """A pattern's "<unk>" reads a word that no concept has, or a function word that no pattern has."""
        labels, classes = self._concepts.labels, word_classes(self._language)
        words = np.zeros(len(self._concepts.words), PATTERN_WORD)
        words["label"], words["cost"] = END, CONTENT_WORD_COST
        for cheap, cost in ((classes.function_words, FUNCTION_WORD_COST), (classes.negators, NEGATOR_COST)):
            words["cost"][labels(cheap)] = cost
        words["label"][labels(classes.function_words)] = UNKNOWN
        words["label"][labels(self._patterns.words)] = np.arange(len(self._patterns.words))
        words["is_number"][
            labels([word for word, kind in word_categories(self._language).items() if kind == "number"])
        ] = 1
        words[UNKNOWN] = UNKNOWN, CONTENT_WORD_COST, 0
        return words
