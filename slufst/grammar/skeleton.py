"""From the syntax trees of rules to an FST. Concepts and patterns differ only in what a word, tag or use becomes."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from slufst.errors import require
from slufst.grammar.bounded import MAX_ARCS, TooLargeError, count_arcs
from slufst.grammar.linking import Definition, Links
from slufst.grammar.phrase_classes import fst_from_arcs
from slufst.grammar.syntax import Choice, Expansion, Reference, Repeat, Rule, Series, Tag, Token, last_spoken

FIRST_CALL = 1 << 30  # labels from here on stand for other FSTs


class Skeleton(ABC):
    """Rules that use each other, as arcs, with one arc for each use of any other definition.

    The rules share their end, state 0, so that a recursive use is a jump to the start of the rule used.
    """

    repeat_cost: float  # to repeat an item once more, and also to stop

    def __init__(self, links: Links, rules: Sequence[Rule]) -> None:
        self._links = links
        self._starts: Mapping[Definition, int] = {rule: state for state, rule in enumerate(rules, 1)}
        self._state_count = len(rules) + 1
        self._arcs: list[tuple[int, int, int, float, int]] = []
        self.calls: list[Definition] = []
        self.recurs = self.weighted = False
        for rule in rules:
            self._rule = rule
            self._arc(self._add_rule(self._starts[rule]), 0)

    def expand(self, rule: Rule, compiled: Callable[[Definition], Any]) -> Any:
        """The FST of `rule`, with the FSTs that `compiled` gives in the place of the definitions that it uses."""
        size = functools.cache(lambda definition: count_arcs(compiled(definition)))
        if len(self._arcs) + sum(map(size, self.calls)) > MAX_ARCS:
            raise TooLargeError
        possible = [arc for arc in self._arcs if arc[1] < FIRST_CALL or size(self.calls[arc[1] - FIRST_CALL])]
        root = fst_from_arcs(possible, self._starts[rule], [0])
        calls = [(label, compiled(used)) for label, used in enumerate(self.calls, FIRST_CALL) if size(used)]
        return require("pynini").replace([(FIRST_CALL - 1, root), *calls], epsilon_on_replace=True) if calls else root

    @abstractmethod
    def _add_token(self, text: str, state: int) -> int: ...

    @abstractmethod
    def _add_tag(self, text: str, state: int) -> int: ...

    @abstractmethod
    def _add_use(self, used: Definition, state: int) -> int: ...

    @abstractmethod
    def _costs(self, probabilities: Sequence[float]) -> list[float]:
        """The cost of each of some alternatives."""

    def _add_rule(self, state: int) -> int:
        return self._add(self._rule.expansion, state, ())

    def _add(self, expansion: Expansion, state: int, closing: tuple[Expansion, ...]) -> int:
        """Add the paths of `expansion` from `state`, and return their end. Only the tags `closing` may follow."""
        match expansion:
            case Token(text):
                return self._add_token(text, state)
            case Tag(text):
                return self._add_tag(text, state)
            case Reference():
                used = self._links.target(self._rule, expansion)
                return self._add_jump(used, state, closing) if used in self._starts else self._add_use(used, state)
            case Series(items):
                last = last_spoken(items)
                for place, item in enumerate(items):
                    state = self._add(item, state, (*items[last + 1 :], *closing) if place == last else ())
                return state
            case Choice(items, probabilities, weighted):
                self.weighted |= weighted
                end = self._new_state()
                for item, cost in zip(items, self._costs(probabilities)):
                    self._arc(self._add(item, self._arc(state, cost=cost), closing), end)
                return end
            case Repeat(item):
                self.weighted, loop = True, self._arc(state)
                end = self._add(item, loop, ())
                self._arc(end, loop, cost=self.repeat_cost)
                return self._arc(end, cost=self.repeat_cost)

    def _add_jump(self, used: Definition, state: int, closing: tuple[Expansion, ...]) -> int:
        self.recurs = True
        for tag in closing:  # nothing can come back here to write them later
            state = self._add(tag, state, ())
        self._arc(state, self._starts[used])
        return self._new_state()

    def _add_call(self, used: Definition, state: int) -> int:
        label = FIRST_CALL + len(self.calls)
        self.calls.append(used)
        return self._arc(state, label=label, output=label)

    def _arc(self, source: int, target: int | None = None, label: int = 0, output: int = 0, cost: float = 0.0) -> int:
        target = self._new_state() if target is None else target
        self._arcs.append((source, label, output, cost, target))
        return target

    def _new_state(self) -> int:
        self._state_count += 1
        return self._state_count - 1
