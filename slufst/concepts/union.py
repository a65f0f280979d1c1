"""The union of all concepts: phrase classes that lie side by side, each entered only when the search needs it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bytes, Ints, Records
from slufst._plumbing.jit import kernel
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, UNKNOWN, Automaton, may_open, step
from slufst.storage.checks import check_indices

CLASS = np.dtype([("start", "i4"), ("concept", "i4"), ("column", "i4")])
LONGEST_MATCH = 24
BEGINS, CONTINUES, ENDS = 1, 2, 4  # bits of a match: where a word stands in a known phrase


class Matcher(NamedTuple):
    """The classes that taggers see, ready for a kernel."""

    states: Records
    arcs: Records
    classes: Records
    openers: Ints
    columns: int


@dataclass(frozen=True, eq=False)
class ConceptUnion:
    """Phrase classes over one vocabulary.

    The search enters a class as its `concept`, an index into `names`; a concept with several classes is their even
    mixture. Taggers see a class's matches in its `column`. Either may be -1, for a class that has only the other use.
    `list_columns` names, for each concept, the column in which the phrases of a run-time list show.
    """

    names: tuple[str, ...]
    list_columns: tuple[int, ...]
    columns: int
    words: tuple[str, ...] = RESERVED_WORDS
    phrases: Automaton = field(default_factory=lambda: Automaton.side_by_side([])[0])
    classes: Records = field(default_factory=lambda: np.zeros(0, CLASS))

    @cached_property
    def _labels(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words))))

    @cached_property
    def matcher(self) -> Matcher:
        classes = self.classes[self.classes["column"] >= 0]
        openers = self.phrases.openers(classes["start"], len(self.words))
        return Matcher(*self.phrases, classes, openers, self.columns)

    def label(self, word: str) -> int:
        return self._labels.get(word, UNKNOWN)

    def labels(self, words: Collection[str]) -> Ints:
        return np.fromiter(map(self.label, words), np.int32, len(words))

    def with_classes(self, classes: Sequence[tuple[Acceptor, int, int]]) -> ConceptUnion:
        """A copy with more classes, each given as (phrases, concept, column)."""
        labels = dict(self._labels)
        parts = [
            phrases.automaton.relabel(np.array([labels.setdefault(word, len(labels)) for word in phrases.words]))
            for phrases, _, _ in classes
        ]
        phrases, shifts = Automaton.side_by_side([self.phrases, *parts])
        added = [(part.start + shift, concept, column) for (part, concept, column), shift in zip(classes, shifts[1:])]
        return replace(
            self, words=tuple(labels), phrases=phrases, classes=np.append(self.classes, np.array(added, CLASS))
        )

    def matches(self, labels: Ints, words: Ints, offsets: Ints) -> Bytes:
        """Where the classes' phrases occur in a batch of sentences, as `Sentences.matches`. `words` index `labels`."""
        return find_matches(self.matcher, labels, words, offsets)

    def check(self) -> None:
        if (
            self.classes.dtype != CLASS
            or self.classes.ndim != 1
            or self.columns > len(self.words) + len(self.classes) + 64
        ):
            raise ValueError("not a union of phrase classes")
        check_indices(self.classes["start"], len(self.phrases.states), "class start")
        check_indices(self.classes["concept"], len(self.names), "concept", start=-1)
        if len(set(self.classes["concept"].tolist()) - {-1}) != len(self.names):
            raise ValueError("a concept has no phrases")
        check_indices(self.classes["column"], self.columns, "column", start=-1)
        check_indices(np.array(self.list_columns, np.int64).reshape(len(self.names)), self.columns, "column")
        check_indices(self.phrases.arcs["label"], len(self.words), "label")


@kernel
def find_matches(matcher: Matcher, labels: Ints, words: Ints, offsets: Ints) -> Bytes:
    """From each word, the longest phrase of each class."""
    states, arcs, classes, openers, columns = matcher
    matches = np.zeros((len(words), columns), np.uint8)
    for sentence in range(len(offsets) - 1):
        for first in range(offsets[sentence], offsets[sentence + 1]):
            mask = openers[labels[words[first]]]
            for index in range(len(classes) if mask else 0):
                if not may_open(mask, index):
                    continue
                state, last = classes[index].start, -1
                for position in range(first, min(offsets[sentence + 1], first + LONGEST_MATCH)):
                    label = labels[words[position]]
                    state = step(states, arcs, state, label)[0] if label != UNKNOWN else -1
                    if state < 0:
                        break
                    last = position if states[state].final < np.inf else last
                for position in range(first, last + 1):
                    place = (BEGINS if position == first else CONTINUES) | ENDS * (position == last)
                    matches[position, classes[index].column] |= place
    return matches
