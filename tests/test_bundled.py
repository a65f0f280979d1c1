from datetime import date, datetime
from functools import cache
from itertools import combinations
from pathlib import Path

import pytest

import slufst
from slufst.bundled.building import NAMES, build
from slufst.languages.spelling import spelling_of

EXAMPLES = Path(__file__).parents[1] / "examples"
NOW = datetime(2027, 4, 2, 9)
TABLE_1 = (
    "answer=yes RefLink=singular BDBObject=hotel object=payment-amount comparative-payment=below "
    "payment-amount-int=110 payment-currency=euro"
)
DOUBLE_ROOM = (
    "rooms=1 room-type=double city=paris comparative-payment=below payment-amount-int=110 payment-currency=euro"
)
STAY = "date-arrival=2027-05-03 date-departure=2027-05-06"
CASES = {
    "hotel-en": {
        "uh yes the hotel which price is below hundred and ten euros": TABLE_1,
        "a double room in paris under a hundred and ten euros": DOUBLE_ROOM,
        "A double room in Paris, under €110.": DOUBLE_ROOM,
        "without a balcony but with a bath": "-room-equipment=balcony room-equipment=bath",
        "book room six at six": "command-task=book room-number=6 time=06:00",
        "from May 3rd to May 6th": STAY,
        "from the 3rd to the 6th of May": STAY,
        "from May 3 to 6": STAY,
        "not in Paris or in Lyon": "-city=paris -city=lyon",
        "without a pool, uh, or a balcony or bath": "-hotel-service=pool -room-equipment=balcony -room-equipment=bath",
        "with a balcony or a bath": "room-equipment=balcony room-equipment=bath",
        "no balcony or two rooms": "-room-equipment=balcony rooms=2",
        "no balcony, or else a bath": "-room-equipment=balcony room-equipment=bath",
        "not in Paris, in Lyon": "-city=paris city=lyon",
        "2 kids aged 5 and 7": "children=2 number=5 number=7",
        "my wife and I with 2 kids for a week": "adults=2 children=2 nights=7",
        "two": "number=2",
        "May 3-6": STAY,
        "3–6 May": STAY,
        "3rd-6th of May": STAY,
        "May 3 - 6": STAY,
        "May 3-6, 2027": STAY,
        "5/3-5/6": STAY,
        "from 2027-05-03 to 2027-05-06": STAY,
        "Friday-Sunday": "date-arrival=2027-04-09 date-departure=2027-04-11",
        "two nights from Friday 30th": "nights=2 date-arrival=2027-04-30",
        "May 15 - 19": "date-arrival=2027-05-15 date-departure=2027-05-19",
        "sorry, I meant Tuesday": "date=2027-04-06",
        "2-3 nights": "number=2 nights=3",
        "between 3-5pm": "time=15:00 time=17:00",
        "at 7 30": "time=07:30",
        "my number is 555-1234": "phone=5551234",
        "please cancel booking 48213": "command-task=cancel BDBObject=reservation number=48213",
        "I have a reservation under Smith": "BDBObject=reservation",
        "book a table for two tomorrow": "command-task=book BDBObject=table guests=2 date=2027-04-03",
        "could you send some towels to room 312": "room-equipment=towels room-number=312",
        "with a 2 year old": "children=1",
        "we don't have any children": "children=0",
        "two queen beds": "bed-type=queen",
        "not on the ground floor": "-floor=0",
        "up to 4 people": "guests=4",
        "one second please": "command-dial=wait",
        "first of all, I need a room": "rooms=1",
        "no more than 90 euros": "comparative-payment=below payment-amount-int=90 payment-currency=euro",
        "no problem": "answer=yes",
        "put this song on my playlist": "",
    },
    "hotel-fr": {
        "euh oui l'hôtel dont le prix est inférieur à cent dix euros": TABLE_1,
        "une chambre double à Paris à moins de 110 €": DOUBLE_ROOM,
        "sans balcon mais avec baignoire": "-room-equipment=balcony room-equipment=bath",
        "du 3 mai au 6 mai": STAY,
        "du 3 au 6 mai": STAY,
        "j'arrive le 3 mai et je repars le 6": STAY,
        "sans balcon ni baignoire": "-room-equipment=balcony -room-equipment=bath",
        "pas à Paris ou à Lyon": "-city=paris -city=lyon",
        "pas à Paris, à Lyon": "-city=paris city=lyon",
        "trois nuits à Londres pour deux adultes": "nights=3 city=london adults=2",
        "du 3-6 mai": STAY,
        "3–6 mai": STAY,
        "100-150 euros": "payment-amount-int=100 payment-amount-int=150 payment-currency=euro",
        "mon numéro est le 06-12-34-56-78": "phone=0612345678",
        "deux lits simples": "bed-type=twin",
        "zéro": "number=0",
        "mets la musique de ce film": "",
    },
}
load = cache(slufst.load)


