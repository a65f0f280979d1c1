"""`slufst` as a real process: its imports, pipes and signals."""

import json
import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from subprocess import PIPE

import pytest

from tests.toys import ROOT

SLUFST = [sys.executable, "-m", "slufst"]
PATIENCE_SECONDS = 300

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and select on pipes")


@contextmanager
def started(*arguments):
    command = [*SLUFST, "decode", "--json", *map(str, arguments)]
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True, start_new_session=True)
    signal.signal(signal.SIGINT, inherited)
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def next_answer(process):
    assert select.select([process.stdout], [], [], PATIENCE_SECONDS)[0], "no answer"
    return json.loads(process.stdout.readline())


def complaints(stderr):
    return [line for line in stderr.splitlines() if not line.startswith(("slufst: compiling", "Decoding"))]


def imported_by(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *SLUFST[1:], *arguments], capture_output=True, text=True)
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.fixture
def many_lines(tmp_path):
    (tmp_path / "many.txt").write_text("a double room in paris\n" * 200_000)
    return tmp_path / "many.txt"


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {"numpy", "numba", "rich"}


def test_decoding_imports_no_compiler_and_no_extra():
    imported_by("decode", ROOT / "examples/lattice.fst")  # it may have to compile
    heavy = {"pynini", "pywrapfst", "torch", "matplotlib", "rich", "scipy.linalg", "scipy.sparse", "scipy.special"}
    heavy |= {"multiprocessing", "babel"}
    assert not imported_by("decode", ROOT / "examples/lattice.fst") & heavy


def test_jobs_change_nothing_in_the_output():
    inputs = [ROOT / "examples/hotel/lattices", ROOT / "examples/hotel/reference.jsonl", "-", "--now", "2027-04-02"]
    outputs = []
    for jobs in (1, 2):
        with started(*inputs, "--jobs", jobs) as process:
            outputs.append(process.communicate("".join(f"{count} nights\n" for count in range(300)))[0])
    assert outputs[0] == outputs[1]
    assert outputs[0].count("\n") > 300


@pytest.mark.parametrize("jobs", [1, 2])
def test_standard_input_is_answered_line_by_line_until_ctrl_c(jobs):
    with started("-", "--jobs", jobs) as process:
        for number, line in enumerate(['"text": "paris"}\n', '"text": "rome"}\n\n', '"txet": ""}\n', '"words": []}\n']):
            process.stdin.write(f'{{"id": "u{number}", {line}')
            process.stdin.flush()
            assert next_answer(process)["id"] == f"u{number}"
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(PATIENCE_SECONDS) == 130
        assert complaints(process.stderr.read()) == []


def test_no_answer_is_held_back_while_a_named_pipe_waits(tmp_path):
    os.mkfifo(pipe := tmp_path / "turns")
    with started("--text", "paris", pipe) as process:
        assert next_answer(process)["words"] == ["paris"]
        with pipe.open("w") as writer:
            for city in ("rome", "london"):
                print(city, file=writer, flush=True)
                assert next_answer(process)["words"] == [city]
        assert process.wait(PATIENCE_SECONDS) == 0


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_in_mid_work_leaves_no_worker_behind(many_lines, ending):
    with started(many_lines, "--jobs", 2) as process:
        for _ in range(200):
            process.stdout.readline()
        process.send_signal(ending)
        _, stderr = process.communicate(timeout=PATIENCE_SECONDS)  # a worker that lived on would hold the pipes open
        assert complaints(stderr) == []


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_closed_pipe_ends_quietly(many_lines, jobs):
    with started(many_lines, "--jobs", jobs) as process:
        for _ in range(20):
            process.stdout.readline()
        process.stdout.close()
        process.wait(PATIENCE_SECONDS)
        assert complaints(process.stderr.read()) == []
