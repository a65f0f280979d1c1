import pytest

import slufst
from slufst.languages.normalise import matching_words
from slufst.values.symbols import CLOSE, COPY, fragment, opening, tag
from slufst.values.transducer import Transducer
from slufst.values.values import Values


def first_value(arcs, text, language="en", skip=0):
    values = Values(grammars={"c": (Transducer.from_arcs(arcs, final=1),)})
    return values.look_up("c", matching_words(text.split(), language)[skip:], text.split(), language)[0]


def loop(state):
    return [(source, word, COPY, 1.0, 1) for source in (state, 1) for word in ("<unk>", "to", "milk")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Buy 2 pints of um milk.", "Buy 2 pints of milk"),
        ("pay AT&T $20 by 5 p.m.", "pay AT&T $20 by 5 p.m."),
        ("{mode=-} <copy> 20 2?!", "{mode=-} 20 2"),
    ],
)
def test_free_text_is_spelled_as_in_the_input(text, expected):
    assert first_value(loop(0), text) == (expected, None, "+", 1.0, "words")


def test_only_the_copied_words_are_the_value():
    arcs = [(0, "say", "say", 0.0, 2), *loop(2), (0, "say", "", 0.0, 3), (3, "nothing", tag("none"), 0.0, 1)]
    assert first_value(arcs, "Say Hello, Anna!").text == "Hello, Anna"
    assert first_value(arcs, "say nothing") == ("none", None, "+", 1.0, "grammar")


def test_free_text_may_begin_inside_a_token():
    assert first_value(loop(0), "d'Écrire à Noé", "fr", skip=1).text == "Écrire à Noé"


def test_letters_and_digits_join_into_one_code():
    steps = [("gate", tag("gate"))]
    for kind, word, text in (("letter", "bee", "B"), ("digit", "four", "4"), ("digits", "twelve", "12")):
        steps += [("", opening(kind)), (word, fragment(text)), ("", CLOSE)]
    states = [0, *range(2, len(steps) + 1), 1]
    arcs = [(source, word, output, 0.0, target) for source, target, (word, output) in zip(states, states[1:], steps)]
    assert first_value(arcs, "gate bee four twelve") == ("gate B412", "B412", "+", 1.0, "built-in")


@pytest.mark.parametrize(("link", "task"), [("de ", "payer l'école"), ("d'", "arroser l'olivier d'Inès")])
def test_an_elision_stays_as_written_and_has_no_rival(tmp_path, link, task):
    pytest.importorskip("pynini")
    path = tmp_path / "rappel.gram"
    path.write_text("public <intent:rappel> = rappelle-moi de <t>; public <t> = <slufst.text>;", encoding="utf-8")
    result = slufst.train(grammars=[path], language="fr").decode(f"rappelle-moi {link}{task}")
    assert [concept.value for concept in result.concepts] == [task]
    assert result.confidence > 0.9
