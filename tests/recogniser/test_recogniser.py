import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import slufst
from slufst.errors import InputError, UsageError
from slufst.recogniser import Recogniser

pocketsphinx = pytest.importorskip("pocketsphinx")
soundfile = pytest.importorskip("soundfile")


@pytest.fixture(scope="module")
def model():
    return slufst.load("hotel-en").with_entries("city", ["Albuquerque", "Qzxville"])


@pytest.fixture(scope="module")
def recogniser(model):
    return Recogniser(model)


@pytest.mark.skipif(not shutil.which("flite"), reason="needs flite")
@pytest.mark.parametrize("rate", [16000, 44100])
def test_speech_is_heard_with_the_words_of_a_new_list(model, recogniser, tmp_path, rate):
    from slufst.audio import read_audio

    subprocess.run(["flite", "-voice", "slt", "-t", "two nights in albuquerque", "-o", tmp_path / "a.wav"], check=True)
    soundfile.write(tmp_path / "order.flac", read_audio(tmp_path / "a.wav", rate), rate)
    result = model.decode(recogniser.recognise(tmp_path / "order.flac"))
    assert result.id == "order"
    assert [concept[:2] for concept in result.concepts] == [("nights", "2"), ("city", "Albuquerque")]


@pytest.mark.parametrize("samples", [np.zeros(8000), np.full(20, 0.1)])
def test_silence_is_an_empty_lattice(model, recogniser, tmp_path, samples):
    soundfile.write(tmp_path / "quiet.wav", samples, 8000)
    assert model.decode(recogniser.recognise(tmp_path / "quiet.wav")).words == ()


def test_words_without_a_pronunciation_are_listed(recogniser):
    assert "qzxville" in recogniser.missing_words and "hotel" not in recogniser.missing_words


def test_an_unfit_acoustic_model_or_dictionary_is_named(model, tmp_path):
    with pytest.raises(UsageError, match="'fr'"):
        Recogniser(slufst.load("hotel-fr"))
    with pytest.raises(InputError, match="mdef"):
        Recogniser(model, acoustic_model=tmp_path)
    Path(tmp_path, "other.dict").write_text("hotel oo tt ai ll\n")
    with pytest.raises(InputError, match="none of the model's words"):
        Recogniser(model, dictionary=tmp_path / "other.dict")
