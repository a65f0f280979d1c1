import math

import pytest

from slufst.errors import GrammarError, UsageError
from slufst.grammar.compiled import compile_grammar

pynini = pytest.importorskip("pynini")


def value(grammar, concept, text):
    assert grammar.exact[grammar.definitions[concept][0]].cost(text.split()) < math.inf
    return grammar.values.resolve(concept, text.split(), text.split())[0].text


def over_words(source, target):
    table = pynini.SymbolTable()
    for word in ("<eps>", *source.split(), *target.split()):
        table.add_symbol(word)
    fst = pynini.cross(pynini.accep(source, token_type=table), pynini.accep(target, token_type=table))
    return fst.set_input_symbols(table).set_output_symbols(table)


@pytest.mark.parametrize("token_type", ["byte", "utf8"])
def test_a_transducer_over_letters(token_type):
    pairs = [("São Paulo", "aaaé€ b"), ("new york", "NYC"), ("new", "é")]
    grammar = compile_grammar(
        {"a": pynini.string_map(pairs, input_token_type=token_type, output_token_type=token_type)}
    )
    assert [value(grammar, "a", text) for text in ("sao paulo", "new york", "new")] == ["aaaé€ b", "NYC", "é"]


def test_an_acceptor_with_a_loop_and_weights():
    word = pynini.accep("red", weight=1) | pynini.accep("dark blue", weight=3)
    grammar = compile_grammar({"a": word + (" " + word).star})
    assert value(grammar, "a", "red dark blue") == "red dark blue"
    assert grammar.exact[grammar.definitions["a"][0]].cost(["dark", "blue"]) - grammar.exact[
        grammar.definitions["a"][0]
    ].cost(["red"]) == pytest.approx(2, abs=0.01)


def test_files_name_their_concepts(tmp_path):
    over_words("big apple", "New York").write(str(tmp_path / "city.fst"))
    with pynini.Far(str(tmp_path / "all.far"), "w") as archive:
        archive["colour"], archive["size"] = pynini.cross("red", "R"), over_words("large", "L")
    grammar = compile_grammar([tmp_path / "city.fst", tmp_path / "all.far"])
    found = [value(grammar, *pair) for pair in (("city", "big apple"), ("colour", "red"), ("size", "large"))]
    assert found == ["New York", "R", "L"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pynini.Fst(), "accepts nothing"),
        (lambda: pynini.union("a", "b").plus, "endless"),
        (lambda: pynini.accep("[1][2]"), "attach symbol tables"),
        (lambda: pynini.accep("a ", weight=-1).plus, "negative weights"),
    ],
)
def test_an_fst_that_cannot_be_a_concept_is_named(make, message):
    with pytest.raises(GrammarError, match=f"'odd'.*{message}"):
        compile_grammar({"odd": make()})


def test_only_fsts_may_stand_in_a_mapping():
    with pytest.raises(UsageError):
        compile_grammar({"a": "words"})
