"""The search: lazy composition of a graph with a ClassLm, under a beam.

The costs that the graph arrives with are its look-ahead. A state that already lies some way behind the best path gets
only the rest of the beam. Every surviving arc is kept, and each (path, segmentation) pair arises once, so that sums
over the result are probabilities.
"""

from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.hashing import HASH_MULTIPLIER
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.search.class_lm import (
    MEMO,
    MOVE,
    OPENING,
    Beams,
    ClassLm,
    ComposeOptions,
    Pass,
    find_openings,
    list_moves,
    read_background,
)
from slufst.search.graph import ARC, weighted
from slufst.search.posteriors import best_costs
from slufst.search.weights import CONCEPTS, SCORES, TAGGER
from slufst.search.word_table import LABEL

# However wide the beam, a search holds about this many arcs beyond a multiple of its lattice's; it narrows to fit.
MAX_WORKING_ARCS, MAX_KEPT_ARCS = 1_000_000, 50_000
_WIDEST_NARROWED_BEAM, _NARROWING = 32.0, 0.75
_ROUNDING = 1e-6

_STATE = np.dtype([("history", "i4"), ("entry", "i4"), ("state", "i4"), ("phrase", "i8"), ("cost", "f8")], align=True)
_NEW_ARC = np.dtype(
    [("source", "i4"), ("target", "i4"), ("arc", "i4"), ("entry", "i4"), ("opens", "?"), ("closes", "?"),
     ("lm_cost", "f4"), ("tag_cost", "f4"), ("phrase", "i8"), ("cost", "f8")],
    align=True,
)  # fmt: skip
# The new states that pair with one state of the input graph, and the cost of their best.
_BUCKET = np.dtype([("first", "i4"), ("stop", "i4"), ("best", "f8")])


class _Work(NamedTuple):
    states: Records
    new_arcs: Records
    buckets: Records
    slots: Ints  # a hash table over the states of the bucket being built
    memo: Records
    moves: Records
    openings: Records  # one row a word
    opening_counts: Ints  # plus one; zero until they are found


