"""Word times from Kaldi's transition ids, of which each frame has one."""

import numpy as np
from numpy.typing import ArrayLike

from slufst._plumbing.arrays import Floats
from slufst.lattice.lattice import Lattice
from slufst.lattice.operations import distances

FRAMES_PER_SECOND = 100


def frame_durations(frames: ArrayLike | None) -> Floats | None:
    """Each arc's frame count in the shape of `Lattice.times`, which is how it gets through the builder."""
    return np.repeat(np.asarray(frames, np.float64), 2) if frames is not None and np.any(frames) else None


def with_frame_times(lattice: Lattice) -> Lattice:
    """Turn the frame counts of a lattice just built into seconds, in place."""
    if (times := lattice.times) is not None:
        frames = np.fmax(times[:, 0], 0.0)
        times[:, 0] = distances(lattice, frames).take(lattice.source)
        times[:, 1] = times[:, 0] + frames
        times /= FRAMES_PER_SECOND
    return lattice
