"""What users count on from `decode` and its neighbours."""

import gc
import math
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import slufst
from slufst.errors import UsageError
from tests import toys

MODES = ["integrated", "sequential"]


def noisy_lattices(count, seed=0):
    noise = random.Random(seed)
    vocabulary = sorted({word for line in toys.trips() for word in line.words} | {"<eps>", "uh", "zzyzx", "22"})
    for line in noise.choices(toys.trips(), k=count):
        slots = [[word, *noise.sample(vocabulary, 3)] for word in line.words]
        text = " ".join("|".join(f"{word}:{noise.uniform(0, 4)}" for word in slot) for slot in slots)
        yield toys.sausage(text, has_lm=noise.random() < 0.5)


def test_spans_index_the_inputs_own_tokens(trip_model):
    result = trip_model.decode("Fly, uh , from New-York to SAN um JOSE!")
    assert result.words == ("Fly,", "uh", ",", "from", "New-York", "to", "SAN", "um", "JOSE!")
    assert [(c.name, c.start, c.end) for c in result.concepts] == [("origin", 4, 5), ("goal", 6, 9)]
    assert [c.value for c in result.concepts] == ["new york", "san jose"]


def test_every_form_of_one_sentence_gives_one_answer(trip_model):
    words = ["fly", "to", "rome"]
    forms = ["fly to rome", words, tuple(words), slufst.Utterance("", tuple(words)), slufst.Lattice.from_words(words)]
    assert len({repr(trip_model.decode(form, mode=mode)) for form in forms for mode in MODES}) == 1


def test_concepts_carry_the_times_of_their_words(trip_model):
    times = [(0.0, 0.2), (0.2, 0.4), (0.2, 0.4), (0.4, 0.7), (0.7, 1.1)]
    (concept,) = trip_model.decode(toys.sausage("going to|two:3 new york", times=times)).concepts
    assert (concept.start_time, concept.end_time) == (0.4, 1.1)


def test_integrated_decoding_mends_what_the_best_path_gets_wrong(trip_model):
    heard = toys.sausage("fly from paris to|two:0.5 rain|rome:0.3")
    assert trip_model.decode(heard, mode="sequential").words == heard.best_path().words
    assert toys.meaning(trip_model.decode(heard)) == [("origin", "paris"), ("goal", "rome")]


@pytest.mark.parametrize("mode", MODES)
def test_a_lattice_without_lm_scores_gets_the_models_word_lm(trip_model, mode):
    heard = toys.sausage("eye|i:1 knead|need:1 to|two:1 seats", has_lm=False)
    assert trip_model.decode(heard, mode=mode).words == ("i", "need", "two", "seats")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("heard", ["", "  ", [], "<s> </s>", toys.sausage("<eps>"), toys.sausage("<eps>|<sil> !NULL")])
def test_nothing_said_is_an_ordinary_empty_result(trip_model, heard, mode):
    result = trip_model.decode(heard, mode=mode, nbest=3, values=2)
    assert (result.words, result.concepts, len(result.nbest)) == ((), (), 1)
    assert 0 <= result.confidence <= 1


@pytest.mark.parametrize("text", ["?", "uh", "\x00", "\ud800", "🙂 مرحبا", "<B goal>", "a" * 10_000, "9" * 400])
def test_odd_text_comes_back_as_it_went_in(trip_model, text):
    assert trip_model.decode(text, nbest=2).words == tuple(text.split())


@pytest.mark.parametrize("mode", MODES)
def test_the_answer_is_the_same_however_long_a_list_is_asked_for(trip_model, mode):
    for heard in noisy_lattices(40):
        short, long = trip_model.decode(heard, mode=mode), trip_model.decode(heard, mode=mode, nbest=10, values=3)
        assert (short.words, short.concepts, short.confidence) == (long.words, long.concepts, long.confidence)
        assert len({entry.labels for entry in long.nbest}) == len(long.nbest) <= 10
        assert sum(entry.probability for entry in long.nbest) < 1 + 1e-6
        assert all(sum(r.probability for r in entry.readings) < entry.probability + 1e-6 for entry in long.nbest)


