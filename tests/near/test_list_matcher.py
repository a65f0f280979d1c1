import pytest

import slufst

RULES = """
public <intent:on> = turn on [the] <device> [in the <area>];
public <callee> = (call | ring) <contact>;
public <intent:call> = [please] <callee>;
public <intent:locate> = [my postcode is] <postcode>;
"""
CONTACTS = ["Katie Marshall", "Stephen Frost", "Steven Frost", "Phoenix", "Siobhan O'Neill", "Дмитрий Иванов"]


@pytest.fixture(scope="module")
def model(build):
    return build(
        RULES,
        device=["Nora's lamp", "lamp", "lamp 1", "lamp 2", "bedroom light", "TV", "dishwasher"],
        area=["kitchen", "living room"],
        contact=CONTACTS,
        postcode=["TQ6R 4FL", "DY62 5JP", "S6 8RD", "B44 7WT"],
    )


def values(result):
    return [concept.value for concept in result.concepts]


@pytest.mark.parametrize(
    ("text", "value", "span"),
    [
        ("turn on noras lamp", "Nora's lamp", (2, 4)),
        ("turn on the dish washer", "dishwasher", (3, 5)),
        ("turn on the bed room light", "bedroom light", (3, 6)),
        ("turn on the t v", "TV", (3, 5)),
        ("turn on the dishwascher", "dishwasher", (3, 4)),
        ("call Katy martial", "Katie Marshall", (0, 3)),
        ("call fenix", "Phoenix", (0, 2)),
        ("please call k a t i e marshall", "Katie Marshall", (1, 8)),
        ("call Дмитрий Иваноф", "Дмитрий Иванов", (0, 3)),
        ("my postcode is d y 62 5 j p", "DY62 5JP", (3, 9)),
        ("b as in boy double four seven double you tango", "B44 7WT", (0, 10)),
        ("s 6 8 r d", "S6 8RD", (0, 5)),
    ],
)
def test_a_near_match_keeps_the_words_that_were_said(model, text, value, span):
    result = model.decode(text)
    (concept,) = result.concepts
    assert (concept.value, concept.source, (concept.start, concept.end)) == (value, "near", span)
    assert 0.5 < concept.confidence < 1 and result.words == tuple(text.split()) and not result.matched


def test_two_matches_in_one_sentence(model):
    assert values(model.decode("turn on the bedrum light in the livingroom")) == ["bedroom light", "living room"]


def test_near_matches_can_be_turned_off(model):
    assert not model.decode("turn on the dish washer", near=False).concepts


def test_an_exact_match_wins(model):
    for name in ("Stephen Frost", "Steven Frost"):
        result = model.decode(f"call {name}", expect="callee")
        assert values(result) == [name] and result.matched and result.confidence > 0.95


def test_confidence_falls_with_the_distance_and_with_a_close_runner_up(model):
    close, far, tied = (
        model.decode(f"call {name}").confidence for name in ("Katie Marshal", "Katy Marchall", "Stefen Frost")
    )
    assert close > far > tied
    readings = model.decode("call Stefen Frost", values=2).nbest[0].readings
    assert {values(reading)[0] for reading in readings} == {"Stephen Frost", "Steven Frost"}


def test_two_spellings_of_one_value_are_no_rivals(model):
    with_synonyms = model.with_entries("area", [("veranda", "porch"), ("verandah", "porch")])
    assert with_synonyms.decode("turn on the lamp in the verandar").concepts[-1].confidence > 0.7


@pytest.mark.parametrize("text", ["call Peter Jones", "call Katie Jones", "the chicken is ready", "", "?"])
def test_what_is_not_listed_is_not_made_an_entry(model, text):
    assert not model.decode(text).concepts
    assert all(each.confidence < 0.6 for each in model.decode(text, expect="callee").concepts)


def test_one_figure_is_not_taken_for_another(model):
    assert not {"lamp 1", "lamp 2"} & set(values(model.decode("turn on lamp 3")))


def test_the_alternatives_add_up(build):
    model = build(name=["Tina Harper", "Tina Carver", "Max Savage"])
    for others, name in (("Tina harpa", "Tina Harper"), ("Tina carva", "Tina Carver")):
        reply = {"alternatives": ["Tina harver", others, others + "h"]}
        assert values(model.decode(reply, expect="name")) == [name]


def test_an_expected_answer_may_be_further_off_or_cut_short(model):
    for text in ("t for Tommy Q for Queen 6 all for Raja 4 S 4 Freddy alpha lima", "tango quebec six"):
        assert values(model.decode(text, expect="postcode")) == ["TQ6R 4FL"]
    assert not model.decode("tango quebec six").concepts


@pytest.mark.parametrize("mode", ["integrated", "sequential"])
def test_a_lattice_keeps_its_times(model, mode):
    words = [{"word": word, "start": at, "end": at + 1} for at, word in enumerate(["turn", "on", "dish", "washer"])]
    reply = {"result": words, "text": "turn on dish washer"}
    (concept,) = model.decode(reply, mode=mode).concepts
    assert (concept.value, concept.start_time, concept.end_time) == ("dishwasher", 2, 4)
    assert values(model.decode({"alternatives": ["turn on dish washer", "turn"]}, mode=mode)) == ["dishwasher"]


def test_run_time_entries_and_saved_models(model, tmp_path):
    model.with_entries("area", ["conservatory"]).save(tmp_path / "saved.slufst")
    text = "ring Katy martial " + "and so on " * 30 + "in the conservatery"
    assert values(slufst.load(tmp_path / "saved.slufst").decode(text)) == ["Katie Marshall", "conservatory"]


def test_a_tagger_sees_the_near_match(build):
    lines = [
        {"text": f"{verb} {city}", "concepts": [{"concept": "city", "value": city, "start": 2, "end": 3}]}
        for verb in ("fly to", "go to", "arrive in")
        for city in ("Paris", "Boston", "Marseille", "Denver")
    ]
    model = build(corpus=lines, city=["Paris", "Boston", "Marseille", "Denver", "Philadelphia"])
    (concept,) = model.decode("fly to filadelfia").concepts
    assert (concept.value, concept.source) == ("Philadelphia", "near")
    assert values(model.decode("fly to Lisbon", expect="city")) in ([], ["Lisbon"])


def test_french_elision(build):
    model = build("public <intent:leave> = je pars de <ville>;", "fr", ville=["Orléans", "Bordeaux"])
    assert model.decode("je pars d'Orléans").matched
    for text, value in (("d'Orléans", "Orléans"), ("d'Orléan", "Orléans"), ("de bordo", "Bordeaux")):
        result = model.decode(f"je pars {text}")
        assert (values(result), result.intent) == ([value], "leave")


@pytest.mark.parametrize("expect", [(), "contact"])
def test_a_word_that_sounds_different_may_be_meant_as_it_stands(build, expect):
    model = build("public <intent:call> = call <contact>;", contact=["John Smith", "Eric Stone", "parking"])
    for said in ("Joan Smith", "Erica Stone", "barking"):
        assert all(each.confidence < 0.5 for each in model.decode(f"call {said}", expect=expect).concepts)
    for said in ("Jon Smith", "John Smyth", "Erik Stone", "parkin"):
        assert model.decode(f"call {said}", expect=expect).confidence > 0.7
