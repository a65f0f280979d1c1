"""From the words of a concept to its values."""

import functools
import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from slufst.errors import UsageError
from slufst.languages.normalise import DASH, UNKNOWN_WORD, matching_words, word_categories
from slufst.languages.normalise import pieces as pieces_of
from slufst.languages.registry import languages_with
from slufst.values.canonical import FORMS, parse
from slufst.values.export import value_transducer
from slufst.values.free_text import with_copies, without_closing
from slufst.values.negated_words import without_negators
from slufst.values.render import Candidate, depends_on_now, fields_written, render
from slufst.values.rewrite import Learned
from slufst.values.symbols import COPY, Symbols, opening, tag
from slufst.values.table import ValueTable
from slufst.values.transducer import Paths, Transducer

_SUPERSEDED = 0.01  # the weight left to an entry that a later one overrides
_EDGE_PUNCTUATION = ".,;:!?\"'()«»“”‘’…"


class Value(NamedTuple):
    """`parsed` is the typed value where a built-in gave one. `mode` is "-" for a negation, else "+".

    `source` is "lexicon", "grammar", "built-in", "corpus", "near" for the nearest path of a grammar, or "words".
    """

    text: str
    parsed: Any
    mode: str
    probability: float
    source: str = "words"


type Found = tuple[Value, ...] | Callable[[datetime], tuple[Value, ...]]


