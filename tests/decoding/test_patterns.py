"""A grammar means what it says: exact parses, near misses, groups and free text."""

import functools
import itertools
import math
import random
import warnings
from datetime import datetime

import pytest

import slufst
from slufst.errors import GrammarError, GrammarWarning
from slufst.grammar.compiled import compile_grammar
from slufst.search import pattern_moves as prices
from slufst.training.grammar_sentences import sample_sentences
from tests import toys
from tests.toys import write_grammar

pytest.importorskip("pynini")

NOW = datetime(2027, 1, 4)
SHOP = """
public <intent:order> = [i want] <group:item> ([and] <group:item>)*;
public <group:item> = (<count> | <NULL> {count=1}) [<size>] (pie | pies)
    [with <filling>+] [(without <filling>+) {mode=-}];
public <intent:remind> = remind me to <task> [on <day>];
public <intent:lend> = lend <borrower> the keys [today] of <owner> | borrow <owner> the keys [today] for <borrower>;
public <task> = <slufst.text>;
public <day> = <slufst.date>;
public <count> = <slufst.cardinal>;
public <size> = small | large;
public <filling> = plum | apple | sour cherry;
public <borrower> = <name>; public <owner> = <name>; <name> = ann | bo;
"""


def train(folder, rules, **options):
    return slufst.train(grammars=write_grammar(folder, rules), **options)


def shown(concepts):
    return " ".join(
        f"{each.name}({shown(each.children)})" if each.children else f"{each.mode.strip('+')}{each.name}={each.value}"
        for each in concepts
    )


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return train(tmp_path_factory.mktemp("shop"), SHOP)


@pytest.mark.parametrize(
    ("text", "intent", "meaning"),
    [
        ("i want 2 large pies and small pie", "order", "item(count=2 size=large) item(count=1 size=small)"),
        (
            "pie with plum without apple sour cherry",
            "order",
            "item(count=1 filling=plum -filling=apple -filling=sour cherry)",
        ),
        ("lend ann the keys today of bo", "lend", "borrower=ann owner=bo"),
        ("borrow ann the keys today for bo", "lend", "owner=ann borrower=bo"),
        ("Remind me to call Ann about 2 large pies.", "remind", "task=call Ann about 2 large pies"),
        ("remind me to lean on the door on friday", "remind", "task=lean on the door day=2027-01-08"),
    ],
)
def test_a_sentence_of_the_grammar_gets_its_parse(shop, text, intent, meaning):
    result = shop.decode(text, now=NOW)
    assert (result.intent, shown(result.concepts), result.matched, result.unexplained) == (intent, meaning, True, ())
    assert result.confidence > 0.9


@pytest.mark.parametrize(
    ("text", "meaning", "edits", "unexplained"),
    [
        ("two lovely pies with plum", "item(count=2 filling=plum)", [("added", 1, 2, "")], ((1, 2),)),
        ("remind to buy two pies", "task=buy two pies", [("dropped", 1, 1, "me")], ()),
        (
            "please remind me to order two large pies with plum",
            "task=order two large pies with plum",
            [("added", 0, 1, "")],
            ((0, 1),),
        ),
        ("lend ann those keys of bo", "borrower=ann owner=bo", [("changed", 2, 3, "the")], ((2, 3),)),
        ("two pies large with plum", "item(count=2 size=large filling=plum)", [("added", 2, 3, "")], ()),
    ],
)
def test_a_near_miss_gets_the_nearest_parse(shop, text, meaning, edits, unexplained):
    result = shop.decode(text)
    assert (shown(result.concepts), result.matched, result.unexplained) == (meaning, False, unexplained)
    assert list(result.nbest[0].readings[0].parse.edits) == edits


def test_anything_else_has_its_concepts_spotted(shop):
    result = shop.decode("grandmother never liked walking under the plum tree")
    assert ([each.name for each in result.concepts], result.intent, result.matched) == (["filling"], None, False)
    assert shop.decode("what a lovely afternoon").unexplained == ((0, 4),)


def test_a_neighbour_in_a_pattern_tells_a_spotted_concept_apart(shop):
    assert shown(shop.decode("a present for bo").concepts) == "borrower=bo"
    assert shown(shop.decode("a friend of bo").concepts) == "owner=bo"


@pytest.mark.parametrize("mode", ["integrated", "sequential"])
def test_a_lattice_is_parsed_too(shop, mode):
    result = shop.decode(toys.sausage("two|too:1 large pies|lies:1 with plum and pie"), mode=mode)
    assert shown(result.concepts) == "item(count=2 size=large filling=plum) item(count=1)"


