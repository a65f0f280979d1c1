import json
import math
import random

import numpy as np
import pytest
from click.testing import CliRunner

import slufst
from slufst.cli import main
from tests.ctc.spoken import LETTERS, frames, spelled
from tests.toys import ROOT, corpus, meaning, trips, write_grammar

TWO_LATTES = [("count", "2"), ("drink", "latte")]


def in_pieces(line):
    tokens = sorted({rival.partition(":")[0] for slot in line.split() for rival in slot.split("/")} | {"<blk>"})
    return slufst.Posteriors(frames(line, tokens), tokens)


@pytest.mark.parametrize("mode", ["integrated", "sequential"])
def test_the_vocabulary_mends_the_greedy_text(model, mode):
    posteriors = spelled("i want two latte", "i want too lotte")
    assert posteriors.text == "i want too lotte"
    assert meaning(model.decode(posteriors, mode=mode)) == TWO_LATTES


def test_a_corpus_model_takes_posteriors_too(trip_model):
    result = trip_model.decode(spelled("fly from paris to oslo", "fly from paros to uslo"))
    assert (result.intent, meaning(result)) == ("book", [("origin", "paris"), ("goal", "oslo")])


def test_a_model_of_format_1_takes_posteriors():
    saved = slufst.load(ROOT / "tests/formats/1/crf.slufst")
    assert meaning(saved.decode(spelled("fly from paris to rome"))) == meaning(saved.decode("fly from paris to rome"))


def test_rivals_fill_the_nbest_and_lower_the_confidence(model):
    clear = model.decode(in_pieces("▁two ▁latte"))
    result = model.decode(in_pieces("▁two ▁latte/▁mocha:0.5"), nbest=2, values=2)
    assert [reading.concepts[1].value for reading in result.nbest[0].readings] == ["latte", "mocha"]
    assert result.confidence < 0.8 < 0.95 < clear.confidence


def test_concepts_have_times_given_the_frame_length(model):
    found = model.decode(spelled("two latte", frame_seconds=0.02)).concepts
    assert [(each.start_time, each.end_time) for each in found] == [(0.02, 0.12), (0.18, 0.36)]
    assert model.decode(spelled("two latte")).concepts[0].start_time is None


@pytest.mark.parametrize("count", [1, 20_000])
def test_a_name_is_heard_as_soon_as_it_is_added(model, count):
    rng = random.Random(0)
    others = ["".join(rng.choices("bdgklmnprstz", k=2)) + "".join(rng.choices("aeioulrn", k=5)) for _ in range(count)]
    larger = model.with_entries("name", ["Zbigniew", *others])
    assert meaning(larger.decode(spelled("two latte for zbigniew", "two latte for spigniew")))[2] == (
        "name",
        "Zbigniew",
    )


def test_free_text_comes_through_as_spoken(model):
    assert meaning(model.decode(spelled("write down buy paper cups"))) == [("note", "buy paper cups")]


def test_other_speech_is_not_forced_into_the_domain(model):
    result = model.decode(spelled("which flights leave atlanta after lunch"))
    assert (" ".join(result.words), result.concepts) == ("which flights leave atlanta after lunch", ())


def test_a_word_that_nothing_explains_stays_and_lowers_the_confidence(model):
    result = model.decode(spelled("two latte for grzywacz"))
    assert result.words[-1] == "grzywacz" and result.unexplained
    assert result.confidence < model.decode(spelled("two latte for anna")).confidence - 0.1


@pytest.mark.parametrize(
    ("line", "words", "expected"),
    [
        ("▁Two ▁La tte .", "Two Latte", TWO_LATTES),
        ("two la ##tte", "two latte", TWO_LATTES),
        ("▁two , ▁Caf é ▁no ir !", "two Café noir", [("count", "2"), ("drink", "café noir")]),
        ("▁two ▁green - tea", "two green tea", [("count", "2"), ("drink", "green tea")]),
        ("▁2 5 ▁latte", "25 latte", [("count", "25"), ("drink", "latte")]),
        ("▁1 , 2 0 0 ▁latte", "1,200 latte", [("count", "1200"), ("drink", "latte")]),
        ("▁two ▁um ▁latte", "two um latte", TWO_LATTES),
    ],
)
def test_case_accents_punctuation_and_figures_are_tokens_like_any_other(model, line, words, expected):
    result = model.decode(in_pieces(line))
    assert (" ".join(result.words), meaning(result)) == (words, expected)


