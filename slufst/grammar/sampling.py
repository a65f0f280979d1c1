"""Sentences drawn from a grammar, for the word LM, and for the taggers of a model that has a corpus too.

Callers stray from patterns. So some sentences follow one with an edit, some hold concepts among stray words, and some
hold no concept at all.
"""

import itertools
import math
import random
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from slufst.concepts.patterns import Mark
from slufst.corpus.utterance import Utterance
from slufst.errors import GrammarError
from slufst.fst.acceptor import Acceptor
from slufst.grammar.linking import Definition, Links, is_slot
from slufst.grammar.pattern_compiler import negated_items, tag_mark
from slufst.grammar.syntax import VOID, Choice, Expansion, Reference, Repeat, Rule, Series, Tag, Token
from slufst.languages.normalise import CLOCK_COLON, DATE_SLASH, NUMERAL_BREAK, UNKNOWN_WORD, phrase_words
from slufst.languages.word_classes import word_classes
from slufst.result import Concept

OFF_PATTERN_SHARE = 0.15
OFF_TOPIC_SHARE = 0.25  # of the sentences that follow no pattern
DROP_RATE, EXTRA_RATE = 0.01, 0.03  # for each item of a pattern
KNOWN_SHARE = 0.6  # of stray words; the rest are unknown
MAX_ITEMS = 100
_NEXT_WORD_RATE = 0.4  # the chance of one more word, in a phrase drawn for an empty list
_LONG_PHRASE, _MAX_REDRAWS = 6, 3
_FIGURE_MARKS = frozenset({NUMERAL_BREAK, CLOCK_COLON, DATE_SLASH})  # only in figures, and samples are words
_MISMATCH_FACTOR = 0.05  # on a sample's vote for its intent, for each concept in which another sentence differs
_MAX_STEPS, _MAX_ATTEMPTS, _DRAWS_PER_PATTERN, _TOTAL_DRAWS = 5000, 1000, 200, 4000


class _Mention(NamedTuple):
    concept: Definition
    words: list[str]


type _Item = str | _Mention  # a background word, or a concept


