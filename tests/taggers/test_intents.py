import pytest

import slufst
from tests import toys


@pytest.mark.parametrize(("text", "intent"), [("fly from lima to oslo", "book"), ("will it rain on friday", "weather")])
def test_the_intent_comes_with_probabilities_best_first(trip_model, text, intent):
    result = trip_model.decode(text)
    assert result.intent == next(iter(result.intents)) == intent
    assert list(result.intents.values()) == sorted(result.intents.values(), reverse=True)
    assert sum(result.intents.values()) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("mode", ["integrated", "sequential"])
def test_the_intent_of_a_lattice_follows_its_likely_words(trip_model, mode):
    assert trip_model.decode(toys.sausage("will|fly:9 it|to:9 rain|rome:9"), mode=mode).intent == "weather"
    assert trip_model.decode(toys.sausage("will:9|fly it:9|to rain:9|rome"), mode=mode).intent == "book"


@pytest.mark.parametrize("tagger", ["hmm", "auto"])
def test_a_corpus_may_have_intents_and_no_concepts(tagger):
    model = slufst.train(toys.corpus("hi | hello there", "hi | good morning", "bye | see you"), tagger=tagger)
    assert [model.decode(text).intent for text in ("hello", "see you soon")] == ["hi", "bye"]
    assert model.decode(toys.sausage("see|sea you")).concepts == ()


def test_a_corpus_without_intents_gives_none():
    result = slufst.train(toys.corpus("to [rome](city)")).decode("to rome")
    assert (result.intent, result.intents) == (None, {})


def test_lines_without_an_intent_still_teach_their_concepts():
    model = slufst.train(toys.corpus("go | to [rome](city)", "stop | halt", "on [monday](day)"))
    assert toys.meaning(model.decode("on monday")) == [("day", "monday")]
    assert model.decode("halt").intent == "stop"


def test_a_grammars_patterns_are_its_intents(tmp_path):
    rules = (
        "public <room> = hall | attic; public <intent:light> = light the <room>; public <intent:lock> = lock <room>;"
    )
    model = slufst.train(grammars=toys.write_grammar(tmp_path, rules))
    intents = [model.decode(text).intent for text in ("light the attic", "lock uh hall", "my aunt plays chess")]
    assert intents == ["light", "lock", None]