def test_the_default_beam_seldom_changes_the_answer(trip_model):
    lattices = list(noisy_lattices(40, seed=1))
    same = [toys.meaning(trip_model.decode(h)) == toys.meaning(trip_model.decode(h, beam=20)) for h in lattices]
    assert sum(same) >= 38


@pytest.mark.parametrize(
    "heard", ["2 2", "20 , 2", "20 uh 2", "20 <eps> 2", "20|30:1 2", "20|twenty:30 2", "20 <eps>|uh 2"]
)
def test_two_numerals_are_never_read_as_one(trip_model, heard):
    result = trip_model.decode(toys.sausage(f"i need {heard} seats"), nbest=3)
    assert "22" not in [concept.value for entry in result.nbest for concept in entry.readings[0].concepts]


def test_every_concept_of_every_reading_holds_a_word(trip_model):
    readings = trip_model.plain_nbest("2 2", 1000, beam=math.inf)
    assert all(concept.start < concept.end for reading in readings for concept in reading.concepts)


@pytest.mark.parametrize("offset", [-1e4, 1e4])
def test_a_cost_that_every_path_shares_changes_nothing(trip_model, offset):
    plain, shifted = (
        trip_model.decode(toys.sausage(f"going to:{shift} rome:{shift + 0.3}|oslo:{shift + 0.31}"), values=2)
        for shift in (0, offset)
    )
    assert toys.meaning(shifted) == toys.meaning(plain)
    assert shifted.confidence == pytest.approx(plain.confidence, abs=0.02)


def test_a_long_text_keeps_every_concept(trip_model):
    result = trip_model.decode("fly from new york to rome " * 500, nbest=2, values=2)
    assert toys.meaning(result) == [("origin", "new york"), ("goal", "rome")] * 500


def test_one_ambiguous_word_said_over_and_over_does_not_fill_the_memory(trip_model):
    assert trip_model.decode(["nine"] * 1500, nbest=2).words == ("nine",) * 1500


def test_an_open_beam_on_a_wide_lattice_still_ends(trip_model):
    heard = toys.sausage("fly from " + "paris|rome:9|oslo:9|lima:9|to:9|on:9 to " * 6)
    assert trip_model.decode(heard, beam=math.inf).words[:3] == ("fly", "from", "paris")


def test_threads_share_a_fresh_model(trip_model, tmp_path):
    trip_model.save(tmp_path / "model.slufst")
    fresh, lattices = slufst.load(tmp_path / "model.slufst"), list(noisy_lattices(60))
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda heard: fresh.decode(heard, nbest=3), lattices))
    assert together == [trip_model.decode(heard, nbest=3) for heard in lattices]


def test_decode_many_keeps_the_order_and_the_options(trip_model):
    lattices = list(noisy_lattices(10))
    expected = [trip_model.decode(heard, mode="sequential", nbest=2) for heard in lattices]
    assert trip_model.decode_many(iter(lattices), mode="sequential", nbest=2) == expected


def test_a_used_model_can_be_sent_to_another_process(trip_model):
    trip_model.warm_up()
    assert trip_model.stages.symbols.num_symbols() > 1
    assert pickle.loads(pickle.dumps(trip_model)).decode("fly to rome") == trip_model.decode("fly to rome")


@pytest.mark.parametrize("name", ["nights", "seats"])
def test_expect_tells_what_a_bare_number_means(trip_model, name):
    assert toys.meaning(trip_model.decode("two", expect=[name])) == [(name, "2")]
    assert toys.meaning(trip_model.decode(toys.sausage("two|too:1"), expect=name)) == [(name, "2")]


def test_expect_chooses_among_the_words_of_a_lattice(trip_model):
    heard = toys.sausage("rome|monday:2")
    assert "day" not in trip_model.decode(heard).nbest[0].labels
    assert toys.meaning(trip_model.decode(heard, expect=["day"])) == [("day", "monday")]


def test_expect_does_not_overrule_clear_words(trip_model):
    assert toys.meaning(trip_model.decode("i need two seats", expect=["nights"])) == [("seats", "2")]
    assert trip_model.decode("will it snow", expect=["goal"]).concepts == ()


