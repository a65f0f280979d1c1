"""Forward and backward distances over the arcs of a lattice."""

from typing import Protocol

from slufst._plumbing.arrays import Floats, Ints
from slufst.fst.shortest_distance import shortest_distances


class SortedGraph(Protocol):
    """Arcs in the order of a `Lattice`."""

    @property
    def source(self) -> Ints: ...
    @property
    def target(self) -> Ints: ...


def distances(graph: SortedGraph, lengths: Floats, summed: bool = False) -> Floats:
    """The shortest distance from the start to each state, or with `summed` the log-sum over all paths."""
    return shortest_distances(graph.source, graph.target, lengths, summed, False)


def excess_costs(graph: SortedGraph, cost: Floats, summed: bool) -> Floats:
    """The cost of the paths through each arc, less that of all paths, in the log or the tropical semiring."""
    forward, backward = (shortest_distances(graph.source, graph.target, cost, summed, way) for way in (False, True))
    excess: Floats = forward[graph.source] + cost + backward[graph.target] - forward[-1]
    return excess
