from dataclasses import replace

import pytest

import slufst
from tests import toys
from tests.review.shops import values

DRINKS = ["latte", "mocha", "tea", "cocoa"]
ORDERS = [f"{wish} a [{drink}](drink)" for drink in DRINKS for wish in ("i want", "get me", "i need", "bring")]


def meant(model, text):
    return values(model.decode(text).concepts)


def test_a_negator_that_the_corpus_lacks_negates():
    assert meant(slufst.train(toys.corpus(*ORDERS)), "i don't want a tea") == "-tea"


def test_a_negator_that_the_corpus_leaves_unmarked_stays_so():
    unmarked = [f"i don't want a [{drink}](drink)" for drink in DRINKS[:2]]
    assert meant(slufst.train(toys.corpus(*ORDERS, *unmarked)), "i don't want a tea") == "tea"


@pytest.mark.parametrize("tagger", ["hmm", "crf"])
def test_a_slot_that_a_lexicon_covers_takes_no_other_words(tagger, tmp_path):
    (lexicon := tmp_path / "drink.txt").write_text("\n".join([*DRINKS, "chai"]), encoding="utf-8")
    closed = slufst.train(toys.corpus(*ORDERS), lexicons=[lexicon], tagger=tagger)
    assert (meant(closed, "get me a chai"), meant(closed, "get me a hammer")) == ("chai", "")
    assert closed.decode("get me a hammer").unexplained == ((3, 4),)


def test_a_slot_that_a_lexicon_covers_in_part_stays_open(tmp_path):
    (lexicon := tmp_path / "drink.txt").write_text("latte\nchai", encoding="utf-8")
    assert "soda" in meant(slufst.train(toys.corpus(*ORDERS), lexicons=[lexicon]), "get me a soda")


def test_labels_without_spans_may_come_twice():
    said = [(f"a {one} and a {other}", (one, other)) for one in DRINKS for other in DRINKS if one != other]
    lines = [
        slufst.Utterance(f"u{rank}", tuple(text.split()), tuple(slufst.Concept("drink", own) for own in drinks))
        for rank, (text, drinks) in enumerate(said)
    ]
    model = slufst.train(lines)
    assert [meant(model, text) for text in ("a tea and a tea", "a tea a tea")] == ["tea tea", "tea"]


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("[without {mode=-}] (ham | blue cheese)", "without blue cheese"),
        ("blue cheese | (hold the blue cheese) {mode=-}", "hold the blue cheese"),
        ("blue cheese [free {mode=-}]", "blue cheese free"),
        ("(no | without any) {mode=-} blue cheese", "without any blue cheese"),
    ],
)
def test_a_negation_tag_leaves_no_words_in_the_value(rule, text, tmp_path):
    pytest.importorskip("pynini")
    model = slufst.train(grammars=[toys.write_grammar(tmp_path, f"public <topping> = {rule};")])
    assert meant(model, text) == "-blue cheese"


def test_a_few_turns_beside_patterns_give_other_topics_no_intent(tmp_path):
    pytest.importorskip("pynini")
    rules = f"public <drink> = {' | '.join(DRINKS)}; public <intent:price> = what is the price of a <drink>;"
    turns = [replace(line, intent="order") for line in toys.corpus(*ORDERS)]
    model = slufst.train(turns, grammars=[toys.write_grammar(tmp_path, rules)])
    texts = ("what is the capital", "my uncle spilled tea over his laptop", "what is the price of a tea", "bring a tea")
    assert [model.decode(text).intent for text in texts] == [None, None, "price", "order"]
