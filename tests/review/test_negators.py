import pytest

from tests.review.shops import decode, model, values

ENGLISH = {
    "I don't want olives": "-olives",
    "i really dont need any cheese": "-cheese",
    "We won't be wanting a large pizza.": "-large -pizza",
    "I don't think I want basil": "-basil",
    "a pizza without ham, olives or basil": "pizza -ham -olives -basil",
    "a pizza without ham olives or basil": "pizza -ham -olives -basil",
    "without ham and olives": "-ham -olives",
    "without ham and with olives": "-ham olives",
    "without ham and a salad": "-ham salad",
    "without ham but olives": "-ham olives",
    "neither ham nor olives": "-ham -olives",
    "hold the basil": "-basil",
    "a pizza with no cheese": "pizza -cheese",
    "No cheese, please.": "-cheese",
    "ham, no olives": "ham -olives",
    "I don't want ham, I want olives": "-ham olives",
    "i don't want ham i want olives": "-ham olives",
    "Not ham. Olives.": "-ham olives",
    "not in Leeds, in Hull": "-Leeds Hull",
    "not in Leeds or in Hull": "-Leeds -Hull",
    "anywhere but Bath": "-Bath",
    "No, Leeds": "refuse Leeds",
    "no Leeds": "refuse Leeds",
    "no not friday saturday": "refuse -2027-01-08 2027-01-09",
    "Basil isn't needed.": "-basil",
    "Friday doesn't work for me": "-2027-01-08",
    "thirteen dollars, not thirty": "13 USD -30 USD",
    "olives instead of ham": "olives -ham",
    "two instead of three": "2",
    # The negator is spent on something else.
    "why not olives": "olives",
    "not only ham but also basil": "ham basil",
    "don't forget the cheese": "cheese",
    "can't you add basil": "basil",
    # Opposites.
    "That isn't right.": "refuse",
    "Please don't carry on.": "refuse",
    "I'm not really sure.": "",
    "I won't pay more than $20": "max 20 USD",
    # The scope is unclear.
    "I don't want a pizza on Friday": "-pizza 2027-01-08?",
    "I don't digest olives": "-olives?",
    "I'm not sure about the basil": "basil?",
    "a pizza with no ham and cheese": "pizza -ham cheese?",
    "I can't do without olives": "olives?",
    "Friday doesn't work": "2027-01-08?",
}
FRENCH = {
    "Je ne veux pas de jambon.": "-jambon",
    "je veux pas d'olives": "-olives",
    "Je ne veux plus de basilic, merci.": "-basilic",
    "sans jambon ni olives": "-jambon -olives",
    "sans jambon mais avec du basilic": "-jambon basilic",
    "Ne livrez surtout pas.": "-livrer",
    "Non, pas vendredi, samedi.": "non -2027-01-08 2027-01-09",
    "Ce n'est pas exact.": "non",
    "On n'est pas du tout d'accord.": "non",
    "Je ne veux pas payer plus de 20 euros.": "max 20 EUR",
    "Le basilic n'est pas nécessaire.": "-basilic",
    "Je ne prends que du jambon.": "jambon",
    "N'oubliez pas les olives.": "olives",
}


@pytest.mark.parametrize("text", ENGLISH)
def test_english(text):
    assert values(decode("spotting", text).concepts) == ENGLISH[text]


@pytest.mark.parametrize("text", FRENCH)
def test_french(text):
    assert values(decode("french", text).concepts) == FRENCH[text]


def test_an_entry_added_at_run_time_is_negated():
    assert values(model("spotting").with_entries("town", ["Tromsø"]).decode("not in tromso").concepts) == "-Tromsø"


@pytest.mark.parametrize("text", ["Don't wire $5 to my wallet.", "I do not want to wire $5 to my wallet"])
def test_a_negated_request_has_no_intent(text):
    result = decode("patterns", text)
    assert (result.intent, result.intents) == (None, {})
    assert result.confidence < 0.5


def test_a_negator_of_a_pattern_is_left_alone():
    result = decode("patterns", "don't send me letters")
    assert (result.intent, result.confidence > 0.9) == ("stop", True)


def test_a_negation_reaches_into_a_group_and_stops_at_its_end():
    first, second = decode("groups", "two pizzas without ham and one salad with basil").concepts
    assert (values([first]), values([second])) == ("2 pizza -ham", "1 salad basil")


def test_every_listed_reading_is_negated():
    result = decode("spotting", "I don't want olives", nbest=5, values=3)
    found = [each for entry in result.nbest for reading in entry.readings for each in reading.concepts]
    assert {each.mode for each in found if each.value == "olives"} == {"-"}
    assert len({entry.labels for entry in result.nbest}) == len(result.nbest)


@pytest.mark.parametrize("text", ["i don't want pizza", "I don't want a pizza", "i don't want a large pizza"])
def test_a_group_that_only_the_pattern_names_is_negated(text):
    result = decode("nouns", text)
    assert ([(each.name, each.mode) for each in result.concepts], result.intent) == ([("pizza", "-")], None)


def test_a_negated_request_may_itself_take_something_back():
    assert decode("switches", "please don't cancel the alarm").intent is None
