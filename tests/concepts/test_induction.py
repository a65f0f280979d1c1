import math
from collections import Counter

import pytest

import slufst
from slufst.concepts.induction import count_phrases, find_kinds, induce_class
from tests import toys


def test_kinds_come_from_the_phrases_and_not_from_the_names():
    lines = [f"[{city}](alpha) [{city}](to.city)" for city in toys.CITIES]
    lines += [f"[{day}](to.day) [{day}](omega)" for day in ("monday", "friday", "sunday")]
    kinds = find_kinds(count_phrases(toys.corpus(*lines, "[paris](alpha) [paris](name) [ann](name) [bo](name)")))
    assert sorted(map(sorted, kinds)) == [["alpha", "to.city"], ["name"], ["omega", "to.day"]]


def test_a_class_ranks_its_own_phrases_then_shared_then_new_ones():
    phrases = induce_class(Counter({("rome",): 5, ("new", "york"): 5}), [("rome",), ("oslo",)])
    assert phrases.cost(["rome"]) < phrases.cost(["oslo"]) < phrases.cost(["york", "new"]) < math.inf
    assert phrases.cost(["new", "zzyzx"]) < math.inf


@pytest.mark.parametrize("tagger", ["hmm", "auto"])
def test_a_phrase_seen_only_under_one_concept_serves_its_kind(tagger):
    extra = toys.corpus(*["fly from [la paz](origin: lpb) to [rome](goal)"] * 2, prefix="extra")
    model = slufst.train(toys.trips() + extra, tagger=tagger)
    assert toys.meaning(model.decode("fly from rome to la paz")) == [("origin", "rome"), ("goal", "lpb")]
    assert model.decode(toys.sausage("i am going to la|the:1 paz|pass on monday")).concepts[0].value == "lpb"


@pytest.mark.parametrize("city", ["Zagreb", "san zzyzx", "<unk>"])
def test_a_value_may_hold_words_never_seen(trip_model, city):
    assert toys.meaning(trip_model.decode(f"fly from {city} to rome")) == [("origin", city), ("goal", "rome")]


@pytest.mark.parametrize("rest", ["please", "with a friend"])
def test_new_words_after_a_known_value_stay_outside_it(trip_model, rest):
    assert toys.meaning(trip_model.decode(f"fly from rome to oslo {rest}")) == [("origin", "rome"), ("goal", "oslo")]


def test_a_number_never_seen_is_found_and_normalised(trip_model):
    for words in ("forty seven", "47"):
        (concept,) = trip_model.decode(f"i need {words} seats").concepts
        assert (concept.name, concept.value, concept.parsed) == ("seats", "47", 47)
