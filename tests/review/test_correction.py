import pytest

from tests.review.shops import decode, values

CASES = [
    ("spotting", "Four, no, five large pizzas.", "5 large pizza"),
    ("spotting", "four no five pizzas", "5 pizza"),
    ("spotting", "Friday, I mean Saturday", "2027-01-09"),
    ("spotting", "a large pizza, sorry, a small salad", "small salad"),
    ("spotting", "ham, no wait, make that basil", "basil"),
    ("spotting", "two pizzas on Friday, actually three", "pizza 2027-01-08 3"),
    ("spotting", "sorry, two pizzas", "2 pizza"),
    ("spotting", "ham and, actually, olives", "ham olives"),
    ("spotting", "ham, sorry, and olives", "ham olives"),
    ("codes", "555 0132 no 0133", "5550132?"),
    ("codes", "415 555 0132, sorry, 555 0133", "5550133?"),
    ("codes", "555 0132, sorry, 555 0133", "5550133"),
    ("french", "vendredi, euh non, samedi", "2027-01-09"),
    ("french", "10 euros, pardon, 12 euros", "12 EUR"),
    ("patterns", "Wire $5, sorry, $7 to my wallet.", "7 USD wallet"),
    ("patterns", "wire five dollars no seven to my wallet", "7 USD wallet"),
    ("patterns", "wire $5 to my wallet, I mean pension", "5 USD pension"),
]


@pytest.mark.parametrize(("name", "text", "expected"), CASES)
def test_the_last_stands(name, text, expected):
    assert values(decode(name, text).concepts) == expected


def test_a_correction_keeps_its_intent_and_its_confidence():
    result = decode("patterns", "Wire $5, sorry, $7 to my wallet.")
    assert (result.intent, result.confidence > 0.5, result.nbest[0].labels) == ("wire", True, ("sum", "goal"))


def test_a_corrected_value_stays_in_its_group():
    (item,) = decode("groups", "two pizzas with ham, sorry, three").concepts
    assert sorted(values([item]).split()) == ["3", "ham", "pizza"]


def test_a_correction_that_replaces_nothing_is_doubted():
    assert decode("spotting", "a pizza, sorry, on Friday").confidence < 0.5


@pytest.mark.parametrize("text", ["turn on no off the kitchen light", "turn on, sorry, off the kitchen light"])
def test_a_word_of_the_pattern_is_corrected(text):
    result = decode("switches", text)
    assert (result.intent, values(result.concepts), result.confidence > 0.9) == ("off", "kitchen light", True)


@pytest.mark.parametrize(
    "text", ["turn off no on the kitchen light", "turn on the light, no, turn it off", "turn on no off kitchen light"]
)
def test_a_corrected_word_that_the_search_may_have_kept_is_doubted(text):
    assert decode("switches", text).confidence < 0.5


def test_an_apology_corrects_no_word():
    assert decode("switches", "turn on the light, sorry about that").confidence > 0.9


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ham, olives I mean", "olives"),
        ("five dollars, seven, sorry", "7 USD"),
        ("ham olives i mean", "olives?"),
        ("ham, olives, basil, sorry", "ham basil?"),
        ("ham, olives, sorry, is that possible", "olives?"),
        ("a pizza, on Friday actually", "pizza 2027-01-08"),
    ],
)
def test_the_cue_may_follow_the_new_value(text, expected):
    assert values(decode("spotting", text).concepts) == expected
