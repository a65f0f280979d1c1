"""From samples to feature vectors that change little with level, pauses, microphone and noise."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct, rfft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst.units.recording import RATE

HOP, WINDOW, FFT_SIZE = 80, 200, 256
BANDS, CEPSTRA = 24, 13
CONTEXT = (-4, -2, 0, 2, 4)
DIMENSIONS = CEPSTRA * len(CONTEXT)

_PADDING = 10  # frames of silence around a recording, so that a tightly cut word has edges like any other
_MARGIN = 8  # frames kept around speech, for the weak consonants that energy misses
_FLOOR = 1e-5  # of the speech level; below it, digital silence and a quiet room are alike
_MEAN_SHARE = 0.5  # the mean cepstrum of a short command is half microphone, half the words themselves
_SNR_RANGE_DB = (10, 30)
_RIPPLE_DB = (3.0, 2.0, 1.5, 1.0)  # spread of a microphone's response, from its tilt to finer ripples


class Speech(NamedTuple):
    """The frames of a recording, less its pauses. `features` is (frames, DIMENSIONS); `times` are their starts."""

    features: Floats
    times: Floats


def analyse(samples: Floats) -> Speech:
    """The features of mono samples at `RATE`."""
    bands = _band_powers(_spectrum(samples))
    frames = _speech_frames(bands)
    starts = (frames - _PADDING) * HOP + (WINDOW - HOP) // 2
    return Speech(_features(bands, frames), starts.clip(0, len(samples) - HOP) / RATE)


def analyse_augmented(samples: Floats, count: int, random: np.random.Generator) -> Floats:
    """The features as recorded, then with `count` random microphones and noises: (1 + count, frames, DIMENSIONS).

    All copies keep the same frames, so that what is learned about a clean frame holds for its copies.
    """
    spectrum = _spectrum(samples)
    bands = _band_powers(spectrum)
    frames = _speech_frames(bands)
    energy = bands.sum(1)
    level = energy[energy > energy.max() / 300].mean()
    noise = _spectrum(random.standard_normal(len(samples), np.float32))
    copies = [bands]
    for number in range(count):
        slope = random.uniform() * (number % 2)  # white noise, or anything up to brown
        coloured = noise * (1 + _frequencies() / 300) ** -slope
        snr = 10 ** (random.uniform(*_SNR_RANGE_DB) / 10)
        gain = 0.0 if number % 4 == 3 else float(np.sqrt(level / snr / _band_powers(coloured).sum(1).mean()))
        copies.append(_band_powers(spectrum + gain * coloured) * _microphone(random))
    return np.stack([_features(copy, frames) for copy in copies])


def _microphone(random: np.random.Generator) -> Floats:
    ripples = np.cos(np.outer(np.linspace(0, np.pi, BANDS), 1 + np.arange(len(_RIPPLE_DB))))
    return np.asarray(10 ** (ripples @ random.normal(0, _RIPPLE_DB) / 10), np.float32)


def _spectrum(samples: Floats) -> Records:
    windows = sliding_window_view(np.pad(samples, _PADDING * HOP, "edge"), WINDOW)[::HOP]
    taper = np.hanning(WINDOW + 2)[1:-1].astype(np.float32)
    return np.asarray(rfft((windows - windows.mean(1, keepdims=True)) * taper, FFT_SIZE))


def _band_powers(spectrum: Records) -> Floats:
    return np.asarray((spectrum.real**2 + spectrum.imag**2) @ _filters() + 1e-20)


def _frequencies() -> Floats:
    return np.linspace(0, RATE / 2, FFT_SIZE // 2 + 1, dtype=np.float32)


@functools.cache
def _filters() -> Floats:
    """Triangles, evenly spaced in mel from 100 to 3800 Hz: (frequencies, BANDS)."""
    corners = np.geomspace(700 + 100, 700 + 3800, BANDS + 2) - 700
    triangles = [np.interp(_frequencies(), corners[band : band + 3], (0, 1, 0)) for band in range(BANDS)]
    return np.array(triangles, np.float32).T


def _background(energy: Floats) -> float:
    return max(float(np.percentile(energy[_PADDING:-_PADDING], 10)), 0.0)


def _speech_frames(bands: Floats) -> Ints:
    """Frames near one that stands 4 dB above the background and within 35 dB of the peak."""
    energy = uniform_filter1d(bands.sum(1), 3)
    peak = energy.max()
    # A recording with no pause has speech as its background level, so the threshold is capped.
    threshold = np.clip(2.5 * _background(energy), peak / 3000, peak / 30)
    return np.flatnonzero(maximum_filter1d(energy >= threshold, 2 * _MARGIN + 1))


def _features(bands: Floats, frames: Ints) -> Floats:
    cepstra = uniform_filter1d(_cepstra(bands), 3, axis=0)
    return np.asarray(cepstra[np.add.outer(frames, CONTEXT).clip(0, len(bands) - 1)].reshape(len(frames), -1))


def _cepstra(bands: Floats) -> Floats:
    energy = uniform_filter1d(bands.sum(1), 5)
    peak, background = energy.max(), _background(energy)
    noise = bands[_PADDING:-_PADDING][energy[_PADDING:-_PADDING] <= 1.5 * background + 1e-9 * peak].mean(0)
    denoised = np.maximum(bands - noise * min(1, peak / 100 / noise.sum()), bands / 10)
    # Each word sets its own level, but a pause is never raised to the level of speech.
    level = uniform_filter1d(maximum_filter1d(energy, 61), 21).clip(np.clip(100 * background, peak / 100, peak))
    white = _filters().sum(0) / _filters().sum()
    cepstra = dct(np.log(denoised / level[:, None] + _FLOOR * white), norm="ortho")[:, :CEPSTRA]
    cepstra[:, 1:] -= _MEAN_SHARE * cepstra[energy >= peak / 30, 1:].mean(0)
    return np.asarray(cepstra, np.float32)
