"""Checking, trimming and topologically sorting the arcs of a word graph."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import kernel, lean_kernel
from slufst._plumbing.source import check_size
from slufst.errors import InputError
from slufst.lattice.arcs import MAX_COST, Arcs
from slufst.lattice.spoken import spoken

type Finals = dict[int, tuple[float, float]] | Sequence[int]

_FINE, _BAD_STATE, _BAD_LABEL, _BAD_COST = range(4)
_HIGHEST_STATE = 2**31 - 3
_INT32 = np.dtype(np.int32)
_NO_TIMES = np.empty((0, 2))
_UNSEEN, _OPEN, _UNREACHABLE = -1, -2, -3


def sorted_arcs(
    words: Sequence[str], columns: Sequence[ArrayLike | None], start: int, finals: Finals
) -> tuple[tuple[str, ...], Arcs]:
    """The words and arcs of a `Lattice`, from the columns of `Arcs` in any order. See `build_lattice`."""
    source, target, label, acoustic, language, times = columns
    said = [*map(spoken, words), ""]
    labels = dict(zip(dict.fromkeys(["", *said]), itertools.count()))
    relabel = np.fromiter(map(labels.__getitem__, said), np.int32, len(said))
    costs = np.ascontiguousarray(acoustic, np.float64)
    language = np.zeros(len(costs)) if language is None else np.ascontiguousarray(language, np.float64)
    spans = None if times is None else np.ascontiguousarray(times, np.float64).reshape(-1, 2)
    arcs = Arcs(_indices(source), _indices(target), _indices(label), costs, language, spans)
    if len({len(column) for column in arcs if column is not None}) > 1:
        raise InputError("the arrays that describe the arcs differ in length")
    check_size(len(costs), "arcs")
    ends = finals if isinstance(finals, dict) else dict.fromkeys(finals, (0.0, 0.0))
    return tuple(labels), _ordered(*_with_one_end(arcs, start, ends, len(words)), relabel, len(costs))


def _indices(values: ArrayLike | None) -> Ints:
    if isinstance(values, np.ndarray):
        if values.dtype != _INT32:
            values = np.where(abs(values) < 2**31 - 1, values, -1)
        return np.ascontiguousarray(values, np.int32)
    try:
        return np.array(values, np.int32)
    except OverflowError:
        raise InputError("a state or word number is too large") from None


def _with_one_end(
    arcs: Arcs, start: int, finals: dict[int, tuple[float, float]], epsilon: int
) -> tuple[Arcs, int, int]:
    """The arcs, the start and a single final state, which has no weight and no way out."""
    if not finals:
        raise InputError("the lattice has no final state; is the file truncated?")
    if not 0 <= min(start, *finals) <= max(start, *finals) <= _HIGHEST_STATE:
        raise InputError("the start or a final state has a number that is negative or too large")
    end, end_costs = next(iter(finals.items()))
    if len(finals) > 1 or any(end_costs) or end == start or np.count_nonzero(arcs.source == end):
        end = _HIGHEST_STATE + 1  # `_ordered` gives it the first free number
        source, target, label = np.array([list(finals), [end] * len(finals), [epsilon] * len(finals)], np.int32)
        acoustic, language = np.array(list(finals.values()), np.float64).T
        arcs = arcs.join(Arcs(source, target, label, acoustic, language, np.full((len(finals), 2), np.nan)))
    return arcs, int(start), int(end)


def _ordered(arcs: Arcs, start: int, end: int, relabel: Ints, given: int) -> Arcs:
    """The useful arcs, as `Lattice` orders them. Only those after the first `given` may use `relabel`'s last entry."""
    status, highest = _check(*arcs[:5], given, len(relabel) - 1, start if end > _HIGHEST_STATE else max(start, end))
    if status:
        raise InputError(_error_message(status, arcs, highest))
    if end > _HIGHEST_STATE:
        end = arcs.target[given:] = highest = highest + 1
    if highest > 2 * len(arcs.source) + 1024:  # so that memory follows the file's size, not the numbers in it
        used, dense = np.unique(np.concatenate([arcs.source, arcs.target, [start, end]]), return_inverse=True)
        source, target = dense[:-2].astype(np.int32).reshape(2, -1)
        arcs, (start, end), highest = arcs._replace(source=source, target=target), dense[-2:].tolist(), len(used)
    kept = np.empty((3, len(arcs.source)), np.int32)
    count = _topological_sort(arcs.source, arcs.target, arcs.acoustic, arcs.language, highest + 1, start, end, kept)
    if count < 0:
        from slufst.lattice.cycles import unroll  # SciPy is slow to import

        return _ordered(*unroll(arcs, start, end, len(relabel) - 1), relabel, 0)
    if count == 0:
        raise InputError("no path leads from the start to a final state")
    label, costs = kept[2, :count], np.empty((2, count))
    times = _NO_TIMES if arcs.times is None else np.empty((count, 2))
    _gather(*arcs[2:5], times if arcs.times is None else arcs.times, relabel, label, costs, times)
    return Arcs(kept[0, :count], kept[1, :count], label, costs[0], costs[1], None if arcs.times is None else times)


