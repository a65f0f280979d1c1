"""From corpus lines to what the estimators read: normalised words, and concepts whose spans index them."""

from dataclasses import replace
from typing import NamedTuple

from slufst.corpus.overlaps import segment
from slufst.corpus.utterance import Utterance
from slufst.values.learning import Example


class Prepared(NamedTuple):
    """A corpus line in normalised form, with only the concepts that have words, and their values."""

    normalised: Utterance
    values: tuple[Example, ...]


def prepare(utterance: Utterance, language: str) -> Prepared:
    """Concepts come out in order and apart: see `segment`."""
    words, spans, _ = segment(utterance.words, utterance.concepts, language)
    values = tuple((c.name, words[c.start : c.end], tokens, c.value, c.mode) for c, tokens in spans)
    return Prepared(replace(utterance, words=words, concepts=tuple(concept for concept, _ in spans)), values)
