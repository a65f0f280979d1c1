"""`show`, `sample`, `decode --explain` and `decode --entries`, on the example of ordering food."""

import json

import pytest
from click.testing import CliRunner

import slufst
from slufst.cli import main
from slufst.evaluation.scoring import describe_all
from tests.toys import ROOT

pytest.importorskip("pynini")

FOOD = ROOT / "examples/food"
SOURCES = ["--grammar", FOOD / "order.gram", "--lexicon", FOOD / "lexicons"]


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def rows(text):
    return [line.split() for line in text.splitlines()]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("food") / "food.slufst"
    assert "3 lexicons: 7 concepts, 2 intents, 3 groups" in run("train", *SOURCES[1:], "-o", path).stderr
    return path


def test_the_example_orders_are_understood(model):
    answers = run("decode", "-m", model, FOOD / "orders.jsonl", "--json").stdout
    assert json.loads(run("score", FOOD / "orders.jsonl", "-", "--json", input=answers).stdout)["tree_accuracy"] == 100


def test_the_table_indents_the_children_of_a_group(model):
    table = run("decode", "-m", model, "--text", "two teas and a ham sandwich with extra egg").stdout.splitlines()
    names = [line[2:].rstrip()[:11].rstrip() for line in table[7:] if line]
    assert "|".join(names) == "beverage|  count|  drink|sandwich|  count|  filling|  portion|    amount|    filling"


def test_score_shows_the_groups_that_differ(model, tmp_path):
    said, heard = "a ham sandwich and an egg sandwich with onion", "a ham sandwich with onion and an egg sandwich"
    for name, text in (("said", said), ("heard", heard)):
        (tmp_path / name).write_text(run("decode", "-m", model, "--text", text, "--json").stdout)
    shown = run("score", tmp_path / "said", tmp_path / "heard", "--alignments").stdout
    assert "HYP  sandwich(count=1, filling=ham, filling=onion)" in shown
    assert [*"Utterances whose whole tree is right".split(), "0.00"] in rows(shown)


def test_explain_gives_the_pattern_the_edits_and_the_sources(model):
    shown = run("decode", "-m", model, "--explain", "--text", "hello i'd like two ham on rye please").stdout
    assert "order at order.gram:5, with edits" in shown
    assert ["added", '"hello"'] in rows(shown) and ["dropped", "sandwich,", "after", '"ham"'] in rows(shown)
    assert [row[-1] for row in rows(shown) if row[:1] in (["count"], ["bread"])] == ["built-in", "lexicon"]


def test_explaining_leaves_the_answer_alone_and_finds_the_runner_up(model):
    heard = json.dumps({"confusion": [{"two": 0.9, "ten": 0.1}, {"teas": 1}]})
    plain, explained = (
        json.loads(run("decode", "-m", model, "-", "--json", *more, input=heard).stdout) for more in ([], ["--explain"])
    )
    why = explained.pop("explanation")
    assert explained == plain
    assert why["pattern"] == {"intent": "order", "place": "order.gram:5", "edits": []}
    assert why["runner_up"]["words"] == ["ten", "teas"] and why["runner_up"]["cost"] > why["cost"]


@pytest.mark.parametrize("named", [True, False])
def test_entries_reach_the_patterns(model, tmp_path, named):
    (tmp_path / "filling.csv").write_bytes((FOOD / "specials.csv").read_bytes())
    entries = f"filling={FOOD / 'specials.csv'}" if named else tmp_path / "filling.csv"
    line = run("decode", "-m", model, "--entries", entries, "--text", "a smoked salmon sandwich", "--json").stdout
    assert describe_all(slufst.read_corpus([json.loads(line)])[0].concepts) == "sandwich(count=1, filling=salmon)"


def test_show_lists_intents_groups_concepts_and_lists(model):
    contents = json.loads(run("show", model, "--json").stdout)
    assert contents["intents"]["price"]["patterns"] == ["order.gram:6"]
    assert contents["groups"]["portion"] == ["amount", "filling"]
    assert contents["concepts"]["count"] == ["grammar", "<slufst.cardinal>"]
    assert "roast beef" in contents["lists"]["filling"]
    assert ["portion", "amount,", "filling"] in rows(run("show", model).stdout)


def test_show_takes_a_model_with_a_tagger(trip_model, tmp_path):
    trip_model.save(tmp_path / "m")
    shown = run("show", tmp_path / "m").stdout
    assert ["weather"] in rows(shown) and ["goal", "corpus"] in rows(shown) and "Groups" not in shown


def test_samples_are_a_corpus_of_exact_sentences(model, tmp_path):
    (tmp_path / "samples.jsonl").write_text(run("sample", *SOURCES, "-n", 30).stdout)
    lines, loaded = slufst.read_corpus(tmp_path / "samples.jsonl"), slufst.load(model)
    assert len(lines) == 30 and {line.intent for line in lines} == {"order", "price"}
    assert all(loaded.decode(line.words).matched and line.concepts[0].children for line in lines)
    assert run("sample", *SOURCES, "-n", 30, "--text").stdout.splitlines() == [" ".join(line.words) for line in lines]
    assert run("sample", *SOURCES, "-n", 30, "--seed", 1).stdout != (tmp_path / "samples.jsonl").read_text()


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["decode", "-m", FOOD / "order.gram", "--text", "tea"], "slufst train"),
        (["decode", "two teas please"], "--text"),
        (["decode", "--text", "tea", "--entries", "drink="], "NAME=FILE"),
        (["sample", "food.slufst"], "name the grammar"),
    ],
)
def test_a_newcomers_mistake_gets_its_remedy(arguments, remedy):
    result = run(*arguments)
    assert result.exit_code != 0 and remedy in result.stderr


def test_a_glob_after_lexicon_is_not_taken_for_corpora(tmp_path):
    result = run("train", "-o", tmp_path / "m", "--lexicon", *sorted((FOOD / "lexicons").iterdir()))
    assert result.exit_code == 2 and "write --lexicon before each" in result.stderr
