import itertools
import random
import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.errors import UsageError
from slufst.evaluation.alignment import MAX_ITEMS, Counts, align, align_unordered

strings = st.text("abc", max_size=5)


def enumerate_counts(reference, hypothesis):
    """(substitutions, gaps) of every alignment."""
    if not reference or not hypothesis:
        return {(0, len(reference) + len(hypothesis))}
    paired = enumerate_counts(reference[1:], hypothesis[1:])
    skipped = enumerate_counts(reference[1:], hypothesis) | enumerate_counts(reference, hypothesis[1:])
    return {(s + (reference[0] != hypothesis[0]), g) for s, g in paired} | {(s, g + 1) for s, g in skipped}


@given(strings, strings)
def test_alignment_is_cheapest_and_spells_both_sides(reference, hypothesis):
    edits = align(reference, hypothesis, str)
    counts = Counts.of(edits)
    cheapest = min(4 * s + 3 * g for s, g in enumerate_counts(reference, hypothesis))
    assert 4 * counts.substitutions + 3 * (counts.deletions + counts.insertions) == cheapest
    assert "".join(edit.reference or "" for edit in edits) == reference
    assert "".join(edit.hypothesis or "" for edit in edits) == hypothesis


def test_gaps_are_preferred_to_many_substitutions():
    assert Counts.of(align("abcxy", "xydef", str)) == Counts(correct=2, deletions=3, insertions=3)


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs NIST's sctk")
def test_counts_equal_sclite(tmp_path):
    rng = random.Random(0)
    pairs = [[rng.choices("abcdef", k=rng.randrange(14)) for _ in "rh"] for _ in range(3000)]
    for side, name in enumerate(["ref", "hyp"]):
        lines = (f"{' '.join(pair[side])} (s_{index:05})\n" for index, pair in enumerate(pairs))
        (tmp_path / name).write_text("".join(lines))
    command = ["sctk", "sclite", "-r", "ref", "trn", "-h", "hyp", "trn", "-i", "spu_id", "-o", "pra", "stdout"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    expected = [Counts(*map(int, row.split())) for row in re.findall(r"Scores: \(#C #S #D #I\) (.*)", report)]
    assert [Counts.of(align(*pair, str)) for pair in pairs] == expected


@given(st.text("abcAB", max_size=4), st.text("abcAB", max_size=4))
def test_unordered_alignment_has_the_errors_of_the_best_order(reference, hypothesis):
    orders = itertools.permutations(hypothesis)
    fewest = min(s + g for order in orders for s, g in enumerate_counts(reference, order))
    assert Counts.of(align_unordered(reference, hypothesis, str, str.lower)).errors == fewest


def test_unordered_substitutions_pair_kin():
    edits = align_unordered("ab", "BA", str, str.lower)
    assert [(edit.reference, edit.hypothesis) for edit in edits] == [("a", "A"), ("b", "B")]


def test_overlong_utterances_are_refused():
    with pytest.raises(UsageError, match="split utterances"):
        align("a" * (MAX_ITEMS + 1), "b" * MAX_ITEMS, str)