@pytest.mark.parametrize(
    ("language", "rules", "line", "value"),
    [
        ("fr", "je veux l'<thing>; public <thing> = hôtel | eau", "▁je ▁veux ▁l ' h au/ô:2 tel", "hôtel"),
        ("de", "zur <thing>; public <thing> = straße | tür", "▁zur ▁Stra s/ß:1 e", "straße"),
        ("ru", "включи <thing>; public <thing> = чайник | свет", "▁вклю чи ▁ча и/й:2 ник", "чайник"),
        ("zh", "打开 <thing>; public <thing> = 电灯 | 风扇", "打 开 店/电:2 灯", "电灯"),
    ],
)
def test_other_languages_and_scripts(tmp_path, language, rules, line, value):
    path = write_grammar(tmp_path, f"public <intent:ask> = {rules};", f"#JSGF V1.0 UTF-8 {language};")
    assert meaning(slufst.train(grammars=[path]).decode(in_pieces(line))) == [("thing", value)]


@pytest.mark.parametrize("length", [0, 50])
def test_silence_has_no_words(model, length):
    assert model.decode(slufst.Posteriors(np.eye(32)[[0] * length], LETTERS)).words == ()


@pytest.mark.parametrize("beam", [0.0, 3.0, math.inf])
def test_any_beam_finds_clear_speech(model, beam):
    assert meaning(model.decode(spelled("two latte"), beam=beam)) == TWO_LATTES


def test_a_fused_lm_breaks_a_tie(model, tmp_path):
    for likely, other in (("latte", "mocha"), ("mocha", "latte")):
        arpa = f"\\data\\\nngram 1=5\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 two\n-0.3 {likely}\n-4 {other}\n\\end\\\n"
        (tmp_path / "lm.arpa").write_text(arpa)
        result = model.decode(in_pieces("▁two ▁latte/▁mocha:0"), lm=slufst.read_lm(tmp_path / "lm.arpa"))
        assert result.words == ("two", likely)


def test_decode_many_keeps_ids_across_processes(model):
    results = model.decode_many([spelled("two latte", id=str(rank)) for rank in range(4)], jobs=2)
    assert [(result.id, meaning(result)) for result in results] == [(str(rank), TWO_LATTES) for rank in range(4)]


def test_dev_posteriors_tune_weights_and_curves_of_their_own():
    dev = corpus(*[f"book | fly from [{city}](origin) to [oslo](goal)" for city in ("rome", "lima") * 4], prefix="d")
    heard = [spelled(" ".join(line.words), "fly from lima to oslo", id=line.id) for line in dev]
    plain, tuned = (slufst.train(trips(), dev=dev, lattices=each, tagger="hmm") for each in ((), heard))
    assert tuned.calibration("integrated", "CTC") != plain.calibration("integrated", "CTC")
    assert tuned.weights_for("integrated", "CTC").acoustic < plain.weights_for("integrated", "CTC").acoustic
    assert (tuned.weights["integrated"], tuned.calibration("integrated")) == (
        plain.weights["integrated"], plain.calibration("integrated"),
    )  # fmt: skip


def test_the_commands_take_a_folder_of_posteriors(model, grammar, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model")
    (tmp_path / "heard").mkdir()
    (tmp_path / "table.json").write_text(json.dumps(LETTERS))
    (tmp_path / "dev.jsonl").write_text(
        json.dumps({"id": "a", "concepts": [{"concept": name, "value": value} for name, value in TWO_LATTES]})
    )
    np.save("heard/a.npy", spelled("two latte", "two lotte").log_probabilities)

    def run(command):
        result = CliRunner().invoke(main, [*command.split(), "--tokens", "table.json"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    assert json.loads(run("decode heard -m model --json --frame-seconds 0.02"))["concepts"][1]["end_time"] == 0.36
    assert "W=latte" in run("lattice convert heard/a.npy -m model")
    assert "latte" in run("lattice draw heard/a.npy -m model")
    assert json.loads(run("compare heard -m model --reference dev.jsonl --json").splitlines()[1])["cer"] == 0
    run(f"train --grammar {grammar} --dev dev.jsonl --lattices heard -o tuned")
    assert "integrated with CTC" in slufst.load("tuned").weights
