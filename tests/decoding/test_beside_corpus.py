"""A grammar and a few turns each keep what only they know."""

import pytest

import slufst

GRAMMAR = """
public <intent:fan> = switch (on {power=on} | off {power=off}) the <room> fan;
public <intent:note> = tell the landlord <message>;
public <room> = attic | cellar;
public <message> = <slufst.text>;
"""
TURNS = [
    {"text": "cool the attic", "intent": "fan", "concepts": [{"concept": "room", "start": 2, "end": 3}]},
    {"text": "what time is it", "intent": "clock", "concepts": []},
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("beside") / "fan.gram"
    path.write_text(GRAMMAR, encoding="utf-8")
    return slufst.train(TURNS, grammars=[path])


@pytest.mark.parametrize(
    "utterance",
    [
        "please switch off the attic fan",
        "switch off attic fan",
        [("please switch off the attic fan", 0.6), ("please switch off the attic van", 0.4)],
    ],
)
def test_a_near_miss_keeps_the_fixed_concepts_of_its_pattern(model, utterance):
    result = model.decode(utterance, nbest=2)
    assert [(concept.name, concept.value) for concept in result.concepts] == [("power", "off"), ("room", "attic")]
    assert result.nbest[0].labels == ("power", "room")


def test_an_intent_of_one_line_is_not_drowned_by_the_grammar(model):
    assert model.decode("what time is it").intent == "clock"
