import math

import pytest

import slufst
from slufst.taggers.hmm import concept_token, train_hmm
from tests import toys
from tests.search import brute_force

NUMBERS = dict.fromkeys(["one", "two", "six", "ten"], "number")


def test_what_may_follow_a_history_sums_to_one():
    tokens = train_hmm(toys.trips(), {}).tokens
    for state in range(len(tokens.automaton.states)):
        costs = [brute_force.follow(tokens.automaton, state, label)[1] for label in range(1, len(tokens.words))]
        costs.append(tokens.automaton.states["final"][state])
        assert sum(math.exp(-cost) for cost in costs) == pytest.approx(1, abs=1e-4)


def test_a_concept_is_one_token_however_many_words_it_has():
    hmm = train_hmm(toys.corpus("to [new york](goal) please"), {})
    assert set(hmm.tokens.words) == {"", "<unk>", "to", concept_token("goal"), "please"}


def test_an_unseen_number_scores_through_its_category():
    hmm = train_hmm(toys.corpus("gate two [now](time)", "gate six [now](time)"), NUMBERS)
    assert sum(math.exp(-hmm.members[word][1]) for word in NUMBERS) == pytest.approx(1)
    seen, unseen, unknown = (brute_force.ngram_cost(hmm, ["gate", word]) for word in ("two", "ten", "zzyzx"))
    assert seen < unseen < unknown


def test_the_history_reaches_across_a_long_phrase():
    lines = ["leave [san jose del cabo](city) [monday](departure)", "reach [san jose del cabo](city) [monday](arrival)"]
    model = slufst.train(toys.corpus(*lines * 5), tagger="hmm")
    assert model.decode("leave san jose del cabo monday").nbest[0].labels == ("city", "departure")
    assert model.decode("reach san jose del cabo monday").nbest[0].labels == ("city", "arrival")


def test_an_unknown_word_does_not_beat_a_rare_known_one(trip_models):
    heard = toys.sausage("will it zzyzx|snow:2", has_lm=False)
    assert trip_models["hmm"].decode(heard).words == ("will", "it", "snow")
