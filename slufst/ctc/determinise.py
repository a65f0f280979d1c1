"""From the trellis to a lattice that has each word string once, at the cost of its best alignment.

This is pruned determinisation in the tropical semiring, run from the end back, the way that the trellis points. A state
of the result is a set of points, each with its residual acoustic cost. No two arcs into a state have
the same word, so no two paths have the same words.
"""

from typing import Any

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.ctc.growing import grown
from slufst.ctc.lexical_tree import NO_WORD
from slufst.ctc.trellis import NO_POINT, START

_SAME_COST = 1e-3
_NARROWING, _WIDEST_NARROWED_BEAM, _NARROWEST_BEAM = 0.7, 32.0, 0.3
_POINTS_PER_ARC, _MEMBERS_PER_ARC = 10, 20  # bounds on the work, for each arc that is allowed

WORD_ARC = np.dtype(
    [("source", "i4"), ("target", "i4"), ("word", "i4"), ("began", "i4"), ("ended", "i4"), ("acoustic", "f8"),
     ("price", "f8")],
    align=True,
)  # fmt: skip
# `key` is a point, with a word in its upper half once that has been read. `behind` is how far the best path through
# the member is behind the best of all, and `end` the point at which that path ends the word.
_MEMBER = np.dtype([("key", "i8"), ("residual", "f8"), ("behind", "f4"), ("end", "i4")])
# A state's members are `members[first:stop]`. States whose last member is the same point are chained by `next`.
_SUBSET = np.dtype([("first", "i4"), ("stop", "i4"), ("next", "i4"), ("rank", "i4")])
_POINT_BITS = 0xFFFFFFFF


@kernel
def word_arcs(points: Records, beam: float, max_arcs: int) -> Records:
    """The arcs of the paths within `beam` of the best, in a Lattice's order. The beam narrows to fit `max_arcs`."""
    behind = _behind_best(points)
    while True:
        if beam < 0 or np.count_nonzero(behind <= beam) <= _POINTS_PER_ARC * max_arcs:
            arcs, subsets = _determinise(points, behind, beam, max_arcs)
            if len(arcs):
                break
        # Ties are within any beam, so the last resort is a negative one, which leaves the best path alone.
        beam = min(_NARROWING * beam, _WIDEST_NARROWED_BEAM) if beam > _NARROWEST_BEAM else -1.0
    ordered = np.empty(len(arcs), WORD_ARC)
    for index in range(len(arcs)):
        ordered[index] = arcs[len(arcs) - 1 - index]
        arc = ordered[index]
        arc.source, arc.target = subsets[0].rank - subsets[arc.source].rank, subsets[0].rank - subsets[arc.target].rank
    return ordered


@kernel
def _behind_best(points: Records) -> Floats:
    """For each point, how far the best path through it is behind the best of all."""
    behind = np.empty(len(points), np.float32)
    for index in range(len(points)):
        behind[index] = np.inf
    behind[-1] = 0.0
    for index in range(len(points) - 1, START, -1):
        point = points[index]
        behind[point.first] = min(behind[point.first], behind[index])
        if point.second != NO_POINT:
            behind[point.second] = min(behind[point.second], behind[index] + point.behind)
    return behind


@kernel
def _determinise(points: Records, behind: Floats, beam: float, max_arcs: int) -> tuple[Records, Records]:
    """Arcs between subsets, the last first; or none if they would be over `max_arcs`. Subset 0 is the start.

    Subsets are expanded latest point first, so that all the arcs that leave one are known by then. Their `rank` is
    that order, which is reverse topological.
    """
    arcs, subsets, members = np.empty(256, WORD_ARC), np.empty(256, _SUBSET), np.empty(1024, _MEMBER)
    pending, found = np.empty(len(points), _MEMBER), np.empty(len(points) + 1, _MEMBER)
    chains = np.zeros(len(points), np.int32)
    subsets[1].first, subsets[1].stop, subsets[1].next, chains[-1] = 0, 1, 0, 1
    _set_member(members[0], len(points) - 1, 0.0, 0.0, 0)
    arc_count, subset_count, rank = 0, 2, 0
    for last in range(len(points) - 1, START, -1):
        state = chains[last]
        while state:
            own = members[subsets[state].first : subsets[state].stop]
            size, first = _words_before(own, points, behind, beam, pending, found), 0
            arcs, subsets = grown(arcs, arc_count + size), grown(subsets, subset_count + size)
            members = grown(members, subsets[subset_count - 1].stop + size)
            while first < size:
                stop = _group_end(found, first, size)
                if _write_arc(arcs[arc_count], state, found[first:stop], points) <= max(beam, 0.0):
                    source = _subset_of(found[first:stop], subsets, subset_count, members, chains)
                    arcs[arc_count].source, arc_count = source, arc_count + 1
                    subset_count += source == subset_count
                first = stop
            if beam >= 0 and (arc_count > max_arcs or subsets[subset_count - 1].stop > _MEMBERS_PER_ARC * max_arcs):
                return arcs[:0], subsets
            subsets[state].rank, rank, state = rank, rank + 1, subsets[state].next
    subsets[0].rank = rank
    return arcs[:arc_count], subsets


