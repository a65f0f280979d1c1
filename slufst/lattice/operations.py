"""Best path, posteriors and pruning, under `Lattice.cost`."""

import math

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import kernel
from slufst.errors import UsageError
from slufst.lattice.building import build_lattice
from slufst.lattice.lattice import Lattice


def best_arcs(lattice: Lattice) -> Ints:
    way_in = np.empty(lattice.num_states, np.int32)
    return way_in[_best_path(lattice.source, lattice.target, lattice.cost, way_in) :]


def posteriors(lattice: Lattice) -> Floats:
    return np.minimum(np.exp(-_excess(lattice, summed=True)), 1.0)


def slack(lattice: Lattice) -> Floats:
    """For each arc, how much dearer than the best path the best path through it is."""
    return _excess(lattice, summed=False)


def prune(lattice: Lattice, beam: float) -> Lattice:
    if not beam >= 0:
        raise UsageError(f"a beam is a cost of 0 or more, not {beam}")
    kept = slack(lattice) <= beam + 1e-9
    kept[best_arcs(lattice)] = True  # whatever rounding did
    return keep_arcs(lattice, np.flatnonzero(kept))


def keep_arcs(lattice: Lattice, arcs: Ints) -> Lattice:
    """The lattice of the complete paths that use only `arcs`."""
    used, label = np.unique(lattice.label[arcs], return_inverse=True)
    return build_lattice(
        [lattice.words[index] for index in used],
        lattice.source[arcs],
        lattice.target[arcs],
        label,
        lattice.acoustic[arcs],
        lattice.language[arcs],
        start=0,
        finals=[lattice.num_states - 1],
        times=None if lattice.times is None else lattice.times[arcs],
        has_lm=lattice.has_lm,
        id=lattice.id,
        context=lattice.context,
        cost_scale=lattice.cost_scale,
    )


def distances(lattice: Lattice, lengths: Floats, summed: bool = False) -> Floats:
    """The shortest distance from the start to each state, or with `summed` the log-sum over all paths."""
    forward = np.full(lattice.num_states, np.inf)
    forward[0] = 0.0
    _sweep(lattice.source, lattice.target, lengths, forward, 0, 1, summed)
    return forward


def _excess(lattice: Lattice, summed: bool) -> Floats:
    """The cost of the paths through each arc, less that of all paths, in the log or the tropical semiring."""
    cost = lattice.cost
    forward, backward = distances(lattice, cost, summed), np.full(lattice.num_states, np.inf)
    backward[-1] = 0.0
    _sweep(lattice.target, lattice.source, cost, backward, len(cost) - 1, -1, summed)
    excess: Floats = forward[lattice.source] + cost + backward[lattice.target] - forward[-1]
    return excess


@kernel
def _sweep(origin: Ints, destination: Ints, cost: Floats, total: Floats, arc: int, step: int, summed: bool) -> None:
    for _ in range(len(cost)):
        new, old = total[origin[arc]] + cost[arc], total[destination[arc]]
        total[destination[arc]] = min(new, old) - (math.log1p(math.exp(-abs(new - old))) if summed else 0.0)
        arc += step


@kernel
def _best_path(source: Ints, target: Ints, cost: Floats, way_in: Ints) -> int:
    """Leave the best path's arcs at the end of `way_in`, and return where they start."""
    best = np.empty(len(way_in), np.float64)
    best[0] = 0.0
    for arc in range(len(cost)):
        state, total = target[arc], best[source[arc]] + cost[arc]
        if arc == 0 or state != target[arc - 1] or total < best[state]:
            best[state], way_in[state] = total, arc
    state, position = len(way_in) - 1, len(way_in)
    while state:
        position -= 1  # never below `state`, so no entry that is still needed is overwritten
        arc = way_in[state]
        way_in[position], state = arc, source[arc]
    return position
