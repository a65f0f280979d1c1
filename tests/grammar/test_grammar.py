"""Models made from grammars and lexicons, as a user meets them."""

import sys
from collections import Counter

import pytest

import slufst
from slufst.grammar.compiled import compile_grammar
from tests.toys import write_grammar

HOME = """
public <intent:switch> = [please] <action> [in the <room>];
public <intent:order> = (get | bring) me <count> <fruit> [and <count> <fruit>] [from <origin>] [to <goal>];
public <action> = turn (on {on} | off {off}) the light;
public <room> = kitchen | (living | dining) room;
public <count> = <slufst.cardinal>;
public <fruit> = apple | apples | pear | pears;
public <origin> = boston | new york;
public <goal> = boston | new york;
public <paper> = new york times;
public <wish> = i do want it;
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    pytest.importorskip("pynini")
    return write_grammar(tmp_path_factory.mktemp("home"), HOME)


@pytest.fixture(scope="module")
def model(path):
    return slufst.train(grammars=[path])


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("get me three apples and one pear", "count=3 fruit=apples count=1 fruit=pear"),
        ("get me twenty two pears from boston to new york", "count=22 fruit=pears origin=boston goal=new york"),
        ("zero apples", "count=0 fruit=apples"),
        ("turn uh zzyzx on the light", "action=on"),
        ("turn off light in the living", "action=off room=living room"),
        ("would you kindly turn on the light for once", "action=on"),
        ("bring me the new york times", "paper=new york times"),
        ("turn on the oven", ""),
        ("turn the light", ""),
        ("i do not want it", ""),
        ("what a lovely day", ""),
    ],
)
def test_patterns_guide_and_do_not_bind(model, text, meaning):
    assert " ".join(f"{concept.name}={concept.value}" for concept in model.decode(text).concepts) == meaning


def test_intents(model):
    texts = ("please turn on the light", "two pears", "what a lovely day")
    assert [model.decode(text).intent for text in texts] == ["switch", "order", None]


def test_a_stray_concept_takes_the_intent_in_which_it_usually_stands_alone(tmp_path):
    pytest.importorskip("pynini")
    rules = """
    public <intent:inform> = <city>;
    public <intent:book> = <task> <day> (/9/ <NULL> | /1/ <city>);
    public <city> = rome; public <task> = book; public <day> = today;
    """
    samples = compile_grammar(write_grammar(tmp_path, rules)).sample(3000)
    intents = Counter(each.intent for each in samples if [c.name for c in each.concepts] == ["city"])
    assert intents["book"] < 0.005 * intents["inform"]


def test_french_patterns_elide(tmp_path):
    pytest.importorskip("pynini")
    rules = """
    public <intent:trip> = [de <origin>] [pour <goal>];
    public <origin> = <town>; public <goal> = <town>; <town> = Orléans | Lyon;
    """
    samples = compile_grammar(write_grammar(tmp_path, rules), language="fr").sample(300)
    starts = Counter(each.words[:2] for each in samples)
    assert min(starts["d'", "orleans"], starts["de", "lyon"]) > 10 * (
        starts["de", "orleans"] + starts["d'", "lyon"] + 1
    )


def test_both_readings_of_an_ambiguous_phrase_are_listed(model):
    assert {entry.labels for entry in model.decode("boston", nbest=2).nbest} == {("origin",), ("goal",)}


def test_samples_are_seeded_and_cover_every_concept(path):
    grammar = compile_grammar(path)
    samples = grammar.sample(2000, seed=1)
    assert samples == compile_grammar(path).sample(2000, seed=1) != grammar.sample(2000, seed=2)
    mentions = [
        (concept.name, sample.words[concept.start : concept.end]) for sample in samples for concept in sample.concepts
    ]
    assert {name for name, _ in mentions} == set(grammar.definitions)
    assert all(grammar.exact[grammar.definitions[name][0]].cost(words) < float("inf") for name, words in mentions)
    assert Counter(sample.intent for sample in samples).keys() == {"switch", "order", None}


def test_a_long_list_fires_on_its_own_and_needs_no_pynini(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynini", None)
    names = ["".join(chr(97 + int(digit)) for digit in f"{number:06}") for number in range(50_000)]
    (tmp_path / "town.txt").write_text("\n".join([*names, f"{names[1]} {names[2]}"]))
    model = slufst.train(lexicons=[tmp_path / "town.txt"])
    found = model.decode(f"fly to {names[777]} or {names[1]} {names[2]} today").concepts
    assert [concept.value for concept in found] == [names[777], f"{names[1]} {names[2]}"]