@lean_kernel
def _words_before(own: Records, points: Records, behind: Floats, beam: float, pending: Records, found: Records) -> int:
    """Go back from the members `own` to the words that end before them. Lists the points where those begin, by word."""
    size, count = len(own), 0
    for index in range(size):
        pending[index] = own[index]
    while size:
        size -= 1
        here, residual, lag = pending[size].key, pending[size].residual, pending[size].behind
        point = points[here]
        if here == START:
            count = _insert(found, count, START, residual, lag, here)
        elif point.word != NO_WORD:
            key = (np.int64(point.word) - NO_WORD) << 32 | point.first
            count = _insert(found, count, key, residual + point.acoustic, lag, here)
        else:
            size = _insert(pending, size, point.first, residual + point.acoustic, lag, here)
            # Pruned by the best path of all through it, and not by `lag`, so that equal subsets are cut alike.
            if point.second != NO_POINT and behind[here] + point.behind <= beam:
                size = _insert(pending, size, point.second, residual + point.second_acoustic, lag + point.behind, here)
    return count


@lean_kernel
def _insert(members: Records, size: int, key: int, residual: float, behind: float, end: int) -> int:
    """Add a member to a list that is sorted by key, or improve the one with that key. Returns the new size."""
    place = size
    while place and members[place - 1].key > key:
        place -= 1
    if place and members[place - 1].key == key:
        same = members[place - 1]
        _set_member(
            same, key, min(same.residual, residual), min(same.behind, behind), end if behind < same.behind else same.end
        )
        return size
    for index in range(size, place, -1):
        members[index] = members[index - 1]
    _set_member(members[place], key, residual, behind, end)
    return size + 1


@lean_kernel
def _set_member(member: Any, key: int, residual: float, behind: float, end: int) -> None:
    member.key, member.residual, member.behind, member.end = key, residual, behind, end


@lean_kernel
def _group_end(found: Records, first: int, size: int) -> int:
    stop = first + 1
    while stop < size and found[stop].key >> 32 == found[first].key >> 32:
        stop += 1
    return stop


@lean_kernel
def _write_arc(arc: Any, target: int, group: Records, points: Records) -> float:
    """Write the arc of one word, at the least residual in `group`. Returns how far its best path is behind."""
    best, arc.acoustic = 0, np.inf
    for index in range(len(group)):
        arc.acoustic = min(arc.acoustic, group[index].residual)
        best = index if group[index].behind < group[best].behind else best
    for member in group:
        member.key &= _POINT_BITS
        member.residual -= arc.acoustic
    end = points[group[best].end]
    arc.target, arc.word, arc.began, arc.ended, arc.price = target, end.word, end.began, end.ended, end.price
    return float(group[best].behind)


@lean_kernel
def _subset_of(group: Records, subsets: Records, count: int, members: Records, chains: Ints) -> int:
    """The subset with the members of `group`. If it is new, it is given the number `count`."""
    last = group[-1].key
    if last == START:
        return 0
    state = chains[last]
    while state and not _is_same(members[subsets[state].first : subsets[state].stop], group):
        state = subsets[state].next
    if not state:
        state, first = count, subsets[count - 1].stop
        subsets[state].first, subsets[state].stop, subsets[state].next = first, first + len(group), chains[last]
        chains[last] = state
        for index in range(len(group)):
            members[first + index] = group[index]
    for index in range(len(group)):
        member = members[subsets[state].first + index]
        member.behind = min(member.behind, group[index].behind)
    return int(state)


@lean_kernel
def _is_same(members: Records, others: Records) -> bool:
    same = len(members) == len(others)
    for index in range(len(members) if same else 0):
        same &= (
            members[index].key == others[index].key
            and abs(members[index].residual - others[index].residual) < _SAME_COST
        )
    return same