@dataclass(frozen=True, eq=False)
class Values:
    """The value transducers of all concepts. Of a concept's sources, the first that covers a phrase gives its values:

    its `lists`, latest first; its `grammars`; the corpus's own pairs; the built-in that explains those; the nearest
    path of a grammar; and last the tokens themselves. `builtins` holds those that induction chose, by name.
    """

    lists: dict[str, tuple[ValueTable, ...]] = field(default_factory=dict)
    grammars: dict[str, tuple[Transducer, ...]] = field(default_factory=dict)
    learned: dict[str, Learned] = field(default_factory=dict)
    builtins: dict[str, Transducer] = field(default_factory=dict)

    @classmethod
    def from_transducer(cls, concept: str, fst: Any, words: Symbols, outputs: Symbols) -> Values:
        """From a `pynini.Fst` that reads normalised words and writes the symbols of `values.symbols`."""
        return cls(grammars={concept: (Transducer.from_fst(fst, words, outputs),)})

    @classmethod
    def from_entries(
        cls, concept: str, entries: Iterable[tuple[Sequence[str], str, float, *tuple[Any, ...]]]
    ) -> Values:
        """From (words, value, weight). The values of one phrase share it in proportion to their weights."""
        rows = [entry for entry in entries if entry[2] > 0]
        table = ValueTable.of([" ".join(row[0]) for row in rows], [row[1] for row in rows], [row[2] for row in rows])
        return cls(lists={concept: (table,)})

    def with_entries(self, concept: str, entries: Iterable[tuple[Sequence[str], str]]) -> Values:
        """These values and those of (words, value) `entries`, of which the later win."""
        rows = list(entries)
        phrases = [" ".join(row[0]) for row in rows]
        latest = dict(zip(phrases, range(len(rows))))
        weights = [1.0 if latest[phrase] == row else _SUPERSEDED for row, phrase in enumerate(phrases)]
        return self.merged(Values(lists={concept: (ValueTable.of(phrases, [row[1] for row in rows], weights),)}))

    def merged(self, other: Values) -> Values:
        """The sources of both. Where two of a kind cover a phrase, grammars pool their values; else `other` wins."""
        return Values(
            self.lists | {name: own + self.lists.get(name, ()) for name, own in other.lists.items()},
            self.grammars | {name: self.grammars.get(name, ()) + own for name, own in other.grammars.items()},
            self.learned | other.learned,
            self.builtins | other.builtins,
        )

    def resolve(
        self, concept: str, pieces: Sequence[str], tokens: Sequence[str], now: datetime | None = None
    ) -> tuple[Value, ...]:
        """What `look_up` finds, as of `now`; by default the present."""
        found = self.look_up(concept, pieces, tokens)
        return found(now or datetime.now()) if callable(found) else found

    def look_up(self, concept: str, pieces: Sequence[str], tokens: Sequence[str], language: str = "") -> Found:
        """The distinct values of a phrase, best first, with probabilities that sum to 1; or a function from the time to
        those, for a phrase such as "tomorrow". `pieces` are the normalised words of `tokens` in `language`."""
        phrase, heard = " ".join(pieces), " ".join(tokens)
        grammars, learned = self.grammars.get(concept, ()), self.learned.get(concept)
        kinds = _builtins_in(grammars) if grammars else ()
        for table in self.lists.get(concept, ()):
            if candidates := table.look_up(phrase):
                return _ranked(_typed(candidates, kinds), heard, "lexicon")
        if grammars and (paths := self.paths(concept, pieces)):
            if any(symbol.startswith(COPY) for symbol in min(paths, key=paths.__getitem__)):
                return _rendered(render, with_copies(paths, pieces, tokens, language), heard, "words")
            paths = {path: cost for path, cost in paths.items() if not any(own.startswith(COPY) for own in path)}
            paths = without_negators(paths, grammars, language)
            return _rendered(functools.partial(_from_grammar, kinds), paths, heard, "grammar")
        if learned:
            rewrite, language = learned.rewrite, language or learned.language
            if candidates := learned.table.look_up(phrase):
                if learned.verbatim and not rewrite:
                    candidates = _verbatim(candidates, phrase, heard, language)
                return _ranked(rewrite.typed(candidates) if rewrite else _typed(candidates, kinds), heard, "corpus")
            if rewrite and DASH.search(heard) and len(matching_words(tokens, language)) > len(pieces):
                tokens = pieces  # the phrase has only part of a token, as each date of "May 3-6" has
            if rewrite and (paths := rewrite.paths(self.builtins[rewrite.builtin], tokens, language)):
                return _rendered(rewrite.render, paths, heard, "built-in")
        if not grammars:
            return _ranked([], heard, "words")
        if any(UNKNOWN_WORD in grammar.words for grammar in grammars):
            heard = without_closing(heard)
        paths = _pooled(grammar.walker.nearest(pieces, _number_words() if kinds else ()) for grammar in grammars)
        paths = without_negators(paths, grammars, language)
        return _rendered(functools.partial(_from_grammar, kinds), paths, heard, "near")

    def plain_pairs(self, concept: str) -> Mapping[str, str | None] | None:
        """If the corpus's own pairs are the concept's only source: each phrase's value, or None if it has several or is
        negated. Any other phrase is then its own value."""
        learned = self.learned.get(concept)
        if learned is None or learned.rewrite or concept in self.grammars or concept in self.lists:
            return None
        return learned.table.sole_texts

    def can_negate(self, concept: str) -> bool:
        return any(tag("mode=-") in grammar.outputs for grammar in self.grammars.get(concept, ()))

    def date_fields(self, concept: str, pieces: Sequence[str]) -> frozenset[str]:
        """What a phrase says of its date: "day", "month", "weekday"... Nothing if no grammar reads it."""
        paths = self.paths(concept, pieces)
        return fields_written(min(paths, key=paths.__getitem__, default=()))

    def paths(self, concept: str, pieces: Sequence[str]) -> Paths:
        """What the concept's grammars write for exactly these normalised words."""
        return _pooled(grammar.walker.exact(pieces) for grammar in self.grammars.get(concept, ()))

    def has_builtins(self, concept: str) -> bool:
        return bool(_builtins_in(self.grammars.get(concept, ())))

    def to_fst(self, concept: str) -> Any:
        """The concept's value transducer as a `pynini.Fst`, with its symbol tables attached."""
        if not any(concept in sources for sources in (self.lists, self.grammars, self.learned)):
            raise UsageError(f"there is no concept {concept!r}")
        lists, grammars = self.lists.get(concept, ()), self.grammars.get(concept, ())
        return value_transducer(lists, grammars, self.learned.get(concept), self.builtins)

    def warm_up(self) -> None:
        """Index every transducer now, so that no phrase waits for it."""
        for transducer in (*self.builtins.values(), *(each for own in self.grammars.values() for each in own)):
            transducer.walker.exact(())
        for concept in self.learned:
            self.plain_pairs(concept)
        pieces_of("$1", "")  # compiles the patterns by which rival spellings are compared
        _number_words()

    def check(self) -> None:
        if any(own.rewrite and own.rewrite.builtin not in self.builtins for own in self.learned.values()):
            raise ValueError("a built-in rule is missing")


