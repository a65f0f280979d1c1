import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from slufst.taggers.neural import Recipe
from slufst.taggers.neural.batches import UNKNOWN
from slufst.taggers.neural.training_set import TrainingSet, segments


def rows_of(training_set):
    sentences = training_set.text.sentences
    for batch, intents in training_set.epoch():
        for positions, present, tags, intent in zip(batch.positions, batch.present, batch.tags, intents):
            words = tuple(sentences.vocabulary[word] for word in sentences.words[positions[present]])
            yield words, tuple(tags[present]), intent


@given(st.lists(st.integers(0, 4), max_size=12))
def test_segments_are_those_of_conlleval(tags):
    names = [["O", "B-0", "I-0", "B-1", "I-1"][tag] for tag in tags]
    assert segments(tags) == [(int(concept), start, end + 1) for concept, start, end in get_entities(names)]


def test_without_swaps_an_epoch_is_the_corpus(trips):
    training_set = TrainingSet(trips.train, trips.concepts, Recipe(value_swap=0), seed=0)
    assert set(rows_of(training_set)) == {example[:3] for example in trips.train}


def test_swapped_values_cross_roles_and_stay_rightly_tagged(trips):
    train = [trips.example("fly from paris to new york"), trips.example("price to oslo from lyon please")]
    rows = set(rows_of(TrainingSet(train, trips.concepts, Recipe(value_swap=0.8), seed=0)))
    assert any(words[:4] == ("fly", "from", "new", "york") for words, _, _ in rows)
    assert all(row == trips.example(" ".join(row[0]))[:3] for row in rows)


def test_rare_words_are_hidden_more_often(trips):
    train = [trips.example(f"fly to town{number}") for number in range(400)]
    batches = TrainingSet(train, trips.concepts, Recipe(word_dropout=1), seed=0).epoch()
    hidden = (np.concatenate([batch.words for batch, _ in batches]) == UNKNOWN).mean(0)
    assert 0 < hidden[0] < 0.06 and 0.4 < hidden[2] < 0.6
