"""Training a neural tagger."""

from collections.abc import Sequence

import numpy as np

from slufst.errors import UsageError, require
from slufst.taggers.neural.recipe import Recipe
from slufst.taggers.neural.tagger import NeuralTagger
from slufst.taggers.neural.training_set import TrainingSet
from slufst.taggers.sentences import Example

MIN_HELD_OUT = 50
MAX_HELD_OUT = 1000


def train_neural(
    train: Sequence[Example],
    dev: Sequence[Example],
    concepts: Sequence[str],
    intent_count: int,
    recipe: Recipe,
    seed: int = 0,
) -> NeuralTagger:
    """Train until the F-measure on `dev` stops rising. The same seed gives the same tagger.

    Without `dev`, a tenth of `train` is held out; a corpus too small for that trains for all the recipe's epochs.
    """
    require("torch", "neural")
    from slufst.taggers.neural.learner import learn
    from slufst.taggers.neural.network import Sizes

    seed %= 1 << 63
    train = [example for example in train if example.words]
    if not train:
        raise UsageError("a neural tagger needs at least one training sentence with words")
    if not dev and (count := min(len(train) // 10, MAX_HELD_OUT)) >= MIN_HELD_OUT:
        shuffled = [train[number] for number in np.random.default_rng(seed).permutation(len(train))]
        dev, train = shuffled[:count], shuffled[count:]
    training_set = TrainingSet(train, concepts, recipe, seed)
    class_count = train[0].matches.shape[1]
    weights = learn(training_set, dev, Sizes(concepts, len(training_set.vocabulary), class_count, intent_count), seed)
    return NeuralTagger(recipe, training_set.vocabulary, tuple(concepts), class_count, intent_count, weights)
