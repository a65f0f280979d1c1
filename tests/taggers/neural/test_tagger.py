import io
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from slufst.errors import ModelError, UsageError
from slufst.storage import archive
from slufst.taggers.neural import NeuralTagger
from slufst.taggers.neural.plot import plot_attention
from slufst.taggers.sentences import Sentences


def test_costs_are_distributions_over_tags_and_intents(trips, tagger):
    tag_costs, intent_costs = tagger.costs(Sentences.of(trips.dev))
    assert tag_costs.dtype == np.float32
    np.testing.assert_allclose(np.exp(-tag_costs).sum(1), 1, atol=1e-5)
    np.testing.assert_allclose(np.exp(-intent_costs).sum(1), 1, atol=1e-5)
    assert intent_costs.argmin(1).tolist() == [example.intent for example in trips.dev]


@pytest.mark.parametrize("texts", [[""], ["", "fly to 東京", ""], ["to \ud800 \0 " + "x" * 5000]])
def test_empty_sentences_and_odd_words(trips, tagger, texts):
    tag_costs, intent_costs = tagger.costs(Sentences.of([trips.example(text) for text in texts]))
    assert tag_costs.shape == (len(" ".join(texts).split()), 5) and intent_costs.shape == (len(texts), 2)
    assert np.isfinite(tag_costs).all() and np.isfinite(intent_costs).all()


def test_a_very_long_sentence_shows_no_seams_between_its_windows(trips):
    example = trips.example("fly from new york to san jose " * 800)
    tagger = trips.tagger("elman", direction="forward", epochs=1)
    repeats = tagger.tag_costs(Sentences.of([example])).reshape(800, 7, -1)[5:-1]
    assert np.ptp(repeats, axis=0).max() < 1e-3


def test_saved_pickled_and_shared_taggers_agree(trips, tagger, tmp_path):
    sentences = Sentences.of(trips.dev)
    expected = tagger.tag_costs(sentences)
    archive.save(tagger, tmp_path / "tagger")
    copies = [archive.load(NeuralTagger, tmp_path / "tagger"), pickle.loads(pickle.dumps(tagger))] * 4
    with ThreadPoolExecutor(4) as pool:
        for costs in pool.map(lambda copy: copy.tag_costs(sentences), copies):
            np.testing.assert_allclose(costs, expected, atol=1e-4)


def test_damaged_weights_are_reported(trips, tagger, tmp_path):
    archive.save(replace(tagger, weights={"scorer.bias": np.full(5, np.nan, np.float16)}), tmp_path / "tagger")
    with pytest.raises(ModelError, match="not finite"):
        archive.load(NeuralTagger, tmp_path / "tagger")
    with pytest.raises(ModelError, match="do not fit"):
        replace(tagger, vocabulary=("fly",)).tag_costs(Sentences.of(trips.dev))


def test_the_plot_shows_the_weights_and_keeps_words_as_text(trips, tagger):
    sentence = Sentences.of([trips.example(r"fly from oslo to $\nonsense$")])
    figure = plot_attention(tagger, sentence)
    figure.savefig(io.BytesIO(), format="svg")
    weights = figure.axes[0].images[0].get_array()
    np.testing.assert_array_equal(weights, tagger.attention(sentence))
    np.testing.assert_allclose(weights.sum(1), 1, atol=1e-5)
    assert figure.axes[0].get_yticklabels()[2].get_text() == "oslo  [B-from.city]"


def test_attention_needs_words_and_an_attention_tagger(trips, tagger):
    with pytest.raises(UsageError, match="not 0"):
        tagger.attention(Sentences.of([trips.example("")]))
    with pytest.raises(UsageError, match="--tagger attention"):
        trips.tagger(epochs=1).attention(Sentences.of(trips.dev[:1]))
