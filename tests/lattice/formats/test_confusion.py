import pytest

from tests.lattice.helpers import best_times, fault, masses, read

MESH = """\
numaligns 2
posterior 2
align 0 on 1.5 off 0.5 of 0
info 0 on 0.25 0.5 -100 -3 : :
reference 0 truth
align 1 *DELETE* 2
"""


def test_a_mesh_is_normalised_and_ignores_the_reference():
    assert masses(read(MESH)) == pytest.approx({"on": 0.75, "off": 0.25})
    assert best_times(read(MESH)) == [(0.25, 0.75)]


def test_a_sausage_may_hold_words():
    assert masses(read("u [ on 0.75 <eps> 0.25 ] [ it 1 ]\n")) == pytest.approx({"on it": 0.75, "it": 0.25})


def test_htk_slots_run_backwards():
    lattice = read("N=2\nk=1\nW=light s=1 e=2 p=0\nk=2\nW=!NULL s=0 e=1 p=-2\nW=on s=0 e=1 p=-0.1\n")
    assert (lattice.best_path().words, best_times(lattice)) == (("on", "light"), [(0, 1), (1, 2)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MESH.replace("numaligns 2", "numaligns 3"), "truncated"),
        (MESH.replace("of 0", "of"), "input:3: a slot must hold pairs"),
        (MESH.replace("0.5 of", "nan of"), "probability nan"),
        (MESH.replace("*DELETE* 2", "it 0"), "no path leads through slot 2"),
        ("u [ 1 0.5 2 0.5 ] [ 3", "input:1: u: expected slots"),
        ("u [ 9 1 ]", "word id 9"),
        ("N=2\nk=1\nW=on p=0\n", "truncated"),
    ],
)
def test_faults_are_named(text, message):
    assert message in fault(text)
