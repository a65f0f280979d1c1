import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.search.word_table import Features
from slufst.taggers.chain_training import Schedule, fit_chain
from slufst.taggers.forward_backward import UNLIKELY, chain_posteriors
from slufst.taggers.linear_chain import LinearChain, label_probabilities

LABELS, COLUMNS, KEYS = 4, 5, 6
TOLERANCE = 0.01  # the exponential is a repeated square, and unlikely labels are dropped


def features_of(rows):
    return Features(np.array([key for row in rows for key in row], np.int64), np.cumsum([0, *map(len, rows)]))


def random_chain(random):
    """A chain, and its weights as a dense matrix. The keys fall into one slot of the hash table."""
    present = random.random((KEYS, COLUMNS)) < 0.6
    present[0], present[:, 0] = True, True
    dense = (random.normal(size=present.shape) * present).astype(np.float16)
    parts = np.column_stack([np.arange(LABELS), random.integers(0, COLUMNS, LABELS)]).astype(np.int16)
    parts[0, 1] = COLUMNS - 1
    transitions = np.exp(random.normal(size=(LABELS + 1, LABELS))).astype(np.float32)
    transitions[:, 1:] *= random.random((LABELS + 1, LABELS - 1)) < 0.8
    offsets, columns = (
        np.append(0, present.sum(axis=1).cumsum()).astype(np.int32),
        present.nonzero()[1].astype(np.int16),
    )
    return LinearChain((np.arange(KEYS) - 2) << 20, offsets, columns, dense[present], parts, transitions), dense


def enumerated(chain, dense, rows):
    sums = [dense[[key for key in row if key < KEYS]].sum(axis=0, dtype=float) for row in rows]
    factors, posteriors = [np.exp(own[chain.parts].sum(axis=1)) for own in sums], np.zeros((len(rows), LABELS))
    for labels in itertools.product(range(LABELS), repeat=len(rows)):
        steps = zip(factors, (LABELS, *labels), labels)
        mass = np.prod([own[label] * chain.transitions[previous, label] for own, previous, label in steps])
        posteriors[np.arange(len(rows)), list(labels)] += mass
    return posteriors / posteriors.sum(axis=1, keepdims=True)


rows = st.lists(st.integers(0, KEYS + 1), max_size=3)  # the last two keys are unknown to the chain


@given(st.lists(st.lists(rows, max_size=4), min_size=1, max_size=3), st.integers(0, 1000))
def test_posteriors_equal_a_sum_over_all_label_strings(sentences, seed):
    chain, dense = random_chain(np.random.default_rng(seed))
    features = features_of([[(key - 2) << 20 for key in row] for sentence in sentences for row in sentence])
    found = label_probabilities(chain.arrays, features, np.cumsum([0, *map(len, sentences)], dtype=np.int32))
    expected = np.concatenate([enumerated(chain, dense, sentence) for sentence in sentences])
    assert found == pytest.approx(expected, abs=TOLERANCE)


def test_a_long_sentence_neither_underflows_nor_overflows():
    chain, _ = random_chain(np.random.default_rng(0))
    features = features_of([[(row % KEYS - 2) << 20] * 5 for row in range(20_000)])
    found = label_probabilities(chain.arrays, features, np.array([0, 20_000], np.int32))
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-4)


def fitted(sentences, label_count):
    """From sentences of (keys, label). Returns the posteriors of the same rows."""
    features = features_of([keys for sentence in sentences for keys, _ in sentence])
    labels = np.array([label for sentence in sentences for _, label in sentence], np.int32)
    bounds, parts = (
        np.cumsum([0, *map(len, sentences)], dtype=np.int32),
        np.arange(label_count, dtype=np.int16)[:, None],
    )
    allowed = np.ones((label_count + 1, label_count), bool)
    chain = fit_chain(features, bounds, labels, parts, allowed, Schedule(30, 0.1, 0.0, 0.0), 0, "chain")
    return label_probabilities(chain.arrays, features, bounds)


def test_training_finds_the_frequencies_of_the_labels():
    sentences = [[([7], label)] for label in [0] * 120 + [1] * 60 + [2] * 20]
    assert fitted(sentences, 3)[0] == pytest.approx([0.6, 0.3, 0.1], abs=0.03)


def test_training_learns_a_label_that_only_its_predecessor_tells():
    posteriors = fitted([[([1], 1), ([9], 3)], [([2], 2), ([9], 0)]] * 20, 4)
    assert posteriors[:4].argmax(axis=1).tolist() == [1, 3, 2, 0]
    assert posteriors[:4].max(axis=1).min() > 0.9


@pytest.mark.parametrize("sharpness", [0.5, 12.0])
def test_a_wide_chain_equals_matrix_products_whether_many_labels_are_alive_or_few(sharpness):
    random, labels, length = np.random.default_rng(0), 40, 9
    factors = np.exp(sharpness * random.normal(size=(length, labels)))
    factors = (factors / factors.max(axis=1, keepdims=True)).clip(min=1e-13).astype(np.float32)
    factors[4] = np.arange(labels) == 0
    transitions = np.exp(random.normal(size=(labels + 1, labels))).astype(np.float32)
    forward, backward = [transitions[-1] * factors[0].astype(float)], [np.ones(labels)]
    for row in range(1, length):
        forward.append(forward[-1] @ transitions[:-1] * factors[row])
        backward.insert(0, transitions[:-1] @ (factors[-row] * backward[0]))
    expected = np.multiply(forward, backward)
    found, _ = chain_posteriors(factors, transitions, np.array([0, length], np.int32), UNLIKELY)
    assert found == pytest.approx(expected / expected.sum(axis=1, keepdims=True), abs=1e-3)