def test_free_text_in_a_lattice_is_not_read_as_concepts(shop):
    result = shop.decode(toys.sausage("so remind me to order two large pies|lies:9 with plum"))
    assert shown(result.concepts) == "task=order two large pies with plum"


def test_groups_span_their_children_and_reach_the_json(shop):
    result = shop.decode("i want large pie with plum")
    (item,) = result.concepts
    assert (item.start, item.end, item.children[0].start, item.children[0].parsed) == (2, 6, None, 1)
    assert [each["concept"] for each in result.to_json()["concepts"][0]["children"]] == ["count", "size", "filling"]


def test_two_ways_to_group_are_both_listed_and_share_the_confidence(tmp_path):
    rules = "public <intent:a> = <group:g> <group:g>; public <group:g> = <x> [<x>]; public <x> = red | green | blue;"
    result = train(tmp_path, rules).decode("red green blue", values=3)
    readings = result.nbest[0].readings
    assert {shown(each.concepts) for each in readings} == {"g(x=red x=green) g(x=blue)", "g(x=red) g(x=green x=blue)"}
    assert [each.probability for each in readings] == pytest.approx([0.5, 0.5])
    assert result.concepts[0].confidence <= 0.55 and result.concepts[0].children[0].confidence > 0.9


def test_a_group_that_no_intent_uses_is_a_pattern_of_its_own(tmp_path):
    result = train(tmp_path, "public <group:g> = <x> and <x>; public <x> = red | blue;").decode("red and blue")
    assert (shown(result.concepts), result.intent, result.matched) == ("g(x=red x=blue)", None, True)


@pytest.mark.parametrize("heard", ["borrow ann the keys for bo", toys.sausage("borrow ann|and:3 the keys for bo")])
def test_beside_a_corpus_a_sentence_of_the_grammar_keeps_its_parse(tmp_path, heard):
    rules = "\n".join(line for line in SHOP.splitlines() if "<borrower>" in line)
    contrary = toys.corpus(*["other | borrow [ann](borrower) the keys for [bo](owner) quickly"] * 300)
    result = train(tmp_path, rules, corpus=contrary).decode(heard)
    assert (result.intent, shown(result.concepts), result.matched) == ("lend", "owner=ann borrower=bo", True)


def test_one_written_number_is_not_split_between_concepts(tmp_path):
    rules = "public <intent:i> = <a> <b>; public <a> = <slufst.cardinal>; public <b> = <slufst.cardinal>;"
    model = train(tmp_path, rules)
    assert [each.value for each in model.decode("250").concepts] == ["250"]
    assert shown(model.decode("200 50").concepts) == "a=200 b=50"


def test_a_concept_whose_name_opens_with_an_underscore_is_read_and_not_reported(tmp_path):
    rules = "public <intent:i> = not in <_city> but <city>; public <city> = rome | oslo; public <_city> = <city>;"
    result = train(tmp_path, rules).decode("not in rome but oslo")
    assert (shown(result.concepts), result.matched) == ("city=oslo", True)


def test_a_pattern_takes_both_a_rule_and_the_lexicon_of_its_name(tmp_path):
    (tmp_path / "dish.txt").write_text("soup\nstew")
    model = train(tmp_path, "public <intent:i> = serve <dish>; public <dish> = pie;", lexicons=tmp_path / "dish.txt")
    assert model.decode("serve stew").matched and model.decode("serve pie").matched


def test_a_near_miss_supposes_no_group_and_no_negation(tmp_path):
    rules = """public <intent:i> = order <group:g>+; public <dish> = soup; public <side> = bread;
    public <group:g> = <NULL> {count=1} <dish> for lunch [(no <side>) {mode=-}];"""
    model = train(tmp_path, rules)
    assert shown(model.decode("order something for lunch").concepts) == ""
    assert shown(model.decode("order soup for lunch bread").concepts) == "g(count=1 dish=soup side=bread)"


def test_free_text_needs_the_word_that_bounds_it(tmp_path):
    rules = "public <intent:i> = get <dish> [for <name>]; public <dish> = tea; public <name> = <slufst.text>;"
    assert shown(train(tmp_path, rules).decode("get tea thanks a lot").concepts) == "dish=tea"


def test_a_function_word_is_a_concept_only_in_its_pattern_or_alone(tmp_path):
    model = train(tmp_path, "public <intent:i> = turn <switch> the light; public <switch> = on | off;")
    assert [shown(model.decode(text).concepts) for text in ("on", "it depends on you")] == ["switch=on", ""]


def test_concepts_that_have_lost_their_group_are_not_sure(tmp_path):
    rules = """public <intent:i> = <group:g>; public <group:g> = <size> <dish> served hot;
    public <size> = small; public <dish> = soup;"""
    result = train(tmp_path, rules).decode("small soup")
    assert shown(result.concepts) == "size=small dish=soup" and result.confidence < 0.5


