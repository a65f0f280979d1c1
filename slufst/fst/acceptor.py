"""An automaton together with the words that its labels stand for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from slufst.fst.automaton import UNKNOWN, Automaton, step
from slufst.storage.checks import check_indices


@dataclass(frozen=True, eq=False)
class Acceptor:
    """A weighted set of word strings: a language model, or the phrases of a concept.

    `words` opens with RESERVED_WORDS. A word that matches no arc, failure arcs included, is read again as UNKNOWN.
    """

    words: tuple[str, ...]
    automaton: Automaton
    start: int = 0

    @cached_property
    def labels(self) -> dict[str, int]:
        return {word: label for label, word in enumerate(self.words)}

    def cost(self, words: Iterable[str]) -> float:
        """The negative natural log of the weight of `words`, its end included; infinity if it is not accepted."""
        states, arcs = self.automaton
        state, total = self.start, 0.0
        for word in words:
            target, cost = step(states, arcs, state, self.labels.get(word, UNKNOWN))
            state, cost = (target, cost) if target >= 0 else step(states, arcs, state, UNKNOWN)
            if state < 0:
                return math.inf
            total += cost
        return total + float(states["final"][state])

    def check(self) -> None:
        check_indices(self.automaton.arcs["label"], len(self.words), "label")
        if not 0 <= self.start < len(self.automaton.states):
            raise ValueError("start state out of range")
