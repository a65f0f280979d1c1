"""From the notes on a path to its parse: the pattern, the edits, the groups and the words left unexplained."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from slufst.concepts.patterns import GROUP_PREFIX, SILENT_MARK, Mark, Patterns, reported_name
from slufst.groups.trees import make_group
from slufst.result import Concept, Parse, PatternEdit
from slufst.search.graph import ADDED_CONCEPT, ADDED_WORD, ANY_WORD, ROUTE_SHIFT

type Note = tuple[int, int, int, int]  # an arc's note, the span of its token, and how many concepts come before it
type Span = tuple[int, int]

_KIND = (1 << ROUTE_SHIFT) - 1


class Unplaced(NamedTuple):
    """A concept that was said where its pattern has none."""

    concept: Concept


type Item = Mark | Concept | Unplaced | int | None  # a number is the label of a dropped token; None is ignored


class Parsed(NamedTuple):
    concepts: tuple[Concept, ...]
    parse: Parse | None
    conditions: tuple[str, ...]


class ParseReader:
    """Reads the notes that one model's patterns leave."""

    def __init__(self, patterns: Patterns, names: Sequence[str]) -> None:
        self.patterns, self.routes, self._names = patterns, patterns.folded.routes, names
        self._reported = {name: reported_name(name) for name in names if reported_name(name) != name}
        self._known: dict[int, tuple[tuple[Mark | int, ...], tuple[int, ...]]] = {0: ((), ())}

    def is_exact(self, notes: Sequence[Note]) -> bool:
        """Whether a path follows a pattern with no edit."""
        for note, _, _, _ in notes:
            if note & _KIND in (ADDED_WORD, ADDED_CONCEPT) or self._route(note >> ROUTE_SHIFT)[1]:
                return False
        return bool(notes)

    def read(self, concepts: Sequence[Concept | None], notes: Sequence[Note]) -> Parsed:
        """`concepts` are those of the path, with None for one that was withdrawn."""
        if self._reported:
            concepts = [self._renamed(each) if each and each.name in self._reported else each for each in concepts]
        shown: list[Item] = [None if each is None or each.name.startswith(SILENT_MARK) else each for each in concepts]
        items: list[Item] = []
        edits: list[PatternEdit] = []
        done = 0
        for note, start, end, before in notes:
            if note >> ROUTE_SHIFT:
                passed, dropped = self._route(note >> ROUTE_SHIFT)
                items += shown[done:before]
                items += passed
                done = before
                for label in dropped:
                    _add_dropped(edits, start, self._token_name(label))
            if note & _KIND == ADDED_WORD and (not edits or edits[-1].end < end or edits[-1].kind == "dropped"):
                edits.append(PatternEdit("added", start, end))
            elif note & _KIND == ADDED_CONCEPT and (concept := concepts[before]):
                shown[before] = shown[before] and Unplaced(concept)
                edits.append(PatternEdit("added", start, concept.end or end))
        items += shown[done:]
        marks = [item for item in items if type(item) is Mark]
        edits = sorted(edits + _near(concepts), key=attrgetter("start"))
        parse = Parse(marks[0].name, marks[0].value, tuple(edits)) if marks else None
        conditions = tuple([mark.name for mark in marks if mark.kind == "condition"])
        return Parsed(nest(items, self.patterns.holds), parse, conditions)

    def _renamed(self, concept: Concept) -> Concept:
        return concept._replace(name=self._reported[concept.name])

    def _route(self, route: int) -> tuple[tuple[Mark | int, ...], tuple[int, ...]]:
        """All that a route passes, and the dropped labels among that."""
        if (known := self._known.get(route)) is None:
            labels, step, tokens = [], route, len(self.patterns.words) + len(self.patterns.slots)
            while step:
                label, step, _ = self.routes[step].tolist()
                labels.append(label)
            passed = tuple(self.patterns.marks[each - tokens] if each >= tokens else each for each in reversed(labels))
            known = self._known[route] = passed, tuple(label for label in reversed(labels) if label < tokens)
        return known

    def _token_name(self, label: int) -> str:
        words = self.patterns.words
        if label < len(words):
            return words[label]
        return f"<{reported_name(self._names[self.patterns.slots['concept'][label - len(words)]])}>"


def unexplained_spans(notes: Iterable[Note], more: Iterable[Span] = ()) -> tuple[Span, ...]:
    """The runs of tokens that a path reads as any word, together with the spans `more`."""
    spans: list[Span] = []
    own = [(start, end) for note, start, end, _ in notes if note & _KIND in (ADDED_WORD, ANY_WORD) and start < end]
    for start, end in sorted([*own, *more]):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return tuple(spans)


def nest(items: Iterable[Item], holds: Mapping[str, Sequence[str]]) -> tuple[Concept, ...]:
    """The tree of concepts that `items` describe.

    An unplaced concept joins the innermost open group that can hold it. A group in which nothing was said is left out,
    unless it has fixed concepts and none of its own tokens was dropped.
    """
    levels: list[tuple[str, list[Concept]]] = [("", [])]
    negations, incomplete = 0, set[int]()  # the depths of the open groups that lack a token
    for item in items:
        if type(item) is Concept:
            levels[-1][1].append(item._replace(mode="-") if negations else item)
        elif type(item) is Mark:
            if item.kind == "open":
                levels.append((item.name, []))
            elif item.kind == "close" and len(levels) > 1:
                _close(levels, len(levels) in incomplete)
                incomplete.discard(len(levels) + 1)
            elif item.kind == "concept":
                levels[-1][1].append(_fixed(item, "-" if negations else "+"))
            else:
                negations += (item.kind == "negate") - (item.kind == "affirm")
        elif isinstance(item, int):
            incomplete.add(len(levels))
        elif isinstance(item, Unplaced):
            fitting = (own for name, own in reversed(levels) if item.concept.name in holds.get(GROUP_PREFIX + name, ()))
            next(fitting, levels[0][1]).append(item.concept)
    return tuple(levels[0][1])


def _close(levels: list[tuple[str, list[Concept]]], is_incomplete: bool) -> None:
    name, children = levels.pop()
    if not children or (is_incomplete and all(child.start is None for child in children)):
        return
    group, siblings = make_group(name, children), levels[-1][1]
    place = len(siblings)  # it goes before the unplaced concepts that were said while it was open
    while place and group.start is not None and (siblings[place - 1].start or 0) > group.start:
        place -= 1
    siblings.insert(place, group)


def _fixed(mark: Mark, mode: str) -> Concept:
    number = int(mark.value) if mark.value.isascii() and mark.value.isdigit() and len(mark.value) < 19 else None
    parsed = number if str(number) == mark.value else None
    return Concept(mark.name, mark.value, mode=mode, confidence=1.0, parsed=parsed, source="grammar")


def _add_dropped(edits: list[PatternEdit], place: int, expected: str) -> None:
    """A token that is dropped just where a word was added has been changed."""
    if edits and edits[-1].kind == "added" and edits[-1].end == place:
        edits[-1] = edits[-1]._replace(kind="changed", expected=expected)
    else:
        edits.append(PatternEdit("dropped", place, place, expected))


def _near(concepts: Iterable[Concept | None]) -> list[PatternEdit]:
    """An edit within a concept's own phrase is an edit to the pattern."""
    near = (each for each in concepts if each and each.source == "near")
    return [PatternEdit("changed", each.start or 0, each.end or 0, f"<{each.name}>") for each in near]
