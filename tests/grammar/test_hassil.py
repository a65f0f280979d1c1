import itertools
import json
import subprocess
import sys
from pathlib import Path

import pytest

import slufst
from slufst.decoding.listed_words import word_lm_with_lists
from slufst.errors import GrammarError
from slufst.fst.automaton import UNKNOWN

hassil = pytest.importorskip("hassil")
pytest.importorskip("pynini")

EXAMPLE = Path(__file__).parents[2] / "examples" / "home" / "commands.yaml"
NAMES = [
    {"phrase": "desk lamp", "value": "Desk Lamp", "context": {"domain": "light"}},
    {"phrase": "kitchen light", "value": "Kitchen Light", "context": {"domain": "light"}},
    {"phrase": "garage", "value": "light.garage", "context": {"domain": "light"}},
    {"phrase": "garage", "value": "cover.garage", "context": {"domain": "cover"}},
]


def templates(*sentences, language="en", block=None, **sections):
    return {"language": language, "intents": {"A": {"data": [{"sentences": [*sentences], **(block or {})}]}}} | sections


def meaning(result):
    return result.intent, {each.name: each.value if each.parsed is None else each.parsed for each in result.concepts}


@pytest.fixture(scope="module")
def home():
    return slufst.train(grammars=[EXAMPLE]).with_entries("name", NAMES).with_entries("area", ["Kitchen"])


@pytest.mark.parametrize(
    ("text", "intent", "slots"),
    [
        ("Could you switch my desk lamp on, please?", "HassTurnOn", {"name": "Desk Lamp"}),
        ("turn off the garage", "HassTurnOff", {"name": "light.garage"}),
        ("close the garage", "HassTurnOff", {"name": "cover.garage"}),
        ("turn on the kitchen light", "HassTurnOn", {"name": "Kitchen Light"}),
        ("turn on the kitchen lights", "HassTurnOn", {"area": "Kitchen", "domain": "light"}),
        ("put the lights on", "HassTurnOn", {"area": "Hall", "domain": "light"}),
        ("dim the desk lamp to 45%", "HassLightSet", {"name": "Desk Lamp", "brightness": 45}),
        ("dim the desk lamp to a hundred", "HassLightSet", {"name": "Desk Lamp", "brightness": 100}),
        ("make the desk lamp daylight", "HassLightSet", {"name": "Desk Lamp", "temperature": 6500}),
        ("heat the kitchen to 20.5°", "HassClimateSetTemperature", {"area": "Kitchen", "temperature": 20.5}),
        ("please add Oat Milk for me to the shopping list", "HassShoppingListAddItem", {"item": "Oat Milk"}),
        ("add a gift for me and Al to the shopping list", "HassShoppingListAddItem", {"item": "a gift for me and Al"}),
        ("we need something for me", "HassShoppingListAddItem", {"item": "something for me"}),
    ],
)
def test_a_sentence_of_a_template(home, text, intent, slots):
    result = home.decode(text, context=[("area", "Hall")])
    assert meaning(result) == (intent, slots)
    assert result.matched
    assert result.confidence > 0.9
    assert not result.unexplained


@pytest.mark.parametrize("text", ["open the desk lamp", "kitchen", "put the lights on", "who won the match"])
def test_no_command_is_given_without_a_template_whose_conditions_hold(home, text):
    result = home.decode(text)
    assert max(result.intents.values(), default=0) < 0.5
    assert not result.matched


@pytest.mark.parametrize(
    "text", ["do not turn on the desk lamp", "turn off everything except the desk lamp", "turn on no off the desk lamp"]
)
def test_a_negated_command_is_none_and_is_not_sure(home, text):
    result = home.decode(text)
    assert result.intent is None
    assert result.confidence < 0.5


def test_a_near_miss_is_understood_and_is_not_sure(home):
    result = home.decode("now turn on the desk lamp")
    assert meaning(result) == ("HassTurnOn", {"name": "Desk Lamp"})
    assert 0.5 < result.confidence < 0.9
    assert home.decode("turn of the kitchen lights").confidence < 0.6


def test_a_near_miss_without_spaces_is_judged_by_its_characters():
    model = slufst.train(grammars=[templates("打开{area}的灯", language="zh-CN")]).with_entries("area", ["厨房"])
    result = model.decode("嗯 快打开厨房的灯")
    assert meaning(result) == ("A", {"area": "厨房"})
    assert (result.words, result.concepts[0][2:4], result.matched) == (("嗯", "快打开厨房的灯"), (1, 2), False)