def test_the_recogniser_chooses_between_two_plain_numbers(shop):
    for heard in ("two|ten:0.8 pies", "ten|two:0.8 pies"):
        assert shop.decode(toys.sausage(heard)).words[0] == heard[:3]


def test_the_next_concept_tells_a_number_from_a_time(tmp_path):
    rules = """public <intent:i> = bake <count> <size> loaves [at <time>]; public <size> = large;
    public <count> = <slufst.cardinal> | a {1}; public <time> = <slufst.time>;"""
    assert shown(train(tmp_path, rules).decode("two large").concepts) == "count=2 size=large"


def test_free_text_with_no_pattern_runs_to_the_end_of_the_turn(tmp_path):
    model = train(tmp_path, "public <memo> = note <slufst.text>;")
    assert shown(model.decode("note buy fresh milk").concepts).endswith("buy fresh milk")


def test_a_ranked_list_keeps_its_order_where_the_grammar_has_no_preference(shop):
    for first, second in (("two", "three"), ("three", "two"), ("thirty", "thirteen")):
        assert shop.decode([(f"{first} pies", 0.6), (f"{second} pies", 0.4)]).words[0] == first


def test_in_a_lattice_a_sentence_of_the_grammar_has_no_rival_parse(tmp_path):
    rules = "public <intent:i> = <group:g>; public <group:g> = <size> <dish>;"
    rules += "public <size> = big | small; public <dish> = soup;"
    result = train(tmp_path, rules).decode(toys.sausage("big|small:3 soup"), nbest=3, values=3)
    assert all(reading.parse for entry in result.nbest for reading in entry.readings if reading.probability > 0.001)


def test_an_expected_concept_is_favoured_once(shop):
    assert shown(shop.decode("15th of June 1956", expect="day").concepts) == "day=1956-06-15"
    assert shown(shop.decode("water the roses", expect="task").concepts) == "task=water the roses"


def test_an_unrelated_rule_and_the_seed_change_no_answer(shop, tmp_path):
    more = SHOP + "public <intent:play> = (spin | queue) <genre> tunes; public <genre> = jazz | folk;"
    other, noise = train(tmp_path, more, seed=7), random.Random(0)
    words = "i want two large pie with plum without and lend ann the keys of bo for zzyzx remind me to".split()
    for _ in range(150):
        text = noise.choices(words, k=noise.randint(1, 7))
        first, second = (model.decode(text, now=NOW) for model in (shop, other))
        assert (first.intent, shown(first.concepts)) == (second.intent, shown(second.concepts)), text
        assert first.confidence == pytest.approx(second.confidence, abs=1e-3)


def test_sampled_sentences_decode_to_their_labels(shop, tmp_path):
    for line in sample_sentences(compile_grammar(write_grammar(tmp_path, SHOP)), 30, now=NOW):
        result = shop.decode(line.words, now=NOW, nbest=8, values=8)
        assert result.matched and result.intent == line.intent
        if line.intent == "lend":
            assert shown(result.concepts) == shown(line.concepts)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("public <a> = one; <b> = two;", "toy.gram:3: <b> can never fire"),
        ('public <a> = one; public <b> = "?";', "<b> can never fire"),
        ("public <a> = <slufst.text>;", "<a> fires only when expected"),
        ("public <intent:i> = without {mode=-} <a>; public <a> = ham;", "negates nothing"),
    ],
)
def test_a_rule_that_cannot_fire_is_reported(tmp_path, rules, cause):
    with pytest.warns(GrammarWarning, match=cause):
        train(tmp_path, rules)


def test_a_list_to_be_filled_later_is_not_reported(tmp_path):
    with warnings.catch_warnings(action="error"):
        model = train(tmp_path, "public <intent:call> = call <contact>; public <contact> = <VOID>;")
    assert model.with_entries("contact", ["Ann Lee"]).decode("call ann lee").matched


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("public <group:g> = <a> [<group:g>]; public <a> = x; public <intent:i> = <group:g>;", "holds itself"),
        ("public <a> = <group:g>; public <group:g> = x;", "make it a group too"),
        ("public <intent:i> = x <VOID>;", "gives no sentence"),
    ],
)
def test_a_grammar_that_cannot_mean_anything_is_refused(tmp_path, rules, cause):
    with pytest.raises(GrammarError, match=cause):
        train(tmp_path, rules)


CONCEPTS = {"x": ["red", "dark red"], "y": ["red", "blue"]}


