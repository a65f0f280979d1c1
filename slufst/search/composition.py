"""The search: lazy composition of a graph with a Machine, under a beam.

The costs that the graph arrives with are its look-ahead. A state that already lies some way behind the best path gets
only the rest of the beam. Every surviving arc is kept, and each (path, segmentation) pair arises once, so that sums
over the result are probabilities.
"""

from typing import Any, NamedTuple

import numpy as np

from slufst.arrays import Floats, Ints, Records
from slufst.jit import kernel, lean_kernel
from slufst.ngram.automaton import step
from slufst.search.graph import ARC, weighted
from slufst.search.machine import MOVE, Machine, add_move, add_phrase_moves, read_background, read_in_phrase, tag_cost
from slufst.search.posteriors import best_costs
from slufst.search.weights import CONCEPTS, SCORES, TAGGER

# However wide the beam, a search holds about this many arcs beyond a multiple of its lattice's; it narrows to fit.
MAX_WORKING_ARCS, MAX_KEPT_ARCS = 1_000_000, 50_000
_WIDEST_NARROWED_BEAM, _NARROWING = 32.0, 0.75
_ROUNDING = 1e-6
_HASH_MULTIPLIER = 0x5851F42D4C957F2D

_STATE = np.dtype([("history", "i4"), ("entry", "i4"), ("state", "i4"), ("phrase", "i8"), ("cost", "f8")], align=True)
_LINK = np.dtype(
    [("source", "i4"), ("target", "i4"), ("arc", "i4"), ("entry", "i4"), ("opens", "?"), ("closes", "?"),
     ("machine_cost", "f4"), ("tag_cost", "f4"), ("phrase", "i8"), ("cost", "f8")],
    align=True,
)  # fmt: skip
_NODE = np.dtype([("first", "i4"), ("stop", "i4"), ("limit", "f8")])
_OPENING = np.dtype([("known", "?"), ("entry", "i4"), ("state", "i4"), ("cost", "f4"), ("estimate", "f4")], align=True)


class Pass(NamedTuple):
    """What one composition knows of the utterance, and how it weighs it.

    Attributes:
        rows: each word's row in the machine's emissions.
        labels: each word's label in the machine's phrase classes.
        table: tag costs, one row for each arc that has a word, in order; or no rows.
        weights: joins the scores that arcs already have.
        shares: how much of the machine's cost is added to each score.
        scale: the weight of the machine's cost in this pass. It may stand in for machines that are yet to come.
    """

    rows: Ints
    labels: Ints
    table: Floats
    weights: Floats
    shares: Floats
    scale: float


class _Work(NamedTuple):
    states: Records
    links: Records
    nodes: Records
    slots: Ints  # a hash table over the states of the node being built
    moves: Records
    openings: Records
    first_words: Records  # remembers, by word and entry, where that word leads


