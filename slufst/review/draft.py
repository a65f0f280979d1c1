"""A reading as one list of concepts and the phrases between them, which the rules of negation and correction edit."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from slufst._plumbing.source import composed
from slufst.groups.trees import make_group
from slufst.result import Concept, Reading
from slufst.review.knowledge import Knowledge
from slufst.review.phrasebook import CORRECTING, CUES, NEGATING, SLIGHT, Phrase, Role

UNCLEAR = 0.45  # the most confidence that is left where a cue can be read in two ways
COMMA, FULL_STOP = 1, 2
_PAUSES = dict.fromkeys(",:—–…(", COMMA) | dict.fromkeys(".;!?", FULL_STOP)
_REACH = 4  # tokens from a cue in which an edit shows that its pattern does not really fit
_LONGEST_VALUE = 6  # in words, of a value that is said again without its frame

type _Member = tuple[Concept, Concept | None]  # a concept and the innermost group that holds it


@dataclass(eq=False, slots=True)
class Item:
    """A concept, or a phrase outside any. `start` and `end` are its tokens.

    Attributes:
        pause: the punctuation before it: 0, COMMA or FULL_STOP.
        is_unexplained: whether nothing accounts for its words. A rule that does clears this.
        group: the innermost group that holds its concept.
    """

    start: int
    end: int
    words: Phrase
    roles: int
    pause: int
    is_unexplained: bool
    concept: Concept | None = None
    group: Concept | None = None

    @property
    def is_slight(self) -> bool:
        """Whether it is a function word or an adverb. An article counts even where it is a concept."""
        return bool(self.roles & (Role.ARTICLES | Role.ADVERBS if self.concept else SLIGHT))

    def is_rival_of(self, other: Item) -> bool:
        """Whether both are wanted values of one kind. Two dates are whatever their roles, though two counts are not."""
        if not (one := self.concept) or not (two := other.concept):
            return False
        is_alike = type(one.parsed) is type(two.parsed) and not isinstance(one.parsed, int | float | None)
        return (one.name == two.name or is_alike) and one.value != two.value and one.mode == two.mode == "+"

    def doubt(self, most: float = UNCLEAR) -> None:
        if self.concept:
            self.concept = self.concept._replace(confidence=min(most, confidence_of(self.concept)))


class Draft:
    """One reading under revision.

    Attributes:
        ceiling: the most confidence that the reading as a whole may have.
        refused: the negator and any verb that it governs, if the request itself is negated.
        unwanted: the groups of the reading that are negated as a whole.
    """

    def __init__(self, reading: Reading, knowledge: Knowledge, now: datetime | None) -> None:
        self.reading, self.knowledge, self.now = reading, knowledge, now
        self.is_exact = reading.parse is not None and not (reading.parse.edits or reading.unexplained)
        self.ceiling, self.refused = 1.0, ""
        self.unwanted: list[Concept] = []
        self._unexplained = {token for start, end in reading.unexplained for token in range(start, end)}
        self._pauses = [0, *map(pause_after, reading.words)]
        self._items_of: dict[int, Item] = {}
        self.items = [*self._items()]

    @property
    def is_punctuated(self) -> bool:
        return any(self._pauses)

    def cap(self, most: float = UNCLEAR) -> None:
        """Hold the confidence of the reading as a whole at `most` or under."""
        self.ceiling = min(self.ceiling, most)

    def concepts(self) -> tuple[Concept, ...]:
        """The concepts as they now stand, in their groups."""
        known = set(self._items_of.values())
        concepts = [*self._rebuilt(self.reading.concepts)]
        for item in self.items:
            if item.concept and item not in known:
                concepts.insert(sum((other.start or 0) < item.start for other in concepts), item.concept)
        return tuple(concepts)

    def understood(self) -> set[int]:
        """The tokens that the search left unexplained and the rules have accounted for."""
        return {token for item in self.items if not item.is_unexplained for token in range(item.start, item.end)}

    def restate(self, index: int, earlier: Sequence[Item]) -> bool:
        """Read the words at `index` in the frame of an earlier concept: after "fifteen dollars", "fifty" is money.

        A code has no frame: "0132, no, 33" does not say which digits go. It is doubted instead.
        """
        said = [self.items[index]]
        for item in self.items[index + 1 : index + _LONGEST_VALUE] if not said[0].concept else ():
            if item.concept or item.pause or item.roles or not item.is_unexplained:
                break
            said.append(item)
        words = tuple(word for item in said for word in item.words)
        for frame in earlier:
            if frame.concept and isinstance(frame.concept.parsed, str):
                frame.doubt()
                continue
            for phrase in _framed(words, frame.words) if frame.concept else ():
                if frame.concept and (value := self.knowledge.read(frame.concept.name, phrase, self.now)):
                    concept = said[0].concept or Concept("", "", said[0].start, said[-1].end)
                    said[0].concept = concept._replace(
                        name=frame.concept.name, value=value.text, parsed=value.parsed,
                        confidence=frame.concept.confidence, source=frame.concept.source,
                    )  # fmt: skip
                    for item in said:
                        item.is_unexplained = False
                    said[0].end = said[-1].end
                    del self.items[index + 1 : index + len(said)]
                    return True
        return False

    def _items(self) -> Iterator[Item]:
        book, position = self.knowledge.book, 0
        cues: list[_Member] = []
        for concept, group in sorted(_with_groups(self.reading.concepts), key=lambda pair: pair[0].start or 0):
            if concept.start is None or concept.end is None:
                continue
            words = book.words_of(self.reading.words[concept.start : concept.end])
            roles = book.roles.get(words, Role.NONE)
            if roles & CORRECTING and not self.is_exact:  # the answer "no" may turn out to open "no need"
                cues.append((concept, group))
                continue
            yield from self._phrases(position, concept.start, cues)
            item = Item(concept.start, concept.end, words, roles, self._pauses[concept.start], False, concept, group)
            yield self._items_of.setdefault(id(concept), item)
            position = max(position, concept.end)
        yield from self._phrases(position, len(self.reading.words), cues)

    def _phrases(self, start: int, end: int, cues: list[_Member]) -> Iterator[Item]:
        """The phrases of the tokens between two concepts. None runs over punctuation."""
        book, stretch, spoken = self.knowledge.book, 0, []
        for token in range(start, end):
            stretch += self._pauses[token] > 0
            spoken += [(stretch, word, token) for word in book[self.reading.words[token]].words]
        previous = start - 1
        for _, group in groupby(spoken, key=lambda each: each[0]):
            _, words, owners = zip(*group)
            position = 0
            while position < len(words):
                phrase = book.longest(words[position : position + _LONGEST_VALUE])
                first, last = owners[position], owners[position + len(phrase) - 1]
                pause = max(self._pauses[previous + 1 : first + 1], default=0)
                yield self._phrase(first, last + 1, phrase, pause, cues)
                position, previous = position + len(phrase), last

    def _phrase(self, start: int, end: int, words: Phrase, pause: int, cues: list[_Member]) -> Item:
        roles = self.knowledge.book.roles.get(words, Role.NONE)
        item = Item(start, end, words, roles, pause, not self._unexplained.isdisjoint(range(start, end)))
        if cues and start <= (cues[0][0].start or 0) < end:
            item.concept, item.group = cues.pop(0)
            self._items_of[id(item.concept)] = item
        if roles & CUES:
            is_free = item.is_unexplained or item.concept is not None or self._may_fit_by_chance(start, end, roles)
            item.is_unexplained = is_free and not self.knowledge.is_learned(" ".join(words))
        return item

    def _may_fit_by_chance(self, start: int, end: int, roles: int) -> bool:
        """Whether the cue may be in its pattern by chance, as the "isn't" of "isn't needed" is in "isn't working"."""
        if (parse := self.reading.parse) is None or (parse.edits and not roles & NEGATING):
            return True
        back = _REACH * self.knowledge.book.negation.follows_verb
        first, stop = (bisect_left(parse.edits, at, key=attrgetter("start")) for at in (start - back + 1, end + _REACH))
        return any(edit.kind != "added" for edit in parse.edits[first:stop])

    def _rebuilt(self, concepts: Sequence[Concept]) -> Iterator[Concept]:
        """A group goes when all that was said of it has gone.

        It is negated when all that was said of it is, if that is several things or the request is refused.
        """
        for concept in concepts:
            if not concept.children:
                item = self._items_of.get(id(concept))
                if kept := item.concept if item else concept:
                    yield kept
            elif any(concept is group for group in self.unwanted):
                yield concept._replace(mode="-")
            elif (children := tuple(self._rebuilt(concept.children))) == concept.children:
                yield concept
            elif spoken := [child for child in children if child.start is not None]:
                is_refused = (len(spoken) > 1 or self.refused) and all(child.mode == "-" for child in spoken)
                yield make_group(concept.name, children, "-" if is_refused else concept.mode)


def _with_groups(concepts: Sequence[Concept], group: Concept | None = None) -> Iterator[_Member]:
    """Each concept that is no group, with the group that holds it."""
    for concept in concepts:
        yield from _with_groups(concept.children, concept) if concept.children else [(concept, group)]


def confidence_of(concept: Concept) -> float:
    return 1.0 if concept.confidence is None else concept.confidence


def is_capitalised(text: str) -> bool:
    """`str.istitle` alone takes a combining accent for the end of a word."""
    return composed(text).istitle()


def pause_after(token: str) -> int:
    """The full stop of "p.m." or "U.K." ends no sentence."""
    bare = token.rstrip("\"'”’»)")
    return 0 if bare.endswith(".") and "." in bare[-3:-2] else _PAUSES.get(bare[-1:], 0)


def _framed(words: Phrase, frame: Phrase) -> Iterator[Phrase]:
    """`words` with more and more of the start or the end of `frame`."""
    yield words
    for size in range(1, min(len(frame), _LONGEST_VALUE)):
        yield words + frame[-size:]
        yield frame[:size] + words
