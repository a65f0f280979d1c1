import itertools
from dataclasses import replace

import numpy as np
import pytest

from slufst.concepts.union import BEGINS, CONTINUES, ENDS
from slufst.taggers.neural import RECIPES, train_neural
from slufst.taggers.sentences import Example


class Trips:
    """A toy corpus in which the role of a city shows only in the word before it."""

    concepts = ("from.city", "to.city")
    cities = ("paris", "lyon", "new york", "oslo", "san jose")

    def __init__(self):
        pairs = list(itertools.permutations(self.cities, 2))
        patterns = ("fly from {0} to {1}", "price to {1} from {0} please")
        self.train = [self.example(pattern.format(*pair)) for pair in pairs for pattern in patterns]
        self.dev = self.train[::7]
        del self.train[::7]

    def example(self, text):
        words, tags = text.split(), []
        for before, word in itertools.pairwise(["", *words]):
            inside = tags[-1] + 1 if before in ("new", "san") else 0
            tags.append({"from": 1, "to": 3}.get(before, inside) if word != "please" else 0)
        bits = [(CONTINUES | ENDS if tag % 2 == 0 else BEGINS) if tag else 0 for tag in tags]
        return Example(tuple(words), tuple(tags), int("price" in words), np.array(bits, np.uint8).reshape(-1, 1))

    def tagger(self, name="rnn", seed=0, **options):
        small = {
            "embedding": 12,
            "hidden": 16,
            "epochs": 12,
            "batch": 32,
            "learning_rate": 0.02,
            "dropout": 0.0,
        } | options
        return train_neural(self.train, self.dev, self.concepts, 2, replace(RECIPES[name], **small), seed)


@pytest.fixture(scope="session")
def trips():
    return Trips()


@pytest.fixture(scope="session")
def tagger(trips):
    return trips.tagger("attention")