@kernel
def compose(graph: Records, machine: Machine, this: Pass, beam: float, lattice_size: int) -> Records:
    """All paths of `graph` through `machine` that lie within `beam` of the best. At least one always survives."""
    before, after = best_costs(graph)
    capacity, entries = 2048 + 8 * len(graph), len(machine.entries)
    while True:
        slots = 256
        while slots < min(capacity // 8, 1 << 18):
            slots *= 2
        work = _Work(
            np.empty(capacity, _STATE), np.empty(capacity, _LINK), np.zeros(len(before), _NODE),
            np.zeros(slots, np.int32), np.empty(2 * entries + 2, MOVE), np.empty(entries, _OPENING),
            np.zeros(len(this.rows) * entries, _OPENING),
        )  # fmt: skip
        state_count, link_count = _expand(graph, before, after, machine, this, beam, work)
        if link_count >= 0:
            links, budget = work.links[:link_count], MAX_KEPT_ARCS + 10 * lattice_size
            return _trim(graph, work.states[:state_count], links, machine.entries, this.shares, beam, budget)
        if capacity < MAX_WORKING_ARCS + 30 * lattice_size or beam < _ROUNDING:
            capacity *= 4
        else:
            beam = min(_NARROWING * beam, _WIDEST_NARROWED_BEAM)


@lean_kernel
def _expand(
    graph: Records, before: Floats, after: Floats, machine: Machine, this: Pass, beam: float, work: _Work
) -> tuple[int, int]:
    """Fill `work` node by node. Returns the numbers of states and links, or -1 for both if they do not fit."""
    states, nodes = work.states, work.nodes
    _set_state(states[0], machine.start, -1, -1, 0, 0.0)
    nodes[0].stop, nodes[0].limit = 1, np.inf
    state_count, link_count, row, previous, room = 1, 0, -1, 0, 0.0
    for index in range(len(graph)):
        arc = graph[index]
        node, row = nodes[arc.target], row + (arc.word > 0)
        if arc.target != previous:
            previous, node.first, node.stop, node.limit = arc.target, state_count, state_count, np.inf
            room = max(beam - (before[arc.target] + after[arc.target] - after[0]), 0.0)
        if before[arc.source] + arc.cost + after[arc.target] > after[0] + beam + _ROUNDING:
            continue
        arc_cost, openings = weighted(arc, this.weights), _find_openings(machine, this, arc.word, row, room, work)
        for source in range(nodes[arc.source].first, nodes[arc.source].stop):
            state = states[source]
            if state.cost > nodes[arc.source].limit:
                continue
            if link_count + len(work.moves) + len(work.slots) > len(work.links) or 2 * (
                state_count - node.first + len(work.moves)
            ) > len(work.slots):
                return -1, -1
            for move in work.moves[: _list_moves(machine, this, state, arc.word, row, openings, work)]:
                opens = state.entry < 0 <= move.entry
                cost = arc_cost + this.scale * move.cost + this.weights[TAGGER] * move.tag_cost
                cost += this.weights[CONCEPTS] * opens
                if state.cost + cost > node.limit:
                    continue
                if move.state < 0:  # only a state outside a phrase is sure to reach the end, so only it sets the limit
                    node.limit = min(node.limit, state.cost + cost + room)
                link = work.links[link_count]
                link.source, link.arc, link.entry, link.opens, link.closes = (
                    source,
                    index,
                    move.entry,
                    opens,
                    move.closes,
                )
                link.machine_cost, link.tag_cost, link.cost = move.cost, move.tag_cost, cost
                link.phrase = _extend_phrase(machine, state, move, arc)
                link.target = _merge(work, node, move, link.phrase, state.cost + cost)
                state_count, link_count = node.stop, link_count + 1
    return _finish(machine, this, work, state_count, link_count)


@lean_kernel
def _find_openings(machine: Machine, this: Pass, word: int, row: int, room: float, work: _Work) -> int:
    """List the entries that `word` may open: those that, out of context, explain it nearly as well as anything does."""
    if word == 0 or len(machine.entries) == 0:
        return 0
    tagger_weight, count = this.weights[TAGGER], 0
    best = this.scale * read_background(machine, 0, this.rows[word])[1] + tagger_weight * tag_cost(
        this.table, row, -1, 0
    )
    for index in range(len(machine.entries)):
        entry = machine.entries[index]
        estimate = tagger_weight * (tag_cost(this.table, row, entry.concept, 0) + entry.bias)
        if estimate > room:
            continue
        first = work.first_words[word * len(machine.entries) + index]
        if not first.known:
            first.known, first.entry = True, index
            first.state, first.cost = read_in_phrase(machine, entry.start, this.labels[word])
        if first.state >= 0:
            first.estimate = estimate + this.scale * (entry.prior + entry.cost + first.cost)
            if first.estimate <= best + room:
                best, work.openings[count], count = min(best, first.estimate), first, count + 1
    kept = 0
    for opening in work.openings[:count]:
        if opening.estimate <= best + room:
            work.openings[kept], kept = opening, kept + 1
    return kept


@lean_kernel
def _list_moves(machine: Machine, this: Pass, state: Any, word: int, row: int, openings: int, work: _Work) -> int:
    if word == 0:
        return add_move(work.moves, 0, state.history, state.entry, state.state, False, 0.0, 0.0)
    if state.entry >= 0:
        reached, cost = read_in_phrase(machine, state.state, this.labels[word])
        if reached < 0:
            return 0
        tag = tag_cost(this.table, row, machine.entries[state.entry].concept, 1)
        return add_phrase_moves(machine, work.moves, 0, state.history, state.entry, reached, cost, tag)
    history, cost = read_background(machine, state.history, this.rows[word])
    count = add_move(work.moves, 0, history, -1, -1, False, cost, tag_cost(this.table, row, -1, 0))
    for opening in work.openings[:openings]:
        entry = machine.entries[opening.entry]
        history, cost = step(machine.states, machine.arcs, state.history, entry.token)
        cost, tag = cost + entry.cost + opening.cost, tag_cost(this.table, row, entry.concept, 0) + entry.bias
        count = add_phrase_moves(machine, work.moves, count, history, opening.entry, opening.state, cost, tag)
    return count


@lean_kernel
def _extend_phrase(machine: Machine, state: Any, move: Any, arc: Any) -> int:
    """States inside a concept are kept apart by the words read, so that each closing arc has one value."""
    if move.entry < 0 or arc.word == arc.token == 0:
        return int(state.phrase)
    phrase = state.phrase if state.entry >= 0 else machine.entries[move.entry].concept + 1
    phrase = phrase * _HASH_MULTIPLIER + (arc.word + (arc.token << 32))
    return int((phrase ^ phrase >> 29) * _HASH_MULTIPLIER)


@lean_kernel
def _merge(work: _Work, node: Any, move: Any, phrase: int, cost: float) -> int:
    """The state of `node` that `move` reaches, made if it is new."""
    entry, phrase = (move.entry, phrase) if move.state >= 0 else (-1, 0)
    slot = ((phrase + move.history) * _HASH_MULTIPLIER >> 32) + entry
    while True:
        slot &= len(work.slots) - 1
        index: int = work.slots[slot]
        if index < node.first:  # left over from an earlier node
            index = work.slots[slot] = node.stop
            node.stop += 1
            _set_state(work.states[index], move.history, entry, move.state, phrase, cost)
            return index
        state = work.states[index]
        if state.history == move.history and state.phrase == phrase and state.entry == entry:
            state.cost = min(state.cost, cost)
            return index
        slot += 1


@lean_kernel
def _set_state(state: Any, history: int, entry: int, phrase_state: int, phrase: int, cost: float) -> None:
    state.history, state.entry, state.state, state.phrase, state.cost = history, entry, phrase_state, phrase, cost


@lean_kernel
def _finish(machine: Machine, this: Pass, work: _Work, state_count: int, link_count: int) -> tuple[int, int]:
    """Join the last node's states to one final state, paying for the end of the sentence."""
    end = work.states[state_count]
    end.cost = np.inf
    for source in range(work.nodes[-1].first, state_count):
        state, link = work.states[source], work.links[link_count]
        if state.entry < 0:
            link.source, link.target, link.arc, link.entry = source, state_count, -1, -1
            link.machine_cost, link.tag_cost, link.opens, link.closes = (
                machine.states[state.history].final,
                0,
                False,
                False,
            )
            link.cost = this.scale * link.machine_cost
            end.cost, link_count = min(end.cost, state.cost + link.cost), link_count + 1
    return state_count + 1, link_count


@kernel
def _trim(
    graph: Records, states: Records, links: Records, entries: Records, shares: Floats, beam: float, budget: int
) -> Records:
    """The graph of the links that lie on a path within `beam` of the best; of fewer, if those are over `budget`."""
    after, behind = np.empty(len(states)), np.empty(len(links))
    for state in range(len(states)):
        after[state] = np.inf
    after[-1] = 0.0
    for index in range(len(links) - 1, -1, -1):
        link = links[index]
        after[link.source] = min(after[link.source], after[link.target] + link.cost)
        behind[index] = states[link.source].cost + link.cost + after[link.target] - states[-1].cost
    while True:
        arrivals, count = np.zeros(len(states), np.int32), 0
        for index in range(len(links)):
            if behind[index] < beam + _ROUNDING:
                arrivals[links[index].target], count = arrivals[links[index].target] + 1, count + 1
        if count <= budget or beam < _ROUNDING:
            break
        beam = min(_NARROWING * beam, _WIDEST_NARROWED_BEAM)
    renumbered, position, kept = np.zeros(len(states), np.int32), 0, 0
    for state in range(1, len(states)):
        kept += arrivals[state] > 0
        renumbered[state], arrivals[state], position = kept, position, position + arrivals[state]
    result = np.zeros(count, ARC)
    for index in range(len(links)):
        if behind[index] < beam + _ROUNDING:
            link = links[index]
            _write_arc(result, arrivals[link.target], graph, link, entries, shares)
            arc = result[arrivals[link.target]]
            arc.source, arc.target = renumbered[link.source], renumbered[link.target]
            arrivals[link.target] += 1
    return result


@lean_kernel
def _write_arc(result: Records, position: int, graph: Records, link: Any, entries: Records, shares: Floats) -> None:
    arc = result[position]
    arc.origin = -1
    if link.arc >= 0:
        result[position] = graph[link.arc]
    arc.concept = entries[link.entry].concept if link.entry >= 0 else -1
    arc.opens, arc.closes, arc.phrase, arc.cost = link.opens, link.closes, link.phrase, link.cost
    for score in range(SCORES):
        arc.scores[score] += shares[score] * link.machine_cost
    arc.scores[TAGGER] += link.tag_cost
    arc.scores[CONCEPTS] += link.opens


@kernel
def estimate_costs(graph: Records, machine: Machine, this: Pass) -> None:
    """Set a first look-ahead: price each word after the best history of its source, the only one kept."""
    histories, before = np.zeros(graph[-1].target + 1, np.int32), np.zeros(graph[-1].target + 1)
    histories[0], previous = machine.start, 0
    for arc in graph:
        history, cost = histories[arc.source], 0.0
        if arc.word:
            history, cost = read_background(machine, history, this.rows[arc.word])
        arc.cost = weighted(arc, this.weights) + this.scale * cost
        if arc.target != previous or before[arc.source] + arc.cost < before[arc.target]:
            previous, histories[arc.target], before[arc.target] = arc.target, history, before[arc.source] + arc.cost
