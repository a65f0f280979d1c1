"""From corpus lines to what the estimators read: normalised words, and concepts whose spans index them."""

from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

from slufst.corpus.utterance import Utterance
from slufst.languages.normalise import NUMERAL_BREAK, is_hesitation, normalise
from slufst.result import Concept
from slufst.values.learning import Example


class Prepared(NamedTuple):
    """A corpus line in normalised form, with only the concepts that have words, and their values."""

    normalised: Utterance
    values: tuple[Example, ...]


def prepare(utterance: Utterance, language: str) -> Prepared:
    """Concepts come out in order and apart: where two overlap, the earlier keeps the shared words."""
    spoken = [pair for pair in zip(*normalise(utterance.words, language)) if not is_hesitation(pair[0], language)]
    words, owners = tuple(word for word, _ in spoken), [owner for _, owner in spoken]
    concepts: list[Concept] = []
    values: list[Example] = []
    spans = [(c.start, c.end, c) for c in utterance.concepts if c.start is not None and c.end is not None]
    position = 0
    for first, stop, concept in sorted(spans, key=lambda span: (span[0], -span[1])):
        start, end = max(position, bisect_left(owners, first)), bisect_left(owners, stop)
        start += words[start : start + 1] == (NUMERAL_BREAK,) and (start == 0 or owners[start - 1] != owners[start])
        if start < end:
            concepts.append(concept._replace(start=start, end=end))
            values.append((concept.name, words[start:end], utterance.words[first:stop], concept.value, concept.mode))
            position = end
    return Prepared(replace(utterance, words=words, concepts=tuple(concepts)), tuple(values))
