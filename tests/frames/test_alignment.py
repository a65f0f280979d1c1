import itertools

import numpy as np
import pytest

from slufst.frames.arc_posteriors import SILENT
from slufst.frames.evidence import lattice_evidence
from slufst.frames.phrase_graph import Layout, labelled_graph, open_graph
from slufst.lattice.building import build_lattice


def paths(graph, steps, node=0):
    """Every list of arcs from `node` to the end that takes `steps` steps."""
    if not steps and node == graph.target.max():
        yield []
    for arc in np.flatnonzero(graph.source == node):
        if (left := steps - (graph.state[arc] != SILENT)) >= 0:
            yield from ([arc, *rest] for rest in paths(graph, left, graph.target[arc]))


@pytest.mark.parametrize(
    "graph",
    [
        labelled_graph(Layout(3, 2), {0: 0, 1: 1, 2: 1}, optional=0),
        labelled_graph(Layout(3, 3), {2: 0}),
        open_graph(Layout(3, 2), [np.array([-1]), np.array([-1, 0, 1]), np.array([-1, 1])]),
    ],
)
def test_forward_backward_against_every_path(graph):
    random, steps = np.random.default_rng(0), 6
    emissions, order = random.random((steps, len(graph.states))), random.random((4, 4))
    counts, occupancy, total = np.zeros(len(graph.source)), np.zeros(emissions.shape), 0
    for path in paths(graph, steps):
        cells = range(steps), [state for state in graph.state[path] if state != SILENT]
        turns = [order.flat[turn] for turn in graph.bigram[path] if turn >= 0]
        probability = graph.weight[path].prod() * emissions[cells].prod() * np.prod(turns)
        np.add.at(counts, path, probability)
        occupancy[cells] += probability
        total += probability
    found = graph.posteriors(emissions, order)
    np.testing.assert_allclose(found.arc_counts, counts / total)
    np.testing.assert_allclose(found.occupancy, occupancy / total)


def test_a_labelled_graph_says_each_phrase_once_in_any_order():
    layout = Layout(3, 1)
    graph = labelled_graph(layout, {0: 0, 1: 1, 2: 2}, optional=0)
    said = {tuple(graph.states[state] for state in graph.state[path] if state != SILENT) for path in paths(graph, 3)}
    first = layout.first_state(0)
    orders = {tuple(dict.fromkeys(state - first for state in states if state >= first)) for states in said}
    assert orders == {*itertools.permutations(range(3)), (1, 2), (2, 1)}
    assert graph.posteriors(np.ones((1, len(graph.states))), np.ones((4, 4))) is None


def test_a_lattice_gives_expected_counts_in_their_places():
    # "Ace on two" at 0.75 and "two on jack" at 0.25, as paths that share no state.
    arcs = [0, 1, 2, 0, 3, 4], [1, 2, 5, 3, 4, 5], [0, 1, 2, 2, 1, 3], -np.log([0.75, 1, 1, 0.25, 1, 1])
    lattice = build_lattice(["Ace", "on", "two", "jack"], *arcs, start=0, finals=[5])
    counts = lattice_evidence(lattice, {"ace": 0, "on": 1, "two": 2}).counts
    np.testing.assert_allclose(counts[0], [[0.75, 0, 0.25], [0, 1, 0], [0, 0, 0.75]], atol=1e-6)
