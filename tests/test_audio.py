import numpy as np
import pytest

from slufst import audio
from slufst.audio import read_audio
from slufst.errors import InputError

soundfile = pytest.importorskip("soundfile")


def tone(rate):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate // 2) / rate)


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 44100, 96000])
@pytest.mark.parametrize(
    ("name", "subtype", "channels"),
    [("a.wav", "PCM_16", [1]), ("a.flac", "PCM_24", [1, 1]), ("a.WAV", "FLOAT", [1, -1]), ("a.wav", "PCM_U8", [2, 0])],
)
def test_any_rate_width_and_wiring_gives_the_same_sound(tmp_path, rate, name, subtype, channels):
    soundfile.write(tmp_path / name, np.outer(tone(rate), channels), rate, subtype)
    samples = read_audio(tmp_path / name, 16000)
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(8000, abs=1)
    np.testing.assert_allclose(samples[100:7900], tone(16000)[100:7900], atol=0.01)


def test_bad_files_are_named_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "MAX_SECONDS", 1)
    (tmp_path / "zero.wav").touch()
    (tmp_path / "text.wav").write_text("hello")
    soundfile.write(tmp_path / "header.wav", np.zeros(0), 8000)
    soundfile.write(tmp_path / "long.flac", np.zeros(8001), 8000)
    soundfile.write(tmp_path / "nan.wav", np.full(9, np.nan), 8000, "FLOAT")
    causes = {"zero.wav": "empty", "text.wav": "not a readable", "header.wav": "empty", "long.flac": "longer than 1 s"}
    for name, cause in (causes | {"nan.wav": "not numbers", "gone.wav": "No such file"}).items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_audio(tmp_path / name, 8000)


@pytest.mark.parametrize(("scale", "gain"), [(2**15, 1), (2**23, 1), (2**31, 1), (3, 2)])
def test_floats_on_another_scale_are_not_clipped(tmp_path, scale, gain):
    soundfile.write(tmp_path / "a.wav", scale * tone(16000), 16000, "FLOAT")
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav", 16000), gain * tone(16000), atol=1e-3)
