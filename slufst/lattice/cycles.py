"""Turning a word graph with loops into one without."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from slufst._plumbing.arrays import Floats, Ints
from slufst.errors import InputError
from slufst.lattice.arcs import MAX_COST, Arcs

LAPS = 3  # how often a path may go round
MAX_CYCLIC_ARCS = 200_000


def unroll(arcs: Arcs, start: int, end: int, epsilon: int) -> tuple[Arcs, int, int]:
    """The arcs, start and end of an acyclic graph that holds every path with at most `LAPS` backward arcs.

    The graph is copied once a lap, and a backward arc leads to the next copy. No arc of a cheapest path counts as
    backward, so the best path always survives.
    """
    if len(arcs.source) > MAX_CYCLIC_ARCS:
        raise InputError(f"the lattice has a cycle, and more than the {MAX_CYCLIC_ARCS:,} arcs allowed with one")
    arcs = arcs.take(np.flatnonzero((arcs.acoustic < MAX_COST) & (arcs.language < MAX_COST)))
    cost = arcs.acoustic + arcs.language
    if (cost < 0).any():
        raise InputError("the lattice has a cycle and negative costs, so it may have no best path")
    states = max(start, end, int(arcs.source.max()), int(arcs.target.max())) + 1
    graph = _cheapest_arcs(arcs.source, arcs.target, cost, states)
    _, component = connected_components(graph, connection="strong")
    rank = _rank(graph, start)
    backward = (component[arcs.source] == component[arcs.target]) & (rank[arcs.target] <= rank[arcs.source])
    arc, lap = np.divmod(np.arange(len(cost) * (LAPS + 1), dtype=np.int32), LAPS + 1)
    copies = arcs.take(arc)
    copies = copies._replace(source=copies.source + lap * states, target=copies.target + (lap + backward[arc]) * states)
    last = (LAPS + 2) * states  # the copy before it has no way out, so trimming drops the arcs into it
    ends = end + np.arange(LAPS + 1, dtype=np.int32) * states
    free, unknown = np.zeros(len(ends)), np.full((len(ends), 2), np.nan)
    endings = Arcs(ends, np.full_like(ends, last), np.full_like(ends, epsilon), free, free, unknown)
    return copies.join(endings), start, last


def _cheapest_arcs(source: Ints, target: Ints, cost: Floats, states: int) -> csr_array:
    """A sparse matrix would add parallel arcs up, so keep the cheapest of each bundle."""
    order = np.argsort(cost, kind="stable")
    kept = order[np.unique(source[order].astype(np.int64) * states + target[order], return_index=True)[1]]
    return csr_array((cost[kept], (source[kept], target[kept])), shape=(states, states))


def _rank(graph: csr_array, start: int) -> Ints:
    """A numbering of the states that rises along every branch of the tree of cheapest paths."""
    _, parent = dijkstra(graph, indices=start, return_predecessors=True)
    child = np.flatnonzero(parent >= 0).astype(np.int32)
    tree = csr_array((np.ones(len(child)), (parent[child], child)), shape=graph.shape)
    visited = breadth_first_order(tree, start, return_predecessors=False)
    rank = np.zeros(len(parent), np.int32)
    rank[visited] = np.arange(len(visited))
    return rank
