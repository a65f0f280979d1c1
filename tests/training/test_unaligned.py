"""Corpora that say what each turn meant, and not which words said it."""

import json
import random
from dataclasses import replace

import pytest

import slufst
from slufst import Concept, Utterance
from slufst.corpus.label_spans import align
from tests import toys

FOODS = ["thai", "greek", "cuban", "south indian"]
PRICES = {"cheap": "cheap", "inexpensive": "cheap", "upmarket": "expensive"}


def turn(text, *labels, context=()):
    return Utterance("", tuple(text.split()), tuple(Concept(*label.split("=")) for label in labels), context=context)


def turns():
    lines = [turn(f"{start} {food} food", f"food={food}") for food in FOODS for start in ("i want", "how about", "any")]
    for word, price in PRICES.items():
        lines += [turn(f"i want {word} {food} food", f"price={price}", f"food={food}") for food in FOODS]
        lines += [turn(f"something {word}", f"price={price}"), turn(f"yes {word} please", "affirm", f"price={price}")]
    lines += [turn(text, "bye") for text in ("goodbye", "ok goodbye", "goodbye then")] + [turn("yes", "affirm")] * 3
    lines += [turn("whatever", f"{slot}=any", context=(Concept("request", slot),)) for slot in ("food", "price")] * 4
    lines += [turn(text) for text in ("ok", "i want", "something", "please")]
    noise = random.Random(0)
    return [replace(line, concepts=tuple(noise.sample(line.concepts, len(line.concepts)))) for line in lines]


@pytest.fixture(scope="module")
def default_model():
    return slufst.train(turns())


@pytest.fixture(scope="module", params=["hmm", "auto"])
def model(request, default_model):
    return default_model if request.param == "auto" else slufst.train(turns(), tagger="hmm")


def test_alignment_finds_values_however_they_are_worded():
    spoken = {
        (concept.name, concept.value, " ".join(line.words[concept.start : concept.end]))
        for line in align(turns(), "en")
        for concept in line.concepts
        if concept.start is not None
    }
    assert {
        ("food", "south indian", "south indian"),
        ("price", "expensive", "upmarket"),
        ("bye", "", "goodbye"),
    } <= spoken


def test_two_concepts_never_claim_the_same_token():
    lines = [turn("thai-cheap now", "food=thai", "price=cheap"), turn("thai thai", "food=thai", "name=thai", "x=thai")]
    for line in align(lines, "en"):
        tokens = [index for c in line.concepts if c.start is not None for index in range(c.start, c.end)]
        assert len(tokens) == len(set(tokens))


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("how about inexpensive greek food", {("price", "cheap"), ("food", "greek")}),
        ("yes goodbye", {("affirm", ""), ("bye", "")}),
        ("ok", set()),
        ("", set()),
        (toys.sausage("any tie|thai:0.3 food", has_lm=False), {("food", "thai")}),
    ],
)
def test_new_turns_are_understood(model, heard, expected):
    assert set(toys.meaning(model.decode(heard))) == expected


def test_the_context_supplies_what_the_words_leave_out(default_model):
    for slot in ("food", "price"):
        assert toys.meaning(default_model.decode("whatever", context=[Concept("request", slot)])) == [(slot, "any")]


def test_a_run_time_entry_is_understood(model):
    extended = model.with_entries("food", [("peruvian", "PE")])
    assert toys.meaning(extended.decode("i want peruvian food")) == [("food", "PE")]


def test_spans_index_the_answers_words_and_the_answer_does_not_depend_on_the_list(default_model):
    heard = toys.sausage("i want <eps>|cheap:0.5 thai|greek:0.2|south:0.4 <eps>|indian:0.2 food")
    short, long = default_model.decode(heard), default_model.decode(heard, nbest=5, values=3)
    assert (short.words, short.concepts) == (long.words, long.concepts)
    assert sum(entry.probability for entry in long.nbest) < 1 + 1e-6
    for reading in (reading for entry in long.nbest for reading in entry.readings):
        assert all(c.start is None or " ".join(reading.words[c.start : c.end]) == c.value for c in reading.concepts)


def test_the_model_is_saved_and_its_output_scored_as_sets(default_model, tmp_path):
    default_model.save(tmp_path / "model.slufst")
    lines = slufst.read_corpus(turns())
    results = slufst.load(tmp_path / "model.slufst").decode_many(lines)
    assert results == default_model.decode_many(lines)
    (tmp_path / "decoded.jsonl").write_text("\n".join(json.dumps(result.to_json()) for result in results))
    assert slufst.score(lines, tmp_path / "decoded.jsonl").f1 > 95


@pytest.mark.parametrize("lines", [[turn("goodbye", "bye")], [turn("goodbye", "bye"), turn("", "silence"), turn("uh")]])
def test_one_unaligned_turn_is_enough(lines):
    assert toys.meaning(slufst.train(lines).decode("goodbye")) == [("bye", "")]


def test_lines_with_and_without_spans_train_together():
    model = slufst.train([*toys.trips(), *[turn("a vegan meal please", "meal=vegan")] * 3])
    assert toys.meaning(model.decode("a vegan meal")) == [("meal", "vegan")]
    assert toys.meaning(model.decode("fly from oslo to lima")) == [("origin", "oslo"), ("goal", "lima")]


def test_labels_with_lattices_and_no_transcript_are_learned_from():
    lines = [Utterance(f"{food}{rank}", (), (Concept("food", food),)) for food in FOODS[:3] for rank in range(8)]
    heard = [toys.sausage(f"some {line.concepts[0].value}|the:2 food", id=line.id) for line in lines]
    assert toys.meaning(slufst.train(lines, lattices=heard).decode(heard[0])) == [("food", "thai")]
