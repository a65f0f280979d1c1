"""Unit discovery: cut speech into segments, cluster the segments, then train an HMM for each cluster, iterating."""

import os
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.linalg import eigh
from scipy.ndimage import maximum_filter1d
from scipy.sparse import csr_array

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.files import StrPath
from slufst.errors import InputError, UsageError
from slufst.progress import track
from slufst.units.cepstra import CEPSTRA, CONTEXT, HOP, analyse_augmented
from slufst.units.codebook import STATES, Codebook
from slufst.units.recording import RATE, Recording, read_recording, recordings_of, utterances_in
from slufst.units.unit_model import UnitModel

UNITS = 32
MAX_UNITS = 500
CODEBOOKS = 4
AUGMENTED_COPIES = 4
MAX_MINUTES = 60
MAX_FRAMES = 100_000  # units come from a quarter of an hour at most; more would change little

_LISTED_FAULTS = 5
_SEGMENT_FRAMES = 7  # a boundary is the greatest spectral change in a window this long
_CLUSTERING_PASSES = 8
_REALIGNMENTS = 2
_PROJECTED_DIMENSIONS = 32
_RIDGE = 0.02
_POOLED_VARIANCE_SHARE = 0.5
_POOLED_VARIANCE_FRAMES = 10


def train_units(recordings: StrPath | Iterable[Recording], units: int = UNITS, seed: int = 0) -> UnitModel:
    """Discover acoustic units in one speaker's recordings: a list, a folder or a corpus. No labels are needed."""
    if not 2 <= units <= MAX_UNITS:
        raise UsageError(f"the number of units must be from 2 to {MAX_UNITS}, not {units}")
    if isinstance(recordings, str | os.PathLike):
        recordings = recordings_of(utterances_in(os.fspath(recordings)))
    random = np.random.default_rng(seed)
    return discover(enrol(recordings, random), random, units)


def enrol(recordings: Iterable[Recording], random: np.random.Generator) -> list[Floats]:
    """The features of each recording, clean and then augmented. Unfit recordings are named in one error."""
    enrolled, faults, frames = [], [], 0
    for recording in track(recordings, "Reading recordings"):
        try:
            enrolled.append(analyse_augmented(read_recording(recording), AUGMENTED_COPIES, random))
            frames += enrolled[-1].shape[1]
        except InputError as fault:
            faults.append(fault)
        if frames * HOP > 60 * MAX_MINUTES * RATE:
            raise InputError(
                f"the recordings hold more than the limit of {MAX_MINUTES} minutes of speech, pauses aside"
            )
    if len(faults) > 1:
        listed = ". ".join(map(str, faults[:_LISTED_FAULTS])) + ". ..." * (len(faults) > _LISTED_FAULTS)
        raise InputError(f"{len(faults)} recordings cannot be used. {listed}")
    if faults:
        raise faults[0]
    return enrolled


def discover(enrolled: Sequence[Floats], random: np.random.Generator, units: int = UNITS) -> UnitModel:
    """Several codebooks from different random starts. Their errors differ, so together they lose less."""
    if not enrolled:
        raise InputError("there are no recordings to learn from")
    shuffled = [enrolled[index] for index in random.permutation(len(enrolled))]
    enough = np.searchsorted(np.cumsum([copies.shape[1] for copies in shuffled]), MAX_FRAMES) + 1
    copies = np.concatenate(shuffled[:enough], axis=1)
    centre = copies.mean((0, 1), dtype=np.float64).astype(np.float32)
    copies -= centre
    bounds = segment(copies[0])
    codebooks = []
    for _ in track(range(CODEBOOKS), "Discovering units"):
        labels = _cluster(_segment_vectors(copies[0], bounds), units, random)
        codebook = _estimate(copies, _flat_alignment(labels, bounds), units)
        for _ in range(_REALIGNMENTS):
            codebook = _estimate(copies, codebook.align(copies[0]), units)
        codebooks.append(codebook)
    return UnitModel(centre, tuple(codebooks))


def segment(features: Floats) -> Ints:
    """Where segments start, and where the last ends: at the peaks of spectral change."""
    change = np.linalg.norm(_cepstra(features, 1) - _cepstra(features, -1), axis=1)
    peaks = np.flatnonzero((change == maximum_filter1d(change, _SEGMENT_FRAMES)) & (change > 0))
    return np.union1d(peaks, (0, len(features)))


def _cepstra(features: Floats, neighbour: int) -> Floats:
    return features.reshape(len(features), len(CONTEXT), CEPSTRA)[:, len(CONTEXT) // 2 + neighbour]


def _segment_vectors(features: Floats, bounds: Ints) -> Floats:
    """Each segment as its cepstra at STATES points, so that segments of any length can be compared."""
    cepstra = _cepstra(features, 0)
    points = bounds[:-1, None] + np.outer(np.diff(bounds), 2 * np.arange(STATES) + 1) // (2 * STATES)
    return np.asarray((cepstra / np.sqrt(cepstra.std(0) + 1e-6))[points].reshape(len(points), -1))


def _cluster(points: Floats, clusters: int, random: np.random.Generator) -> Ints:
    """k-means++. Unlike SciPy's, it takes fewer distinct points than clusters, as a few short recordings give."""
    centres = points[random.integers(len(points), size=clusters)]
    distances = np.full(len(points), np.inf)
    for cluster in range(1, clusters):
        distances = np.minimum(distances, ((points - centres[cluster - 1]) ** 2).sum(1) + 1e-9)
        centres[cluster] = random.choice(points, p=distances / distances.sum())
    for _ in range(_CLUSTERING_PASSES):
        labels: Ints = (points @ centres.T - (centres**2).sum(1) / 2).argmax(1)
        centres = _averager(labels, clusters) @ points
    return labels


def _flat_alignment(labels: Ints, bounds: Ints) -> Ints:
    """The state of each frame, if each segment gives its unit's states equal time."""
    lengths = np.diff(bounds)
    segments = np.repeat(np.arange(len(lengths)), lengths)
    return np.asarray(
        STATES * labels[segments] + STATES * (np.arange(bounds[-1]) - bounds[segments]) // lengths[segments]
    )


def _averager(labels: Ints, size: int) -> csr_array:
    """The matrix that turns one row an item into the mean row of each label."""
    shares = (1 / np.bincount(labels)[labels]).astype(np.float32)
    return csr_array((shares, (labels, np.arange(len(labels)))), shape=(size, len(labels)))


def _estimate(copies: Floats, states: Ints, units: int) -> Codebook:
    """Gaussians in the directions that best tell the states apart.

    The degraded copies of a frame are labelled with its state, so linear discriminant analysis finds the directions
    that noise and microphones disturb least.
    """
    frames = copies.reshape(-1, copies.shape[-1])
    counts = np.bincount(states, minlength=STATES * units)
    shares = counts / len(states)
    average = _averager(np.tile(states, len(copies)), len(counts))
    means = average @ frames
    between = (means.T * shares) @ means
    within = frames.T @ frames / len(frames) - between
    within += np.eye(len(within)) * (_RIDGE * within.diagonal().mean() + 1e-3)
    projection = eigh(between, within)[1][:, -_PROJECTED_DIMENSIONS:].astype(np.float32)
    means = means @ projection
    variances = (average @ (frames @ projection) ** 2 - means**2).clip(1e-2)
    own_share = ((1 - _POOLED_VARIANCE_SHARE) * counts / (counts + _POOLED_VARIANCE_FRAMES))[:, None]
    variances = own_share * variances + (1 - own_share) * (shares @ variances)
    return Codebook(projection, means, variances.astype(np.float32), counts)
