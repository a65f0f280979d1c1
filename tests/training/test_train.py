import itertools
import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest

import slufst
from slufst import Concept, Utterance
from slufst.errors import InputError, UsageError
from tests import toys

taggers = pytest.mark.parametrize("tagger", ["hmm", "auto"])
ROME = Concept("city", "rome", 0, 1)


@taggers
@pytest.mark.parametrize(
    "others",
    [
        [],
        [Utterance("empty", ())],
        [Utterance("silent", ("uh", "?"), (Concept("city", "x", 0, 2),))],
        [Utterance("plain", ("hello", "there"))],
        [Utterance("blank", ("", "rome"), (Concept("city", "rome", 1, 2),))],
        [Utterance("nested", ("rome", "east"), (ROME, Concept("area", "rome east", 0, 2)))],
        [Utterance("marks", ("<s>", "</s>", "<unk>", "rome"), (Concept("city", "rome", 3, 4),))],
        [Utterance("wordless", (), (Concept("city", "rome"),))],
    ],
    ids=lambda others: others[0].id if others else "alone",
)
def test_one_line_is_enough_whatever_stands_beside_it(tagger, others, tmp_path):
    lines = [*toys.corpus("to [rome](city)"), *others]
    slufst.train(lines, dev=lines, tagger=tagger).save(tmp_path / "tiny.slufst")
    model = slufst.load(tmp_path / "tiny.slufst")
    assert toys.meaning(model.decode("to rome")) == [("city", "rome")]
    assert toys.meaning(model.decode(toys.sausage("to|two:1 rome|home:1"))) == [("city", "rome")]


@pytest.mark.parametrize("lines", [[], toys.corpus("hello there"), [Utterance("empty", ())]])
def test_a_corpus_with_nothing_to_learn_is_refused(lines):
    with pytest.raises(UsageError, match="nothing to learn"):
        slufst.train(lines)


def test_an_unknown_tagger_is_refused():
    with pytest.raises(UsageError, match=r"hmm.*'svm'"):
        slufst.train(toys.trips(), tagger="svm")


@taggers
def test_a_dev_set_may_hold_concepts_and_intents_that_training_lacks(tagger):
    dev = toys.corpus("eat | a [pizza](food)", "book | fly from [rome](origin) to [lima](goal)", prefix="dev")
    assert toys.meaning(slufst.train(toys.trips(), dev=dev, tagger=tagger).decode("we stay two nights")) == [
        ("nights", "2")
    ]


def test_the_same_seed_gives_the_same_bytes_in_another_process(tmp_path):
    grammar = toys.write_grammar(tmp_path, "public <meal> = [hot] (fish | pasta);")
    script = "import sys, slufst; from tests.toys import *; "
    script += "slufst.train(trips(), dev=trips()[::9], grammars=sys.argv[1], seed=3).save(sys.argv[2])"
    subprocess.run([sys.executable, "-c", script, grammar, tmp_path / "there"], check=True, cwd=toys.ROOT)
    slufst.train(toys.trips(), dev=toys.trips()[::9], grammars=grammar, seed=3).save(tmp_path / "here")
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()


@taggers
def test_a_grammar_concept_that_the_corpus_lacks_still_fires(tagger, tmp_path):
    grammar = toys.write_grammar(tmp_path, "public <meal> = (vegan {VGML} | kosher {KSML}) meal;")
    model = slufst.train(toys.trips(), grammars=grammar, tagger=tagger)
    expected = [("origin", "rome"), ("goal", "oslo"), ("meal", "VGML")]
    assert toys.meaning(model.decode("fly from rome to oslo vegan meal")) == expected
    assert (
        toys.meaning(model.decode(toys.sausage("fly from rome to oslo began|vegan:1 meal", has_lm=False))) == expected
    )


@taggers
def test_a_lexicon_of_known_phrases_is_a_category_for_their_concepts(tagger, tmp_path):
    (tmp_path / "town.tsv").write_text("\n".join([*toys.CITIES, "la paz\tLPB", "bergen\tBGO"]))
    model = slufst.train(toys.trips(), lexicons=tmp_path / "town.tsv", tagger=tagger)
    assert toys.meaning(model.decode("fly from la paz to bergen")) == [("origin", "LPB"), ("goal", "BGO")]
    extended = model.with_entries("town", [("el alto", "EAL")])
    assert toys.meaning(extended.decode("fly from el alto to el alto")) == [("origin", "EAL"), ("goal", "EAL")]


