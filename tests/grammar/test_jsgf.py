"""The language, the values and the error messages of JSGF grammars."""

import itertools
import math
import re
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slufst.errors import GrammarError, UsageError
from slufst.grammar.compiled import compile_grammar
from slufst.grammar.jsgf import parse_jsgf, read_jsgf
from slufst.grammar.syntax import Tag, Token
from slufst.languages.normalise import phrase_words

pytest.importorskip("pynini")


@pytest.fixture
def build(tmp_path):
    def build(rules, header="#JSGF V1.0; grammar main;", **files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        (tmp_path / "main.gram").write_text(f"{header}\n{rules}", encoding="utf-8")
        return compile_grammar(tmp_path / "main.gram", sorted(tmp_path.glob("*.tsv")))

    return build


def values(grammar, concept, text):
    pieces = phrase_words(text, grammar.language)
    assert grammar.exact[grammar.definitions[concept][0]].cost(pieces) < math.inf
    return grammar.values.resolve(concept, pieces, text.split(), datetime(2027, 4, 2))


def chance(grammar, concept, text):
    return math.exp(-grammar.exact[grammar.definitions[concept][0]].cost(text.split()))


def _combined(inner):
    """Expansions in JSGF, each beside the regular expression that it stands for."""
    forms = [
        ("({} {})", "(?:{}{})"), ("({} | {})", "(?:{}|{})"), ("(/3/ {} | /1/ {})", "(?:{}|{})"), ("[{}]", "(?:{})?"),
        ("({})*", "(?:{})*"), ("({})+", "(?:{})+"), ("({}) {{t}}", "{}"),
    ]  # fmt: skip
    return st.builds(lambda form, *two: tuple(map(lambda f, *parts: f.format(*parts), form, *two)),
                     st.sampled_from(forms), inner, inner)  # fmt: skip


LEAVES = st.sampled_from([("x", "x"), ("y", "y"), ('"x y"', "xy"), ("<NULL>", ""), ("<VOID>", "(?!)")])


@settings(max_examples=150)
@given(st.recursive(LEAVES, _combined, max_leaves=8))
def test_a_rule_accepts_what_its_regular_expression_does(tmp_path_factory, expansion):
    path = tmp_path_factory.getbasetemp() / "random.gram"
    path.write_text(f"public <a> = <b>; <b> = {expansion[0]};")
    grammar, total = compile_grammar(path), 0.0
    for words in (words for length in range(6) for words in itertools.product("xy", repeat=length)):
        total += (probability := math.exp(-grammar.exact[grammar.definitions["a"][0]].cost(words)))
        assert (probability > 0) == bool(re.fullmatch(expansion[1], "".join(words)))
        if probability and words:
            assert grammar.values.grammars["a"][0].walker.exact(words)
            assert grammar.phrases["a"].cost(words) <= grammar.exact[grammar.definitions["a"][0]].cost(words) + 0.01
    assert total < 1.001


def test_sentences_are_those_of_pocketsphinx(build, tmp_path):
    pocketsphinx = pytest.importorskip("pocketsphinx")
    grammar = build("public <a> = [go] <b> | stop+; <b> = left | right and <b> | (and go)* stop;")
    theirs = pocketsphinx.Jsgf(str(tmp_path / "main.gram"))
    fsg = theirs.build_fsg(theirs.get_rule("main.a"), pocketsphinx.LogMath(), 1.0)
    for length in range(1, 5):
        for text in map(" ".join, itertools.product(["go", "stop", "left", "right", "and"], repeat=length)):
            assert (chance(grammar, "a", text) > 0) == fsg.accept(text), text


def test_weights_are_probabilities(build):
    grammar = build("public <a> = /6/ x | /2f/ (y | z) | /0/ never; public <b> = x | x | (y | [y] z);")
    assert [chance(grammar, "a", word) for word in ("x", "y", "never")] == pytest.approx([0.75, 0.125, 0], abs=1e-3)
    assert [chance(grammar, "b", text) for text in ("x", "y", "z", "y z")] == pytest.approx([0.25] * 4)


@pytest.mark.parametrize(
    ("rules", "text", "value"),
    [
        ("public <a> = Big Apple;", "big apple", "Big Apple"),
        ("public <a> = big {x} apple {y} { z };", "big apple", "x y z"),
        (r"public <a> = x {a\}b\\};", "x", "a}b\\"),
        ('public <a> = "a]" "a\\\\b" é;', "a] a\\b é", "a] a\\b é"),
        ("public <a> = (x {1} | y {2})+ /* both */ ; // done", "y x y", "2 1 2"),
        ("public <a> = x {1} [and <a>];", "x and x", "1 1"),
        ("public <a> = x <b> {t}; <b> = y | z <a>;", "x z x y", "t t"),
        ("public <a> = to <b> please; public <b> = rome;", "to rome please", "rome"),
        ("public <a> = to <b> please; <b> = rome;", "to rome please", "to rome please"),
        ("public <a> = <slufst.cardinal> apples {fruit};", "0 apples", "0 fruit"),
        ("import <slufst.*>; public <a> = <cardinal> <cardinal>;", "20 2", "20 2"),
        ("public <a> = (one {a} | 2 {b})+;", "1 2 two", "a b b"),
        ("public <a> = Radio-1;", "radio one", "Radio-1"),
    ],
)
def test_values(build, rules, text, value):
    assert values(build(rules), "a", text)[0].text == value


def test_typed_values_and_mode(build):
    grammar = build("public <a> = [not {mode=-}] <slufst.date>;")
    assert values(grammar, "a", "not tomorrow")[0][:3] == ("2027-04-03", date(2027, 4, 3), "-")


def test_both_values_of_an_ambiguous_phrase_are_kept(build):
    found = values(build("public <a> = /3/ bank {money} | /1/ bank {river};"), "a", "bank")
    assert {value.text: value.probability for value in found} == pytest.approx({"money": 0.75, "river": 0.25}, abs=1e-3)


def test_the_header_gives_the_language_and_the_encoding(tmp_path):
    path = tmp_path / "main.gram"
    path.write_bytes("#JSGF V1.0 ISO8859-1 fr-FR;\r\npublic <a> = <slufst.cardinal> été;".encode("latin-1"))
    assert values(compile_grammar(path), "a", "zéro été")[0].text == "0"
    assert compile_grammar(path, language="EN-us").language == "en-US"
    with pytest.raises(UsageError):
        compile_grammar(path, language="French")


def test_imports(build):
    files = {
        "com/acme.gram": "grammar com.acme; import <sizes.*>; public <drink> = [<size>] tea; public <unused> = x;",
        "com/sizes.jsgf": "grammar sizes; public <size> = big | small;",
        "polite.gram": "grammar polite; public <please> = please; public <drink> = water;",
    }
    grammar = build(
        "import <com.acme.*>; import <polite.*>; public <intent:order> = <acme.drink>; public <a> = <please> <main.b>;"
        "<b> = <polite.drink>;",
        **files,
    )
    assert set(grammar.phrases) == {"drink", "a"} and grammar.intents == ("order",)
    assert values(grammar, "drink", "big tea")[0].text == "big"
    assert chance(grammar, "a", "please water") == 1
    with pytest.raises(GrammarError, match=r"ambiguous; write <com\.acme\.drink> or <polite\.drink>"):
        build("import <com.acme.*>; import <polite.*>; public <a> = <drink>;")


def test_a_lexicon_is_a_concept_unless_it_is_only_part_of_one(build):
    lists = {"city.tsv": "new york\tNYC\nrome\n", "dish.tsv": "soup\n", "pet.tsv": "cat\n", "day.tsv": "monday\n"}
    grammar = build("public <goal> = to <city>; public <pet> = dog; public <day> = [on] <day>;", **lists)
    assert set(grammar.phrases) == {"goal", "dish", "pet", "day"} and set(grammar.lexicons) == {"dish"}
    assert values(grammar, "goal", "to new york")[0].text == "NYC"
    assert grammar.phrases["pet"].cost(["cat"]) == pytest.approx(grammar.phrases["pet"].cost(["dog"]))
    assert values(grammar, "day", "on monday")[0].text == "monday"
    assert "city" in build("public <goal> = to <city>; public <intent:go> = <city>;").lexicons


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("public <a> = x\n<b> = y;", ":2: <a> lacks its closing ';'"),
        ("\npublic <a> = (x | y;", r":3: expected '\)'"),
        ("public <a> = x | ;", ":2: expected a word"),
        ("public <a> = x {t;", "tag is never closed"),
        ("public <a> = x; /* y", "comment is never closed"),
        ("public <a> = /-1/ x | /1/ y;", "weight /-1/"),
        ("public <a> = /0/ x | /0/ y;", "positive, finite sum"),
        ("public <a> = x;\n<a> = y;", ":3: <a> is already defined on line 2"),
        ("public <a> = x\n <cty>; <city> = y;", ":3: undefined rule <cty>; did you mean <city>"),
        ("public <a> = <date>;", r"did you mean <slufst\.date>"),
        ("public <a> = <slufst.colour>;", "no public rule <colour>"),
        ("import <other.a>; public <a> = x;", ":2: cannot find grammar other"),
        ("import <../other.a>; public <a> = x;", "not the name of a grammar"),
        ("public <a> = <a> x | y;", "not finite-state"),
        ("public <a> = x <b> y | z;\n<b> = <a>;", ":2: the recursion of <a> through <b> is not finite-state"),
        ("public <a> = (x <a>)* y;", "not finite-state"),
        ("import <slufst.date>; public <date> = <date>;", r"no way to end; for the built-in, write <slufst\.date>"),
        ("<a> = x;", "no public rule"),
        ("<intent:go> = go;", "is public and has a name"),
        ("public <intent:go> = go <VOID>;", "gives no sentence"),
        ("public <a> = " + "(" * 5000, "nested more than 50 deep"),
        ("public <a> = (x | y)* x" + " (x | y)" * 30 + ";", ":2: <a> is too large or too ambiguous"),
        ("public <a> =" + "".join(f" [w{'x' * n}]" for n in range(3000)) + ";", "too large"),
        ("public <a> = <r0>; <r9> = x;" + "".join(f"<r{n}> = {f'<r{n + 1}>' * 200};" for n in range(9)), "too large"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_name_the_file_the_line_and_the_cause(build, rules, message):
    with pytest.raises(GrammarError, match=message) as caught:
        build(rules)
    assert caught.value.path.name == "main.gram"


def test_loops_that_no_deterministic_acceptor_can_weigh_still_compile(build):
    grammar = build("public <a> = /1/ go (/1/ la | /3/ di)* stop | /2/ go (/3/ la | /1/ di)* halt;")
    assert chance(grammar, "a", "go la di la halt") > 0 == chance(grammar, "a", "go la")


def test_a_long_chain_of_rules_needs_no_deep_stack(build):
    grammar = build("public <a> = <r0>; <r1050> = x;" + "".join(f"<r{n}> = <r{n + 1}>;" for n in range(1050)))
    assert chance(grammar, "a", "x") == 1


@pytest.mark.parametrize(
    ("header", "tag"), [("UTF-8 en-GB", "en-GB"), ("UTF-8 FR_ca", "fr-CA"), ("en-gb", "en-GB"), ("UTF-8", None)]
)
def test_the_whole_locale_is_kept(tmp_path, header, tag):
    assert parse_jsgf(f"#JSGF V1.0 {header};\npublic <a> = x;", tmp_path).language == tag


@pytest.mark.parametrize(
    ("declared", "saved", "word"),
    [
        ("UTF-16", "utf-16", "crème"),
        ("UTF-8", "cp1252", "œuf"),
        ("", "cp1252", "thé"),
        ("ISO8859-1", "utf-8", "thé"),
        ("ISO8859-5", "iso8859-5", "чай"),
        ("Shift_JIS", "shift_jis", "緑茶"),
    ],
)
def test_a_grammar_is_read_however_it_was_saved(tmp_path, declared, saved, word):
    (tmp_path / "a.gram").write_bytes(f"#JSGF V1.0 {declared};\r\npublic <a> = {word};\r\n".encode(saved))
    assert read_jsgf(tmp_path / "a.gram").rules["a"].expansion == Token(word)


def test_unicode_escapes(tmp_path):
    rules = parse_jsgf(r'<a> = cr\u00E8me; <b> = "\ud83c\udf75 \\u0041"; <c> = x {\u00e9};', tmp_path).rules
    assert [rules[name].expansion for name in "ab"] == [Token("crème"), Token(r"🍵 \u0041")]
    assert rules["c"].expansion.items[1] == Tag("é")


def test_a_group_is_public_and_may_set_concepts(tmp_path):
    rule = parse_jsgf("public <group:item> = <NULL> {count=1};", tmp_path).rules["group:item"]
    assert rule.expansion.items[1] == Tag("count=1")
    with pytest.raises(GrammarError, match="a group is public"):
        parse_jsgf("<group:item> = tea;", tmp_path)


@pytest.mark.parametrize("text", ['<?xml version="1.0"?>\n<grammar root="a">\n<rule id="a"/>', "#ABNF 1.0;\n$a = x;"])
def test_srgs_is_refused_by_name(tmp_path, text):
    (tmp_path / "a.gram").write_text(text)
    with pytest.raises(GrammarError, match=r"a\.gram: this is an SRGS grammar"):
        read_jsgf(tmp_path / "a.gram")


def test_a_sibling_package_is_found_from_the_root(tmp_path):
    for package, rules in {
        "menu": "import <shop.units.main.*>; public <a> = <b> tea;",
        "units": "public <b> = hot;",
    }.items():
        (tmp_path / "shop" / package).mkdir(parents=True)
        (tmp_path / "shop" / package / "main.gram").write_text(f"grammar shop.{package}.main; {rules}")
    assert chance(compile_grammar(tmp_path / "shop/menu/main.gram"), "a", "hot tea") == 1
