import math

import numpy as np
import pytest

import slufst
from slufst.taggers.crf import tag_costs, train_crf
from slufst.taggers.features import NO_CONTEXT, Text, hash_words
from tests import toys

VOCABULARY = ["play", "new", "york"]


def text_of(*sentences):
    words = np.array([VOCABULARY.index(word) for sentence in sentences for word in sentence.split()], np.int32)
    offsets = np.cumsum([0, *(len(sentence.split()) for sentence in sentences)], dtype=np.int32)
    return Text(hash_words(VOCABULARY), words, offsets, np.zeros((len(words), 1), np.uint8), NO_CONTEXT)


@pytest.fixture(scope="module")
def probabilities():
    """Tag probabilities from a CRF for which `new york` is a song under intent 0 and a band under intent 1."""
    tags, intents = np.array([0, 1, 2, 0, 3, 4] * 20, np.int32), np.array([0, 1] * 20, np.int32)
    chain = train_crf(text_of(*["play new york"] * 40), tags, intents, ["song", "band"], [0, 1], 0)
    return lambda text, intents: np.exp(-tag_costs(chain.arrays, text, np.array(intents, np.float32)))


def test_tags_are_summed_over_the_intents(probabilities):
    song, band, mixed = (probabilities(text_of("play new york"), [shares]) for shares in ([1, 0], [0, 1], [0.7, 0.3]))
    assert (song.argmax(axis=1).tolist(), band.argmax(axis=1).tolist()) == ([0, 1, 2], [0, 3, 4])
    assert mixed == pytest.approx(0.7 * song + 0.3 * band, abs=1e-3)
    assert mixed.sum(axis=1) == pytest.approx(1, abs=1e-3)


def test_sentences_of_a_batch_do_not_see_each_other(probabilities):
    sentences, intents = ["play new", "", "york", "play new york"], [[1, 0], [1, 0], [0.5, 0.5], [0, 1]]
    alone = [probabilities(text_of(sentence), [shares]) for sentence, shares in zip(sentences, intents)]
    assert probabilities(text_of(*sentences), intents) == pytest.approx(np.concatenate(alone), abs=1e-6)


def test_a_sentence_cannot_open_inside_a_concept(probabilities):
    assert probabilities(text_of("york"), [[1, 0]])[0, 2::2].max() < 1e-3


def test_a_far_away_word_decides_what_a_trigram_cannot_see():
    verbs = {"leave": "origin", "reach": "goal"}
    lines = [f"{verb} some time later today [{city}]({name})" for verb, name in verbs.items() for city in toys.CITIES]
    model = slufst.train(toys.corpus(*lines * 3), tagger="crf")
    for verb, name in verbs.items():
        result = model.decode(f"{verb} some time later today rome", beam=math.inf)
        assert toys.meaning(result) == [(name, "rome")]
        assert result.confidence > 0.7