@functools.lru_cache(maxsize=1024)
def _builtins_in(grammars: tuple[Transducer, ...]) -> tuple[str, ...]:
    return tuple(name for name in FORMS if any(opening(name) in grammar.outputs for grammar in grammars))


@functools.cache
def _number_words() -> frozenset[str]:
    return frozenset(word for language in languages_with("numerals") for word in word_categories(language))


def _pooled(found: Iterable[Paths]) -> Paths:
    pooled: Paths = {}
    for paths in found:
        for outputs, cost in paths.items():
            pooled[outputs] = min(cost, pooled.get(outputs, cost))
    return pooled


def _from_grammar(kinds: Sequence[str], paths: Paths, now: datetime) -> list[Candidate]:
    return _typed(render(paths, now), kinds)


def _typed(candidates: list[Candidate], kinds: Sequence[str]) -> list[Candidate]:
    """Beside `<slufst.cardinal> rooms`, the tag of `a room {1}` is a number too."""
    for kind in kinds:
        candidates = [
            each._replace(parsed=parse(kind, each.text)) if each.parsed is None else each for each in candidates
        ]
    return candidates


def _rendered(read: Callable[[Paths, datetime], list[Candidate]], paths: Paths, heard: str, source: str) -> Found:
    if depends_on_now(paths):
        return lambda now: _ranked(read(paths, now), heard, source)
    return _ranked(read(paths, datetime.min), heard, source)


def _surface(text: str) -> list[str]:
    """`text` less its capitals and the punctuation around its words, but with its figures, hyphens and accents."""
    words = unicodedata.normalize("NFC", text).casefold().replace("’", "'").split()
    return [bare for word in words if (bare := word.strip(_EDGE_PUNCTUATION))]


def _adorns(heard: str, text: str) -> bool:
    """Whether `heard` is `text` with other capitals or more punctuation."""
    characters = iter(heard.casefold())
    return _surface(heard) == _surface(text) and all(character in characters for character in text.casefold())


def _verbatim(candidates: list[Candidate], phrase: str, heard: str, language: str) -> list[Candidate]:
    """A value that repeats the phrase takes the spelling of the input, less added capitals and punctuation."""
    texts = [candidate.text for candidate in candidates]
    if texts == [heard]:
        return candidates
    spelling = heard if heard in texts else next((text for text in texts if _adorns(heard, text)), heard)
    spoken = phrase.split()
    return [
        each._replace(text=spelling)
        if [piece for token in each.text.split() for piece in pieces_of(token, language)] == spoken
        else each
        for each in candidates
    ]


def _ranked(candidates: list[Candidate], heard: str, source: str) -> tuple[Value, ...]:
    """A value reached in two ways has the cost of the better. Of "côte" and "côté", the one that was typed is meant."""
    if len(candidates) <= 1:
        return (_value(candidates[0], 1.0, source) if candidates else Value(heard, None, "+", 1.0),)
    surface, match = _surface(heard), pieces_of(heard, "")
    if any(_surface(each.text) == surface for each in candidates):
        candidates = [c for c in candidates if _surface(c.text) == surface or pieces_of(c.text, "") != match]
    distinct: dict[tuple[str, str], Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: each.cost):
        distinct.setdefault((candidate.text, candidate.mode), candidate)
    least = min(each.cost for each in candidates)
    weights = [math.exp(least - each.cost) for each in distinct.values()]
    total = sum(weights)
    return tuple(_value(each, weight / total, source) for each, weight in zip(distinct.values(), weights))


def _value(candidate: Candidate, probability: float, source: str) -> Value:
    own = candidate.source if source == "grammar" else ""
    return Value(candidate.text, candidate.parsed, candidate.mode, probability, own or source)
