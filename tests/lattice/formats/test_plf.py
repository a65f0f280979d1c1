import math

import pytest

from tests.lattice.helpers import best, fault, masses, read, scan


def test_scores_are_probabilities_until_one_is_negative():
    line = "((('on', 0.75, 1),('off', 0.25, 2),),(('it', 1.0, 1),),)\n"
    assert masses(read(line)) == pytest.approx({"on it": 0.75, "off": 0.25})
    certain, logs = scan("((('a', 0, 1),('b', 0.5, 1),),)\n((('c', -1, 1),),)\n")
    assert (certain.best_path(), logs.best_path()) == ((("b",), -0.5), (("c",), 1))


def test_empty_lattices_keep_their_place():
    found = scan("()\n\n((('a', 0, 1),),)\n\n")
    assert [(lattice.id, *lattice.best_path().words) for lattice in found] == [
        ("input-1",),
        ("input-2",),
        ("input-3", "a"),
    ]


def test_escapes_brackets_and_extra_scores():
    assert best(r"""((('d\'eau', 0.5, 0.1, 1),),(("(", 1, 1),),(('*EPS*', 1, 1),),)""") == ("d'eau (", math.log(2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((('a', -1, 1),),(('b', -1", "truncated"),
        ("((('a', -1, 2),),)", "past the last"),
        ("((('a', nan, 1),),)", "NaN"),
        ("((('a', print, 1),),)", "not a number"),
    ],
)
def test_faults_are_named(text, message):
    assert message in fault(text)
