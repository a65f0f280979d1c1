import gzip
import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst._plumbing.source import Source
from slufst.errors import InputError, UsageError
from slufst.ngram.arpa import parse_arpa, write_arpa
from slufst.ngram.kneser_ney import estimate
from slufst.ngram.lm_files import read_lm

ARPA = """\\data\\
ngram 1=5
ngram 2=2
ngram 3=2

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-2\t<unk>
-0.5\tté\t0.25
-0.75\t12\t-0.125

\\2-grams:
-0.25\t<s> té\t-1
-0.3\tté 12

\\3-grams:
-0.1\t<s> té 12
-0.2\t12 té </s>

\\end\\
"""
# By hand. The last sentence uses a trigram whose history is not listed.
LOG10 = {"té 12": -0.25 - 0.1 - 1.125, "té zut": -0.25 - 1 + 0.25 - 2 - 1, "": -1.5, "12 té": -1.25 - 0.625 - 0.2}


def log10(model, sentence):
    return -model.cost(sentence.split(" ") if sentence else []) / math.log(10)


def read(tmp_path, content):
    (tmp_path / "lm").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_lm(tmp_path / "lm")


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(ARPA, id="plain"),
        pytest.param(gzip.compress(ARPA.encode()), id="gzip"),
        pytest.param("\ufeff" + ARPA.replace("\n", " \r\n"), id="windows"),
        pytest.param(ARPA.replace("\t", "  ").replace("=", " =  ").replace("\n", "\n\n").rstrip(), id="spaces"),
        pytest.param(b"caf\xe9\nBeginning of data mark: \\data\\\n\\1-grams:\n" + ARPA.encode(), id="prose"),
        pytest.param(ARPA.replace("<unk>", "<UNK>").replace("s>", "S>"), id="capitals"),
        pytest.param(ARPA.replace("-99", "-inf").replace("<s> té 12", "<s> té 12\t-7"), id="unused-numbers"),
        pytest.param(ARPA.replace("3=2", "3=2\nngram 4=0"), id="empty-order"),
        pytest.param(ARPA.replace("2=2", "2=3").replace("\n\n\\3", "\n-5 té 12 -3\n\\3"), id="listed-twice"),
    ],
)
def test_scores(content, tmp_path):
    model = read(tmp_path, content)
    assert {sentence: log10(model, sentence) for sentence in LOG10} == pytest.approx(LOG10)


def test_unigrams_alone_with_no_start_mark_and_no_unk(tmp_path):
    model = read(tmp_path, "\\data\\\nngram 1=2\n\\1-grams:\n-1 </s>\n-2 10\u00a0000 -3\n\\end\\\n")
    assert [log10(model, "10\u00a0000"), log10(model, "zut")] == pytest.approx([-3, -4])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "lm: not an ARPA model"),
        (ARPA[: ARPA.index("-0.3")], r"lm:14: expected \\3-grams:, but the file is cut short"),
        (ARPA.replace("\\end\\", ""), "cut short"),
        (ARPA.replace("2=2", "2=3"), "lm:13: the header announces 3 2-grams, and 2 follow"),
        (ARPA.replace("1=5", "1=2"), "lm:6: the header announces 2 1-grams, and more follow"),
        (ARPA.replace("2=2", "2=99999999999"), "lm:3: past the limit"),
        (ARPA.replace("-0.3", "nan"), "lm:15: .* NaN"),
        (ARPA.replace("-0.3", "-0,3"), "lm:15: .* not a number"),
        (ARPA.replace("\tté 12", "\tté"), "lm:15: expected a log probability"),
        (ARPA.replace("\tté 12", "\tté -0.4"), "lm:15: the word '-0.4' is not among the unigrams"),
        (ARPA.encode("latin-1"), "lm:10: not UTF-8"),
        (ARPA.encode("utf-16"), "lm: not UTF-8"),
        (gzip.compress(ARPA.encode(), mtime=0)[:-4], "truncated"),
    ],
    ids=lambda value: value if len(value) < 70 else "",
)
def test_faults_are_named(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@given(st.integers(0, len(ARPA)), st.integers(0, 9), st.text("-1e9 \n\\<s>", max_size=4))
def test_a_damaged_file_gives_a_sound_model_or_our_error(start, length, patch):
    try:
        model = parse_arpa(Source([(ARPA[:start] + patch + ARPA[start + length :]).encode()]))
    except InputError:
        return
    model.automaton.check()
    assert math.isfinite(model.cost(["12", "té", "zut"]))


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=5), min_size=1), st.integers(1, 4))
def test_a_written_model_reads_back_the_same(tmp_path_factory, sentences, order):
    model, path = estimate(sentences, order), tmp_path_factory.getbasetemp() / "written.arpa"
    write_arpa(model, path)
    again = read_lm(path)
    for sentence in [*sentences, *itertools.product("abcz", repeat=3)]:
        assert again.cost(sentence) == pytest.approx(model.cost(sentence), abs=1e-4)


def test_a_word_with_a_space_cannot_be_written(tmp_path):
    with pytest.raises(UsageError, match="'new york'"):
        write_arpa(estimate([["new york"]]), tmp_path / "lm")


@pytest.mark.parametrize("unknown", ["", "-99 <unk>\n"])
def test_a_word_outside_the_model_is_rare_but_possible(tmp_path, unknown):
    unigrams = f"-99 <s>\n-1 </s>\n-1 to\n-3 leeks\n{unknown}"
    model = read(tmp_path, f"\\data\\\nngram 1={unigrams.count('\n')}\n\\1-grams:\n{unigrams}\\end\\\n")
    assert log10(model, "to leeds") == pytest.approx(log10(model, "to leeks") - 1)
