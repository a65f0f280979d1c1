import json

import pytest
from click.testing import CliRunner

from slufst.cli import main

SLF = "lmscale=10\nN=2 L=2\nI=0 t=0\nI=1 t=0.5\nJ=0 S=0 E=1 W=on a=-10 l=-1\nJ=1 S=0 E=1 W=off a=-5 l=-2\n"
LINES = '{"id": "../b", "text": "two nights in paris"}\n{"id": "c", "confusion": [{"yes": 0.5, "": 0.25}]}\n'


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.slf").write_text(SLF)
    (tmp_path / "lines.jsonl").write_text(LINES)
    return lambda command, input=None: CliRunner().invoke(main, ["lattice", *command.split()], input=input)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_best_gives_costs_in_the_files_own_units(run):
    assert lines(run("best a.slf --json")) == [{"id": "a", "words": ["on"], "cost": 20}]
    assert run("best - --acoustic-scale 1", SLF).stdout == "stdin-1 off\n"


def test_a_bad_input_is_a_line_of_its_own_and_status_1(run):
    result = run("best absent.slf a.slf --json")
    assert [sorted(line) for line in lines(result)] == [["error", "id"], ["cost", "id", "words"]]
    assert (result.exit_code, result.stderr.splitlines()[-1]) == (1, "Error: absent.slf: No such file or directory")


def test_info(run):
    (facts,) = lines(run("info a.slf --json"))
    assert (facts["states"], facts["arcs"], facts["seconds"]) == (2, 2, 0.5)
    assert facts["best_probability"] == pytest.approx(0.6225, abs=1e-4)
    assert run("info a.slf").stdout.splitlines()[3].split() == ["a", "yes", "2", "2", "2", "1", "0.50", "0.622"]


@pytest.mark.parametrize("output", ["out.far", "out.slf", "out.slf.gz"])
def test_converted_files_give_the_same_answers(run, output):
    assert run(f"convert a.slf lines.jsonl -o {output}").exit_code == 0
    assert sorted(run(f"best {output}").stdout.splitlines()) == sorted(
        run("best a.slf lines.jsonl").stdout.splitlines()
    )


def test_an_id_cannot_lead_out_of_the_output_folder(run, tmp_path):
    run("convert lines.jsonl -o out --to fst")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["%2E.%2Fb.fst", "c.fst"]


def test_convert_prunes_and_prints(run):
    assert "W=off" in run("convert a.slf").stdout and "W=off" not in run("convert a.slf --beam 0.1").stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("convert lines.jsonl -o out.fst", "holds one lattice"),
        ("convert a.slf a.slf -o out.far", "two lattices have the id 'a'"),
        ("convert a.slf -o out.xyz", "name the file"),
        ("convert a.slf -o a.slf", "also an input"),
        ("convert a.slf -o . --to slf", "could be overwritten"),
        ("draw lines.jsonl --no-concepts -o out.dot", "takes one lattice"),
        ("draw a.slf --no-concepts -o out.jpg", "name the drawing"),
        ("best", "give an INPUT"),
    ],
)
def test_mistakes_write_nothing(run, tmp_path, command, message):
    result = run(command)
    assert result.exit_code != 0 and message in result.stderr
    assert len(list(tmp_path.iterdir())) == 2 and (tmp_path / "a.slf").read_text() == SLF


def test_draw_marks_the_models_concepts(run):
    assert "= 2>" in run("draw -", "two nights in paris\n").stdout


def test_draw_without_a_model(run, tmp_path):
    run("draw a.slf --no-concepts -o a.dot")
    assert (tmp_path / "a.dot").read_text() == run("draw a.slf --no-concepts").stdout
    assert "<off<" in (tmp_path / "a.dot").read_text()
