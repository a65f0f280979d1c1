"""No command loses a file or reads its own output."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from slufst.cli import main
from tests.toys import ROOT

CORPUS = '{"id": "a", "text": "in paris", "concepts": [{"concept": "city", "start": 1, "end": 2}]}\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (tmp_path / "corpus.jsonl").write_text(CORPUS)
    return tmp_path


def run(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("train -o other.jsonl corpus.jsonl", "other.jsonl"),
        ("frames train -o other.jsonl corpus.jsonl", "other.jsonl"),
        ("lattice convert corpus.jsonl -o notes.slf", "notes.slf"),
        ("lattice convert corpus.jsonl -o out --to slf", "out/a.slf"),
        ("lattice draw corpus.jsonl --no-concepts -o template.dot", "template.dot"),
        ("compare corpus.jsonl --reference corpus.jsonl --report site", "site/index.html"),
    ],
)
def test_a_file_of_another_kind_is_never_overwritten(folder, command, victim):
    if "--report" in command:
        pytest.importorskip("matplotlib")
    (folder / victim).parent.mkdir(exist_ok=True)
    (folder / victim).write_text(CORPUS)
    result = run(command)
    assert result.exit_code == 1 and "is not overwritten" in result.stderr
    assert (folder / victim).read_text() == CORPUS


@pytest.mark.parametrize(
    "command",
    [
        "train -o model corpus.jsonl --tagger hmm",
        "lattice convert corpus.jsonl -o out.far",
        "lattice draw corpus.jsonl --no-concepts -o out.dot",
        "compare corpus.jsonl --reference corpus.jsonl --report site",
    ],
)
def test_a_command_can_replace_its_own_output(command):
    if "--report" in command:
        pytest.importorskip("matplotlib")
    assert [run(command).exit_code for _ in range(2)] == [0, 0]


def test_dot_is_utf8_whatever_the_locale(folder):
    (folder / "said.txt").write_text("café 東京\n", encoding="utf-8")
    command = [sys.executable, "-m", "slufst", "lattice", "draw", "said.txt", "--no-concepts"]
    graph = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "<café>" in graph.stdout.decode() and "<東京>" in graph.stdout.decode()


def test_a_folder_is_decoded_without_the_file_that_the_results_go_to(folder):
    (folder / "README.md").write_text("notes\n")
    with (folder / "results.jsonl").open("w") as results:
        command = [sys.executable, "-m", "slufst", "lattice", "best", ".", "--json"]
        done = subprocess.run(command, stdout=results, stderr=subprocess.PIPE, text=True, check=True, timeout=300)
    assert len((folder / "results.jsonl").read_text().splitlines()) == 1
    warnings = [line for line in done.stderr.splitlines() if line.startswith("Warning: ")]
    assert len(warnings) == 2 and "README.md" in done.stderr and "results.jsonl" in done.stderr


@pytest.mark.parametrize("output", ["out.far", "out.slf", "out --to fst", "out --to slf"])
def test_ids_survive_conversion(folder, output):
    ids = ["a/b c", "call.slf", "é=1"]
    (folder / "in.jsonl").write_text("".join(json.dumps({"id": id, "text": "hello"}) + "\n" for id in ids))
    run(f"lattice convert in.jsonl -o {output}")
    lines = run(f"lattice best {output.split()[0]} --json").stdout.splitlines()
    assert sorted(json.loads(line)["id"] for line in lines) == ids
