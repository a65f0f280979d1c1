import pickle
from datetime import date, datetime, time

import pytest

from slufst.errors import UsageError
from slufst.languages.normalise import normalise
from slufst.storage import archive
from slufst.values.builtins import builtin
from slufst.values.learning import learn_values
from slufst.values.symbols import CLOSE, OPEN_RULE, OPEN_TEXT, Symbols, fragment, tag, word
from slufst.values.transducer import Transducer
from slufst.values.values import Values

pynini = pytest.importorskip("pynini")
NOW = datetime(2022, 3, 15, 9)


def grammar(*alternatives):
    """Concept "c". An alternative is a list of tokens, `<built-ins>`, and output symbols in tuples."""
    words, outputs = Symbols(), Symbols()

    def item(part):
        if isinstance(part, str) and part.startswith("<"):
            return builtin(part[1:-1], "en", words, outputs)
        steps = [("", out) for out in part] if isinstance(part, tuple) else [("", word(part))]
        steps += [] if isinstance(part, tuple) else [(piece, "") for piece in split(part)]
        arcs = [(state, piece, out, 0.0, state + 1) for state, (piece, out) in enumerate(steps)]
        return Transducer.from_arcs(arcs, len(steps)).to_fst(words, outputs)

    fst = pynini.union(*(sum(map(item, parts), pynini.accep("")) for parts in alternatives))
    return Values.from_transducer("c", fst.optimize(), words, outputs)


def split(text):
    return normalise(text.split(), "en")[0]


def resolve(values, text, now=NOW):
    return values.resolve("c", split(text), text.split(), now)


def texts(values, text):
    return [value.text for value in resolve(values, text)]


def test_a_phrase_that_nothing_covers_is_its_tokens():
    assert resolve(Values(), "New York,") == (("New York,", None, "+", 1.0, "words"),)


@pytest.mark.parametrize("said", ["Radio-1.", "radio 1", "Radio one"])
def test_a_rule_with_no_tag_gives_the_grammars_spelling(said):
    assert texts(grammar(["Radio", "1"]), said) == ["Radio 1"]


def test_words_that_look_like_symbols_stay_words():
    assert texts(grammar(["{a}", "+b", "a\\b"]), "{a} +b a\\b") == ["{a} +b a\\b"]


def test_tags_modes_and_nested_rules():
    values = grammar(
        ["without", (tag("mode = -"),), "balcony"],
        ["to", (OPEN_RULE,), "Paris", (CLOSE,)],
        ["under", (tag("max"),), "<cardinal>", "euros"],
        ["<date>", "at", "<time>"],
        ["a", "room", (tag("1"),)],
        ["code", (OPEN_TEXT, fragment("a"), fragment("b"), CLOSE)],
    )
    assert resolve(values, "without balcony") == (("balcony", None, "-", 1.0, "grammar"),)
    assert texts(values, "to paris") == ["Paris"]
    assert resolve(values, "under 0 €") == (("max 0", 0, "+", 1.0, "built-in"),)
    assert resolve(values, "today at noon")[0][:2] == ("2022-03-15 12:00", (date(2022, 3, 15), time(12)))
    assert resolve(values, "a room")[0].parsed == 1
    assert texts(values, "code") == ["ab"]


def test_a_value_reached_in_two_ways_counts_once():
    values = grammar(["x", (tag("a b"),)], ["x", (tag("a"), tag("b"))], ["x", (tag("c"),)])
    assert {value.text: value.probability for value in resolve(values, "x")} == {"a b": 0.5, "c": 0.5}


def test_slips():
    values = grammar(["dark", "roast"], ["<cardinal>", "shots"], ["<time>", "sharp"])
    assert texts(values, "dark") == texts(values, "dark please roast") == ["dark roast"]
    assert texts(values, "twenty two more shots") == ["22"]
    for unsafe in ("shots", "two ten five shots", "quarter past sharp", "light toast"):
        assert texts(values, unsafe) == [unsafe]


def test_lexicon_weights():
    values = Values.from_entries("c", [(["paris"], "TX", 1), (["lyon"], "LY", 1), (["paris"], "FR", 3)])
    assert [(value.text, round(value.probability, 6)) for value in resolve(values, "Paris")] == [
        ("FR", 0.75),
        ("TX", 0.25),
    ]


def test_later_entries_win_and_leave_the_original_alone():
    first = grammar(["paris"]).with_entries("c", [(["rome"], "old"), (["rome"], "newer")])
    second = first.with_entries("c", [(["rome"], "newest"), (["paris"], "PAR")])
    assert [texts(values, city)[0] for values in (first, second) for city in ("rome", "paris")] == [
        *("newer", "paris"),
        *("newest", "PAR"),
    ]


def test_spellings_that_match_alike_are_told_apart_by_the_input():
    values = Values().with_entries("c", [(split(name), name) for name in ("René", "Rene")])
    assert (texts(values, "rené"), texts(values, "RENE")) == (["René"], ["Rene"])


def test_a_grammar_comes_before_the_corpus_in_either_order():
    learned = learn_values([("c", [text], [text], "learned", "+") for text in ("two", "both")], "en")
    for values in (learned.merged(grammar(["<cardinal>"])), grammar(["<cardinal>"]).merged(learned)):
        assert (texts(values, "two"), texts(values, "both")) == (["2"], ["learned"])


@pytest.fixture(scope="module")
def mixed():
    examples = [("c", split(text), text.split(), value, "+") for text, value in [("six ten am", "610 am"), ("x", "y")]]
    return learn_values(examples, "en").merged(grammar(["<date>"])).with_entries("c", [(["rome"], "Roma Termini")])


def test_saving_and_pickling(mixed, tmp_path):
    phrases = ["tomorrow", "rome", "x", "nine twenty am"]
    expected = [resolve(mixed, phrase) for phrase in phrases]
    archive.save(mixed, tmp_path / "values")
    for copy in (archive.load(Values, tmp_path / "values"), pickle.loads(pickle.dumps(mixed))):
        copy.warm_up()
        assert [resolve(copy, phrase) for phrase in phrases] == expected


@pytest.mark.parametrize(
    ("phrase", "written"),
    [
        ("rome", "Roma Termini"),
        ("six ten am", "610 am"),
        ("nine twenty am", "<digits>920</> {am}"),
        ("may first", "<date>5:month 1:day </>"),
    ],
)
def test_the_exported_transducer(mixed, phrase, written):
    fst = mixed.to_fst("c")
    best = pynini.shortestpath(pynini.accep(phrase, token_type=fst.input_symbols()) @ fst)
    assert best.string(fst.output_symbols()).replace(" +", "").replace(" </>", "</>") == written


def test_exporting_an_unknown_concept():
    with pytest.raises(UsageError, match="'c'"):
        Values().to_fst("c")
