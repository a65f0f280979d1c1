"""Word times from Kaldi's transition ids, of which each frame has one."""

import numpy as np
from numpy.typing import ArrayLike

from slufst._plumbing.arrays import Floats
from slufst.lattice.operations import SortedGraph, distances

FRAMES_PER_SECOND = 100


def frame_durations(frames: ArrayLike | None) -> Floats | None:
    """Each arc's frame count in the shape of `Lattice.times`, so that sorting keeps it with its arc."""
    return np.repeat(np.asarray(frames, np.float64), 2) if frames is not None and np.any(frames) else None


def set_frame_times(graph: SortedGraph, times: Floats | None) -> None:
    """Turn the frame counts of arcs that have just been sorted into seconds, in place."""
    if times is not None:
        frames = np.fmax(times[:, 0], 0.0)
        times[:, 0] = distances(graph, frames).take(graph.source)
        times[:, 1] = times[:, 0] + frames
        times /= FRAMES_PER_SECOND
