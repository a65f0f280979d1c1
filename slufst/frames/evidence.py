"""What was heard, in the one form that the network takes: a sequence of steps, each a distribution over symbols."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import kernel
from slufst.errors import InputError
from slufst.languages.normalise import pieces
from slufst.lattice.lattice import Lattice
from slufst.units.unit_model import UnitModel

POSITIONS = 5
FRAMES_PER_STEP = 2
SPEECH_SHARPNESS = 0.6
MAX_STEPS = 3100


class Observations(NamedTuple):
    """`counts` is (streams, steps, symbols): how often each symbol is expected at each step.

    Speech has a stream for each codebook, whose states are its symbols. `sharpness` scales the log likelihoods,
    since neighbouring steps of speech are not independent.
    """

    counts: Floats
    sharpness: float = 1.0

    @property
    def steps(self) -> int:
        return int(self.counts.shape[1])

    def features(self) -> Floats:
        """The truth of HasAUD, then of HasAUDAt for each position: (1 + POSITIONS, streams * symbols).

        Positions are evenly spaced, and a step is shared between the two nearest. Square roots and unit length keep a
        long vowel or a slow command from counting for more.
        """
        place = np.linspace(0, POSITIONS - 1, self.steps) if self.steps > 1 else np.zeros(self.steps)
        shares = (1 - np.abs(place - np.arange(POSITIONS)[:, None])).clip(0)
        rows = np.vstack([np.ones(self.steps), shares]).astype(np.float32)
        roots = np.sqrt(np.hstack(list(rows @ self.counts)))
        return np.asarray(roots / max(np.linalg.norm(roots[0]), np.float32(1e-6)))


def speech_evidence(units: UnitModel, features: Floats) -> Observations:
    counts = units.posteriors(features[: len(features) // FRAMES_PER_STEP * FRAMES_PER_STEP])
    counts = counts.reshape(len(counts), -1, FRAMES_PER_STEP, counts.shape[-1])
    return Observations(counts.mean(2), SPEECH_SHARPNESS)


def symbol(token: str) -> str:
    """What a word or unit is matched as, whatever its case and punctuation."""
    return " ".join(pieces(token, "en"))


def lattice_evidence(lattice: Lattice, symbols: Mapping[str, int]) -> Observations:
    """Expected counts. An arc's step is the expected number of words before it; an unknown word leaves it empty."""
    names = [symbol(word) for word in lattice.words]
    is_word = np.array([bool(name) for name in names])[lattice.label]
    column = np.array([symbols.get(name, -1) for name in names])[lattice.label]
    posterior, before = lattice.posteriors(), np.zeros(lattice.num_states)
    reached = np.bincount(lattice.target, posterior).clip(1e-300)
    _count_words(lattice.source, lattice.target, posterior / reached[lattice.target], is_word.astype(float), before)
    steps = max(round(before[-1]), int(is_word.any()))
    if steps > MAX_STEPS:
        raise InputError(f"{steps:,} words are too many for one command; the limit is {MAX_STEPS:,}")
    step = np.rint(before[lattice.source]).astype(int).clip(max=steps - 1)
    counts = np.zeros((1, steps, len(symbols)), np.float32)
    np.add.at(counts[0], (step[column >= 0], column[column >= 0]), posterior[column >= 0])
    return Observations(counts)


@kernel
def _count_words(source: Ints, target: Ints, share: Floats, is_word: Floats, before: Floats) -> None:
    for arc in range(len(source)):
        before[target[arc]] += share[arc] * (before[source[arc]] + is_word[arc])