def random_expansion(noise, groups, depth):
    """Its JSGF text, and the set of its (words, concepts). A repeat is enumerated up to twice."""
    kind = noise.choice(
        [
            "word",
            "slot",
            "fixed",
            *["group"] * bool(groups),
            *["series", "choice", "optional", "repeat", "negated"] * depth,
        ]
    )
    if kind == "word":
        word = noise.choice(["the", "go", "red", "stop"])
        return word, {((word,), ())}
    if kind == "slot":
        name = noise.choice("xy")
        return f"<{name}>", {(tuple(phrase.split()), (("+", name, phrase),)) for phrase in CONCEPTS[name]}
    if kind == "fixed":
        return "(go {z=1})", {(("go",), (("+", "z", "1"),))}
    if kind == "group":
        name = noise.choice(list(groups))
        return f"<group:{name}>", {(words, (("+", name, inner),) if inner else ()) for words, inner in groups[name]}
    (text, parses), (other, others) = (random_expansion(noise, groups, depth - 1) for _ in range(2))
    if kind == "series":
        return f"({text} {other})", joined(parses, others)
    if kind == "choice":
        return f"(/3/ {text} | /1/ {other})", parses | others
    if kind == "optional":
        return f"(stop [{text}])", joined({(("stop",), ())}, parses | {((), ())})
    if kind == "repeat":
        return f"({text})+", parses | joined(parses, parses)
    return f"({text}) {{mode=-}}".join("()"), {(words, negated(concepts)) for words, concepts in parses}


def joined(firsts, seconds):
    return {(first[0] + second[0], first[1] + second[1]) for first in firsts for second in seconds}


def negated(concepts):
    return tuple(
        (mode, name, negated(inner)) if isinstance(inner, tuple) else ("-", name, inner)
        for mode, name, inner in concepts
    )


def tree(concepts):
    return tuple((each.mode, each.name, tree(each.children) or each.value) for each in concepts)


@pytest.mark.filterwarnings("ignore::slufst.errors.GrammarWarning")
@pytest.mark.parametrize("seed", range(20))
def test_every_sentence_of_a_random_grammar_gets_one_of_its_parses(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("slufst.training.from_grammar.LM_WORDS", 20)
    noise, groups, parses = random.Random(seed), {}, {}
    rules = [f"public <{name}> = {' | '.join(phrases)};" for name, phrases in CONCEPTS.items()]
    for name in "gh":
        text, groups[name] = random_expansion(noise, dict(groups), 1)
        rules.append(f"public <group:{name}> = {text};")
    rules.append("public <intent:all> = every <group:g> <group:h>;")  # so that neither is a pattern of its own
    for intent in "ab":
        text, own = random_expansion(noise, groups, 2)
        rules.append(f"public <intent:{intent}> = {text};")
        for words, concepts in own:
            parses.setdefault(words, set()).add((intent, concepts))
    model, has_repeat = train(tmp_path, "\n".join(rules)), ")+" in "".join(rules)
    for words in noise.sample(sorted(parses), min(len(parses), 60)):
        result = model.decode(words)
        assert result.matched, words
        if len(words) <= 2 or not has_repeat:  # a longer one may have a parse with more repeats than are enumerated
            assert (result.intent, tree(result.concepts)) in parses[words], words


@functools.cache
def edit_cost(said, expected, after_added=False):
    """The cheapest edits, where at most MOST_DROPPED is never reached."""
    costs = [] if said or expected else [0.0]
    if said:
        costs.append((1 + prices.ADDED_SHARE) * price(said[0]) + edit_cost(said[1:], expected, True))
    for dropped in range(len(expected) + 1):
        cost = sum(map(price, expected[:dropped]))
        cost -= after_added * min(prices.CHANGED_SHARE * cost, prices.MOST_CHANGED)
        if dropped == len(expected):
            costs += [] if said else [cost]
        elif said and said[0] == expected[dropped]:
            costs.append(cost + edit_cost(said[1:], expected[dropped + 1 :]))
    return min(costs)


def price(word):
    return prices.FUNCTION_WORD_COST if word in ("the", "to") else prices.CONTENT_WORD_COST


def test_the_nearest_parse_costs_what_enumeration_says(tmp_path):
    model = train(tmp_path, "public <intent:a> = [the] (go | stop) to the door; public <intent:b> = stop [the] light;")
    sentences = [(*the, verb, "to", "the", "door") for the in ((), ("the",)) for verb in ("go", "stop")]
    sentences += [("stop", "light"), ("stop", "the", "light")]
    for said in itertools.chain(
        *(itertools.product("the to go stop door light zzyzx".split(), repeat=n) for n in (2, 3))
    ):
        expected = min(sum(map(price, said)), *(edit_cost(said, sentence) for sentence in sentences))
        assert min(each.cost for each in model.plain_nbest(said, 5, beam=math.inf)) == pytest.approx(expected, abs=1e-3)
