import json
import shutil
import subprocess

import pytest
from click.testing import CliRunner

import slufst
from slufst.cli import main
from tests.toys import ROOT

LATTICES = ROOT / "examples/hotel/lattices"
LM = ROOT / "tests/ngram/data/hotel.arpa"


def decode(*arguments, **options):
    return CliRunner().invoke(main, ["decode", *map(str, arguments)], catch_exceptions=False, **options)


def lines(*arguments, **options):
    return [json.loads(line) for line in decode(*arguments, "--json", **options).stdout.splitlines()]


def pairs(line):
    return [(concept["concept"], concept["value"]) for concept in line["concepts"]]


def test_the_example_lattice_needs_no_other_argument():
    result = decode(ROOT / "examples/lattice.fst")
    rows = [line.split()[:3] for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert ["concept", "value", "mode"] in rows
    assert ["city", "paris", "+"] in rows
    assert "rank" not in result.stdout


def test_the_table_lists_the_nbest_when_asked():
    table = decode(LATTICES / "hotel01.slf", "--nbest", 2).stdout
    assert [line.split()[0] for line in table.strip().splitlines()[-4:]] == ["1", "1.1", "2", "2.1"]


def test_an_empty_text_is_an_ordinary_result():
    result = decode("--text", "")
    assert result.exit_code == 0
    assert "no concepts" in result.stdout


def test_an_input_with_no_utterance_is_remarked_on():
    result = decode("-", input="\n")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "Warning: the input holds no utterance\n")


def test_the_words_stay_text_on_a_terminal():
    table = decode("--text", "[bold]paris \x1b[2J").stdout
    assert r"[bold]paris \x1b[2J" in table
    assert "\x1b" not in table


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ([], {}),
        (["--mode", "sequential", "--beam", "4"], {"mode": "sequential", "beam": 4}),
        (["--nbest", "3", "--values", "2"], {"nbest": 3, "values": 2}),
        (["--lm", LM, "--fusion", "0.8"], {"lm": LM, "fusion": 0.8}),
        (
            ["--expect", "nights,city", "--context", "request=city"],
            {"expect": ["nights", "city"], "context": {"request": "city"}},
        ),
    ],
)
def test_json_is_what_python_gives(arguments, options):
    options = options | {"lm": options.get("lm") and slufst.read_lm(LM)}
    result = slufst.load("hotel-en").decode(slufst.read_lattice(LATTICES / "hotel01.slf"), **options)
    assert lines(LATTICES / "hotel01.slf", *arguments) == [result.to_json()]


def test_now_and_expect():
    first, second = lines(
        "--text", "arriving tomorrow", "--text", "two", "--now", "2027-04-02T09:30", "--expect", "nights"
    )
    assert (first["id"], pairs(first)[0][1]) == ("text-1", "2027-04-03")
    assert pairs(second) == [("nights", "2")]


def test_symbols_and_acoustic_scale(tmp_path):
    (tmp_path / "table").write_text("<eps> 0\nin 1\nparis 2\nlondon 3\n")
    archive = "u1\n0 1 1 0,0,\n1 2 2 0,400,\n1 2 3 8,0,\n2 0,0,\n"
    for scale, city in ((1, "london"), (0, "paris")):
        (line,) = lines("-", "--symbols", tmp_path / "table", "--acoustic-scale", scale, input=archive)
        assert pairs(line) == [("city", city)]


def test_ambiguous_fst_text_can_be_described():
    assert "--fst-text" in lines("-", input="0 1 2 7\n1\n")[0]["error"]
    (line,) = lines("-", "--fst-text", "transducer", "--fst-text", "words", input="0 1 2 7\n1\n")
    assert line["words"] == ["7"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_input_leaves_the_others_decoded(tmp_path, jobs):
    (tmp_path / "in.jsonl").write_text('{"id": "a", "text": "paris"}\n{"id": "b"}\n{"id": "c", "text": "london"}\n')
    (tmp_path / "noise.wav").write_text("not sound")
    inputs = [tmp_path / "missing.slf", tmp_path / "in.jsonl", tmp_path / "noise.wav", "--jobs", jobs]
    found = lines(*inputs)
    assert [line["id"] for line in found] == ["missing", "a", "b", "c", "noise"]
    assert [line["id"] for line in found if set(line) == {"id", "error"}] == ["missing", "b", "noise"]
    assert "in.jsonl:2" in found[2]["error"]
    table = decode(*inputs)
    assert table.exit_code == decode(*inputs, "--json").exit_code == 1
    assert table.stderr.count("Error:") == 3
    assert "london" in table.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name an INPUT"),
        (["--text", "a", "--fusion", "0.5"], "--lm"),
        (["--text", "a", "--now", "noon"], "2027-04-02"),
        (["--text", "a", "--expect", "night"], "nights"),
        (["--text", "a", "--beam", "nan"], "beam"),
        (["-", "--acoustic-scale", "inf"], "acoustic scale"),
        (["--text", "a", "-m", "hotel-xx"], "hotel-en"),
        (["--text", "a", "-m", LM], "not a slufst model"),
        (["--text", "caf\udce9"], "UTF-8"),
    ],
)
def test_misuse_gets_one_message(arguments, cause):
    result = decode(*arguments)
    assert result.exit_code != 0
    assert result.stdout == ""
    assert cause in result.stderr.splitlines()[-1]


@pytest.mark.skipif(not shutil.which("flite"), reason="needs flite")
def test_a_recording(tmp_path):
    pytest.importorskip("pocketsphinx")
    subprocess.run(["flite", "-voice", "slt", "-t", "a hotel in london", "-o", tmp_path / "call.WAV"], check=True)
    (line,) = lines(tmp_path)
    assert line["id"] == "call"
    assert ("city", "london") in pairs(line)
    assert "lacks" not in decode(tmp_path).stderr
    assert "cannot be heard" in decode(tmp_path, "-m", ROOT / "slufst/bundled/hotel-en.slufst").stderr
    assert "mdef" in lines(tmp_path, "--acoustic-model", tmp_path)[0]["error"]


def test_each_line_has_its_own_expectation_and_a_wrong_option_fails_once():
    turns = '{"text": "two", "expect": ["rooms"]}\n{"text": "two", "expect": ["nights"]}\n'
    assert [pairs(line) for line in lines("-", input=turns)] == [[("rooms", "2")], [("nights", "2")]]
    result = decode("--text", "a", "--text", "b", "--expect", "nigths")
    assert (result.exit_code, result.stdout, result.stderr.count("Error")) == (1, "", 1)


def test_format_settles_a_doubt():
    assert [line["id"] for line in lines("-", "--format", "kaldi-text", input="first in paris\n")] == ["first"]
    assert lines("-", "--format", "text", input="0 1 paris\n1\n")[0]["words"] == ["0", "1", "paris"]
