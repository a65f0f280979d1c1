import pytest

from slufst.errors import UsageError
from slufst.lattice.reading import scan_lattices
from tests.lattice.helpers import best, best_times, fault, read, scan

KALDI = "u1 \n0\t1\t1\t1,30,7_7\n0\t1\t2\t3,20,7_7\n1\t2\t3\t0,0,7_7_7\n2\t0.5,10,\n\n"


def test_kaldi_scales_acoustics_by_a_tenth_unless_told():
    assert best(KALDI) == ("on light", 1 + 3 + 0.5 + 1)
    assert best(KALDI, scale=1.0) == ("off light", 3 + 20 + 0.5 + 10)


def test_transition_ids_give_times():
    assert best_times(read(KALDI)) == [(0.0, 0.02), (0.02, 0.05)]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("u\n0 1 9 1\n1 2 9 3 1,10\n2\n\n", ("on light", 2)),
        ("u\n0 1 on\n1 2 light 1,10,\n2\n\n", ("on light", 2)),
        ("u\n0 1 on\n1 2 #0 1,10,\n2\n\n", ("on", 2)),
        ("0 1 1\n1 2 3 2\n2 1\n", ("on light", 3)),
        ("0 1 9 1\n1 2 9 3 2\n2\n", ("on light", 2)),
        ("0 1 2 2\n1\n", ("off", 0)),
        ("0 1 2 7.0\n1\n", ("off", 7)),
        ("0 1 room 2\n1 2 7 1\n2\n", ("room 7", 3)),
        ("0 1 un one\n1 2 mille 1,000\n2 3 , ,\n3\n", ("one 1,000 ,", 0)),
        ("5\tInfinity\n3\t1\n5\t3\ta\ta\t2.\n", ("a", 3)),
    ],
)
def test_columns_are_told_apart(text, answer):
    assert best(text) == answer


@pytest.mark.parametrize(
    ("text", "told", "answer"),
    [
        ("0 1 1 3\n1\n", "acceptor", ("on", 3)),
        ("0 1 1 3\n1\n", "transducer", ("light", 0)),
        ("0 1 1 1\n1\n", "acceptor", ("on", 1)),
        ("0 1 two 2\n1\n", ["transducer", "words"], ("2", 0)),
        ("0 1 0\n1 2 7\n2\n", "words", ("0 7", 0)),
    ],
)
def test_the_user_can_say_what_the_columns_are(text, told, answer):
    assert best(text, fst_text=told) == answer


@pytest.mark.parametrize("told", ["fsa", ["acceptor", "transducer"]])
def test_a_senseless_description_is_refused(told):
    with pytest.raises(UsageError, match="acceptor or a transducer"):
        scan(KALDI, fst_text=told)


def test_an_empty_file_is_an_error_when_the_format_is_named():
    assert [error.cause for error in scan_lattices(b"\n", format="fst-text")] == ["the file is empty"]


def test_keys_may_be_numbers_and_lattices_empty():
    found = scan("7 \n\n" + KALDI.replace("u1", "2") + "1 \n\n" + KALDI)
    assert [(lattice.id, len(lattice.best_path().words)) for lattice in found] == [
        ("7", 0),
        ("2", 2),
        ("1", 0),
        ("u1", 2),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 5 7\n1\n", "ambiguous: the fourth column"),
        ("0 1 5 0.1\n1 2 -1 0.2\n2\n", "k2"),
        (KALDI + KALDI.replace("\t3\t", "\t44\t"), "input:10: u1: word id 44 is not in"),
        (KALDI.replace("3,20", "nan,20"), "input:3: u1: a score is NaN"),
        (KALDI.replace("1\t2\t3", "1\t2.5\t3"), "input:4: u1: expected an arc or a final state"),
        ("0 1 a a\nand then\n1 2 b b\n2\n", "input:2: "),
        (KALDI[: KALDI.index("2\t0.5")], "truncated"),
        (KALDI + "u2 \n", "truncated"),
        ("0 1 a a\n1 2 b b\n", "no final state"),
    ],
)
def test_faults_are_named(text, message):
    assert message in fault(text)


def test_ids_with_no_table_are_not_taken_for_words():
    assert "no symbol table" in fault(KALDI, symbols=None)
