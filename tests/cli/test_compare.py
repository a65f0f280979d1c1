import json
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from slufst.cli import main

HOTEL = Path(__file__).parents[2] / "examples" / "hotel"


def run(*options, lattices=HOTEL / "lattices"):
    arguments = ["compare", lattices, "--reference", HOTEL / "reference.jsonl", *options]
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_the_example_set_gives_a_line_for_each_factor_and_mode():
    outcome = run("--lm-from-reference", "--json")
    lines = [json.loads(line) for line in outcome.stdout.splitlines()]
    assert [(line["fusion"], line["mode"], line["oracle"]) for line in lines] == [
        (factor, mode, factor > 0) for factor in (0, 0.5, 0.8, 1) for mode in ("sequential", "integrated")
    ]
    assert lines[-2]["wer"] < lines[0]["wer"]
    assert lines[1]["cer"] < lines[0]["cer"]
    assert (outcome.exit_code, "Warning" in outcome.stderr) == (0, False)


def test_table_and_report(tmp_path):
    pytest.importorskip("matplotlib")
    outcome = run("--lm-from-reference", "--fusion", "0, 1", "--report", tmp_path)
    assert ["1*", "integrated"] in [line.split()[:2] for line in outcome.stdout.splitlines()]
    assert "* Oracle condition" in outcome.stdout
    files = ["cer-wer.svg", "index.html", "oracle-cer.svg", "table.csv", "table.json"]
    assert sorted(path.name for path in tmp_path.iterdir()) == files


def test_a_bad_lattice_is_reported_and_the_rest_compared(tmp_path):
    shutil.copy(HOTEL / "lattices" / "hotel01.slf", tmp_path)
    (tmp_path / "hotel02.slf").write_bytes((HOTEL / "lattices" / "hotel02.slf").read_bytes()[:150])
    outcome = run("--json", lattices=tmp_path)
    failure, *rows = map(json.loads, outcome.stdout.splitlines())
    assert (failure["id"], "hotel02.slf" in failure["error"], len(rows), outcome.exit_code) == ("hotel02", True, 2, 1)
    assert "with no lattice, counted as deletions: hotel02" in outcome.stderr


def test_a_report_that_cannot_be_made_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "[plot]" in run("--report", tmp_path, "-m", "no-such-model").stderr


def test_bad_factors():
    assert "expected numbers" in run("--fusion", "half").stderr
    assert "needs an LM" in run("--fusion", "0.5").stderr
