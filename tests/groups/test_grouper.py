"""Groups learned from a corpus."""

import itertools
import random
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slufst
from slufst import Concept, Utterance
from slufst.evaluation.scoring import describe_all
from slufst.groups.flattening import flatten
from slufst.groups.grouper import TreePosition, _likeliest_allowed, allowed_transitions, group_ranges
from slufst.groups.trees import leaves
from tests.toys import sausage, write_grammar

COUNTS = {"a": "1", "one": "1", "two": "2", "three": "3"}
FILLINGS = ["ham", "egg", "cheese", "tomato", "onion", "tuna"]


def line(text, id=""):
    """`item{ ... }` is a group, `ham:filling` a concept, `!` negates it, and `:count` is an unsaid count of 1."""
    words, stack = [], [[]]
    for token in text.split():
        if token.endswith("{"):
            stack.append([token[:-1]])
        elif token == "}":
            name, *children = stack.pop()
            stack[-1].append(Concept(name, children=tuple(children)))
        elif token == ":count":
            stack[-1].append(Concept("count", "1"))
        else:
            negated, word, name = re.fullmatch(r"(!?)([^:]+):?(.*)", token).groups()
            if name:
                span = len(words), len(words) + 1
                stack[-1].append(Concept(name, COUNTS.get(word, word), *span, "-" if negated else "+"))
            words.append(word)
    return Utterance(id, tuple(words), tuple(stack[0]))


def orders(count=120):
    draw = random.Random(0)

    def item():
        number = draw.choice([*(f"{word}:count" for word in COUNTS), ":count"])
        if draw.random() < 0.3:
            return f"drink{{ {number} {draw.choice(['tea', 'juice', 'water'])}:kind }}"
        a, b, c = (f"{filling}:filling" for filling in draw.sample(FILLINGS, 3))
        ending = [f"with {a} and {b}", f"with {a} but no !{b} or !{c}", f"with {a} and more{{ extra:amount {b} }}"]
        dish = draw.choice(["wrap", "bagel"])
        return f"{dish}{{ {number} {dish} {draw.choice(ending)} }}"

    return [line(f"i want {' and '.join(item() for _ in range(draw.randint(1, 2)))}", f"u{n}") for n in range(count)]


def without_spans(concepts):
    return tuple(each._replace(start=None, end=None, children=without_spans(each.children)) for each in concepts)


@pytest.fixture(scope="module")
def model():
    return slufst.train(orders())


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("i want two bagel with egg and three tea", "bagel(count=2, filling=egg), drink(count=3, kind=tea)"),
        ("i want wrap with tuna", "wrap(count=1, filling=tuna)"),
        ("a wrap with egg but no ham or onion", "wrap(count=1, filling=egg, filling≠ham, filling≠onion)"),
        ("a wrap with ham and extra egg", "wrap(count=1, filling=ham, more(amount=extra, filling=egg))"),
        ("i want", ""),
    ],
)
def test_boundaries_names_nesting_unsaid_counts_and_negated_lists(model, text, tree):
    assert describe_all(model.decode(text).concepts) == tree


def test_one_negator_teaches_the_others_and_their_lists():
    pairs = itertools.permutations(FILLINGS, 2)
    endings = itertools.cycle(["but no !{}:filling", "and {}:filling", "without !{}:filling", "plus {}:filling"])
    model = slufst.train([line(f"wrap{{ wrap with {a}:filling {next(endings).format(b)} }}") for a, b in pairs])
    tree = describe_all(model.decode("wrap with egg but i don't want ham tuna or onion").concepts)
    assert tree == "wrap(filling=egg, filling≠ham, filling≠tuna, filling≠onion)"


def test_a_corpus_with_no_spans_teaches_them_too(tmp_path):
    (tmp_path / "count.tsv").write_text("".join(f"{word}\t{value}\n" for word, value in COUNTS.items()))
    *seen, last = orders()
    corpus = [replace(each, concepts=without_spans(each.concepts)) for each in seen]
    model = slufst.train(corpus, lexicons=[tmp_path / "count.tsv"])
    fresh = [last, line("i want bagel{ three:count bagel with ham:filling } and drink{ :count juice:kind }", "fresh")]
    assert slufst.score(fresh, [model.decode(each.words) for each in fresh]).tree_accuracy == 100


def test_every_reading_of_a_lattice_is_grouped_and_a_group_is_no_surer_than_its_children(model):
    result = model.decode(sausage("i want two|three:0.3 wrap with ham and egg"), values=2)
    trees = [describe_all(reading.concepts) for reading in result.nbest[0].readings]
    assert sorted(trees) == [f"wrap(count={count}, filling=ham, filling=egg)" for count in (2, 3)]
    (group,) = result.concepts
    assert (group.start, group.end) == (2, 8)
    assert 0 < group.confidence <= min(child.confidence for child in group.children) < 0.9


def test_a_name_that_nothing_says_is_doubted(model):
    assert model.decode("two with ham and egg").confidence < 0.8 < model.decode("two wrap with ham and egg").confidence


def test_groups_survive_saving_and_json(model, tmp_path):
    model.save(tmp_path / "m")
    result = slufst.load(tmp_path / "m").decode("wrap with ham and extra egg")
    assert result == model.decode("wrap with ham and extra egg")
    assert describe_all(slufst.read_corpus([result.to_json()])[0].concepts) == describe_all(result.concepts)


def test_one_case_does_not_make_a_concept_implied():
    once = [line("wrap{ :count wrap with ham:filling }"), line("wrap{ two:count wrap with egg:filling }")]
    assert flatten(once, {}, "en").implied == ()
    assert [each[:3] for each in flatten(once * 2, {}, "en").implied] == [("wrap", "count", "1")]


def test_positions_give_back_the_groups():
    utterance = line("x:top a{ b{ x:c x:c } x:c b{ x:c } } a{ x:c }")
    flat = flatten([utterance], {}, "en")
    assert flat.lines[0].concepts == tuple(leaves(utterance.concepts))
    assert group_ranges(flat.positions[0]) == [(1, 1, 3), (1, 4, 5), (0, 1, 5), (0, 5, 6)]


@given(st.integers(0, 1000), st.integers(1, 4))
def test_the_likeliest_allowed_positions_equal_brute_force(seed, length):
    allowed = allowed_transitions([TreePosition(depth, shared) for depth in range(3) for shared in range(depth + 1)])
    posteriors = np.random.default_rng(seed).dirichlet(np.ones(6), length)
    legal = [path for path in itertools.product(range(6), repeat=length) if allowed[[-1, *path[:-1]], path].all()]
    best = max(legal, key=lambda path: posteriors[range(length), path].prod())
    assert _likeliest_allowed(posteriors, allowed) == list(best)


def test_beside_a_flat_corpus_a_near_miss_gets_the_grammars_groups(tmp_path):
    pytest.importorskip("pynini")
    rules = """public <intent:order> = <group:wrap> (and <group:wrap>)*;
    public <group:wrap> = <count> wrap with <filling>+;
    public <count> = one {1} | two {2}; public <filling> = ham | egg | tuna;"""
    corpus = [line("two:count wrap with ham:filling"), line("thanks:courtesy"), line("well thanks:courtesy")]
    result = slufst.train(corpus, grammars=write_grammar(tmp_path, rules)).decode(
        "oh two wrap with egg and one wrap with ham"
    )
    assert not result.matched
    assert describe_all(result.concepts) == "wrap(count=2, filling=egg), wrap(count=1, filling=ham)"