class Sampler:
    """Draws from `patterns`, and from `phrases`, the normalised acceptor of each definition of a concept.

    It uses only `Random.random`, whose sequence Python guarantees, so a seed gives the same sentences everywhere.
    Raises GrammarError if a pattern seems to have no sentence.
    """

    def __init__(
        self, patterns: Sequence[Rule], phrases: Mapping[Definition, Acceptor], links: Links, language: str
    ) -> None:
        self.patterns, self._phrases, self._links, self._language = patterns, phrases, links, language
        self._first_definitions = list({each.name: each for each in reversed(list(phrases))}.values())
        self._branches: dict[tuple[Definition, int], tuple[list[float], list[str], list[int]]] = {}

    def sentence(self, number: int, rng: random.Random) -> tuple[str | None, list[_Item | Mark]]:
        """The intent and the items of an exact sentence. Patterns, or else concepts, take turns by `number`."""
        if not self.patterns:
            return None, [self.mention(self._first_definitions[number % len(self._first_definitions)], rng)]
        pattern = self.patterns[number % len(self.patterns)]
        for _ in range(_MAX_ATTEMPTS):
            if (items := self._attempt(pattern, rng)) is not None:
                return pattern.intent, items
        raise GrammarError(f"<{pattern.name}> gives no sentence of up to {MAX_ITEMS} words", pattern.path, pattern.line)

    @cached_property
    def _pattern_samples(self) -> dict[Rule, list[list[_Item]]]:
        """A few sentences of each pattern."""
        rng, draws = random.Random(0), max(2, min(_DRAWS_PER_PATTERN, _TOTAL_DRAWS // max(1, len(self.patterns))))
        return {each: [self._expand(number, rng) for _ in range(draws)] for number, each in enumerate(self.patterns)}

    @cached_property
    def _concept_sets(self) -> dict[Rule, tuple[set[Definition], Counter[frozenset[str]]]]:
        """For each pattern, its concepts, and how often it has each set of them."""
        return {
            pattern: (set(self._links.reachable([pattern], is_slot)), Counter(map(_concept_names, own)))
            for pattern, own in self._pattern_samples.items()
        }

    @cached_property
    def _background(self) -> list[str]:
        words = (item for own in self._pattern_samples.values() for items in own for item in items)
        return [item for item in words if isinstance(item, str)] or [UNKNOWN_WORD]

    @cached_property
    def _pattern_words(self) -> set[str]:
        return set(self._background) - {UNKNOWN_WORD}

    def sentences(self, seed: int, with_intents: bool) -> Iterator[Utterance]:
        """An endless supply, of which some stray from the patterns."""
        rng = random.Random(seed)
        for number in itertools.count():
            if self.patterns and rng.random() >= OFF_PATTERN_SHARE:
                pattern = self.patterns[number % len(self.patterns)]
                intent, items = pattern.intent, self._with_edits(self._expand(number, rng), rng)
            else:
                items = self._off_pattern(rng)
                intent = self._intent_allowing(items, rng) if with_intents else None
            yield _utterance(f"sample-{number}", items, intent)

    def _expand(self, number: int, rng: random.Random) -> list[_Item]:
        items = [item for item in self.sentence(number, rng)[1] if not isinstance(item, Mark)]
        return _with_elisions(items, elisions) if (elisions := word_classes(self._language).elisions) else items

    def _attempt(self, pattern: Rule, rng: random.Random) -> list[_Item | Mark] | None:
        """None if the draw meets `<VOID>` or runs too long."""
        items: list[_Item | Mark] = []
        stack, spoken = _body(pattern), 0
        for _ in range(_MAX_STEPS):
            if not stack or spoken > MAX_ITEMS:
                break
            rule, expansion = stack.pop()
            spoken += isinstance(expansion, Token)
            match expansion:
                case Token(text):
                    items += phrase_words(text, self._language)
                case Choice(parts, probabilities):
                    if not parts:
                        return None
                    # A <VOID> among alternatives only sets a price.
                    weights = (own * (part != VOID) for part, own in zip(parts, probabilities))
                    stack.append((rule, parts[_pick(list(accumulate(weights)), rng)]))
                case Series(parts):
                    negated = parts and isinstance(parts[-1], Tag) and negated_items(expansion)
                    steps = (Mark("negate"), negated[0], Mark("affirm"), negated[1]) if negated else parts
                    stack += [(rule, step) for step in reversed(steps)]
                case Reference():
                    if isinstance(used := self._links.target(rule, expansion), Rule) and not used.is_concept:
                        stack += _body(used)
                    else:
                        items.append(self.mention(used, rng))
                case Repeat(part):
                    stack += [(rule, part)] * _geometric(0.5, rng)
                case Tag(text):
                    items += filter(None, [tag_mark(text)])
                case Mark():
                    items.append(expansion)
        return None if stack else items

    def _with_edits(self, items: Sequence[_Item], rng: random.Random) -> list[_Item]:
        spoken: list[_Item] = []
        for item in items:
            spoken += self._stray_words(_geometric(EXTRA_RATE, rng) - 1, rng)
            spoken += [item] * (rng.random() >= DROP_RATE)
        return spoken + self._stray_words(_geometric(EXTRA_RATE, rng) - 1, rng)

    def _off_pattern(self, rng: random.Random) -> list[_Item]:
        """A phrase made of the patterns' own words, such as "the", is a concept only where a pattern says so."""
        if not self._first_definitions or rng.random() < OFF_TOPIC_SHARE:
            return self._stray_words(_geometric(0.8, rng), rng)
        items: list[_Item] = []
        for _ in range(_geometric(0.4, rng)):
            mention = self.mention(_any_of(self._first_definitions, rng), rng)
            items += self._stray_words(_geometric(0.6, rng) - 1, rng)
            items += [] if self._pattern_words.issuperset(mention.words) else [mention]
        return items + self._stray_words(_geometric(0.5, rng) - 1, rng)

    def _stray_words(self, count: int, rng: random.Random) -> list[_Item]:
        return [_any_of(self._background, rng) if rng.random() < KNOWN_SHARE else UNKNOWN_WORD for _ in range(count)]

    def _intent_allowing(self, items: Sequence[_Item], rng: random.Random) -> str | None:
        """Draw an intent whose pattern allows all the concepts in `items`, favouring those with similar samples."""
        concepts = {item.concept for item in items if isinstance(item, _Mention)}
        fitting = [pattern for pattern, (parts, _) in self._concept_sets.items() if concepts and concepts <= parts]
        names = _concept_names(items)
        weights = (
            sum(
                count * _MISMATCH_FACTOR ** len(names ^ usual)
                for usual, count in self._concept_sets[pattern][1].items()
                if names & usual
            )
            for pattern in fitting
        )
        return fitting[_pick(list(accumulate(weights)), rng)].intent if fitting else None

    def mention(self, concept: Definition, rng: random.Random) -> _Mention:
        """People seldom say the longest numbers and dates that a rule allows, so a long phrase is drawn again."""
        for attempt in range(_MAX_ATTEMPTS):
            words = self._walk(concept, rng)
            if _FIGURE_MARKS.isdisjoint(words[1:]) and (len(words) <= _LONG_PHRASE or attempt >= _MAX_REDRAWS):
                break
        return _Mention(concept, [word for word in words if word != NUMERAL_BREAK])

    def _walk(self, concept: Definition, rng: random.Random) -> list[str]:
        """A random walk through the concept's phrases. A list that is still empty gives unknown words."""
        acceptor, words = self._phrases[concept], []
        if len(acceptor.automaton.arcs) == 0:
            return [UNKNOWN_WORD] * _geometric(_NEXT_WORD_RATE, rng)
        state = acceptor.start
        while state >= 0:
            if (concept, state) not in self._branches:
                self._branches[concept, state] = _branches(acceptor, state)
            totals, labels, targets = self._branches[concept, state]
            branch = _pick(totals, rng)
            words.append(labels[branch])
            state = targets[branch] if len(words) <= MAX_ITEMS else -1
        return [word for word in words if word]


def _body(rule: Rule) -> list[tuple[Rule, Expansion | Mark]]:
    """What is to be drawn for `rule`, last first."""
    steps = (Mark("close"), rule.expansion, Mark("open", rule.group)) if rule.group else (rule.expansion,)
    return [(rule, step) for step in steps]


def _concept_names(items: Sequence[_Item]) -> frozenset[str]:
    return frozenset(item.concept.name for item in items if isinstance(item, _Mention))


def _with_elisions(items: Sequence[_Item], elisions: Mapping[str, str]) -> list[_Item]:
    """French drops a vowel before another, so `de <city>` gives "d'Orléans"."""
    spoken = list(items)
    for place, (item, following) in enumerate(pairwise(items)):
        words = [following] if isinstance(following, str) else following.words
        if isinstance(item, str) and words and words[0].startswith(tuple("aeiou")):
            spoken[place] = elisions.get(item, item)
    return spoken


def _utterance(id: str, items: Sequence[_Item], intent: str | None) -> Utterance:
    words: list[str] = []
    concepts = []
    for item in items:
        if isinstance(item, str):
            words.append(item)
        elif item.words:
            concepts.append(Concept(item.concept.name, " ".join(item.words), len(words), len(words) + len(item.words)))
            words += item.words
    return Utterance(id, tuple(words), tuple(concepts), intent)


def _branches(acceptor: Acceptor, state: int) -> tuple[list[float], list[str], list[int]]:
    """The running total of probability, the word and the target of each way on from `state`; ending comes first."""
    here = acceptor.automaton.states[state]
    arcs = [(0, -1, float(here["final"])), *acceptor.automaton.arcs[here["first"] : here["stop"]].tolist()]
    totals = list(accumulate(math.exp(-cost) for _, _, cost in arcs))
    return totals, [acceptor.words[label] for label, _, _ in arcs], [target for _, target, _ in arcs]


def _any_of[T](items: Sequence[T], rng: random.Random) -> T:
    return items[int(rng.random() * len(items))]


def _pick(totals: Sequence[float], rng: random.Random) -> int:
    return min(bisect(totals, rng.random() * totals[-1]), len(totals) - 1)


def _geometric(again: float, rng: random.Random) -> int:
    """One, and one more with probability `again` each time."""
    count = 1
    while rng.random() < again:
        count += 1
    return count
