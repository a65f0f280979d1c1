"""A word that a lexicon or a grammar lists is kept, though it is elsewhere a hesitation or punctuation."""

import pytest

import slufst


def values(model, text):
    return [concept.value for concept in model.decode(text).concepts]


def test_a_lexicon_keeps_its_words(tmp_path):
    (tmp_path / "ward.txt").write_text("ER\nMaternity\n")
    (tmp_path / "grade.csv").write_text("phrase,value\nB+,high\nB,middle\nB-,low\n")
    model = slufst.train(lexicons=[tmp_path / "ward.txt", tmp_path / "grade.csv"])
    assert [values(model, text) for text in ("um the ER", "the er", "B-.", "b+", "B")] == [
        ["ER"], ["ER"], ["low"], ["high"], ["middle"],
    ]  # fmt: skip


def test_a_grammar_keeps_its_signs(tmp_path):
    pytest.importorskip("pynini")
    rules = 'public <key> = dial ("*" {star} | "#" {hash} | nine {9}); public <room> = room <slufst.cardinal>;'
    (tmp_path / "keys.gram").write_text(f"#JSGF V1.0;\ngrammar keys;\n{rules}")
    model = slufst.train(grammars=tmp_path / "keys.gram")
    assert [values(model, text) for text in ("dial *", "dial #", "dial four")] == [["star"], ["hash"], []]
    assert values(model, "room + 12") == ["12"]
