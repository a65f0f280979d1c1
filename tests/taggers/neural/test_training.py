import logging
import subprocess
import sys

import numpy as np
import pytest
import torch

from slufst.errors import UsageError
from slufst.taggers.neural import Recipe, train_neural
from slufst.taggers.sentences import Sentences


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("rnn", {}),
        ("rnn", {"cell": "gru", "layers": 2, "crf": False}),
        ("elman", {}),
        ("elman", {"direction": "backward", "history": 2}),
        ("elman", {"schedule": "train best", "classes": "replace"}),
        ("jordan", {"schedule": "get best"}),
        ("encoder-decoder", {"epochs": 20}),
        ("encoder-decoder", {"epochs": 20, "decoder": "summary", "classes": "add"}),
    ],
)
def test_each_recipe_learns_and_ignores_the_rest_of_its_batch(trips, name, options):
    tagger = trips.tagger(name, **options)
    costs = tagger.tag_costs(Sentences.of(trips.dev))
    assert costs.argmin(1).tolist() == [tag for example in trips.dev for tag in example.tags]
    alone = np.concatenate([tagger.tag_costs(Sentences.of([example])) for example in trips.dev])
    np.testing.assert_allclose(costs, alone, atol=1e-3)


def test_the_seed_alone_decides_the_model(trips):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first, again, other = (trips.tagger(seed=seed, epochs=1, dropout=0.3) for seed in (1, 1, 2))
    first.tag_costs(Sentences.of(trips.dev))
    assert all(np.array_equal(first.weights[name], again.weights[name]) for name in first.weights)
    assert not np.array_equal(first.weights["scorer.weight"], other.weights["scorer.weight"])
    assert torch.equal(state, torch.get_rng_state()) and threads == torch.get_num_threads()


def test_training_stops_when_dev_gets_worse_and_keeps_the_best(trips, caplog):
    contrary = [
        example._replace(tags=tuple({1: 3, 2: 4, 3: 1, 4: 2, 0: 0}[tag] for tag in example.tags))
        for example in trips.dev
    ]
    recipe = Recipe(hidden=8, epochs=50, patience=2, learning_rate=0.01)
    with caplog.at_level(logging.INFO, "slufst"):
        tagger = train_neural(trips.train, contrary, trips.concepts, 2, recipe)
    marks = [record.args[2:] for record in caplog.records]
    costs, tags = tagger.tag_costs(Sentences.of(contrary)), np.concatenate([example.tags for example in contrary])
    assert len(marks) < 15
    assert -costs[np.arange(len(tags)), tags].mean() == pytest.approx(max(marks)[1], abs=0.01)


def test_a_tiny_corpus_needs_no_dev_intents_or_classes(trips):
    def bare(text):
        example = trips.example(text)
        return example._replace(intent=-1, matches=example.matches[:, :0])

    train = [bare(text) for text in ("from paris to lyon", "to oslo from lyon", "fly to paris", "")]
    tagger = train_neural(train, [], trips.concepts, 0, Recipe(epochs=8))
    tag_costs, intent_costs = tagger.costs(Sentences.of([bare("from oslo to rome")]))
    assert tag_costs.argmin(1).tolist() == [0, 1, 0, 3]
    assert intent_costs.shape == (1, 0)


def test_a_corpus_without_words_is_refused(trips):
    with pytest.raises(UsageError, match="at least one"):
        train_neural([trips.example("")], [], trips.concepts, 0, Recipe())


def test_without_torch_the_message_says_what_to_install():
    script = (
        "import sys; sys.modules['torch'] = None; from slufst.taggers.neural import Recipe, train_neural;"
        "train_neural([], [], [], 0, Recipe())"
    )
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "MissingDependencyError" in error and "[neural]" in error
