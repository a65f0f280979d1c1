"""Sentences of a grammar, labelled as a model of it would label them."""

import random
from collections.abc import Iterable, Iterator
from datetime import datetime

from slufst.concepts.patterns import Mark, reported_name
from slufst.corpus.utterance import Utterance
from slufst.decoding.parses import Item, nest
from slufst.grammar.compiled import Grammar
from slufst.grammar.linking import Definition
from slufst.grammar.syntax import Rule
from slufst.groups.trees import has_groups
from slufst.languages.normalise import UNKNOWN_WORD
from slufst.result import Concept
from slufst.values.values import Value

GROUP_SAMPLES = 1000
ANY_WORD = "something"  # said for free text, and for a list that is still empty
# A built-in allows far more long numbers than short ones, so its phrases are drawn again until one is within these.
_MOST_WORDS, _LARGEST_NUMBER, _MAX_DRAWS = 4, 1000, 200


def sample_sentences(grammar: Grammar, count: int, seed: int = 0, now: datetime | None = None) -> Iterator[Utterance]:
    """Exact sentences of each pattern in turn, with groups and values. With no pattern, each is one concept."""
    rng = random.Random(seed)
    for number in range(count):
        intent, drawn = grammar.sampler.sentence(number, rng)
        words: list[str] = []
        items: list[Item] = []
        for item in drawn:
            if isinstance(item, Mark):
                items.append(item)
            elif isinstance(item, str):
                words.append(ANY_WORD if item == UNKNOWN_WORD else item)
            elif item.words:
                phrase, value = _everyday_phrase(grammar, item.concept, rng, now)
                span = len(words), len(words) + len(phrase)
                items.append(Concept(reported_name(item.concept.name), value.text, *span, value.mode))
                words += phrase
        yield Utterance(f"sample-{number + 1}", tuple(words), tuple(map(_as_label, nest(items, {}))), intent)


def group_samples(grammar: Grammar, corpus: Iterable[Utterance], seed: int) -> list[Utterance]:
    """Sentences that show the grammar's groups, if it has any. Corpus lines with groups take their place."""
    if not any(mark.kind == "open" for mark in grammar.patterns.marks):
        return []
    grouped = sum(has_groups(line.concepts) for line in corpus)
    count = max(GROUP_SAMPLES // (1 + grouped // 4), 20 * len(grammar.sampler.patterns))
    return list(sample_sentences(grammar, count, seed, datetime(2000, 1, 1)))


def _everyday_phrase(
    grammar: Grammar, concept: Definition, rng: random.Random, now: datetime | None
) -> tuple[list[str], Value]:
    rules = grammar.values.grammars.get(concept.name, ()) if isinstance(concept, Rule) else ()
    for _ in range(_MAX_DRAWS):
        words = [ANY_WORD if word == UNKNOWN_WORD else word for word in grammar.sampler.mention(concept, rng).words]
        value = grammar.values.resolve(concept.name, words, words, now)[0]
        is_odd = isinstance(value.parsed, int) and not (0 < value.parsed < _LARGEST_NUMBER and len(words) <= 2)
        is_phrase = not rules or any(rule.walker.exact(words) for rule in rules)  # not so if only figures can say it
        if is_phrase and (value.parsed is None or (len(words) <= _MOST_WORDS and not is_odd)):
            break
    return words, value


def _as_label(concept: Concept) -> Concept:
    return concept._replace(confidence=None, source=None, children=tuple(map(_as_label, concept.children)))
