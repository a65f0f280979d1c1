"""Sentences of a grammar, labelled as a model of it would label them."""

import random
from collections.abc import Iterator
from datetime import datetime

from slufst.concepts.patterns import Mark, reported_name
from slufst.corpus.utterance import Utterance
from slufst.decoding.parses import Item, nest
from slufst.grammar.compiled import Grammar
from slufst.result import Concept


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
                words.append(item)
            elif item.words:
                value = grammar.values.resolve(item.concept.name, item.words, item.words, now)[0]
                span = len(words), len(words) + len(item.words)
                items.append(Concept(reported_name(item.concept.name), value.text, *span, value.mode))
                words += item.words
        yield Utterance(f"sample-{number + 1}", tuple(words), tuple(map(_as_label, nest(items, {}))), intent)


def _as_label(concept: Concept) -> Concept:
    return concept._replace(confidence=None, source=None, children=tuple(map(_as_label, concept.children)))
