"""Concepts of an inexact parse that depend on a function word which was not said.

Such a word is cheap to drop or change, and yet it may decide a value, as in `on {state=on} | off {state=off}`, or a
role, as in `from <origin> | to <goal>`. The search's posterior cannot see this.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from operator import attrgetter

from slufst.concepts.patterns import Mark, Patterns, reported_name
from slufst.result import Concept, PatternEdit, Reading
from slufst.review.knowledge import Knowledge

_EDITS_BACK = 8  # edits are in order of their starts, and few overlap

type ConceptRole = tuple[str, str]  # the group that opens just before a concept, if any, and the concept


class Guesses:
    """Finds such concepts for one model. `names` are those of its concepts, by number."""

    def __init__(self, patterns: Patterns, names: Sequence[str], knowledge: Knowledge) -> None:
        self._patterns, self._names, self._knowledge = patterns, names, knowledge
        self._roles: dict[str, set[ConceptRole]] = {}

    @cached_property
    def has_intents(self) -> bool:
        return bool(self._patterns.places)

    def is_guess(self, concept: Concept, reading: Reading, now: datetime | None) -> bool:
        edits = reading.parse.edits if reading.parse else ()
        if concept.start is None:
            deciding = self._deciding.get(Mark("concept", concept.name, concept.value), ())
            lacking = [edit.expected for edit in edits if edit.expected in deciding]
            return bool(lacking) and set(self._knowledge.book.words_of(reading.words)).isdisjoint(deciding)
        stop = bisect_left(edits, concept.start, key=attrgetter("start"))
        changed = (
            edit
            for edit in edits[max(0, stop - _EDITS_BACK) : stop]
            if edit.kind == "changed" and edit.end == concept.start
        )
        return any(self._asks_for_another_role(edit, concept, reading.words, now) for edit in changed)

    def _asks_for_another_role(
        self, edit: PatternEdit, concept: Concept, tokens: Sequence[str], now: datetime | None
    ) -> bool:
        """Whether the word that was said leads to a role that the concept's words fit, and never to its own."""
        said = self._knowledge.book.words_of(tokens[edit.start : edit.end])
        own = {role for role in self._roles_after(edit.expected) if reported_name(role[1]) == concept.name}
        if not (said and own and own.isdisjoint(rivals := self._roles_after(said[-1]))):
            return False
        words = self._knowledge.book.words_of(tokens[concept.start : concept.end])
        return any(self._knowledge.read(name, words, now) for name in {name for _, name in rivals})

    @cached_property
    def _deciding(self) -> dict[Mark, set[str]]:
        """The words that each fixed concept follows, if another value of it follows another word."""
        deciding: dict[Mark, set[str]] = defaultdict(set)
        automaton, first_mark = self._patterns.automaton, len(self._patterns.drop_costs)
        for label, target, _ in automaton.arcs[automaton.arcs["label"] < len(self._patterns.words)].tolist():
            for following, _, _ in self._arcs(target):
                if following >= first_mark and (mark := self._patterns.marks[following - first_mark]).kind == "concept":
                    deciding[mark].add(self._patterns.words[label])
        users = Counter((mark.name, word) for mark, words in deciding.items() for word in words)
        own = {
            mark: {word for word in words if word and users[mark.name, word] == 1} for mark, words in deciding.items()
        }
        values = Counter(mark.name for mark, words in own.items() if words)
        return {mark: words for mark, words in own.items() if values[mark.name] > 1}

    def _roles_after(self, word: str) -> set[ConceptRole]:
        if word not in self._patterns.words:
            return set()
        if word not in self._roles:
            arcs = self._patterns.automaton.arcs
            targets = set(arcs["target"][arcs["label"] == self._patterns.words.index(word)].tolist())
            self._roles[word] = set(self._roles_from(targets))
        return self._roles[word]

    def _roles_from(self, states: set[int]) -> Iterator[ConceptRole]:
        """The concepts that can come next, with no word before them."""
        patterns, pending = self._patterns, [(state, "") for state in states]
        first_slot, first_mark, seen = len(patterns.words), len(patterns.drop_costs), set(pending)
        while pending:
            state, group = pending.pop()
            for label, target, _ in self._arcs(state):
                if label >= first_mark:
                    mark = patterns.marks[label - first_mark]
                    if (step := (target, mark.name if mark.kind == "open" else group)) not in seen:
                        seen.add(step)
                        pending.append(step)
                elif label >= first_slot:
                    yield group, self._names[patterns.slots["concept"][label - first_slot]]

    def _arcs(self, state: int) -> list[tuple[int, int, float]]:
        states, arcs = self._patterns.automaton
        return list(arcs[states[state]["first"] : states[state]["stop"]].tolist())