def _error_message(status: int, arcs: Arcs, arc: int) -> str:
    if status == _BAD_STATE:
        return f"arc {arc} has a state number that is negative or too large"
    place = f"an arc or final weight of state {arcs.source[arc]}"
    if status == _BAD_LABEL:
        return f"{place} has the word number {arcs.label[arc]}, which names no word"
    not_a_number = np.isnan(arcs.acoustic[arc]) or np.isnan(arcs.language[arc])
    return f"{place} has a score that is {'NaN' if not_a_number else 'infinitely good'}"


@lean_kernel
def _check(
    source: Ints, target: Ints, label: Ints, acoustic: Floats, language: Floats, given: int, words: int, highest: int
) -> tuple[int, int]:
    """A status, with the highest state number in use if it is fine and the arc at fault if not."""
    for arc in range(len(source)):
        state = target[arc] if arc < given or target[arc] <= _HIGHEST_STATE else source[arc]
        if not (0 <= source[arc] <= _HIGHEST_STATE and 0 <= state <= _HIGHEST_STATE):
            return _BAD_STATE, arc
        if arc < given and not 0 <= label[arc] < words:
            return _BAD_LABEL, arc
        if not (acoustic[arc] > -MAX_COST and language[arc] > -MAX_COST):
            return _BAD_COST, arc
        highest = max(highest, max(source[arc], state))
    return _FINE, highest


@lean_kernel
def _gather(
    label: Ints, acoustic: Floats, language: Floats, times: Floats, relabel: Ints, kept: Ints, costs: Floats,
    spans: Floats,
) -> None:  # fmt: skip
    """Copy the costs and times of the arcs in `kept`, and replace each of those by its label."""
    for index in range(len(kept)):
        arc = kept[index]
        kept[index], costs[0, index], costs[1, index] = relabel[label[arc]], acoustic[arc], language[arc]
        if len(spans):
            spans[index, 0], spans[index, 1] = times[arc, 0], times[arc, 1]


@kernel
def _topological_sort(
    source: Ints, target: Ints, acoustic: Floats, language: Floats, states: int, start: int, end: int, kept: Ints
) -> int:
    """Fill `kept` with the new source, new target and index of each useful arc. Return their count, or -1 for a cycle.

    A depth-first search backwards from `end` closes each state after all its predecessors, so one pass finds the
    order and which states the start reaches.
    """
    first, cursor = np.empty(states, np.int32), np.empty(states, np.int32)
    number, stack = np.empty(states, np.int32), np.empty(states, np.int32)
    following = np.empty(len(source), np.int32)
    for state in range(states):
        first[state], cursor[state], number[state] = -1, -1, _UNSEEN
    for arc in range(len(source) - 1, -1, -1):
        if acoustic[arc] < MAX_COST and language[arc] < MAX_COST:
            following[arc] = first[target[arc]]
            first[target[arc]] = cursor[target[arc]] = arc
    stack[0], number[end], depth, count, numbered = end, _OPEN, 1, 0, 0
    while depth:
        state = stack[depth - 1]
        arc = cursor[state]
        while arc >= 0 and number[source[arc]] != _UNSEEN:
            if number[source[arc]] == _OPEN:
                return -1
            arc = following[arc]
        if arc >= 0:
            cursor[state], stack[depth], number[source[arc]] = following[arc], source[arc], _OPEN
            depth += 1
            continue
        depth, arc, before = depth - 1, first[state], count
        while arc >= 0:
            if number[source[arc]] >= 0:
                kept[0, count], kept[1, count], kept[2, count] = number[source[arc]], numbered, arc
                count += 1
            arc = following[arc]
        reached = count > before or state == start
        number[state] = numbered if reached else _UNREACHABLE
        numbered += reached
    return count
