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
from slufst.search.class_lm import Beams, ClassLm, ComposeOptions, Pass
from slufst.search.graph import ARC, weighted
from slufst.search.moves import MEMO, MOVE, OPENING, OUTSIDE, add_move, find_openings, list_moves, read_background
from slufst.search.pattern_arcs import PatternArcs
from slufst.search.pattern_moves import find_pattern_openings, list_pattern_endings, list_pattern_moves
from slufst.search.posteriors import best_costs
from slufst.search.weights import CONCEPTS, SCORES, TAGGER
from slufst.search.word_table import BREAK_WORD, LABEL, TOKEN_KEY

# However wide the beam, a search holds about this many arcs beyond a multiple of its lattice's; it narrows to fit.
MAX_WORKING_ARCS, MAX_KEPT_ARCS = 1_000_000, 50_000
_WIDEST_NARROWED_BEAM, _NARROWING = 32.0, 0.75
_ROUNDING = 1e-6
_MOST_LOST_IN_A_CROWD = 5.0  # nats of the beam

# `favoured` has the bits of the expected concepts that have had their bonus.
_STATE = np.dtype(
    [("history", "i8"), ("entry", "i4"), ("favoured", "i4"), ("state", "i8"), ("phrase", "i8"), ("cost", "f8")]
)
_NEW_ARC = np.dtype(
    [("source", "i4"), ("target", "i4"), ("arc", "i4"), ("note", "i4"), ("lm_cost", "f4"), ("tag_cost", "f4"),
     ("concept", "i2"), ("opens", "?"), ("closes", "?"), ("phrase", "i8"), ("cost", "f8")],
    align=True,
)  # fmt: skip
# The new states that pair with one state of the input graph, and the cost of the best in each lane. The filler
# model has a lane of its own, since a pattern may gain much and lose it again at its end.
_BUCKET = np.dtype([("first", "i4"), ("stop", "i4"), ("best", "f8", (2,))])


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
    """All paths of `graph` through `class_lm` within the beams. One survives, unless patterns must fit exactly.

    `words` is the table that the arcs index. `tag_costs` has a row for each arc that has a word, or no rows.
    """
    this_pass = Pass(
        words[:, options.column], words[:, LABEL], words[:, TOKEN_KEY], tag_costs, options.weights, options.scale,
        options.crowd,
    )  # fmt: skip
    beams, (forward, backward) = options.beams, best_costs(graph)
    capacity, entries = 4096 + 16 * len(graph), len(class_lm.entries)
    moves = np.empty(_most_moves(class_lm.patterns, entries), MOVE)
    capacity += min(len(graph) * len(moves) // 32, MAX_WORKING_ARCS // 2)  # large patterns would start over often
    while True:
        slots = 256
        while slots < min(capacity // 16, 1 << 18):
            slots *= 2
        work = _Work(
            np.empty(capacity, _STATE), np.empty(capacity, _NEW_ARC), np.zeros(len(forward), _BUCKET),
            np.zeros(slots, np.int32), np.zeros(min(2 * slots, 4096), MEMO), moves,
            np.empty((len(this_pass.rows), entries), OPENING), np.zeros(len(this_pass.rows), np.int32),
        )  # fmt: skip
        state_count, arc_count = _expand(graph, forward, backward, class_lm, class_lm.patterns, this_pass, beams, work)
        if arc_count >= 0:
            new_arcs, budget = work.new_arcs[:arc_count], MAX_KEPT_ARCS + 10 * lattice_size
            return _trim(graph, work.states[:state_count], new_arcs, options.shares, beams.kept, budget)
        if capacity < MAX_WORKING_ARCS + 30 * lattice_size or beams.search < _ROUNDING:
            capacity *= 4
        else:
            beams = Beams(_narrowed(beams.search), _narrowed(beams.state), _narrowed(beams.opening), beams.kept)


@lean_kernel
def _most_moves(patterns: PatternArcs | None, entries: int) -> int:
    return 2 * entries + 2 if patterns is None else patterns.most_moves


@lean_kernel
def _lane(patterns: PatternArcs | None, history: int) -> int:
    return 0 if patterns is None else int(history >> 32 == patterns.filler)


@lean_kernel
def _narrowed(beam: float) -> float:
    return min(_NARROWING * beam, _WIDEST_NARROWED_BEAM)


@lean_kernel
def _expand(
    graph: Records, forward: Floats, backward: Floats, class_lm: ClassLm, patterns: PatternArcs | None,
    this_pass: Pass, beams: Beams, work: _Work,
) -> tuple[int, int]:  # fmt: skip
    """Fill `work` in topological order. Returns the numbers of new states and arcs; -1 if they do not fit."""
    _set_state(work.states[0], class_lm.start, -1, -1, 0, 0, 0.0)
    work.buckets[0].stop = 1
    state_count, arc_count, row, previous, margin = 1, 0, -1, 0, beams.state
    for index in range(len(graph)):
        arc = graph[index]
        origin, bucket, row = work.buckets[arc.source], work.buckets[arc.target], row + (arc.word > 0)
        if arc.target != previous:
            previous, bucket.first, bucket.stop = arc.target, state_count, state_count
            bucket.best[0] = bucket.best[1] = np.inf
            margin = beams.state
            if patterns is not None and arc.target < len(forward) - 1:  # no arc will leave a state beyond this
                margin = min(margin, beams.search + _ROUNDING - (forward[previous] + backward[previous] - backward[0]))
        room = beams.search + _ROUNDING - (forward[arc.source] + arc.cost + backward[arc.target] - backward[0])
        if not room > 0:
            continue
        if patterns is not None and origin.stop - origin.first > this_pass.crowd:
            lost = min(2 * np.log((origin.stop - origin.first) / this_pass.crowd), _MOST_LOST_IN_A_CROWD)
            room = max(room - lost, _ROUNDING)
        count = _find_openings(class_lm, patterns, this_pass, arc.word, row, beams, work)
        arc_cost, openings = weighted(arc, this_pass.weights), work.openings[arc.word, :count]
        for source in range(origin.first, origin.stop):
            state = work.states[source]
            lane = _lane(patterns, state.history)
            behind, allowance = state.cost - origin.best[lane], bucket.best[lane] + margin - state.cost - arc_cost
            if behind > min(room, beams.state):
                continue
            if patterns is None:
                count = list_moves(
                    class_lm, this_pass, state, arc.word, row, openings, room - behind, allowance, work.memo, work.moves
                )
            else:
                allowance = np.inf if state.history == class_lm.start else allowance / this_pass.scale
                count = list_pattern_moves(
                    class_lm, patterns, this_pass, state, arc.word, openings, allowance, work.memo, work.moves
                )
            if 2 * (bucket.stop - bucket.first + count) > len(work.slots) or arc_count + count + 2 >= len(work.states):
                return -1, -1
            for rank in range(count):
                move, new_arc = work.moves[rank], work.new_arcs[arc_count]
                favoured = _fill_arc(new_arc, class_lm, this_pass, state, move, arc_cost)
                lane, cost = _lane(patterns, move.history), state.cost + new_arc.cost
                if cost <= bucket.best[lane] + margin:
                    new_arc.source, new_arc.arc = source, index
                    new_arc.phrase = _extend_phrase(state, move, new_arc.concept, arc)
                    new_arc.target = _merge(work, bucket, lane, move, favoured, new_arc.phrase, cost)
                    state_count, arc_count = bucket.stop, arc_count + 1
    return _finish(class_lm, patterns, this_pass, work, state_count, arc_count)


@lean_kernel
def _find_openings(
    class_lm: ClassLm, patterns: PatternArcs | None, this_pass: Pass, word: int, row: int, beams: Beams, work: _Work
) -> int:
    """List and count the concepts that `word` may open. Without tag costs they are found once for each word."""
    if word > BREAK_WORD and (len(this_pass.table) or not work.opening_counts[word]):
        if patterns is None:
            found = find_openings(class_lm, this_pass, word, row, beams.opening, work.memo, work.openings[word])
        else:
            found = find_pattern_openings(class_lm, patterns, this_pass, word, work.openings[word])
        work.opening_counts[word] = found + 1
    return int(max(0, work.opening_counts[word] - 1))


@lean_kernel
def _fill_arc(new_arc: Any, class_lm: ClassLm, this_pass: Pass, state: Any, move: Any, arc_cost: float) -> int:
    """Price `move`. Returns the bits of the concepts that are favoured after it."""
    opens, favoured, tag_cost = state.entry < 0 <= move.entry, state.favoured + 0, move.tag_cost
    new_arc.concept = class_lm.entries[move.entry].concept if move.entry >= 0 else -1
    if opens:
        entry = class_lm.entries[move.entry]
        tag_cost, favoured = tag_cost - entry.bias * (favoured & entry.favour != 0), favoured | entry.favour
    new_arc.opens, new_arc.closes, new_arc.note = opens, move.state < 0 <= move.entry, move.note
    new_arc.lm_cost, new_arc.tag_cost = move.cost, tag_cost
    new_arc.cost = arc_cost + this_pass.scale * move.cost + this_pass.weights[TAGGER] * tag_cost
    new_arc.cost += this_pass.weights[CONCEPTS] * opens
    return int(favoured)


@lean_kernel
def _extend_phrase(state: Any, move: Any, concept: int, arc: Any) -> int:
    """States inside a concept are kept apart by the words read, so that each closing arc has one value."""
    if move.entry < 0 or arc.word == arc.token == 0:
        return int(state.phrase)
    phrase = state.phrase if state.entry >= 0 else concept + 1
    phrase = phrase * HASH_MULTIPLIER + (arc.word + (arc.token << 32))
    return int((phrase ^ phrase >> 29) * HASH_MULTIPLIER)


@lean_kernel
def _merge(work: _Work, bucket: Any, lane: int, move: Any, favoured: int, phrase: int, cost: float) -> int:
    """The state of `bucket` that `move` reaches, made if it is new."""
    entry = move.entry
    if move.state < 0:  # only a state outside a phrase is sure to reach the end, so only it may prune the others
        entry, phrase, bucket.best[lane] = -1, 0, min(bucket.best[lane], cost)
    slot = ((phrase + move.history + (move.history >> 29)) * HASH_MULTIPLIER >> 32) + entry
    while True:
        slot &= len(work.slots) - 1
        if work.slots[slot] < bucket.first:  # left over from an earlier bucket
            work.slots[slot] = bucket.stop
            _set_state(work.states[bucket.stop], move.history, entry, move.state, favoured, phrase, cost)
            bucket.stop += 1
        state = work.states[work.slots[slot]]
        same = state.history == move.history and state.phrase == phrase
        if same and state.entry == entry and state.favoured == favoured:
            state.cost = min(state.cost, cost)
            return int(work.slots[slot])
        slot += 1


@lean_kernel
def _set_state(
    state: Any, history: int, entry: int, phrase_state: int, favoured: int, phrase: int, cost: float
) -> None:
    state.history, state.entry, state.state = history, entry, phrase_state
    state.favoured, state.phrase, state.cost = favoured, phrase, cost


@lean_kernel
def _finish(
    class_lm: ClassLm, patterns: PatternArcs | None, this_pass: Pass, work: _Work, state_count: int, arc_count: int
) -> tuple[int, int]:
    """Join the last bucket's states to one final state, paying for the end of the sentence."""
    end = work.states[state_count]
    end.cost = np.inf
    for source in range(work.buckets[-1].first, state_count):
        state = work.states[source]
        if state.entry >= 0:
            continue
        if patterns is None:
            count = add_move(work.moves, 0, 0, OUTSIDE, OUTSIDE, class_lm.states[state.history].final, 0.0, 0)
        else:
            count = list_pattern_endings(patterns, state.history, work.moves)
        if arc_count + count >= len(work.new_arcs):
            return -1, -1
        for rank in range(count):
            new_arc, arc_count = work.new_arcs[arc_count], arc_count + 1
            _fill_arc(new_arc, class_lm, this_pass, state, work.moves[rank], 0.0)
            new_arc.source, new_arc.target, new_arc.arc = source, state_count, -1
            end.cost = min(end.cost, state.cost + new_arc.cost)
    return state_count + 1, arc_count


@kernel
def _trim(graph: Records, states: Records, new_arcs: Records, shares: Any, beam: float, budget: int) -> Records:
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
            _write_arc(result, arrivals[new_arc.target], graph, new_arc, shares)
            arc = result[arrivals[new_arc.target]]
            arc.source, arc.target = renumbered[new_arc.source], renumbered[new_arc.target]
            arrivals[new_arc.target] += 1
    return result


@lean_kernel
def _write_arc(result: Records, position: int, graph: Records, new_arc: Any, shares: Any) -> None:
    arc = result[position]
    arc.origin = -1
    if new_arc.arc >= 0:
        result[position] = graph[new_arc.arc]
    arc.concept, arc.note = new_arc.concept, new_arc.note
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
