import numpy as np
import pytest

from slufst.errors import InputError, UsageError
from slufst.units.cepstra import analyse
from slufst.units.recording import read_recording, scan_recordings
from tests.units.voices import say

SPEECH = say(["ace"], np.random.default_rng(0))


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.zeros(8000), "silent"),
        (np.full(8000, 0.2), "silent"),
        (np.random.default_rng(0).integers(-1, 2, 8000).astype(np.int16), "silent"),
        (np.zeros(0), "empty"),
        (SPEECH[:100], "empty"),
        (np.clip(50 * SPEECH, -1, 1), "clipped"),
        (np.clip(50 * np.pad(SPEECH, 80_000), -1, 1) / 3, "clipped"),
        (np.tile(SPEECH, 200), "limit is 60 s"),
    ],
)
def test_unfit_recordings_are_refused(samples, cause):
    with pytest.raises(InputError, match=cause):
        read_recording((samples, 8000))


@pytest.mark.parametrize("samples", [SPEECH / 100, np.clip(1.1 * SPEECH / SPEECH.max(), -1, 1)])
def test_quiet_or_barely_clipped_speech_is_fit(samples):
    np.testing.assert_array_equal(read_recording((samples, 8000)), samples)


def test_integer_samples_are_scaled():
    np.testing.assert_allclose(read_recording(((SPEECH * 32768).astype(np.int16), 8000)), SPEECH, atol=1e-4)


@pytest.mark.parametrize("recording", [(SPEECH,), (SPEECH, 0), (SPEECH * np.nan, 8000), ("ace", "two")])
def test_what_is_no_recording_is_refused(recording):
    with pytest.raises(UsageError, match="samples, rate"):
        read_recording(recording)


def test_features_ignore_level_offset_and_pauses():
    plain = analyse(np.pad(SPEECH, 800))
    moved = analyse(np.pad(SPEECH, 8800) / 20 + np.float32(0.01))
    np.testing.assert_allclose(moved.features, plain.features, atol=0.01)
    np.testing.assert_allclose(moved.times, plain.times + 1)


def test_inputs_are_files_folders_and_corpora(tmp_path):
    for name in ("take_10.wav", "take_2.FLAC", "notes.txt", "._take_2.wav"):
        (tmp_path / name).touch()
    (tmp_path / "none").mkdir()
    (tmp_path / "list.jsonl").write_text('{"id": "first", "audio": "take_10.wav"}')
    *found, error = scan_recordings([tmp_path, tmp_path / "list.jsonl", tmp_path / "none"])
    assert [item.id for item in found] == ["take_2", "take_10", "first"]
    assert found[2].audio == found[1].audio
    assert error.id == "none"
    assert "holds no WAV or FLAC" in error.cause