def test_new_entries_are_understood_and_the_original_is_unchanged(trip_model):
    before = trip_model.decode("fly from rome to rain on", nbest=3)
    extended = trip_model.with_entries("goal", ["Ulan Bator", ("rain on the lake", "RTL"), ("oslo", "OSL")])
    for words, value in {"ulan bator": "Ulan Bator", "rain on the lake": "RTL", "oslo": "OSL", "lima": "lima"}.items():
        assert toys.meaning(extended.decode(f"fly from rome to {words}")) == [("origin", "rome"), ("goal", value)]
    assert trip_model.decode("fly from rome to rain on", nbest=3) == before
    assert trip_model.decode("fly from rome to oslo").concepts[1].value == "oslo"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("others", [0, 5000])
def test_a_new_entry_wins_in_a_lattice_without_lm_scores(trip_model, mode, others):
    towns = ["".join(chr(ord("a") + int(digit)) for digit in str(number)) + "ville" for number in range(others)]
    extended = trip_model.with_entries("goal", ["tromso", *towns])
    heard = toys.sausage("fly from rome to trombone|tromso:1", has_lm=False)
    assert trip_model.decode(heard, mode=mode).words[-1] == "trombone"
    assert toys.meaning(extended.decode(heard, mode=mode))[-1] == ("goal", "tromso")


def test_entries_accumulate_and_are_saved(trip_model, tmp_path):
    extended = trip_model.with_entries("goal", [("tromso", "old"), ("bodo", "BOO")]).with_entries(
        "goal", [("tromso", "TOS")]
    )
    extended.with_entries("goal", []).save(tmp_path / "model.slufst")
    model = slufst.load(tmp_path / "model.slufst")
    assert [model.decode(f"fly from rome to {city}").concepts[1].value for city in ("tromso", "bodo")] == ["TOS", "BOO"]


def test_entries_fill_a_grammars_empty_concept(tmp_path):
    rules = "public <contact> = <VOID>; public <intent:call> = call <contact> [now];"
    model = slufst.train(grammars=toys.write_grammar(tmp_path, rules))
    assert model.decode("call ann lee").concepts == ()
    result = model.with_entries("contact", ["Ann Lee", "Bo"]).decode(toys.sausage("call and|ann:1 lee", has_lm=False))
    assert (toys.meaning(result), result.intent) == ([("contact", "Ann Lee")], "call")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"mode": "both"}, "both"),
        ({"nbest": 0}, "nbest"),
        ({"nbest": 2.5}, "nbest"),
        ({"nbest": 10**6, "values": 10**6}, "nbest"),
        ({"beam": -1}, "beam"),
        ({"beam": math.nan}, "beam"),
        ({"fusion": 0.5}, "fusion"),
        ({"lm": "words.arpa"}, "read_lm"),
        ({"expect": ["night"]}, "nights"),
        ({"now": "today"}, "now"),
    ],
)
def test_a_senseless_option_is_named(trip_models, options, named):
    with pytest.raises(UsageError, match=named):
        trip_models["hmm"].decode("two", **options)


def test_other_senseless_calls_are_refused(trip_models):
    model = trip_models["hmm"]
    for call in (lambda: model.decode(None), lambda: model.decode([1, 2]), lambda: model.with_entries("gaol", ["x"])):
        with pytest.raises(UsageError):
            call()


def test_after_warm_up_no_input_waits_for_a_kernel(trip_model):
    trip_model.warm_up()
    kernels = [each for each in gc.get_objects() if type(each).__name__ == "_Kernel"]
    before = [len(each.overloads) for each in kernels]
    text = slufst.Lattice.from_text("to rome 20 2")
    copies = replace(text, acoustic=text.acoustic + 1), pickle.loads(pickle.dumps(text, 4))
    for utterance in ("", text, *copies, toys.sausage("to rome|home")):
        trip_model.decode(utterance, nbest=2, expect=trip_model.concepts.names[0], context=[("ask", "city")])
    assert kernels
    assert [len(each.overloads) for each in kernels] == before
