"""A model's taggers, joined into one."""

from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel
from slufst.concepts.union import Matcher, find_matches
from slufst.decoding.parts import MODES, Mode, Parts
from slufst.search.class_lm import ClassLm, ComposeOptions
from slufst.search.composition import compose
from slufst.search.graph import union, word_strings
from slufst.search.posteriors import best_path
from slufst.search.word_table import LABEL
from slufst.taggers.crf import HIGHEST_COST, LinearTagger, tag_costs
from slufst.taggers.features import Text
from slufst.taggers.intents import classify
from slufst.taggers.linear_chain import ChainArrays
from slufst.taggers.protocol import Tagger, WordStrings

LISTED_INTENT = 0.001  # the least probability of an intent that a result lists


class InterpolatedTagger(NamedTuple):
    """Interpolates the tag costs of `second` at weight `share`, and its intents, if it has any, at 0.5."""

    first: Tagger
    second: Tagger
    share: float

    def scores(self, strings: WordStrings) -> tuple[Floats, Floats]:
        (costs, intents), (other_costs, other_intents) = self.first.scores(strings), self.second.scores(strings)
        costs += self.share * (other_costs.clip(max=HIGHEST_COST) - costs)
        return costs, (intents + other_intents) / 2 if other_intents.shape == intents.shape else intents


def taggers_by_mode(parts: Parts) -> dict[Mode, Tagger]:
    linear = LinearTagger(parts.intents.chain if parts.intents else None, parts.crf)
    return {
        mode: InterpolatedTagger(linear, parts.neural, parts.neural_shares[mode]) if parts.neural else linear
        for mode in MODES
    }


@kernel
def likely_intents(intents: Floats, shares: Floats) -> list[tuple[float, int]]:
    """The (probability, number) of each intent worth listing. Row `i` of `intents` has the weight `shares[i]`."""
    likely = [(0.0, 0)][:0]
    for intent in range(intents.shape[1]):
        probability = 0.0
        for string in range(len(shares)):
            probability += shares[string] * intents[string, intent]
        if probability > LISTED_INTENT:
            likely.append((min(probability, 1.0), intent))
    return likely


class Taggers(NamedTuple):
    """A model's linear taggers, ready for a kernel."""

    matcher: Matcher
    intents: ChainArrays | None
    crf: ChainArrays | None


class TaggerScores(NamedTuple):
    """A neural tagger's costs of the tags, which get `share` of the say; and of the intents, which get half."""

    tag_costs: Floats
    intent_costs: Floats
    share: float


@kernel
def text_of(strings: Records, words: Ints, contexts: Ints, taggers: Taggers) -> Text:
    """The word strings of a single path or of a `union`, whose arcs index the table `words`."""
    indices, offsets = word_strings(strings)
    return Text(words, indices, offsets, find_matches(taggers.matcher, words[:, LABEL], indices, offsets), contexts)


@kernel
def tag(
    strings: Records, words: Ints, contexts: Ints, shares: Floats, taggers: Taggers, neural_scores: TaggerScores | None,
    class_lm: ClassLm, options: ComposeOptions,
) -> tuple[Records, list[tuple[float, int]]]:  # fmt: skip
    """The graph of the concepts in `strings`, whose probabilities are `shares`; and their likely intents."""
    text = text_of(strings, words, contexts, taggers)
    intents = _intents(taggers.intents, text)
    costs = _tag_costs(taggers.crf, text, intents)
    if neural_scores is not None:
        costs += np.float32(neural_scores.share) * (
            np.minimum(neural_scores.tag_costs, np.float32(HIGHEST_COST)) - costs
        )
        if neural_scores.intent_costs.shape == intents.shape:
            intents += np.float32(0.5) * (np.exp(-neural_scores.intent_costs) - intents)
    return compose(strings, words, costs, class_lm, options, len(strings)), _likely(intents, shares)


@kernel
def intents_of_best_path(graph: Records, words: Ints, contexts: Ints, taggers: Taggers) -> list[tuple[float, int]]:
    text = text_of(union(graph, best_path(graph)), words, contexts, taggers)
    return _likely(_intents(taggers.intents, text), np.ones(1))


@kernel
def _intents(chain: ChainArrays | None, text: Text) -> Floats:
    """One row a string. A model without intents has just one."""
    return np.ones((len(text.offsets) - 1, 1), np.float32) if chain is None else classify(chain, text)


@kernel
def _tag_costs(crf: ChainArrays | None, text: Text, intents: Floats) -> Floats:
    return np.zeros((0, 1), np.float32) if crf is None else tag_costs(crf, text, intents)


@kernel
def _likely(intents: Floats, shares: Floats) -> list[tuple[float, int]]:
    """The probability and number of each intent that is worth listing."""
    likely = [(0.0, 0)][:0]
    for intent in range(intents.shape[1]):
        probability = 0.0
        for string in range(len(shares)):
            probability += shares[string] * intents[string, intent]
        if probability > LISTED_INTENT:
            likely.append((min(probability, 1.0), intent))
    return likely
