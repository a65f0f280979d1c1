from dataclasses import replace

import numpy as np
import pytest

import slufst
from slufst.groups.trees import leaves
from tests import toys
from tests.review.shops import decode, model, values

EXACT = "wire $5 to my wallet"


def test_confidence_falls_with_what_is_left_unexplained():
    texts = [EXACT, f"well {EXACT}", f"{EXACT} quickly", f"{EXACT} quickly via satellite", f"{EXACT} times nine"]
    exact, slight, content, several, figure = (decode("patterns", text).confidence for text in texts)
    assert exact > slight > 0.9 > content > several > figure
    assert content > 0.7 > 0.5 > figure


@pytest.mark.parametrize("text", ["what is the tallest mountain", "my wire fence fell over yesterday evening", "ahoy"])
def test_speech_on_another_topic_has_no_intent(text):
    result = decode("patterns", text)
    assert (result.intent, result.intents) == (None, {})


def test_a_phrase_that_lacks_a_word_is_doubted():
    assert values(decode("spotting", "open the gate").concepts) in ("back?", "")
    assert values(decode("spotting", "open the back gate").concepts) == "back"


def test_a_text_of_which_nothing_is_understood_is_doubted():
    assert decode("spotting", "lorem ipsum").confidence < 0.5


def test_the_recognisers_doubt_falls_on_the_concept_that_has_the_word():
    lattice = replace(slufst.Lattice.from_text(EXACT), confidences=np.array([0.99, 0.2, 0.99, np.nan, 0.99]))
    result = model("patterns").decode(lattice)
    assert values(result.concepts) == "5 USD? wallet"
    assert result.confidence <= 0.2


@pytest.mark.parametrize("text", [EXACT, "wire $5 somewhere", "to my wallet, not my pension", "wire five to pension"])
def test_a_result_is_no_surer_than_any_of_its_concepts(text):
    result = decode("patterns", text)
    assert all(result.confidence <= concept.confidence for concept in leaves(result.concepts))


def test_answers_in_a_row_are_one_unless_they_disagree():
    assert values(decode("spotting", "yes, that's right").concepts) == "accept"
    assert values(decode("spotting", "no yes").concepts) == "refuse? accept?"


def test_a_comma_keeps_a_grammars_no_from_negating(tmp_path):
    pytest.importorskip("pynini")
    rules = "public <answer> = yes | no; public <topping> = [no {mode=-}] (ham {ham} | basil {basil});"
    shop = slufst.train(grammars=[toys.write_grammar(tmp_path, rules)])
    assert [values(shop.decode(text).concepts) for text in ("No ham.", "No, ham.")] == ["-ham", "no ham"]


def test_a_name_is_doubted_alike_however_its_accents_are_written():
    composed, decomposed = (
        decode("patterns", f"wire $5 to my wallet for {name}") for name in ("Ren\xe9e", "Rene\u0301e")
    )
    assert decomposed.confidence == composed.confidence