@kernel
def compose(
    graph: Records, words: Ints, tag_costs: Floats, class_lm: ClassLm, options: ComposeOptions, lattice_size: int
) -> Records:
    """All paths of `graph` through `class_lm` that lie within the beams. At least one always survives.

    `words` is the table that the arcs index. `tag_costs` has a row for each arc that has a word, or no rows.
    """
    this_pass, beams = (
        Pass(words[:, options.column], words[:, LABEL], tag_costs, options.weights, options.scale),
        options.beams,
    )
    forward, backward = best_costs(graph)
    capacity, entries = 4096 + 16 * len(graph), len(class_lm.entries)
    while True:
        slots = 256
        while slots < min(capacity // 16, 1 << 18):
            slots *= 2
        work = _Work(
            np.empty(capacity, _STATE), np.empty(capacity, _NEW_ARC), np.zeros(len(forward), _BUCKET),
            np.zeros(slots, np.int32), np.zeros(min(2 * slots, 4096), MEMO), np.empty(2 * entries + 2, MOVE),
            np.empty((len(this_pass.rows), entries), OPENING), np.zeros(len(this_pass.rows), np.int32),
        )  # fmt: skip
        state_count, arc_count = _expand(graph, forward, backward, class_lm, this_pass, beams, work)
        if arc_count >= 0:
            new_arcs, budget = work.new_arcs[:arc_count], MAX_KEPT_ARCS + 10 * lattice_size
            return _trim(
                graph, work.states[:state_count], new_arcs, class_lm.entries, options.shares, beams.kept, budget
            )
        if capacity < MAX_WORKING_ARCS + 30 * lattice_size or beams.search < _ROUNDING:
            capacity *= 4
        else:
            beams = Beams(_narrowed(beams.search), _narrowed(beams.state), _narrowed(beams.opening), beams.kept)


@lean_kernel
def _narrowed(beam: float) -> float:
    return min(_NARROWING * beam, _WIDEST_NARROWED_BEAM)


@lean_kernel
def _expand(
    graph: Records, forward: Floats, backward: Floats, class_lm: ClassLm, this_pass: Pass, beams: Beams, work: _Work
) -> tuple[int, int]:
    """Fill `work` in topological order. Returns the numbers of new states and arcs; -1 if they do not fit."""
    states, buckets = work.states, work.buckets
    _set_state(states[0], class_lm.start, -1, -1, 0, 0.0)
    buckets[0].stop = 1
    state_count, arc_count, row, previous = 1, 0, -1, 0
    for index in range(len(graph)):
        arc = graph[index]
        origin, bucket, row = buckets[arc.source], buckets[arc.target], row + (arc.word > 0)
        if arc.target != previous:
            previous, bucket.first, bucket.stop, bucket.best = arc.target, state_count, state_count, np.inf
        room = beams.search + _ROUNDING - (forward[arc.source] + arc.cost + backward[arc.target] - backward[0])
        if not room > 0:
            continue
        arc_cost, limit = weighted(arc, this_pass.weights), origin.best + min(room, beams.state)
        if arc.word and (len(this_pass.table) or not work.opening_counts[arc.word]):
            found = find_openings(class_lm, this_pass, arc.word, row, beams.opening, work.memo, work.openings[arc.word])
            work.opening_counts[arc.word] = found + 1
        openings = work.openings[arc.word, : max(0, work.opening_counts[arc.word] - 1)]
        for source in range(origin.first, origin.stop):
            state = states[source]
            if state.cost > limit:
                continue
            if _is_full(work, bucket, arc_count):
                return -1, -1
            left, allowance = room - (state.cost - origin.best), bucket.best + beams.state - state.cost - arc_cost
            count = list_moves(
                class_lm, this_pass, state, arc.word, row, openings, left, allowance, work.memo, work.moves
            )
            for rank in range(count):
                move = work.moves[rank]
                cost = arc_cost + this_pass.scale * move.cost + this_pass.weights[TAGGER] * move.tag_cost
                cost += this_pass.weights[CONCEPTS] * (state.entry < 0 <= move.entry)
                if state.cost + cost <= bucket.best + beams.state:
                    new_arc = work.new_arcs[arc_count]
                    new_arc.source, new_arc.arc, new_arc.cost = source, index, cost
                    _fill_arc(new_arc, state, move, _extend_phrase(class_lm, state, move, arc))
                    new_arc.target = _merge(work, bucket, move, new_arc.phrase, state.cost + cost)
                    state_count, arc_count = bucket.stop, arc_count + 1
    return _finish(class_lm, this_pass, work, state_count, arc_count)


@lean_kernel
def _is_full(work: _Work, bucket: Any, arc_count: int) -> bool:
    crowded = 2 * (bucket.stop - bucket.first + len(work.moves)) > len(work.slots)
    return bool(crowded or arc_count + len(work.slots) >= len(work.new_arcs))


@lean_kernel
def _fill_arc(new_arc: Any, state: Any, move: Any, phrase: int) -> None:
    new_arc.entry, new_arc.opens, new_arc.closes = (
        move.entry,
        state.entry < 0 <= move.entry,
        move.state < 0 <= move.entry,
    )
    new_arc.lm_cost, new_arc.tag_cost, new_arc.phrase = move.cost, move.tag_cost, phrase


@lean_kernel
def _extend_phrase(class_lm: ClassLm, state: Any, move: Any, arc: Any) -> int:
    """States inside a concept are kept apart by the words read, so that each closing arc has one value."""
    if move.entry < 0 or arc.word == arc.token == 0:
        return int(state.phrase)
    phrase = state.phrase if state.entry >= 0 else class_lm.entries[move.entry].concept + 1
    phrase = phrase * HASH_MULTIPLIER + (arc.word + (arc.token << 32))
    return int((phrase ^ phrase >> 29) * HASH_MULTIPLIER)


@lean_kernel
def _merge(work: _Work, bucket: Any, move: Any, phrase: int, cost: float) -> int:
    """The state of `bucket` that `move` reaches, made if it is new."""
    entry = move.entry
    if move.state < 0:  # only a state outside a phrase is sure to reach the end, so only it may prune the others
        entry, phrase, bucket.best = -1, 0, min(bucket.best, cost)
    slot = ((phrase + move.history) * HASH_MULTIPLIER >> 32) + entry
    while True:
        slot &= len(work.slots) - 1
        if work.slots[slot] < bucket.first:  # left over from an earlier bucket
            work.slots[slot] = bucket.stop
            _set_state(work.states[bucket.stop], move.history, entry, move.state, phrase, cost)
            bucket.stop += 1
        state = work.states[work.slots[slot]]
        if state.history == move.history and state.phrase == phrase and state.entry == entry:
            state.cost = min(state.cost, cost)
            return int(work.slots[slot])
        slot += 1


@lean_kernel
def _set_state(state: Any, history: int, entry: int, phrase_state: int, phrase: int, cost: float) -> None:
    state.history, state.entry, state.state, state.phrase, state.cost = history, entry, phrase_state, phrase, cost


@lean_kernel
def _finish(class_lm: ClassLm, this_pass: Pass, work: _Work, state_count: int, arc_count: int) -> tuple[int, int]:
    """Join the last bucket's states to one final state, paying for the end of the sentence."""
    end = work.states[state_count]
    end.cost = np.inf
    for source in range(work.buckets[-1].first, state_count):
        state, new_arc = work.states[source], work.new_arcs[arc_count]
        if state.entry < 0:
            new_arc.source, new_arc.target, new_arc.arc, new_arc.entry = source, state_count, -1, -1
            new_arc.lm_cost, new_arc.tag_cost, new_arc.opens, new_arc.closes = (
                class_lm.states[state.history].final,
                0,
                False,
                False,
            )
            new_arc.cost = this_pass.scale * new_arc.lm_cost
            end.cost, arc_count = min(end.cost, state.cost + new_arc.cost), arc_count + 1
    return state_count + 1, arc_count


@kernel
def _trim(
    graph: Records, states: Records, new_arcs: Records, entries: Records, shares: Any, beam: float, budget: int
) -> Records:
    """The graph of the new arcs that lie on a path within `beam` of the best; of fewer, if those are over `budget`."""
    backward, behind = np.empty(len(states)), np.empty(len(new_arcs))
    for state in range(len(states)):
        backward[state] = np.inf
    backward[-1] = 0.0
    for index in range(len(new_arcs) - 1, -1, -1):
        new_arc = new_arcs[index]
        backward[new_arc.source] = min(backward[new_arc.source], backward[new_arc.target] + new_arc.cost)
        behind[index] = states[new_arc.source].cost + new_arc.cost + backward[new_arc.target] - states[-1].cost
    while True:
        arrivals, count = np.zeros(len(states), np.int32), 0
        for index in range(len(new_arcs)):
            if behind[index] < beam + _ROUNDING:
                arrivals[new_arcs[index].target], count = arrivals[new_arcs[index].target] + 1, count + 1
        if count <= budget or beam < _ROUNDING:
            break
        beam = _narrowed(beam)
    renumbered, position, kept = np.zeros(len(states), np.int32), 0, 0
    for state in range(1, len(states)):
        kept += arrivals[state] > 0
        renumbered[state], arrivals[state], position = kept, position, position + arrivals[state]
    result = np.zeros(count, ARC)
    for index in range(len(new_arcs)):
        if behind[index] < beam + _ROUNDING:
            new_arc = new_arcs[index]
            _write_arc(result, arrivals[new_arc.target], graph, new_arc, entries, shares)
            arc = result[arrivals[new_arc.target]]
            arc.source, arc.target = renumbered[new_arc.source], renumbered[new_arc.target]
            arrivals[new_arc.target] += 1
    return result


@lean_kernel
def _write_arc(result: Records, position: int, graph: Records, new_arc: Any, entries: Records, shares: Any) -> None:
    arc = result[position]
    arc.origin = -1
    if new_arc.arc >= 0:
        result[position] = graph[new_arc.arc]
    arc.concept = entries[new_arc.entry].concept if new_arc.entry >= 0 else -1
    arc.opens, arc.closes, arc.phrase, arc.cost = new_arc.opens, new_arc.closes, new_arc.phrase, new_arc.cost
    for score in range(SCORES):
        arc.scores[score] += shares[score] * new_arc.lm_cost
    arc.scores[TAGGER] += new_arc.tag_cost
    arc.scores[CONCEPTS] += new_arc.opens


@kernel
def estimate_costs(graph: Records, words: Ints, class_lm: ClassLm, options: ComposeOptions) -> None:
    """Set a first look-ahead: price each word after the best history of its source, the only one kept."""
    histories, forward = np.zeros(graph[-1].target + 1, np.int32), np.zeros(graph[-1].target + 1)
    histories[0], previous, memo = class_lm.start, 0, np.zeros(2048, MEMO)
    for arc in graph:
        history, cost = histories[arc.source], 0.0
        if arc.word:
            history, cost = read_background(class_lm, memo, history, words[arc.word, options.column])
        arc.cost = weighted(arc, options.weights) + options.scale * cost
        if arc.target != previous or forward[arc.source] + arc.cost < forward[arc.target]:
            previous, histories[arc.target], forward[arc.target] = arc.target, history, forward[arc.source] + arc.cost
