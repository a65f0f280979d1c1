import subprocess
import sys
from datetime import date, datetime

import pytest

from slufst.languages.normalise import normalise
from slufst.values.learning import learn_values


def learn(language="en", classes=(), **concepts):
    examples = [
        (concept, normalise(text.split(), language)[0], text.split(), value.lstrip("!"), "-" if "!" in value else "+")
        for concept, pairs in concepts.items()
        for text, value in (pair.split("=") if "=" in pair else (pair, pair) for pair in pairs.split("; "))
    ]
    values = learn_values(examples, language, classes)
    now = datetime(2030, 1, 1)
    return lambda concept, text: values.resolve(concept, normalise(text.split(), language)[0], text.split(), now)


def test_values_are_counted_and_may_be_empty_negated_or_unlike_their_words():
    resolve = learn(c="cheap=low; cheap=low; cheap=low; cheap=budget; please=; no view=!view")
    assert [(value.text, round(value.probability, 6)) for value in resolve("c", "Cheap!")] == [
        ("low", 0.75),
        ("budget", 0.25),
    ]
    assert resolve("c", "please")[0].text == ""
    assert resolve("c", "no view") == (("view", None, "-", 1.0, "corpus"),)
    assert resolve("c", "Very dear")[0].text == "Very dear"


@pytest.mark.parametrize(
    ("pairs", "unseen", "value", "parsed"),
    [
        ("five pm=5 pm; two ten am=210 am; noon", "six forty five am", "645 am", None),
        ("five pm=5 pm; two ten am=210 am; noon", "6:45pm", "645 pm", None),
        ("seventy one=71; four oh five=405", "two eighty one", "281", "281"),
        ("two hundred dollars=200 dollars", "one thousand dollars", "1000 dollars", None),
        ("two=2; ten=10", "zero", "0", 0),
        ("two nights=2; for three nights=3", "twenty one nights", "21", 21),
        ("third=3; tenth=10", "twenty seventh", "27", 27),
        ("d c ten=dc10; boeing seven oh seven=boeing 707", "m d eighty", "md80", None),
        ("may fifth=2019-05-05; june first=2019-06-01", "march 3rd", "2030-03-03", date(2030, 3, 3)),
        ("tomorrow=2019-05-05; friday=2019-05-10", "tomorrow", "2030-01-02", date(2030, 1, 2)),
        ("twenty first; second; twelve", "twenty seventh", "twenty seventh", None),
        ("one way=single; two ways=return; 2 way=2", "three ways", "three ways", None),
    ],
)
def test_induction_finds_the_rule(pairs, unseen, value, parsed):
    assert learn(c=pairs)("c", unseen)[0][:2] == (value, parsed)


def test_induction_in_french_and_in_a_language_with_no_builtins():
    assert learn("fr", c="huit heures=08:00; midi=12:00")("c", "dix-neuf heures trente")[0].text == "19:30"
    resolve = learn("de-x-v1", c="zwei=2")
    assert (resolve("c", "Zwei")[0].text, resolve("c", "drei")[0].text) == ("2", "drei")


def test_a_class_shares_pairs_and_rules_unless_its_concepts_disagree():
    resolve = learn(
        classes=[["origin", "destination"], ["leave", "arrive", "day"]],
        origin="big apple=new york; boston",
        destination="boston",
        leave="two ten=210; five=5",
        arrive="noon",
        day="five; first",
    )
    assert resolve("destination", "big apple")[0].text == "new york"
    assert resolve("arrive", "six forty")[0].text == "640"
    assert resolve("day", "two ten")[0].text == "two ten"


def test_any_spelling_of_a_known_phrase_gives_the_trained_value():
    resolve = learn(c="radio one; boston")
    assert {resolve("c", text)[0].text for text in ("Radio-1.", "radio 1", "RADIO ONE")} == {"radio one"}


def test_a_corpus_that_keeps_each_spelling_gives_the_tokens():
    resolve = learn(count="6; six; 4", city="st. louis; boston")
    assert [resolve("count", text) for text in ("6", "six", "four")] == [
        ((text, None, "+", 1.0, "corpus"),) for text in ("6", "six", "four")
    ]
    assert [resolve("city", text)[0].text for text in ("Boston,", "St. Louis?", "st louis")] == [
        *("boston", "st. louis", "st louis")
    ]


def test_learning_needs_no_pynini():
    script = (
        "import sys; sys.modules['pynini'] = sys.modules['pywrapfst'] = None\n"
        "from slufst.values.learning import learn_values\n"
        "values = learn_values([('c', ['two'], ['two'], '2', '+')], 'en')\n"
        "print(values.resolve('c', ['nine'], ['nine'])[0].text)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "9\n"