def meaning(result):
    return " ".join(f"{concept.mode.strip('+')}{concept.name}={concept.value}" for concept in result.concepts)


@pytest.mark.parametrize(("name", "text"), [(name, text) for name in NAMES for text in CASES[name]])
def test_sentences(name, text):
    assert meaning(load(name).decode(text, now=NOW)) == CASES[name][text]


def test_the_segments_are_those_of_the_papers_table():
    result = load("hotel-en").decode("uh yes the hotel which price is below hundred and ten euros")
    segments = [" ".join(result.words[concept.start : concept.end]) for concept in result.concepts]
    assert segments == ["yes", "the", "hotel", "price", "is below", "hundred and ten", "euros"]


@pytest.mark.parametrize(("name", "two"), [("hotel-en", "two"), ("hotel-fr", "deux")])
@pytest.mark.parametrize("asked", ["nights", "guests", "adults", "children", "rooms", "stars", "payment-amount-int"])
def test_a_bare_number_answers_the_question(name, two, asked):
    assert [(c.name, c.parsed) for c in load(name).decode(two, expect=[asked]).concepts] == [(asked, 2)]


@pytest.mark.parametrize("name", NAMES)
def test_prices_and_room_numbers_are_told_apart(name):
    for number in range(25, 400, 7):
        assert meaning(load(name).decode(f"{number} euros")) == f"payment-amount-int={number} payment-currency=euro"
    assert meaning(load(name).decode("214", expect=["room-number"])) == "room-number=214"


@pytest.mark.parametrize(
    ("language", "sentence", "expected"),
    [
        ("en", "{} nights", "nights={}"),
        ("en", "for {} nights", "nights={}"),
        ("en", "May 3rd, {} nights", "date=2027-05-03 nights={}"),
        ("en", "for {} days", "duration=P{}D"),
        ("en", "{} adults and 2 children", "adults={} children=2"),
        ("en", "with {} kids", "children={}"),
        ("en", "a table for {}", "BDBObject=table guests={}"),
        ("en", "we are {} people", "guests={}"),
        ("en", "I need {} rooms", "rooms={}"),
        ("en", "book {} double rooms", "command-task=book rooms={} room-type=double"),
        ("fr", "{} nuits", "nights={}"),
        ("fr", "pour {} nuits", "nights={}"),
        ("fr", "pour {} jours", "duration=P{}D"),
        ("fr", "{} adultes et 2 enfants", "adults={} children=2"),
        ("fr", "avec {} enfants", "children={}"),
        ("fr", "une table pour {}", "BDBObject=table guests={}"),
        ("fr", "{} chambres", "rooms={}"),
    ],
)
def test_a_count_is_read_whole(language, sentence, expected):
    for number in range(2, 61):
        for said in (number, " ".join(spelling_of(language).cardinal(number))):
            assert meaning(load(f"hotel-{language}").decode(sentence.format(said), now=NOW)) == expected.format(number)


@pytest.mark.parametrize(
    ("name", "form"), [("hotel-en", "May {}-{}"), ("hotel-en", "{}-{} May"), ("hotel-fr", "du {}-{} mai")]
)
def test_a_range_in_one_token(name, form):
    for first, last in combinations(range(1, 32), 2):
        found = load(name).decode(form.format(first, last), now=NOW)
        assert meaning(found) == f"date-arrival=2027-05-{first:02} date-departure=2027-05-{last:02}"


def test_a_bare_date_answers_the_question():
    concepts = load("hotel-en").decode("tomorrow", expect=["date-departure"], now=NOW).concepts
    assert [(c.name, c.parsed) for c in concepts] == [("date-departure", date(2027, 4, 3))]


