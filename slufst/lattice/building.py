"""The one checked way from loose arcs to a `Lattice`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slufst.arrays import Floats, Ints
from slufst.corpus.utterance import Concept
from slufst.errors import InputError
from slufst.jit import kernel
from slufst.lattice.lattice import Lattice
from slufst.lattice.words import spoken

MAX_ARCS = 5_000_000
MAX_COST = 1e30

_FINE, _BAD_STATE, _BAD_LABEL, _BAD_COST, _SPARSE = range(5)
_UNSEEN, _OPEN, _UNREACHABLE = -1, -2, -3


class Arcs(NamedTuple):
    """Arcs in any order, one entry each."""

    source: Ints
    target: Ints
    label: Ints
    acoustic: Floats
    language: Floats
    times: Floats | None

    def take(self, chosen: Ints) -> "Arcs":
        return Arcs._make(None if column is None else column.take(chosen, axis=0) for column in self)

    def join(self, other: "Arcs") -> "Arcs":
        return Arcs._make(None if ours is None else np.concatenate([ours, more]) for ours, more in zip(self, other))


def build_lattice(
    words: Sequence[str],
    source: ArrayLike,
    target: ArrayLike,
    label: ArrayLike,
    acoustic: ArrayLike,
    language: ArrayLike | None = None,
    *,
    start: int,
    finals: Mapping[int, tuple[float, float]] | Sequence[int],
    times: ArrayLike | None = None,
    has_lm: bool = True,
    id: str = "",
    context: tuple[Concept, ...] = (),
    cost_scale: float = 1.0,
) -> Lattice:
    """Check, trim and order a word graph, or raise `InputError`.

    `label` indexes `words`, in which marks and repeats may occur. `finals` lists the final states, or maps them to
    their (acoustic, language) costs. An arc of infinite cost is dropped. Cycles are unrolled a few times.
    """
    labels = {"": 0}
    relabel = np.array([labels.setdefault(spoken(word), len(labels)) for word in words] + [0], np.int32)
    costs = np.ascontiguousarray(acoustic, np.float64)
    language = np.zeros(len(costs)) if language is None else np.ascontiguousarray(language, np.float64)
    spans = None if times is None else np.asarray(times, np.float64).reshape(-1, 2)
    arcs = Arcs(_indices(source), _indices(target), _indices(label), costs, language, spans)
    if any(column is not None and len(column) != len(costs) for column in arcs):
        raise InputError("the arrays that describe the arcs differ in length")
    check_size(len(costs), "arcs")
    ends = finals if isinstance(finals, Mapping) else dict.fromkeys(finals, (0.0, 0.0))
    arcs = _ordered(arcs, len(words), start, ends)
    label = relabel.take(arcs.label)
    return Lattice(tuple(labels), *arcs[:2], label, *arcs[3:5], has_lm, arcs.times, id, context, cost_scale)


def check_size(count: int, what: str) -> int:
    """`count`, unless it is negative or past the limit for one lattice."""
    if not 0 <= count <= MAX_ARCS:
        raise InputError(f"a count of {count:,} {what} is outside the limit of 0 to {MAX_ARCS:,}")
    return count


def _indices(values: ArrayLike) -> Ints:
    if isinstance(values, np.ndarray):
        if values.dtype != np.int32:
            values = np.where(abs(values) < 2**31 - 1, values, -1)
        return np.ascontiguousarray(values, np.int32)
    try:
        return np.array(values, np.int32)
    except OverflowError:
        raise InputError("a state or word number is too large") from None


def _ordered(arcs: Arcs, word_count: int, start: int, finals: Mapping[int, tuple[float, float]]) -> Arcs:
    """The useful arcs, as `Lattice` orders them. Label `word_count` is the epsilon of the arcs added here."""
    if not finals:
        raise InputError("the lattice has no final state; is the file truncated?")
    if not 0 <= min(start, *finals) <= max(start, *finals) < 2**31 - 2:
        raise InputError("the start or a final state has a number that is negative or too large")
    end, end_costs = next(iter(finals.items()))
    given = len(arcs.source)
    if len(finals) > 1 or any(end_costs) or end == start or end in arcs.source:
        end = min(max(start, *finals, int(arcs.source.max(initial=0)), int(arcs.target.max(initial=0))) + 1, 2**31 - 1)
        arcs = arcs.join(_final_arcs(finals, end, word_count))
    while True:
        order, source, target = np.empty((3, len(arcs.source)), np.int32)
        status, states = _check(*arcs[:5], given, word_count, int(max(start, end)))
        count = (
            _arrange(*arcs[:2], *arcs[3:5], states, int(start), int(end), order, source, target) if not status else 0
        )
        if status == _SPARSE:
            used, dense = np.unique(np.concatenate([arcs.source, arcs.target, [start, end]]), return_inverse=True)
            source, target = dense[:-2].astype(np.int32).reshape(2, -1)
            arcs, (start, end) = arcs._replace(source=source, target=target), used.searchsorted([start, end]).tolist()
        elif status:
            raise InputError(_complaint(status, arcs, states))
        elif count < 0:
            from slufst.lattice.cycles import unroll

            (arcs, start, end), given = unroll(arcs, start, end, word_count), 0
        elif count == 0:
            raise InputError("no path leads from the start to a final state")
        else:
            order = order[:count]
            times = None if arcs.times is None else arcs.times.take(order, axis=0)
            label, acoustic, language = arcs.label.take(order), arcs.acoustic.take(order), arcs.language.take(order)
            return Arcs(source[:count], target[:count], label, acoustic, language, times)


def _final_arcs(finals: Mapping[int, tuple[float, float]], end: int, epsilon: int) -> Arcs:
    source, target, label = np.array([list(finals), [end] * len(finals), [epsilon] * len(finals)], np.int32)
    acoustic, language = np.array(list(finals.values()), np.float64).T
    return Arcs(source, target, label, acoustic, language, np.full((len(finals), 2), np.nan))


def _complaint(status: int, arcs: Arcs, arc: int) -> str:
    if status == _BAD_STATE:
        return f"arc {arc} has a state number that is negative or too large"
    place = f"an arc or final weight of state {arcs.source[arc]}"
    if status == _BAD_LABEL:
        return f"{place} has the word number {arcs.label[arc]}, which names no word"
    not_a_number = np.isnan(arcs.acoustic[arc]) or np.isnan(arcs.language[arc])
    return f"{place} has a score that is {'NaN' if not_a_number else 'infinitely good'}"


@kernel
def _check(
    source: Ints, target: Ints, label: Ints, acoustic: Floats, language: Floats, given: int, words: int, highest: int
) -> tuple[int, int]:
    """A status, with the number of states if it is fine and the arc at fault if not."""
    for arc in range(len(source)):
        if source[arc] < 0 or target[arc] < 0:
            return _BAD_STATE, arc
        if arc < given and not 0 <= label[arc] < words:
            return _BAD_LABEL, arc
        if not (acoustic[arc] > -MAX_COST and language[arc] > -MAX_COST):
            return _BAD_COST, arc
        highest = max(highest, max(source[arc], target[arc]))
    return _SPARSE if highest > 2 * len(source) + 1024 else _FINE, highest + 1


@kernel
def _arrange(
    source: Ints,
    target: Ints,
    acoustic: Floats,
    language: Floats,
    states: int,
    start: int,
    end: int,
    order: Ints,
    new_source: Ints,
    new_target: Ints,
) -> int:
    """List the arcs on complete paths by target, renumbered, and return their count, or -1 on meeting a cycle.

    A depth-first search backwards from `end` closes each state after all its predecessors, so one pass finds the
    order and which states the start reaches.
    """
    work = np.empty((4, states), np.int32)
    first, cursor, number, stack = work[0], work[1], work[2], work[3]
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
                order[count], new_source[count], new_target[count] = arc, number[source[arc]], numbered
                count += 1
            arc = following[arc]
        reached = count > before or state == start
        number[state] = numbered if reached else _UNREACHABLE
        numbered += reached
    return count
