"""The discriminative tagger: a CRF of the tags given the words and the intent, summed over the likely intents."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel
from slufst._plumbing.jit.pinning import pinned
from slufst.concepts.union import Matcher
from slufst.taggers.chain_training import Schedule, fit_chain
from slufst.taggers.features import Text, word_features
from slufst.taggers.forward_backward import UNLIKELY
from slufst.taggers.intents import classify
from slufst.taggers.linear_chain import ChainArrays, LinearChain, padded_posteriors
from slufst.taggers.protocol import WordStrings, text_of

SCHEDULE = Schedule(epochs=11, rate=0.11, dropout=0.3, rare_dropout=0.3)
LIKELY_INTENT = 0.05  # the tags are summed over the intents with at least this probability
WRONG_INTENTS = 0.15  # the share of training sentences given a random intent, so that the tags survive a mistaken one
SETTLED_COUNT = 50  # a word seen this often and never in a concept is tagged O unscored, which halves the work
HIGHEST_COST = -math.log(UNLIKELY)


class LinearTagger:
    """The intent classifier and the CRF, of which a model may lack either. Without a classifier there is one intent."""

    def __init__(self, intents: LinearChain | None, crf: LinearChain | None) -> None:
        self._chains = [pinned(chain.arrays) if chain else None for chain in (intents, crf)]

    def scores(self, strings: WordStrings) -> tuple[Floats, Floats]:
        return _scores(strings.graph, strings.words, strings.contexts, strings.matcher, *self._chains)


@kernel
def _scores(
    graph: Records, words: Ints, contexts: Ints, matcher: Matcher, classifier: ChainArrays | None,
    crf: ChainArrays | None,
) -> tuple[Floats, Floats]:  # fmt: skip
    text = text_of(graph, words, contexts, matcher)
    intents = np.ones((len(text.offsets) - 1, 1), np.float32) if classifier is None else classify(classifier, text)
    return np.zeros((0, 1), np.float32) if crf is None else tag_costs(crf, text, intents), intents


def train_crf(
    text: Text, tags: Ints, intents: Ints, names: Sequence[str], kinds: Sequence[int], seed: int
) -> LinearChain:
    """Fit to the `tags` of the words. Concepts with the same entry of `kinds` share weights."""
    random, given = np.random.default_rng(seed), np.maximum(intents, 0, dtype=np.int64)
    given = np.where(random.random(len(given)) < WRONG_INTENTS, random.permutation(given), given)
    features = word_features(text, np.arange(len(given), dtype=np.int32), given)
    previous, following = np.ogrid[: 2 * len(names) + 2, : 2 * len(names) + 1]
    allowed = (following % 2 == 1) | (following == 0) | (previous == following) | (previous == following - 1)
    chain = fit_chain(features, text.offsets, tags, _parts(names, kinds), allowed, SCHEDULE, seed, "CRF")
    words, which, counts = np.unique(features.keys[features.offsets[:-1]], return_inverse=True, return_counts=True)
    return replace(chain, settled=words[(counts >= SETTLED_COUNT) & (np.bincount(which, tags, len(words)) == 0)])


def _parts(names: Sequence[str], kinds: Sequence[int]) -> Ints:
    """Each tag's columns: its own, its kind's, and its role's, where `to.city` and `to.state` have one role."""
    columns: dict[object, int] = {}
    described: list[tuple[object, ...]] = [("O", "O", "O")]
    for name, kind in zip(names, kinds):
        role = name.rpartition(".")[0] or name
        described += [((name, place), (kind, place), (role,)) for place in "BI"]
    return np.array([[columns.setdefault(part, len(columns)) for part in parts] for parts in described], np.int16)


@kernel
def tag_costs(chain: ChainArrays, text: Text, intents: Floats) -> Floats:
    """The negative log posterior of each tag at each word. `intents` has each sentence's intent probabilities."""
    sentences, chosen = np.empty(intents.size, np.int32), np.empty(intents.size, np.int64)
    bounds, masses, count = np.zeros(intents.size + 1, np.int32), np.zeros(len(intents)), 0
    for sentence in range(len(intents)):
        top = 0.0
        for probability in intents[sentence]:
            top = max(top, probability)
        for intent in range(intents.shape[1]):
            if intents[sentence, intent] >= top or intents[sentence, intent] > LIKELY_INTENT:
                sentences[count], chosen[count] = sentence, intent
                bounds[count + 1] = bounds[count] + text.offsets[sentence + 1] - text.offsets[sentence]
                masses[sentence], count = masses[sentence] + intents[sentence, intent], count + 1
    features = word_features(text, sentences[:count], chosen[:count])
    posteriors, alive = padded_posteriors(chain, features, bounds[: count + 1])
    shape = len(text.words), chain.labels
    summed, table = np.zeros(shape, np.float32), np.empty(shape, np.float32)
    for word in range(len(table)):
        for tag in range(chain.labels):
            table[word, tag] = HIGHEST_COST
    for index in range(count):
        sentence = sentences[index]
        share = np.float32(intents[sentence, chosen[index]] / masses[sentence])
        for row in range(bounds[index], bounds[index + 1]):
            word = text.offsets[sentence] + row - bounds[index]
            for tag in alive[row, : alive[row, chain.width]]:
                summed[word, tag] += share * posteriors[row, tag]
                if summed[word, tag] > np.float32(UNLIKELY):
                    table[word, tag] = -math.log(summed[word, tag])
    return table
