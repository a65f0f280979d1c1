import json

import pytest
from click.testing import CliRunner

from slufst.cli import main

REFERENCE = """\
{"id": "a", "text": "two nights in paris", "concepts": [{"concept": "city", "start": 3, "end": 4}]}
{"id": "b", "text": "in lyon", "concepts": [{"concept": "city", "start": 1, "end": 2}]}
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "reference.jsonl").write_text(REFERENCE)

    def run(*options, city="nice", ids=("a", "z")):
        lines = [
            {"id": id, "words": ["nights", "in", city], "concepts": [{"concept": "city", "value": city}]} for id in ids
        ]
        hypotheses = "\n".join(map(json.dumps, lines))
        return CliRunner().invoke(main, ["score", str(tmp_path / "reference.jsonl"), "-", *options], input=hypotheses)

    return run


def test_json_is_one_object_and_unmatched_ids_go_to_standard_error(run):
    outcome = run("--json", city="paris")
    scored = json.loads(outcome.stdout)
    assert [scored[name] for name in ("cer", "label_cer", "wer", "f1")] == pytest.approx([50, 50, 50, 200 / 3])
    assert (scored["concepts"]["deletions"], scored["missing"], scored["extra"]) == (1, ["b"], ["z"])
    assert "1 id with no hypothesis, counted as deletions: b" in outcome.stderr
    assert "1 id with no reference, left out: z" in outcome.stderr
    assert outcome.exit_code == 0


def test_alignments_and_breakdown(run):
    lines = run("--alignments", "--by-concept").stdout.splitlines()
    assert lines[:7] == [
        "a",
        "  REF  two  nights  in  paris",
        "  HYP  *    nights  in  nice",
        "       D                S",
        "  REF  city=paris",
        "  HYP  city=nice",
        "       S",
    ]
    rows = [line.split() for line in lines]
    assert ["city", "100.0", "2", "0", "1", "1", "0"] in rows
    assert ["city=paris", "city=nice", "1"] in rows


def test_details_in_json(run):
    scored = json.loads(run("--alignments", "--by-concept", "--json").stdout)
    assert scored["by_concept"]["city"]["substitutions"] == 1
    assert scored["confusions"][0] == {"reference": "city=paris", "hypothesis": "city=nice", "times": 1}
    assert scored["alignments"][0]["words"][0] == ["deletion", "two", None]


def test_users_text_is_neither_markup_nor_control_codes(run):
    shown = run("--alignments", "--by-concept", city="[/bold]:smile:\x1b[2J").stdout
    assert shown.count("[/bold]:smile:\\x1b[2J") == 3


def test_a_repeated_id_is_one_line_of_error(run):
    outcome = run(ids="aa")
    assert (outcome.exit_code, outcome.stdout) == (1, "")
    assert "more than one hypothesis has the id 'a'" in outcome.stderr


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("ref.csv", "id,text\nu1,two nights in paris\nu2,a room\n", []),
        ("ref.tsv", "id\ttext\nu2\ta room\nu1\ttwo nights in paris\n", []),
        ("ref.trn", "two nights in paris (u1)\na room (u2)\n", []),
        ("text", "u1 two nights in paris\nu2 a room\n", []),
        ("ref.txt", "u1 two nights in paris\nu2 a room\n", ["--format", "kaldi-text"]),
    ],
)
def test_transcripts_are_a_reference_for_the_words_alone(tmp_path, name, text, options):
    (tmp_path / name).write_text(text)
    heard = '{"id": "u1", "text": "two nights in lyon"}\n{"id": "u2", "text": "a room"}\n'
    shown = CliRunner().invoke(main, ["score", str(tmp_path / name), "-", *options], input=heard).stdout
    assert ["WER", "16.67", "6", "5", "1", "0", "0"] in [line.split() for line in shown.splitlines()]
    assert "CER" not in shown
