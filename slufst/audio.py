"""Reading recordings."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst._plumbing.files import StrPath
from slufst.errors import InputError, require

AUDIO_SUFFIXES = (".wav", ".flac")
MAX_SECONDS = 600
MAX_SAMPLES = 1 << 27
# Odd rates are approximated to within 0.1%, which keeps the resampling filter short.
_MAX_RATIO_DENOMINATOR = 1000
_MAX_HEADROOM = 16.0  # 24 dB over full scale; on the 16-bit scale, such a peak would be silence


def read_audio(path: StrPath, rate: int) -> Floats:
    """A WAV or FLAC file as one channel of float32 samples at `rate` Hz, with full scale at 1."""
    samples, own_rate = read_channels(path)
    return resample(mix_down(samples), own_rate, rate)


def read_channels(path: StrPath) -> tuple[Floats, int]:
    """The file's own samples, shape (time, channels), and their rate."""
    soundfile = require("soundfile", "audio")
    try:
        if Path(path).stat().st_size == 0:
            raise InputError("the file is empty", path)
        with Path(path).open("rb") as file, soundfile.SoundFile(file) as sound:
            limit = min(MAX_SECONDS * sound.samplerate, MAX_SAMPLES // sound.channels)
            samples, rate = sound.read(limit + 1, dtype="float32", always_2d=True), int(sound.samplerate)
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from error
    except soundfile.LibsndfileError as error:
        raise InputError(f"not a readable WAV or FLAC recording ({error.error_string.rstrip('.')})", path) from error
    if len(samples) > limit:
        raise InputError(f"the recording is longer than {limit // rate} s; cut it into utterances", path)
    if not len(samples):
        raise InputError("the recording is empty", path)
    if not np.isfinite(samples).all():
        raise InputError("the recording holds samples that are not numbers", path)
    return _within_full_scale(samples), rate


def _within_full_scale(samples: Floats) -> Floats:
    """Some programs save floats on the scale of 16, 24 or 32-bit integers, and an editor's may go a little past 1."""
    peak = float(np.abs(samples).max())
    scales = (1.0, peak) if peak <= _MAX_HEADROOM else (2.0**15, 2.0**23, 2.0**31, peak)
    return samples / np.float32(next(scale for scale in scales if scale >= peak))


def mix_down(samples: Floats) -> Floats:
    """The mean of the channels. One wired in opposite phase to the loudest is inverted, or the two would cancel."""
    covariance = np.atleast_2d(np.cov(samples.T, bias=True)) if len(samples) > 1 else np.eye(samples.shape[1])
    signs = np.where(covariance[covariance.diagonal().argmax()] < 0, -1, 1)
    return samples @ (signs / len(signs)).astype(np.float32)


def resample(samples: Floats, old_rate: int, new_rate: int) -> Floats:
    """`samples` at another rate, as float32."""
    if old_rate == new_rate:
        return samples.astype(np.float32, copy=False)
    from scipy.signal import resample_poly  # a second to import, so only when needed

    ratio = max(Fraction(new_rate, old_rate), Fraction(1, _MAX_RATIO_DENOMINATOR))
    ratio = ratio.limit_denominator(_MAX_RATIO_DENOMINATOR)
    return np.asarray(resample_poly(samples, ratio.numerator, ratio.denominator), np.float32)
