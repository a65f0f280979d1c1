"""A grammar's sentence patterns, as a model stores them: one weighted automaton over words, slots and marks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Floats, Ints, Records
from slufst._plumbing.hashing import text_key
from slufst.fst.automaton import Automaton
from slufst.search.pattern_arcs import fold_routes
from slufst.search.pattern_moves import FUNCTION_WORD_COST, MOST_FUNCTION_WORDS
from slufst.storage.checks import check_finite, check_indices

# A slot is one definition of a concept. `exact` and `forgiving` are the starts of its phrase classes in the concept
# union, without and with edits. `cost` is the price of finding it outside any pattern. `refund` is taken off each
# of its phrases, so that a rule does not pay for having many wordings.
SLOT = np.dtype(
    [("concept", "i4"), ("exact", "i4"), ("forgiving", "i4"), ("cost", "f4"), ("refund", "f4"), ("has_text", "?")]
)
INTENT_PREFIX, GROUP_PREFIX = "intent:", "group:"
SILENT_MARK = "_"  # the concept `_a` explains its words and is not reported
VARIANT_MARK = "#"  # the concept `a#b` is reported as `a`


class Mark(NamedTuple):
    """What a pattern says without reading a word.

    A "pattern" opens each parse, with its intent as `name` and its file and line as `value`. "open" and "close"
    bracket a group, and "negate" and "affirm" a negation. A "concept" has no span. A "condition" may rule a parse out.
    """

    kind: Literal["pattern", "open", "close", "negate", "affirm", "concept", "condition"]
    name: str = ""
    value: str = ""


class Folded(NamedTuple):
    """What the search reads of the patterns. See `PatternArcs` for the fields."""

    first: Ints
    arcs: Records
    routes: Records
    beside_text: Bools


@dataclass(frozen=True, eq=False)
class Patterns:
    """The labels of `automaton` index `words`, then `slots`, then `marks`. It may have epsilons and be ambiguous.

    Attributes:
        drop_costs: for each word and slot, the price of its not being said.
        contexts: a back-off n-gram over the same labels, which favours a slot beside its neighbours in a pattern.
        holds: the concepts of each "intent:NAME", and those directly inside each "group:NAME".
        class_count: how many phrase classes the union had at training. Later ones are lists added at run time.
    """

    words: tuple[str, ...]
    slots: Records
    marks: tuple[Mark, ...]
    automaton: Automaton
    start: int
    drop_costs: Floats
    contexts: Automaton
    holds: dict[str, tuple[str, ...]]
    class_count: int = 0

    @property
    def places(self) -> list[tuple[str, str]]:
        """The intent of each pattern, and its file and line."""
        return [(mark.name, mark.value) for mark in self.marks if mark.kind == "pattern"]

    @cached_property
    def folded(self) -> Folded:
        # Patterns of one intent differ only in their place, which is no part of a reading.
        keys = [text_key(repr(mark[:2] if mark.kind == "pattern" else mark)) for mark in self.marks]
        first, arcs, routes = fold_routes(self.automaton, self.start, self.drop_costs, np.array(keys, np.int64))
        beside_text = np.zeros(len(first), np.bool_)
        if len(labels := np.flatnonzero(self.slots["has_text"]) + len(self.words)):
            texts = np.flatnonzero(np.isin(arcs["label"], labels, kind="sort"))  # the faster kind for few labels
            bounded, unbounded = texts[arcs["dropped"][texts] == 0], texts[arcs["dropped"][texts] > 0]
            arcs["cost"][unbounded] += FUNCTION_WORD_COST  # the word before free text is its only bound
            arcs["dropped"][unbounded] += MOST_FUNCTION_WORDS
            beside_text[arcs["target"][bounded]] = beside_text[np.searchsorted(first, bounded, "right") - 1] = True
            beside_text[self.start] = False  # all patterns share it
        return Folded(first, arcs, routes, beside_text)

    def check(self) -> None:
        tokens = len(self.words) + len(self.slots)
        if self.slots.dtype != SLOT or self.slots.ndim != 1 or not 0 <= self.start < len(self.automaton.states):
            raise ValueError("not a set of patterns")
        check_indices(self.automaton.arcs["label"], tokens + len(self.marks), "label")
        check_finite(self.drop_costs, "a price")
        if len(self.words) < 2 or self.drop_costs.shape != (tokens,) or not len(self.contexts.states):
            raise ValueError("a part of the patterns is missing")


def reported_name(concept: str) -> str:
    return concept.partition(VARIANT_MARK)[0] or concept
