"""Sentences drawn from a grammar, on which a tagger, a word LM and an intent classifier can be trained.

Patterns guide the search and do not bind it. That is priced here: some sentences follow a pattern with a slip, some
hold concepts among unknown words, and some hold no concept at all.
"""

import math
import random
from bisect import bisect
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from slufst.concepts.lexicon import phrase_pieces
from slufst.concepts.linking import Links
from slufst.concepts.syntax import Choice, Expansion, Reference, Repeat, Rule, Series, Words
from slufst.corpus.normalise import NUMERAL_BREAK, UNKNOWN_WORD
from slufst.corpus.utterance import Concept, Utterance
from slufst.errors import GrammarError
from slufst.ngram.acceptor import Acceptor

OFF_PATTERN_SHARE = 0.15
OFF_TOPIC_SHARE = 0.25  # of the sentences that follow no pattern
DROP_RATE, UNKNOWN_RATE = 0.02, 0.02  # for each item of a pattern
MAX_ITEMS = 100
_MAX_STEPS, _MAX_ATTEMPTS = 5000, 1000


class _Item(NamedTuple):
    """A background word, or a concept."""

    name: str
    is_concept: bool = False


_UNKNOWN = _Item(UNKNOWN_WORD)


class Sampler:
    """Draws from `patterns`, and from `phrases`, each concept's normalised acceptor.

    It uses only `Random.random`, whose sequence Python guarantees, so a seed gives the same sentences everywhere.
    """

    def __init__(self, patterns: Sequence[Rule], phrases: Mapping[str, Acceptor], links: Links, language: str) -> None:
        self._patterns, self._phrases, self._links, self._language = patterns, phrases, links, language
        self._names = list(phrases)
        self._branches: dict[tuple[str, int], tuple[list[float], list[str], list[int]]] = {}

    def sample(self, count: int, seed: int) -> list[Utterance]:
        rng, utterances = random.Random(seed), []
        for number in range(count):
            intent = None
            if self._patterns and rng.random() >= OFF_PATTERN_SHARE:
                pattern = self._patterns[number % len(self._patterns)]
                intent, items = pattern.intent, _with_slips(self.expand(pattern, rng), rng)
            else:
                items = self._off_pattern(rng)
            words: list[str] = []
            concepts = []
            for item in items:
                own = self._phrase(item.name, rng) if item.is_concept else [item.name]
                if item.is_concept and own:
                    concepts.append(Concept(item.name, " ".join(own), len(words), len(words) + len(own)))
                words += own
            utterances.append(Utterance(f"sample-{number}", tuple(words), tuple(concepts), intent))
        return utterances

    def expand(self, pattern: Rule, rng: random.Random) -> list[_Item]:
        """One sentence of `pattern`. Raises GrammarError if it seems to have none."""
        for _ in range(_MAX_ATTEMPTS):
            if (items := self._attempt(pattern, rng)) is not None:
                return items
        raise GrammarError(f"<{pattern.name}> gives no sentence of up to {MAX_ITEMS} words", pattern.path, pattern.line)

    def _attempt(self, pattern: Rule, rng: random.Random) -> list[_Item] | None:
        """None if the draw meets `<VOID>` or runs too long."""
        items: list[_Item] = []
        stack: list[tuple[Rule, Expansion]] = [(pattern, pattern.expansion)]
        for _ in range(_MAX_STEPS):
            if not stack or len(items) > MAX_ITEMS:
                break
            rule, expansion = stack.pop()
            match expansion:
                case Words(text):
                    items += map(_Item, phrase_pieces(text, self._language))
                case Reference():
                    used = self._links.target(rule, expansion)
                    if isinstance(used, Rule) and not used.is_concept:
                        stack.append((used, used.expansion))
                    else:
                        items.append(_Item(used.name, True))
                case Series(parts):
                    stack += [(rule, part) for part in reversed(parts)]
                case Choice(()):
                    return None
                case Choice(parts, probabilities):
                    stack.append((rule, parts[_pick(list(accumulate(probabilities)), rng)]))
                case Repeat(part):
                    stack += [(rule, part)] * _geometric(0.5, rng)
        return None if stack else items

    def _off_pattern(self, rng: random.Random) -> list[_Item]:
        if not self._names or rng.random() < OFF_TOPIC_SHARE:
            return [_UNKNOWN] * _geometric(0.8, rng)
        items: list[_Item] = []
        for _ in range(_geometric(0.4, rng)):
            items += [_UNKNOWN] * (_geometric(0.6, rng) - 1)
            items.append(_Item(self._names[int(rng.random() * len(self._names))], True))
        return items + [_UNKNOWN] * (_geometric(0.5, rng) - 1)

    def _phrase(self, concept: str, rng: random.Random) -> list[str]:
        """A random walk through the concept's phrases. A list that is still empty gives an unknown word."""
        acceptor, words = self._phrases[concept], []
        if len(acceptor.automaton.arcs) == 0:
            return [UNKNOWN_WORD]
        state = acceptor.start
        while state >= 0:
            if (concept, state) not in self._branches:
                self._branches[concept, state] = _branches(acceptor, state)
            totals, labels, targets = self._branches[concept, state]
            branch = _pick(totals, rng)
            words.append(labels[branch])
            state = targets[branch] if len(words) <= MAX_ITEMS else -1
        return [word for word in words if word not in ("", NUMERAL_BREAK)]


def _branches(acceptor: Acceptor, state: int) -> tuple[list[float], list[str], list[int]]:
    """The running total of probability, the word and the target of each way on from `state`; ending comes first."""
    here = acceptor.automaton.states[state]
    arcs = [(0, -1, float(here["final"])), *acceptor.automaton.arcs[here["first"] : here["stop"]].tolist()]
    totals = list(accumulate(math.exp(-cost) for _, _, cost in arcs))
    return totals, [acceptor.words[label] for label, _, _ in arcs], [target for _, target, _ in arcs]


def _with_slips(items: Sequence[_Item], rng: random.Random) -> list[_Item]:
    spoken = []
    for item in items:
        spoken += [_UNKNOWN] * (_geometric(UNKNOWN_RATE, rng) - 1)
        spoken += [item] * (rng.random() >= DROP_RATE)
    return spoken + [_UNKNOWN] * (_geometric(UNKNOWN_RATE, rng) - 1)


def _pick(totals: Sequence[float], rng: random.Random) -> int:
    return min(bisect(totals, rng.random() * totals[-1]), len(totals) - 1)


def _geometric(again: float, rng: random.Random) -> int:
    """One, and one more with probability `again` each time."""
    count = 1
    while rng.random() < again:
        count += 1
    return count
