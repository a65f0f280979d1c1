import pytest

from tests.review.shops import decode, values

CASES = [
    ("spotting", "I prefer Leeds to Hull", "Leeds -Hull"),
    ("spotting", "we prefer the ham over the olives or the basil", "ham -olives -basil"),
    ("spotting", "I'd rather have a salad than have a pizza", "salad -pizza"),
    ("spotting", "I'd sooner come on Friday than on Sunday", "2027-01-08"),
    ("spotting", "ham rather than olives", "ham -olives"),
    ("french", "Je préfère le jambon aux olives.", "jambon -olives"),
    ("french", "J'aime mieux du basilic que du jambon.", "basilic -jambon"),
    ("german", "lieber Schinken als Oliven", "Schinken -Oliven"),
    # Nothing is compared.
    ("spotting", "I prefer to go from Leeds to Hull", "Leeds Hull"),
    ("spotting", "I'd prefer a pizza to Hull", "pizza Hull"),
    ("spotting", "I'd rather pay less than $20", "max 20 USD"),
    # It may be a range.
    ("spotting", "I prefer Friday to Sunday", "2027-01-08? 2027-01-10?"),
]


@pytest.mark.parametrize(("name", "text", "expected"), CASES)
def test_the_worse_of_two_values_is_not_wanted(name, text, expected):
    assert values(decode(name, text).concepts) == expected


def test_a_negated_preference_is_doubted():
    assert decode("spotting", "I don't prefer ham to olives").confidence < 0.5
