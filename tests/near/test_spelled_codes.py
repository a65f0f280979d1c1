import pytest

OPEN = """
public <reference> = <slufst.code>;
public <phone> = <slufst.phone>;
public <intent:give> = code <reference> | number <phone>;
"""
FORMATS = """
public <seat> = <slufst.digit> [<slufst.digit>] <slufst.letter>;
public <plate> = (a {A} | b {B}) <slufst.letter> <slufst.digit> <slufst.digit> <slufst.letter>;
public <rooms> = <slufst.cardinal>;
public <intent:give> = seat <seat> | plate <plate>;
"""


@pytest.fixture(scope="module")
def models(build):
    return {"en": build(OPEN), "fr": build(OPEN, "fr"), "formats": build(FORMATS)}


@pytest.mark.parametrize(
    ("model", "text", "value"),
    [
        ("en", "code XK47P2", "XK47P2"),
        ("en", "code xk47p2.", "XK47P2"),
        ("en", "code XK-47 p 2", "XK47P2"),
        ("en", "code x k forty seven p two", "XK47P2"),
        ("en", "code w20 a b", "W20AB"),
        ("en", "code 1ST5", "1ST5"),
        ("en", "code ER 42", "ER42"),
        ("en", "code bee are to for", "BR24"),
        ("en", "code alpha x-ray double you niner", "AXW9"),
        ("en", "code b as in boy seven double four", "B744"),
        ("en", "code a for apple triple 0", "A000"),
        ("en", "code um a uh b 1 2", "AB12"),
        ("en", "CODE A B TWELVE", "AB12"),
        ("en", "number 020 7946 0958", "02079460958"),
        ("en", "number +44 (20) 7946-0958", "+442079460958"),
        ("en", "number oh seven seven double oh nine double oh one two three", "07700900123"),
        ("en", "number five five five twelve thirty four", "5551234"),
        ("en", "number four one five five five five two thousand", "4155552000"),
        ("fr", "code XK47P2", "XK47P2"),
        ("fr", "code bé comme Bernard quarante-deux", "B42"),
        ("fr", "code double vé i grec quatre-vingt-douze", "WY92"),
        ("fr", "code dé cé Anatole 12", "DCA12"),
        ("fr", "number 06.12.34.56.78", "0612345678"),
        ("fr", "number zéro un quatre vingt dix neuf vingt et un zéro zéro dix", "0199210010"),
        ("formats", "seat 12B", "12B"),
        ("formats", "seat twelve bee", "12B"),
        ("formats", "seat for see", "4C"),
        ("formats", "plate bravo TW 4", None),
        ("formats", "plate bravo T 44 you", "BT44U"),
        ("formats", "plate ax double 7z", "AX77Z"),
    ],
)
def test_a_code_is_one_value(models, model, text, value):
    result = models[model].decode(text)
    found = [each for each in result.concepts if each.name != "rooms"]
    assert [(each.value, each.parsed, each.source) for each in found] == [(value, value, "built-in")] * bool(value)
    assert result.words == tuple(text.split())
    assert not value or (found[0].end == len(result.words) and found[0].confidence > 0.7)


def test_the_words_around_a_code_stay_out_of_it(models):
    for text, value in (("code AB12 for the order", "AB12"), ("number 020 7946 0958 for 2", "02079460958")):
        assert models["en"].decode(text).concepts[0].value == value
    assert not models["en"].decode("i want a hotel in november").concepts


def test_a_sound_alike_is_no_number_outside_a_code(models):
    assert not models["formats"].decode("who won").concepts
    assert [each.value for each in models["formats"].decode("21").concepts] == ["21"]


def test_an_expected_format_repairs_what_was_heard_at_a_lower_confidence(models):
    clean, repaired = (
        models["formats"].decode({"alternatives": [text, text + " uh"]}, expect="plate").concepts[0]
        for text in ("b n 8 5 h", "b and 8 v h")
    )
    assert (clean.value, clean.source, repaired.value, repaired.source) == ("BN85H", "built-in", "BN85H", "near")
    assert repaired.confidence < 0.7 < clean.confidence