def test_a_lexicon_fills_a_list_with_its_contexts():
    model = slufst.train(grammars=[EXAMPLE], lexicons=[EXAMPLE.with_name("name.csv")])
    assert meaning(model.decode("raise the garage door")) == ("HassTurnOn", {"name": "Garage Door"})
    assert not model.decode("raise the ceiling fan").matched


def test_a_listed_word_that_the_word_lm_knows_may_stand_in_its_list(home):
    word_lm = word_lm_with_lists(home.with_entries("name", ["heat"]))
    before, after = (
        set(zip(lm.tokens.automaton.sources(), lm.tokens.automaton.arcs["label"])) for lm in (home.word_lm, word_lm)
    )
    heat = word_lm.tokens.labels["heat"]
    assert before <= after
    assert all((state, heat) in after for state, label in before if label == UNKNOWN)
    word_lm.check()


def test_a_saved_model_keeps_its_contexts_and_needs_no_hassil(home, tmp_path):
    home.save(tmp_path / "home.slufst")
    program = (
        "import sys, slufst; sys.modules['hassil'] = sys.modules['yaml'] = sys.modules['pynini'] = None;"
        "print(slufst.load(sys.argv[1]).decode('please raise the garage').concepts[0].value)"
    )
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "home.slufst"], capture_output=True, text=True)
    assert done.stdout == "cover.garage\n", done.stderr


@pytest.mark.parametrize(
    "template",
    [
        "[un]lock[s|ed] [the ]door[ now]",
        "(a|b )[c][ d](e|f g)[ ]h",
        "de<verb>[s] <verb>[ ]x",
        "(red;[dark ]green;blue[s]) x [(y;z)]",
        "<maybe><maybe>k <maybe>",
    ],
)
def test_the_sentences_are_those_that_hassil_generates(template):
    fields = templates(template, expansion_rules={"verb": "(frost|ice[ up])", "maybe": "[p|q ]"})
    generated = {" ".join(text.split()) for _, text in hassil.sample_intents(hassil.Intents.from_dict(fields))}
    model = slufst.train(grammars=[fields])
    others = {text[:cut] + " " + text[cut:] for text in sorted(generated)[:5] for cut in range(1, len(text))}
    others |= {" ".join(words[:-1]) for words in map(str.split, generated)}
    for text in sorted(generated | {" ".join(text.split()) for text in others}):
        assert model.decode(text).matched == (text in generated), text


def test_ranges_have_steps_fractions_and_multipliers():
    lists = {
        "down": {"range": {"from": 0, "to": 20, "step": 10, "multiplier": -1}},
        "cold": {"range": {"from": -3, "to": 1, "fractions": "tenths", "multiplier": 0.1}},
    }
    model = slufst.train(grammars=[templates("down {down:x}", "cold {cold:x}", "seat {2..6,2:x}", lists=lists)])
    for text, number in [("down twenty", -20), ("down 0", 0), ("cold -3", -0.3), ("cold 1.7", 0.17), ("seat 4", 4)]:
        assert meaning(model.decode(text)) == ("A", {"x": number})
    assert not any(model.decode(text).matched for text in ("down 15", "cold 2", "seat 5", "seat 8"))


def test_fixed_slots_captures_and_a_block_of_its_own():
    block = {
        "slots": {"mode": "heat", "level": 2, "kinds": ["a", "b"], "room": "all"},
        "lists": {"room": {"values": ["attic", {"in": "shed", "out": "Shed", "context": {"outside": True}}]}},
        "expansion_rules": {"go": "warm"},
        "excludes_context": {"outside": True},
    }
    shared = {"lists": {"room": {"values": ["cellar"]}, "when": {"values": ["now"]}}, "expansion_rules": {"go": "go"}}
    model = slufst.train(grammars=[templates("<go> [{room}] [{@when}]", block=block, **shared)])
    concepts = [(each.name, each.value, each.parsed) for each in model.decode("warm attic now").concepts]
    fixed = [("mode", "heat", None), ("level", "2", 2), ("kinds", "a", None), ("kinds", "b", None)]
    assert concepts == [("room", "attic", None), *fixed]
    assert meaning(model.decode("warm"))[1]["room"] == "all"
    assert not any(model.decode(text).matched for text in ("warm shed", "warm cellar", "go attic"))


