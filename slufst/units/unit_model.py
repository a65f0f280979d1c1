"""A speaker's acoustic units, and what they make of a recording."""

import string
from dataclasses import dataclass

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.files import StrPath
from slufst._plumbing.source import file_id
from slufst.errors import UsageError
from slufst.lattice.building import build_lattice
from slufst.lattice.lattice import Lattice
from slufst.storage import archive
from slufst.units.cepstra import DIMENSIONS, HOP, analyse
from slufst.units.codebook import STATES, Codebook, Trellis
from slufst.units.recording import RATE, Recording, read_recording

BEAM = 5.0


@dataclass(frozen=True, eq=False)
class UnitModel:
    """Several codebooks over features less their `centre`. Unit strings and lattices are in the first."""

    centre: Floats
    codebooks: tuple[Codebook, ...]

    @property
    def shape(self) -> tuple[int, int]:
        """The number of codebooks, and of states in each."""
        return len(self.codebooks), len(self.codebooks[0].means)

    @property
    def names(self) -> tuple[str, ...]:
        """AA, AB and so on."""
        letters = string.ascii_uppercase
        return tuple(letters[unit // 26 % 26] + letters[unit % 26] for unit in range(self.shape[1] // STATES))

    def decode(self, recording: Recording) -> tuple[str, ...]:
        """The most likely string of units in a file or in `(samples, rate)`. Pauses give none."""
        return self.lattice(recording, beam=0).best_path().words

    def lattice(self, recording: Recording, beam: float = BEAM) -> Lattice:
        """The unit strings within `beam` of the best, with times. A unit that ends at a given frame has one start."""
        if not beam >= 0:
            raise UsageError(f"a beam is a cost of 0 or more, not {beam}")
        features, times = analyse(read_recording(recording))
        trellis = self.codebooks[0].search(features - self.centre)
        best = trellis.scores.max(1)
        last, unit = np.nonzero((trellis.scores >= best[:, None] - beam) & np.isfinite(trellis.scores))
        first = _first_frames(trellis, last, unit)
        cost = np.append(0.0, best)[first] - trellis.scores[last, unit]
        spans = np.stack([times[first], times[last] + HOP / RATE], axis=1)
        id = "" if isinstance(recording, tuple) else file_id(recording)
        whole = build_lattice(self.names, first, last + 1, unit, cost, start=0, finals=[len(times)], times=spans, id=id)
        return whole.prune(beam)

    def posteriors(self, features: Floats) -> Floats:
        """Each frame's state posteriors, (codebooks, frames, states)."""
        likelihoods = np.stack([codebook.log_likelihoods(features - self.centre) for codebook in self.codebooks])
        odds = np.exp((likelihoods - likelihoods.max(-1, keepdims=True)).clip(-30))  # denormal numbers are slow
        return np.asarray(odds / odds.sum(-1, keepdims=True))

    def save(self, path: StrPath) -> None:
        archive.save(self, path)

    def check(self) -> None:
        if self.centre.shape != (DIMENSIONS,) or len({len(codebook.means) for codebook in self.codebooks}) != 1:
            raise ValueError("the codebooks do not match")


def load_units(path: StrPath) -> UnitModel:
    """Read a model that `UnitModel.save` or `slufst units train` wrote."""
    return archive.load(UnitModel, path)


def _first_frames(trellis: Trellis, last: Ints, unit: Ints) -> Ints:
    """Where each `unit` that ends at frame `last` began. All are traced back together, a frame at a time."""
    frame, state = last.copy(), STATES * unit + STATES - 1
    going = np.arange(len(last))
    while len(going):
        before = trellis.came_from[frame[going], state[going]]
        inside = (frame[going] > 0) & ((state[going] % STATES > 0) | (before == state[going]))
        going = going[inside]
        frame[going], state[going] = frame[going] - 1, before[inside]
    return frame
