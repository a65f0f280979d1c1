import pytest

import slufst
from tests.review.shops import decode, values

CASES = [
    ("spotting", "the basil is unnecessary", "-basil"),
    ("spotting", "Friday is impossible, so Saturday", "-2027-01-08 2027-01-09"),
    ("spotting", "ham and olives are unnecessary", "ham? -olives"),
    ("spotting", "four is too many", "4?"),
    ("spotting", "get rid of the olives", "-olives"),
    ("spotting", "swap the ham for basil", "ham? basil?"),
    ("spotting", "Friday, well, Saturday", "2027-01-08? 2027-01-09?"),
    ("spotting", "ham but on Friday", "ham 2027-01-08"),
    ("spotting", "ham but also olives", "ham olives"),
    ("spotting", "Isn't ham included?", "ham"),
    ("french", "le basilic est inutile", "-basilic"),
    ("french", "enlevez les olives", "-olives"),
    ("french", "Vous n'auriez pas du jambon ?", "jambon"),
    ("french", "Je ne veux pas de jambon, c'est possible ?", "-jambon"),
]


@pytest.mark.parametrize(("name", "text", "expected"), CASES)
def test_what_is_taken_back_is_negated_or_doubted(name, text, expected):
    assert values(decode(name, text).concepts) == expected


def test_a_request_that_is_taken_back_has_no_intent():
    result = decode("patterns", "Wire $5 to my wallet, actually forget it.")
    assert (result.intent, result.confidence < 0.5) == (None, True)


@pytest.mark.parametrize("text", ["stop the wire of $5 to my wallet", "Did I wire $5 to my wallet?"])
def test_talk_about_a_request_is_doubted(text):
    assert decode("patterns", text).confidence < 0.5


def test_an_unread_alternative_to_a_negated_value_is_doubted():
    result = decode("spotting", "not this Friday but the next")
    assert (values(result.concepts), result.confidence < 0.5) == ("-2027-01-08", True)


@pytest.mark.parametrize("opening", ["did you", "Why did you", "should I", "what happens if I", "I might"])
def test_a_question_about_a_command_is_no_command(opening):
    result = decode("switches", f"{opening} unlock the door")
    assert (result.intent, result.confidence < 0.5) == (None, True)


@pytest.mark.parametrize(
    ("text", "intent"), [("would you unlock the door", "unlock"), ("what time should I set the alarm", "when")]
)
def test_a_request_in_the_form_of_a_question_stands(text, intent):
    result = decode("switches", text)
    assert (result.intent, result.confidence > 0.7) == (intent, True)


@pytest.mark.parametrize(
    "text",
    ["unlock the door, did you hear me", "I might go out, unlock the door", "unlock the door I already parked"],
)
def test_an_inquiry_about_something_else_leaves_the_request(text):
    result = decode("switches", text)
    assert (result.intent, values(result.concepts)) == ("unlock", "door")


def test_an_inquiry_with_no_verb_is_about_what_came_before():
    assert values(decode("switches", "unlock the door, did you?").concepts) == "door?"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("hotel-en", "did you get that, two nights in Rome", "2 rome"),
        ("hotel-fr", "j'ai déjà réservé à Lyon, je voudrais ajouter le petit déjeuner", "lyon? breakfast"),
    ],
)
def test_a_request_beside_an_inquiry_keeps_its_intent(name, text, expected):
    result = slufst.load(name).decode(text)
    assert (result.intent is not None, values(result.concepts)) == (True, expected)
