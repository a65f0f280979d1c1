import importlib
import subprocess
import sys
from collections import namedtuple

import numba
import pytest

from slufst._plumbing.jit import cache

HEAD = "import numpy as np\nfrom slufst._plumbing.jit import kernel, lean_kernel\n"
CALLER = (
    HEAD + "import toy_callee\n@kernel\ndef outer(x):\n    return toy_callee.inner(x, 1) + toy_callee.inner(x, 2)\n"
)
CALLEE = (
    HEAD + "STEP, TABLE = 10, np.array([0, 0, 0])\n@lean_kernel\ndef inner(x, i):\n    return x + STEP + TABLE[i]\n"
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports the two modules anew, as another process would. Gives the answer, and whether it had to compile."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "toy_caller.py").write_text(CALLER)

    def run(callee=CALLEE):
        (tmp_path / "toy_callee.py").write_text(callee)
        importlib.invalidate_caches()
        outer = importlib.import_module("toy_caller").outer
        try:
            return outer(1), bool(outer.stats.cache_misses)
        finally:
            del sys.modules["toy_caller"], sys.modules["toy_callee"]

    return run


def test_a_kernel_compiles_once_whatever_is_edited_around_it(run):
    assert run() == (22, True)
    assert run() == (22, False)
    assert run("# a comment\nOTHER = 1\n" + CALLEE) == (22, False)


def test_a_change_in_the_order_of_an_arguments_fields_is_noticed():
    kinds = (numba.typeof(namedtuple("Pair", fields)(1, 2.0)) for fields in ("a b", "b a"))
    first, second = (cache._field_names(numba.types.Tuple([kind])) for kind in kinds)
    assert first != second


def test_a_callee_compiles_once_for_all_its_constants(run, tmp_path):
    run()
    assert len(list(tmp_path.rglob("toy_callee.inner-*"))) == 1


@pytest.mark.parametrize(("old", "new", "answer"), [("x +", "-x +", 18), ("10", "20", 42), ("0, 0]", "0, 5]", 27)])
def test_a_change_in_another_file_is_noticed(run, old, new, answer):
    run()
    assert run(CALLEE.replace(old, new)) == (answer, True)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-99], lambda data: data[:500] + data[:499:-1]])
def test_a_damaged_file_is_replaced(run, tmp_path, damage):
    run()
    for file in tmp_path.rglob("*.kernel"):
        file.write_bytes(damage(file.read_bytes()))
    assert run() == (22, True)
    assert run() == (22, False)


def test_the_next_folder_serves_if_one_cannot_be_written(run, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folders", lambda: [tmp_path / "toy_caller.py" / "no", tmp_path / "user"])
    assert [run(), run()] == [(22, True), (22, False)]


def test_with_nowhere_to_write_it_still_runs(run, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folders", lambda: [tmp_path / "toy_caller.py" / "no"])
    assert [run(), run()] == [(22, True), (22, True)]


def test_two_first_runs_at_once_leave_both_their_kernels(run, tmp_path, monkeypatch):
    (tmp_path / "toy_callee.py").write_text(CALLEE)
    monkeypatch.setenv("NUMBA_CACHE_DIR", numba.config.CACHE_DIR)
    programs = [f"from toy_caller import outer; print(outer({x}), len(outer.stats.cache_misses))" for x in (1, 0.25)]
    for misses in (1, 0):
        runs = [subprocess.Popen([sys.executable, "-c", each], cwd=tmp_path, stdout=-1, text=True) for each in programs]
        assert [each.communicate()[0] for each in runs] == [f"22 {misses}\n", f"20.5 {misses}\n"]
