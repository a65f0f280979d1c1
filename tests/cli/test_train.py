import json

import pytest
from click.testing import CliRunner

import slufst
from slufst import training
from slufst.cli import main
from slufst.storage import archive
from tests.toys import meaning, trips, write_grammar

pytest.importorskip("pynini")


def train(*arguments):
    return CliRunner().invoke(main, ["train", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def corpus(tmp_path):
    lines = [
        {"id": line.id, "words": line.words, "intent": line.intent, "concepts": [c.to_json() for c in line.concepts]}
        for line in trips()
    ]
    (tmp_path / "trips.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return tmp_path / "trips.jsonl"


def test_it_writes_what_python_trains_and_says_so(corpus, tmp_path):
    result = train(corpus, "-o", tmp_path / "cli.slufst", "--dev", corpus, "--tagger", "hmm", "--seed", 3)
    slufst.train(corpus, dev=corpus, tagger="hmm", seed=3).save(tmp_path / "python.slufst")
    assert (result.exit_code, result.stdout) == (0, "")
    assert f"{len(trips())} utterances, {len(trips())} dev utterances: 5 concepts, 2 intents; HMM" in result.stderr
    assert (tmp_path / "cli.slufst").read_bytes() == (tmp_path / "python.slufst").read_bytes()


def test_a_grammar_and_a_lexicon_need_no_corpus(tmp_path):
    (tmp_path / "drink.txt").write_text("tea\ncoffee\n")
    grammar = write_grammar(tmp_path, "public <size> = small | large;")
    assert train("--grammar", grammar, "--lexicon", tmp_path / "drink.txt", "-o", tmp_path / "m").exit_code == 0
    assert meaning(slufst.load(tmp_path / "m").decode("a large tea")) == [("size", "large"), ("drink", "tea")]


def test_lattices_are_read_with_their_options(corpus, tmp_path):
    (tmp_path / "table").write_text("<eps> 0\nfly 1\n")
    (tmp_path / "lat.txt").write_text("stranger\n0 1 1 0,0,\n1 0,0,\n")
    result = train(corpus, "-o", tmp_path / "m", "--lattices", tmp_path / "lat.txt", "--symbols", tmp_path / "table")
    assert result.exit_code == 1
    assert "no lattice has the id of an utterance: the first is 'stranger'" in result.stderr


def test_the_summary_counts_the_lattices_that_were_matched(corpus, tmp_path):
    (tmp_path / "heard.jsonl").write_text("".join(f'{{"id": "{id}", "text": "to rome"}}\n' for id in ("u1", "u2", "x")))
    result = train(corpus, "-o", tmp_path / "m", "--lattices", tmp_path / "heard.jsonl", "--tagger", "hmm")
    assert "utterances, 2 lattices:" in result.stderr


@pytest.mark.parametrize(
    ("output", "cause"), [("absent/m", "cannot write"), (".", "is not one"), ("trips.jsonl", "one of its own sources")]
)
def test_the_output_is_checked_before_the_work(corpus, tmp_path, monkeypatch, output, cause):
    monkeypatch.setattr(training, "train", pytest.fail)
    result = train(corpus, "-o", tmp_path / output)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_ctrl_c_while_writing_leaves_the_old_model(corpus, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    train(corpus, "-o", tmp_path / "m", "--tagger", "hmm")
    old = (tmp_path / "m").read_bytes()
    monkeypatch.setattr(archive.np.lib.format, "write_array", interrupt)
    assert train(corpus, "-o", tmp_path / "m", "--tagger", "crf").exit_code != 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "trips.jsonl"]
    assert (tmp_path / "m").read_bytes() == old


def test_misuse_gets_one_message(corpus, tmp_path):
    assert "hmm, crf" in train(corpus, "-o", tmp_path / "m", "--tagger", "svm").stderr
    assert "name a CORPUS" in train("-o", tmp_path / "m").stderr