@pytest.mark.parametrize(
    ("language", "template", "area", "text", "slots"),
    [
        ("de", "{area}[n]licht an", "Küche", "Küchenlicht an", {"area": "Küche"}),
        ("de", "licht in der {area} an", "Küche", "Licht in der Kuche an", {"area": "Küche"}),
        ("de", "stoppe den {text}timer", "Bad", "stoppe den Pizzatimer", {"text": "Pizza"}),
        ("de", "{area} auf {number}[ ]grad", "Bad", "Bad auf 21,5 Grad", {"area": "Bad", "number": 21.5}),
        ("es", "pon el {area} a {number}", "Salón", "pon el salón a veintiún", {"area": "Salón", "number": 21}),
        ("ar", "افتح [ال]{area}", "مطبخ", "افتح المطبخ", {"area": "مطبخ"}),
        ("en", "{area}'s light", "Bob", "Bob's light", {"area": "Bob"}),
        ("zh-CN", "把{area}调到{number}度", "厨房", "请把厨房调到21度。", {"area": "厨房", "number": 21}),
        ("zh-CN", "广播{text}", "厨房", "广播妈妈，《晴天》 请放2遍。", {"text": "妈妈，《晴天》 请放2遍"}),
        ("zh-CN", "在{area}播放{text}", "厨房", "在厨房播放Lady Gaga的歌", {"area": "厨房", "text": "Lady Gaga的歌"}),
    ],
)
def test_joins_in_other_languages(language, template, area, text, slots):
    lists = {"text": {"wildcard": True}, "number": {"range": {"from": 20, "to": 22, "fractions": "halves"}}}
    model = slufst.train(grammars=[templates(template, language=language, lists=lists, skip_words=["请"])])
    result = model.with_entries("area", [area]).decode(text)
    assert meaning(result) == ("A", slots)
    assert result.words == tuple(text.split())


def test_files_merge_and_a_parse_names_its_line(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"language": "de", "expansion_rules": {"x": "schön"}}))
    (tmp_path / "b.yaml").write_text("intents:\n  A:\n    data:\n      - sentences:\n        - so <x>\n", "utf-16")
    for order in itertools.permutations(["a.json", "b.yaml"]):
        result = slufst.train(grammars=[tmp_path / name for name in order]).decode("so schön")
        assert result.nbest[0].readings[0].parse == ("A", "b.yaml:5", ())


@pytest.mark.parametrize(
    ("sentence", "rest", "message"),
    [
        ('"go (on"', "", r"a.yaml:5: .*'go \(on': its brackets"),
        ("go <there>", "", "a.yaml:5: .*'go <there>': the expansion rule <there> is not defined"),
        ("go <x>", "expansion_rules: {x: 'a [<x>]'}", "a.yaml:5: .*<x> uses itself"),
        ("go <x>", "expansion_rules: {x: }", "a.yaml:5: .*it uses <x>, and that is empty"),
        ("", "", "a sentence of A is empty"),
        ("go", "      slots: {my slot: a}", "a.yaml:6: 'my slot' cannot name a slot"),
        ("go {x}", "lists: {x: {range: {from: 1, to: 9, step: 1.5}}}", "list {x}: a range has the whole numbers"),
        ("(a;b;c;d;e;f;g;h;i)", "", "a.yaml:5: .*a permutation has 9 items"),
        ("(a|b|c|d)" * 9, "", "a.yaml:5: .*its joins make more than"),
        ("go {x}", "lists: {x: {range: {from: 1, to: 1000000000}}}", "list {x}: a range of more than 20,000"),
        ("go {x}", "lists: {x: {range: {from: 1}}}", "list {x}: a range has"),
        ("go {x}", "lists: {x: {values: [on, off]}}", "list {x}: .*quotes around on and off"),
        ("go {x}", "lists: {x: {values: ['a {y}']}}", "list {x}: .*uses the list {y}"),
        ("go {x}", "lists: {x: {regex: a}}", "list {x}: a list has values"),
        ("[please] go", "", "a.yaml:5: not valid YAML"),
        ("[go]", "", "a sentence of A must be a text.*quotes"),
        ("go [on]", "      required_keywords: ['on']", "required_keywords is supported only"),
    ],
)
def test_what_cannot_be_compiled_is_refused_by_name(tmp_path, sentence, rest, message):
    path = tmp_path / "a.yaml"
    path.write_text(f"intents:\n A:\n  data:\n    - sentences:\n      - {sentence}\n{rest}\n")
    with pytest.raises(GrammarError, match=message):
        slufst.train(grammars=[path])


def test_a_file_of_another_kind_is_refused(tmp_path):
    (tmp_path / "a.json").write_text('{"data": []}')
    with pytest.raises(GrammarError, match=r"a\.json:1: holds no hassil templates"):
        slufst.train(grammars=[tmp_path / "a.json"])
