import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from slufst.cli import main
from slufst.errors import ModelError
from slufst.frames import load_frames, train_frames
from tests.units.voices import card_game, meaning, say, vowel

soundfile = pytest.importorskip("soundfile")


def run(*arguments, status=0):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Recordings, their corpus, and the model that the command line makes of them."""
    home, random = tmp_path_factory.mktemp("speaker"), np.random.default_rng(0)
    with (home / "corpus.jsonl").open("w") as corpus:
        for number, line in enumerate(card_game() * 2):
            soundfile.write(home / f"{number}.wav", say(line["words"], random), 8000)
            labels = {"intent": line["intent"], "concepts": line["concepts"]}
            print(json.dumps({"id": str(number), "audio": f"{number}.wav", **labels}), file=corpus)
    run("frames", "train", home / "corpus.jsonl", "-o", home / "me.slufst")
    return home


@pytest.fixture(scope="module")
def model(home):
    return load_frames(home / "me.slufst")


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda x, noise: x, id="clean"),
        pytest.param(lambda x, noise: x / 30, id="quiet"),
        pytest.param(lambda x, noise: x + 0.005 * noise, id="noise at 20 dB"),
        pytest.param(lambda x, noise: x[1:] - 0.5 * x[:-1], id="another microphone"),
        pytest.param(lambda x, noise: np.pad(x, 24_000), id="long pauses"),
    ],
)
def test_new_recordings_are_understood(model, change):
    random, confidences = np.random.default_rng(1), []
    for line in card_game():
        samples = say(line["words"], random)
        result = model.decode((change(samples, random.standard_normal(len(samples))), 8000))
        assert meaning(result.to_json()) == meaning(line)
        confidences.append(result.confidence)
    assert np.median(confidences) > 0.9


def test_what_is_no_command_has_low_confidence(model):
    random = np.random.default_rng(2)
    noise, whistle = 0.1 * random.standard_normal(8000), 0.3 * np.sin(np.arange(8000) / 2)
    for samples in (noise, noise / 200, whistle, vowel("a", 1, random), say(["ueu", "aoi"], random), noise[:400]):
        assert model.decode((samples, 8000)).confidence < 0.3


def test_an_untrained_word_that_resembles_a_command_has_low_confidence(model):
    random = np.random.default_rng(3)
    for word in ("aio", "eoi", "oeu"):  # each is a card but for its last sound
        assert model.decode((say([word], random), 8000)).confidence < 0.5


def test_the_same_seed_gives_the_same_file(home, tmp_path):
    train_frames(home / "corpus.jsonl").save(tmp_path / "again.slufst")
    assert (tmp_path / "again.slufst").read_bytes() == (home / "me.slufst").read_bytes()


def test_a_damaged_model_is_refused(model, tmp_path):
    phrases = replace(model.phrases, ratios=model.phrases.ratios[:, 1:])
    replace(model, phrases=phrases).save(tmp_path / "bad.slufst")
    with pytest.raises(ModelError, match="do not match"):
        load_frames(tmp_path / "bad.slufst")


def test_decode_reports_bad_recordings_and_goes_on(home, tmp_path):
    speech = say(["two", "ace"], np.random.default_rng(3), rate=44100)
    soundfile.write(tmp_path / "clipped.wav", np.clip(60 * speech, -1, 1), 44100)
    (tmp_path / "empty.wav").touch()
    soundfile.write(tmp_path / "good.flac", np.outer(speech, [1, 0.5]), 44100)
    soundfile.write(tmp_path / "silent.wav", np.zeros(8000), 8000)
    clipped, empty, good, silent = lines_of(
        run("frames", "decode", "-m", home / "me.slufst", tmp_path, "--json", status=1)
    )
    assert all(f"is {line['id']}" in line["error"] for line in (clipped, empty, silent))
    assert (good["id"], *meaning(good)) == ("good", "move_card", {"from": "two", "to": "ace"})
    assert good["slots"]["to"]["ace"] > 0.9
    assert "move_card" in run("frames", "decode", "-m", home / "me.slufst", tmp_path / "good.flac").stdout


def test_formulas_on_the_command_line(home, tmp_path):
    shown = run("frames", "show", "-m", home / "me.slufst").stdout.splitlines()
    assert {"HasAUD(+a, u) => From(+v, u)", "HasAUD(+a, u) => DealCard(u)"} < set(shown)
    (tmp_path / "rules.mln").write_text("!From(ace, u).\n")
    options = "-m", home / "me.slufst", "--formulas", tmp_path / "rules.mln", "--json"
    assert lines_of(run("frames", "decode", home / "0.wav", *options))[0]["slots"]["from"]["ace"] == 0


def test_units_then_frames_step_by_step(home, tmp_path):
    units, frames, strings, lattices = (tmp_path / name for name in ("u.slufst", "f.slufst", "s.jsonl", "lattices"))
    run("units", "train", home, "-o", units, "--units", 12)
    strings.write_text(
        run("units", "decode", "-m", units, home / "corpus.jsonl", "--lattices", lattices, "--json").stdout
    )
    run("frames", "train", strings, "--lattices", lattices, "-o", frames)
    decoded = lines_of(run("frames", "decode", "-m", frames, lattices, "--json"))
    right = [meaning(line) == meaning((card_game() * 2)[int(line["id"])]) for line in decoded]
    assert len(right) == 48
    assert np.mean(right) > 0.9
    assert "trained on words" in run("frames", "decode", "-m", frames, home / "0.wav", status=2).stderr
    assert "holds a UnitModel" in run("frames", "decode", "-m", units, home / "0.wav", status=1).stderr
