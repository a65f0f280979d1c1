"""Recordings that are fit to learn from or to decode."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst._plumbing.files import StrPath
from slufst._plumbing.source import file_id
from slufst.audio import AUDIO_SUFFIXES, mix_down, read_channels, resample
from slufst.corpus.corpus_files import read_corpus
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError, UsageError
from slufst.lattice.reading import input_files

# The telephone band is what every microphone and file has in common.
RATE = 8000
MIN_SECONDS = 0.05
MAX_SECONDS = 60
SILENT_RANGE = 4e-4  # about -74 dB of full scale, either side of zero
MAX_CLIPPED_SHARE = 0.03

type Recording = StrPath | tuple[Floats, int]


def read_recording(recording: Recording) -> Floats:
    """A WAV or FLAC file, or `(samples, rate)`, as mono at `RATE`. InputError if it is silent, empty or clipped."""
    path = recording if isinstance(recording, str | os.PathLike) else None
    channels, rate = _from_memory(recording) if isinstance(recording, tuple) else read_channels(recording)
    if fault := _fault(channels, rate):
        raise InputError(fault, path)
    return resample(mix_down(channels), rate, RATE)


def _from_memory(recording: tuple[Floats, int]) -> tuple[Floats, int]:
    samples, rate = recording if len(recording) == 2 else (None, 0)
    array = np.asarray(samples)
    if array.ndim not in (1, 2) or array.dtype.kind not in "fi" or not np.isfinite(array).all() or rate < 1:
        raise UsageError("a recording is (samples, rate), with finite samples of shape (time,) or (time, channels)")
    full_scale = np.iinfo(array.dtype.name).max + 1 if array.dtype.kind == "i" else 1
    return (array.astype(np.float32) / full_scale).reshape(len(array), -1 if array.size else 1), int(rate)


def _fault(channels: Floats, rate: int) -> str | None:
    seconds = len(channels) / rate
    if seconds < MIN_SECONDS:
        return f"the recording is all but empty: it lasts {1000 * seconds:.0f} ms"
    if seconds > MAX_SECONDS:
        return f"the recording lasts {seconds:.0f} s, and the limit is {MAX_SECONDS} s; cut it into commands"
    loudest = max(channels.T, key=np.ptp)
    if np.ptp(loudest) < SILENT_RANGE:
        return "the recording is silent; check the microphone"
    if (share := _clipped_share(loudest)) > MAX_CLIPPED_SHARE:
        return f"the recording is clipped ({share:.0%} of the sound is cut off); lower the gain and record again"
    return None


def _clipped_share(samples: Floats) -> float:
    """The share of the sound, pauses aside, that stays flat at its highest or lowest value."""
    low, high = samples.min(), samples.max()
    flat = (samples[1:] == samples[:-1]) & ((samples[1:] == low) | (samples[1:] == high))
    sound = np.abs(samples[1:] - samples.mean()) > (high - low) / 50
    return float((flat & sound).sum() / max(sound.sum(), 1))


def scan_recordings(inputs: Iterable[StrPath]) -> Iterator[Utterance | InputError]:
    """The recordings that files, folders and corpora name, with their ids; in the place of a bad input, its error.

    A corpus is a `.jsonl` or `.json` file, or `-`. The recordings themselves are not read.
    """
    for given in inputs:
        try:
            yield from utterances_in(os.fspath(given))
        except InputError as error:
            yield InputError(error.cause, error.path or given, error.line, file_id(given))


def recordings_of(utterances: Iterable[Utterance]) -> list[str]:
    """The path of each utterance's recording, or InputError if one has none."""
    paths = []
    for utterance in utterances:
        if not utterance.audio:
            raise InputError(f'utterance {utterance.id} has no "audio", and this needs a recording', id=utterance.id)
        paths.append(utterance.audio)
    return paths


def utterances_in(path: str) -> list[Utterance]:
    """One for each recording that a file, a folder or a corpus names."""
    if path == "-" or path.lower().removesuffix(".gz").endswith((".jsonl", ".json")):
        return read_corpus(path)
    files = [path]
    if Path(path).is_dir():
        files = [file for file in input_files(path) if file != path and file.lower().endswith(AUDIO_SUFFIXES)]
        if not files:
            raise InputError("the folder holds no WAV or FLAC file; its subfolders are not searched", path)
    return [Utterance(file_id(file), (), audio=file) for file in files]
