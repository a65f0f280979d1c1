"""The intent of a sentence: a softmax over its n-grams, its matched phrase classes and the dialogue context."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import thin_kernel
from slufst.search.word_table import Features
from slufst.taggers.chain_training import Schedule, fit_chain
from slufst.taggers.features import Text, sentence_features
from slufst.taggers.linear_chain import ChainArrays, LinearChain, label_probabilities

NO_INTENT = ""  # the intent of speech that fits no pattern
SCHEDULE = Schedule(epochs=12, rate=0.2, dropout=0.3, rare_dropout=0.3)


@dataclass(frozen=True, eq=False)
class Intents:
    names: tuple[str, ...]
    chain: LinearChain

    def probabilities(self, text: Text) -> Floats:
        """One row a sentence, one column for each of `names`."""
        return classify(self.chain.arrays, text)

    def check(self) -> None:
        if len(self.names) != len(self.chain.parts):
            raise ValueError("intents and their weights do not fit together")


def train_intents(text: Text, names: Sequence[str], intents: Ints, seed: int, sampled: bool = False) -> Intents:
    """Fit to the sentences whose entry of `intents`, an index into `names`, is not -1.

    In sentences `sampled` from a grammar, a feature seen once is sampling noise, and gets no weight.
    """
    schedule = SCHEDULE._replace(rare_dropout=1.0) if sampled else SCHEDULE
    keys, offsets = sentence_features(text)
    sizes, labelled = np.diff(offsets), intents >= 0
    features = Features(keys[np.repeat(labelled, sizes)], np.append(0, np.cumsum(sizes[labelled])))
    parts, allowed = np.arange(len(names), dtype=np.int16)[:, None], np.ones((len(names) + 1, len(names)), bool)
    bounds = np.arange(labelled.sum() + 1, dtype=np.int32)
    return Intents(
        tuple(names), fit_chain(features, bounds, intents[labelled], parts, allowed, schedule, seed, "intents")
    )


@thin_kernel
def classify(chain: ChainArrays, text: Text) -> Floats:
    bounds = np.empty(len(text.offsets), np.int32)
    for sentence in range(len(bounds)):
        bounds[sentence] = sentence
    return label_probabilities(chain, sentence_features(text), bounds)
