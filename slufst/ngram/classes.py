"""An n-gram model in which some words score through a category."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from slufst._plumbing.arrays import Ints, Records
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, UNKNOWN
from slufst.storage.checks import check_finite

NOVELTY_COST = 9.0  # one unseen word's share of the unknown mass: without it, it would beat every rare known word
EMISSION = np.dtype([("label", "i4"), ("cost", "f4")])


@dataclass(frozen=True, eq=False)
class ClassNgram:
    """`members` gives a word's token in `tokens`, and its cost within that token. Other words are their own token."""

    tokens: Acceptor
    members: dict[str, tuple[str, float]] = field(default_factory=dict)

    @cached_property
    def emissions(self) -> Records:
        """Token label and cost for each of `rows`. Row 0 serves unknown words, a recogniser's `<unk>` too."""
        labels = self.tokens.labels
        own = np.zeros(len(self.tokens.words), EMISSION)
        own["label"] = np.arange(len(own))
        own[0] = UNKNOWN, NOVELTY_COST
        members = [(labels.get(token, UNKNOWN), cost) for token, cost in self.members.values()]
        return np.concatenate([own, np.array(members, EMISSION)])

    @cached_property
    def _rows(self) -> dict[str, int]:
        members = {word: row for row, word in enumerate(self.members, len(self.tokens.words))}
        return self.tokens.labels | members | {RESERVED_WORDS[UNKNOWN]: 0}

    def row(self, word: str) -> int:
        return self._rows.get(word, 0)

    def rows(self, words: Collection[str]) -> Ints:
        return np.fromiter(map(self.row, words), np.int32, len(words))

    def check(self) -> None:
        """The search relies on a model's own n-grams to take every word, and to be able to end after it."""
        states, arcs = self.tokens.automaton
        for costs in (states["final"], states["backoff_cost"], arcs["cost"], self.emissions["cost"]):
            check_finite(costs, "an n-gram's cost")
        if not np.array_equal(arcs["label"][: states["stop"][0]], np.arange(1, len(self.tokens.words))):
            raise ValueError("a word has no unigram")

    def with_members(self, members: Mapping[str, tuple[str, float]]) -> ClassNgram:
        """A copy in which those of `members` that were unknown score through their token."""
        known = self._rows
        return replace(self, members=self.members | {word: members[word] for word in members if word not in known})
