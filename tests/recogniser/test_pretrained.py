import json

import numpy as np
import pytest
from click.testing import CliRunner

import slufst
from slufst.cli import main
from slufst.errors import ModelError, UsageError
from slufst.recogniser import CtcRecogniser
from tests.toys import ROOT

pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
soundfile = pytest.importorskip("soundfile")

PRETRAINED = "facebook/wav2vec2-base-960h"
EXAMPLE = ROOT / "examples/posteriors"
TINY = {
    "vocab_size": 4, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16,
    "conv_dim": [4] * 7, "pad_token_id": 3,
}  # fmt: skip


def save_tiny(folder, network=transformers.Wav2Vec2ForCTC):
    """An untrained model, whose blank has an unusual name."""
    (folder / "vocab.json").write_text('{"a": 0, "|": 1, "<unk>": 2, "~": 3}')
    transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json"), pad_token="~").save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    network(transformers.Wav2Vec2Config(**TINY)).save_pretrained(folder)


def test_a_pretrained_model_hears_the_example(tmp_path):
    try:
        recogniser = CtcRecogniser(PRETRAINED)
    except ModelError as error:
        pytest.skip(str(error))
    posteriors = recogniser.recognise(EXAMPLE / "order.flac")
    assert (posteriors.id, posteriors.frame_seconds) == ("order", 0.02)
    stored = next(slufst.read_posteriors(EXAMPLE / "order.npy"))
    assert np.exp(posteriors.log_probabilities) == pytest.approx(np.exp(stored.log_probabilities), abs=0.02)

    slufst.train(grammars=[EXAMPLE / "pizza.gram"]).save(tmp_path / "model")
    arguments = ["decode", str(EXAMPLE / "order.flac"), "-m", str(tmp_path / "model"), "--asr", PRETRAINED, "--json"]
    line = json.loads(CliRunner().invoke(main, arguments, catch_exceptions=False).stdout)
    assert line["words"] == list(slufst.load(tmp_path / "model").decode(stored).words)


def test_a_recording_of_any_length_gives_its_frames(tmp_path):
    save_tiny(tmp_path)
    recogniser = CtcRecogniser(tmp_path)
    assert list(recogniser.tokens) == ["a", "|", "<unk>", "<blank>"]
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 50 * 8000)
    for samples, frames in ((noise, 2499), (noise[:10], 23), (0 * noise[:800], 0)):
        soundfile.write(tmp_path / "noise.wav", samples, 8000)
        assert len(recogniser.recognise(tmp_path / "noise.wav").log_probabilities) == frames


def test_code_in_a_models_folder_is_never_run(tmp_path):
    save_tiny(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForCTC": "own.Model"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match="slufst never runs"):
        CtcRecogniser(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_model_that_cannot_recognise_is_refused(tmp_path):
    with pytest.raises(ModelError, match="no such folder"):
        CtcRecogniser(tmp_path / "missing")
    save_tiny(tmp_path, transformers.Wav2Vec2Model)
    with pytest.raises(ModelError, match="no CTC head"):
        CtcRecogniser(tmp_path)
    transformers.WhisperConfig().save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="whisper is not a CTC model"):
        CtcRecogniser(tmp_path)


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(tmp_path, device):
    save_tiny(tmp_path)
    with pytest.raises(UsageError, match=f"cannot use the device '{device}'"):
        CtcRecogniser(tmp_path, device)
