"""Faults that users of similar tools have met, each tried from the input to the result."""

import json
import math

import pytest

import slufst
from slufst.errors import GrammarError, InputError
from tests import toys

RULES = r"""
import <slufst.cardinal>;
import <slufst.time>;
public <switch> = on | off;
public <origin> = [from] boston {bos};
public <goal> = [to] boston {bos};
public <volume> = volume to <cardinal> | volume null {null};
public <fruit> = <cardinal> (apples | pear);
public <room> = room six;
public <when> = at <time>;
public <station> = radio one {R1};
public <odd> = "a]" {bracket} | "a\\b" {backslash} | é {accent} | the "[noise]" gate {noise};
public <intent:turn> = turn <switch> the light;
public <intent:other> = <origin> | <goal> | set <volume> | <fruit> and <fruit> | book <room> <when> | <station> | <odd>;
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return slufst.train(grammars=toys.write_grammar(tmp_path_factory.mktemp("reports"), RULES))


def read(folder, name, text, **options):
    (folder / name).write_text(text, encoding="utf-8")
    return slufst.read_lattice(folder / name, **options)


def test_boundary_marks_do_not_leak_into_the_words(model, tmp_path):
    tokens = ["!SENT_START", "<s>", "to(2)", "<sil>", "boston", "</s>", "!SENT_END"]
    nodes = [f"I={index} W={token}" for index, token in enumerate(tokens)]
    links = [f"J={index} S={index} E={index + 1} a=-1" for index in range(len(tokens) - 1)]
    lattice = read(tmp_path, "turn.slf", "\n".join(["VERSION=1.0", "N=7 L=6", *nodes, *links]))
    for heard in (lattice, " ".join(tokens)):
        result = model.decode(heard)
        assert (result.words, toys.meaning(result)) == (("to", "boston"), [("goal", "bos")])


@pytest.mark.parametrize("table", ["on 1\noff 2", "off 1\non 2"])
def test_a_lattice_is_read_with_its_own_symbols(model, tmp_path, table):
    (tmp_path / "words.txt").write_text(f"<eps> 0\n{table}\n")
    lattice = read(tmp_path, "turn.txt", "0 1 1 1 0.5\n1\n", symbols=tmp_path / "words.txt")
    assert toys.meaning(model.decode(lattice)) == [("switch", table.split()[0])]
    with pytest.raises(InputError, match="7"):
        read(tmp_path, "turn.txt", "0 1 7 7 0.5\n1\n", symbols=tmp_path / "words.txt")


@pytest.mark.parametrize(
    ("heard", "value"), [("a]", "bracket"), ("a\\b", "backslash"), ("é", "accent"), ("the [noise] gate", "noise")]
)
def test_brackets_and_backslashes_need_no_escape_in_a_lattice(model, heard, value):
    result = model.decode(toys.sausage(f"{heard} <eps>|zzyzx:5"))
    assert (result.words, toys.meaning(result)) == (tuple(heard.split()), [("odd", value)])


def test_a_listed_ngram_is_not_dodged_by_backing_off(model, tmp_path):
    lines = ["\\data\\", "ngram 1=4", "ngram 2=1", "", "\\1-grams:", "-99 <s>", "-0.5 </s>", "-0.5 a -0.1", "-0.5 b"]
    (tmp_path / "lm.arpa").write_text("\n".join([*lines, "", "\\2-grams:", "-2.0 a b", "", "\\end\\", ""]))
    result = model.decode(toys.sausage("a b|a:50"), lm=slufst.read_lm(tmp_path / "lm.arpa"), fusion=1)
    assert result.nbest[0].readings[0].scores["language"] == pytest.approx(3.0 * math.log(10), abs=1e-4)


def test_one_string_on_two_paths_is_listed_once_with_their_sum(model):
    arcs = [(0, 1, word, -math.log(share)) for word, share in (("on", 0.3), ("off", 0.4), ("on", 0.3))]
    heard = toys.lattice([(0, 1, "turn", 0), *((1, 2, *arc[2:]) for arc in arcs), (2, 3, "the", 0), (3, 4, "light", 0)])
    on, off = model.decode(heard, values=5).nbest[0].readings
    assert (on.words[1], off.words[1]) == ("on", "off")
    assert on.probability / off.probability == pytest.approx(1.5, rel=0.15)
    assert len({(each.words, each.concepts) for each in model.plain_nbest(heard, 4)}) == len(
        model.plain_nbest(heard, 4)
    )


def test_looping_concepts_with_a_common_prefix_compile_and_a_cyclic_lattice_decodes(tmp_path):
    rules = "public <x> = /1/ go (/1/ la | /3/ di)* stop | /2/ go (/3/ la | /1/ di)* halt; public <y> = go la+ end;"
    model = slufst.train(grammars=toys.write_grammar(tmp_path, rules))
    assert toys.meaning(model.decode("go la di la halt")) == [("x", "go la di la halt")]
    lattice = read(tmp_path, "loop.txt", "0 1 go go 0\n1 1 la la 0.1\n1 2 end end 0\n2\n")
    assert model.decode(lattice).nbest[0].labels == ("y",)


def test_a_phrase_of_two_concepts_has_both_readings(model):
    assert {entry.labels for entry in model.decode("boston", nbest=2).nbest} == {("origin",), ("goal",)}


def test_a_concept_survives_stray_words_and_no_match_is_a_result(model):
    assert toys.meaning(model.decode("turn uh zzyzx on the light")) == [("switch", "on")]
    result = model.decode("purple monkey dishwasher")
    assert (result.words, result.concepts) == (("purple", "monkey", "dishwasher"), ())


@pytest.mark.parametrize("top", [297.0, 900.0])
def test_scores_in_the_hundreds_become_probabilities(model, tmp_path, top):
    rivals = [{"text": "turn on the light", "score": top}, {"text": "turn off the light", "score": top - 2}]
    lattice = read(tmp_path, "turn.jsonl", json.dumps({"id": "turn", "alternatives": rivals}))
    readings = model.decode(lattice, values=2).nbest[0].readings
    assert [reading.probability for reading in readings] == pytest.approx([0.88, 0.12], abs=0.03)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("set volume to zero", [("volume", "0")]),
        ("set volume null", [("volume", "null")]),
        ("three apples and one pear", [("fruit", "3"), ("fruit", "1")]),
        ("book room six at six", [("room", "room six"), ("when", "06:00")]),
        ("Radio-1.", [("station", "R1")]),
        ("radio 1", [("station", "R1")]),
        ("Radio one", [("station", "R1")]),
    ],
)
def test_numbers_are_neither_lost_nor_stolen(model, text, expected):
    assert [(each["concept"], each["value"]) for each in model.decode(text).to_json()["concepts"]] == expected


def test_the_locale_of_a_grammar_chooses_its_built_in_rules(tmp_path):
    rules = "import <slufst.cardinal>; public <volume> = volume <cardinal>;"
    french = slufst.train(grammars=toys.write_grammar(tmp_path, rules, "#JSGF V1.0 UTF-8 fr;"))
    assert [french.decode(f"volume {words}").concepts[0].parsed for words in ("zéro", "quatre-vingt-dix")] == [0, 90]
    with pytest.raises(GrammarError, match="'xx'"):
        slufst.train(grammars=toys.write_grammar(tmp_path, rules, "#JSGF V1.0 UTF-8 xx;"))
