"""The columns that describe the arcs of a word graph."""

from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints

MAX_COST = 1e30  # an arc that costs this much is impossible
KALDI_ACOUSTIC_SCALE = 0.1  # what Kaldi decodes with; its lattices hold unscaled costs


class Arcs(NamedTuple):
    """Arcs in any order, one entry each."""

    source: Ints
    target: Ints
    label: Ints
    acoustic: Floats
    language: Floats
    times: Floats | None

    def take(self, chosen: Ints) -> Arcs:
        return Arcs._make(None if column is None else column.take(chosen, axis=0) for column in self)

    def join(self, other: Arcs) -> Arcs:
        return Arcs._make(None if ours is None else np.concatenate([ours, more]) for ours, more in zip(self, other))


def scaled(costs: Floats, scale: float) -> Floats:
    """`costs` times `scale`. An impossible arc stays impossible at a scale of 0."""
    if scale == 1:
        return costs
    return costs * scale if scale else np.where(np.isfinite(costs), 0.0, costs)