@pytest.mark.parametrize("name", NAMES)
def test_cities_and_hotels_take_new_entries(name):
    model = load(name).with_entries("city", ["Tromsø"]).with_entries("hotel-name", [("Blue Whale", "h17")])
    assert meaning(model.decode("Blue Whale Tromso")) == "hotel-name=h17 city=Tromsø"


def test_both_languages_have_one_inventory():
    english, french = map(load, NAMES)
    assert set(english.concepts.names) == set(french.concepts.names)
    assert {intent for intent, _ in english.patterns.places} == {intent for intent, _ in french.patterns.places}


def test_the_example_lattices_gain_from_integrated_decoding():
    model, lattices = load("hotel-en"), list(slufst.read_lattices(EXAMPLES / "hotel" / "lattices"))
    sequential, integrated = (
        slufst.score(EXAMPLES / "hotel" / "reference.jsonl", [model.decode(each, mode=mode) for each in lattices]).cer
        for mode in ("sequential", "integrated")
    )
    assert integrated < 0.75 * sequential
    assert "city=paris" in meaning(model.decode(slufst.read_lattice(EXAMPLES / "lattice.fst")))


@pytest.mark.parametrize("name", NAMES)
def test_the_committed_model_matches_its_sources(name):
    """Bytes may differ between processors, so this compares automata to within rounding, and answers."""
    pytest.importorskip("pynini")
    built, committed = build(name), load(name)
    stale = "rebuild it: python -m slufst.bundled.building"
    assert built.weights == committed.weights and built.concepts.words == committed.concepts.words, stale
    for ours, theirs in (
        (built.concepts.phrases, committed.concepts.phrases),
        (built.patterns.automaton, committed.patterns.automaton),
    ):
        assert ours.arcs[["label", "target"]].tolist() == theirs.arcs[["label", "target"]].tolist(), stale
        assert abs(ours.arcs["cost"] - theirs.arcs["cost"]).max() < 0.01, stale
    for concept, grammars in built.values.grammars.items():
        assert [each.outputs for each in grammars] == [each.outputs for each in committed.values.grammars[concept]], (
            stale
        )
    for concept, tables in built.values.lists.items():
        assert [each.texts for each in tables] == [each.texts for each in committed.values.lists[concept]], stale
    for text in CASES[name]:
        assert meaning(built.decode(text, now=NOW)) == meaning(committed.decode(text, now=NOW)), stale


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("hotel-en", "We really don't need a twin room.", "-room-type=twin"),
        ("hotel-en", "I wouldn't go over 300", "comparative-payment=below payment-amount-int=300"),
        (
            "hotel-en",
            "No kettle, fridge or safe.",
            "-room-equipment=kettle -room-equipment=fridge -room-equipment=safe",
        ),
        ("hotel-en", "No, parking please.", "answer=no hotel-service=parking"),
        ("hotel-en", "My name is Florence Reed.", ""),
        ("hotel-en", "We live in Leeds and need a hotel in Oslo.", "BDBObject=hotel city=oslo"),
        ("hotel-en", "Ring me on 202-555-0175.", "phone=2025550175"),
        ("hotel-en", "shift it from May 3rd to May 10th", "command-task=modify date=2027-05-03 date=2027-05-10"),
        ("hotel-en", "cancel the second room", "command-task=cancel BDBObject=room"),
        ("hotel-fr", "On n'est pas d'accord.", "answer=no"),
        ("hotel-fr", "Ne modifiez rien.", "-command-task=modify"),
        ("hotel-fr", "Rien au-dessus de 90", "comparative-payment=below payment-amount-int=90"),
    ],
)
def test_what_is_not_meant_is_not_reported(name, text, expected):
    assert meaning(load(name).decode(text, now=NOW)) == expected


def test_a_text_is_searched_with_the_whole_beam_however_many_parses_it_has():
    model, text = slufst.load("hotel-en"), "A double room in london, sorry, i have a cold"
    found, wide = model.decode(text), model.decode(text, beam=20)
    assert (found.intent, found.nbest[0].labels) == (wide.intent, wide.nbest[0].labels)