def test_the_context_tells_what_a_bare_answer_means():
    asked = {name: (Concept("request", name),) for name in ("nights", "seats")}
    lines = [
        Utterance(f"{name}-{word}", (word,), (Concept(name, word, 0, 1),), context=context)
        for name, context in asked.items()
        for word in ("one", "two", "three", "four", "five")
    ]
    model = slufst.train(lines)
    for name, context in asked.items():
        said = [{"concept": "request", "value": name}]
        assert toys.meaning(model.decode("two", context=said)) == [(name, "two")]
        assert toys.meaning(model.decode(toys.sausage("two|too", context=context))) == [(name, "two")]
        assert model.decode("two", context=said).context == context


def test_decoded_lines_can_be_trained_on(trip_model, tmp_path):
    lines = [json.dumps(trip_model.decode(line, nbest=2).to_json()) for line in [*toys.trips(), Utterance("empty", ())]]
    (tmp_path / "decoded.jsonl").write_text("\n".join(lines))
    again = slufst.train(tmp_path / "decoded.jsonl")
    assert slufst.score(toys.trips(), again.decode_many(toys.trips())).cer == 0


def misheard(lines, seed):
    """Lattices from a recogniser that always prefers `lima` where `oslo` was said, and is otherwise right."""
    noise = random.Random(seed)
    for line in lines:
        slots = [f"lima|oslo:{noise.uniform(1, 2)}" if word == "oslo" else f"{word}|the:6" for word in line.words]
        yield toys.sausage(" ".join(slots), id=line.id)


def journeys(prefix):
    pairs = itertools.permutations(["oslo", "lima", "rome", "paris"], 2)
    return toys.corpus(*[f"from [{a}](origin) to [{b}](goal)" for a, b in pairs] * 4, prefix=prefix)


def test_training_lattices_teach_what_the_recogniser_gets_wrong():
    lines, dev, test = map(journeys, ("train", "dev", "test"))
    models = slufst.train(lines, dev=dev), slufst.train(lines, dev=dev, lattices=misheard(lines + dev, 0))
    without, taught = (slufst.score(test, model.decode_many(misheard(test, 1))).cer for model in models)
    assert taught < without / 2


@taggers
def test_tuning_lowers_the_confidence_of_a_model_that_is_often_wrong(tagger):
    lines, dev = journeys("train"), journeys("dev")
    heard = [toys.sausage(" ".join(line.words).replace("oslo", "lima") + " <eps>|please:5", id=line.id) for line in dev]
    untuned, tuned = (slufst.train(lines, dev=dev, lattices=given, tagger=tagger) for given in ([], heard))
    before, after = (slufst.score(dev, model.decode_many(heard)).ece for model in (untuned, tuned))
    assert after < before / 2


def test_lattices_that_match_no_utterance_or_two_are_refused():
    lines, heard = toys.corpus("to [rome](city)", "to [oslo](city)"), toys.sausage("to rome|home", id="u0")
    with pytest.raises(InputError, match=r"'other'.*'u0'"):
        slufst.train(lines, lattices=[replace(heard, id="other")])
    with pytest.raises(InputError, match="two lattices"):
        slufst.train(lines, lattices=[heard, heard])
    with pytest.raises(InputError, match="two utterances"):
        slufst.train(lines, dev=lines, lattices=[heard])


@taggers
@pytest.mark.parametrize("heard", ["to rome|home", "<eps>", "to rome"])
def test_a_single_training_lattice_does_no_harm(tagger, heard):
    lines = toys.corpus("to [rome](city)", "to [oslo](city)")
    model = slufst.train(lines, lattices=[toys.sausage(heard, id="u0")], tagger=tagger)
    assert toys.meaning(model.decode(toys.sausage("to oslo|also:1"))) == [("city", "oslo")]


def test_one_lattice_needs_no_list():
    with pytest.raises(InputError, match="no lattice has the id of an utterance: the first is 'other'"):
        slufst.train([{"text": "hello", "intent": "greet"}], lattices=slufst.Lattice.from_words(["hello"], "other"))
