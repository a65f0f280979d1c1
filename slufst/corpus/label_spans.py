"""Finding which words say each concept, in a corpus that gives only what each turn meant.

A value that stands in the turn word for word is its own span. The other spans come from IBM Model 1: each word is
explained by one of the turn's labels, by the name of one (as "food" is, around any cuisine), or by nothing.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst.corpus.utterance import Utterance
from slufst.languages.normalise import is_hesitation, normalise
from slufst.result import Concept

ITERATIONS = 10
BACKGROUND_WEIGHT = 2.0  # against 1 for each label
SMOOTHING = 1.0  # keeps a label seen once from claiming every word of its turn
SPELLED_SHARE = 0.9  # the least share that a label has in a word of its own value
LEAST_SHARE = 0.15  # of its likeliest word, for a label to get a span
NEIGHBOUR_SHARE = 0.5  # for the span to take in a neighbouring word


def align(corpus: Sequence[Utterance], language: str) -> list[Utterance]:
    """`corpus` with a span for every concept that lacks one and that some free words seem to say."""
    if all(utterance.aligned for utterance in corpus):
        return list(corpus)
    spoken = [normalise(utterance.words, language) for utterance in corpus]
    shares = _label_shares([words for words, _ in spoken], corpus)
    return [
        utterance if utterance.aligned else _with_spans(utterance, *own, own_shares, language)
        for utterance, own, own_shares in zip(corpus, spoken, shares)
    ]


def _label_shares(sentences: Sequence[Sequence[str]], corpus: Sequence[Utterance]) -> list[Floats]:
    """For each sentence, the probability that each of its concepts (rows) explains each of its words (columns)."""
    vocabulary: dict[str, int] = {}
    causes: dict[tuple[str, ...], int] = {(): 0}
    word, cause, token, sizes, position = [], [], [], [], 0
    for words, utterance in zip(sentences, corpus):
        labels = [(concept.name, concept.value, concept.mode) for concept in utterance.concepts]
        own = [*labels, *{(name,): None for name, value, _ in labels if value}, ()]
        word += [vocabulary.setdefault(each, len(vocabulary)) for each in words] * len(own)
        cause += [causes.setdefault(each, len(causes)) for each in own for _ in words]
        token += list(range(position, position + len(words))) * len(own)
        position += len(words)
        sizes.append(len(own) * len(words))
    words_of, causes_of, tokens = (np.array(each, np.int64) for each in (word, cause, token))
    pairs = np.unique(causes_of * len(vocabulary) + words_of, return_inverse=True)[1]
    weights = shares = np.where(causes_of == 0, BACKGROUND_WEIGHT, 1.0)
    for _ in range(ITERATIONS):
        shares = shares / np.bincount(tokens, shares)[tokens]
        shares = weights * np.bincount(pairs, shares)[pairs] / (np.bincount(causes_of, shares)[causes_of] + SMOOTHING)
    shares = shares / np.bincount(tokens, shares)[tokens]
    return [
        own[: len(utterance.concepts) * len(words)].reshape(len(utterance.concepts), len(words))
        for own, words, utterance in zip(np.split(shares, np.cumsum(sizes)), sentences, corpus)
    ]


def _with_spans(utterance: Utterance, words: list[str], owners: list[int], shares: Floats, language: str) -> Utterance:
    concepts = list(utterance.concepts)
    free = [not any(_covers(concept, owner) for concept in concepts) for owner in owners]
    values = [normalise(concept.value.split(), language)[0] for concept in concepts]

    def claim(index: int, span: tuple[int, int] | None) -> None:
        # Our own output gives no span to a concept that a grammar's tag has set, since no words say it.
        if span and concepts[index].start is None and concepts[index].source != "grammar":
            concepts[index] = concepts[index]._replace(start=owners[span[0]], end=owners[span[1] - 1] + 1)
            free[:] = [ok and not _covers(concepts[index], owner) for ok, owner in zip(free, owners)]

    for index in sorted(range(len(concepts)), key=lambda index: -len(values[index])):
        claim(index, _verbatim_span(values[index], words, free))
    for index in np.argsort(-shares.max(axis=1, initial=0), kind="stable").tolist():
        own = [
            max(share, SPELLED_SHARE * (word in values[index])) if ok and not is_hesitation(word, language) else 0.0
            for word, share, ok in zip(words, shares[index].tolist(), free)
        ]
        claim(index, _likeliest_span(own))
    return replace(utterance, concepts=tuple(concepts))


def _covers(concept: Concept, token: int) -> bool:
    return concept.start is not None and concept.end is not None and concept.start <= token < concept.end


def _verbatim_span(value: list[str], words: list[str], free: list[bool]) -> tuple[int, int] | None:
    spans = ((start, start + len(value)) for start in range(len(words) if value else 0))
    return next(((start, end) for start, end in spans if words[start:end] == value and all(free[start:end])), None)


def _likeliest_span(shares: list[float]) -> tuple[int, int] | None:
    """The word with the largest share, and its neighbours for as long as they too are mostly the label's."""
    if max(shares, default=0) < LEAST_SHARE:
        return None
    start = shares.index(max(shares))
    end = start + 1
    while start > 0 and shares[start - 1] > NEIGHBOUR_SHARE:
        start -= 1
    while end < len(shares) and shares[end] > NEIGHBOUR_SHARE:
        end += 1
    return start, end
