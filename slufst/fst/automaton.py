"""Deterministic weighted acceptors with failure arcs: n-gram models, tries and compiled phrase grammars."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slufst._plumbing.arrays import Ints, Records
from slufst._plumbing.jit import lean_kernel
from slufst.storage.checks import check_indices

UNKNOWN = 1
RESERVED_WORDS = ("", "<unk>")  # every vocabulary opens with these: label 0 is epsilon, label 1 UNKNOWN

STATE = np.dtype([("first", "i4"), ("stop", "i4"), ("backoff", "i4"), ("backoff_cost", "f4"), ("final", "f4")])
ARC = np.dtype([("label", "i4"), ("target", "i4"), ("cost", "f4")])


class Automaton(NamedTuple):
    """Costs are negative natural logs. There are no epsilons, and a state has at most one arc for a label.

    A state's arcs are `arcs[first:stop]`, sorted by label. Its failure arc, to `backoff` (-1 for none, else a lower
    state), is taken only when none of them matches. `final` is the whole cost of ending there, or infinity.
    """

    states: Records
    arcs: Records

    @classmethod
    def from_arcs(
        cls,
        source: ArrayLike,
        label: ArrayLike,
        target: ArrayLike,
        cost: ArrayLike,
        final: ArrayLike,
        backoff: ArrayLike = -1,
        backoff_cost: ArrayLike = 0.0,
    ) -> Automaton:
        """Build from one entry an arc, in any order, and one entry a state for `final` and the failure arcs."""
        sources = np.asarray(source, np.int64)
        arcs = np.empty(len(sources), ARC)
        arcs["label"], arcs["target"], arcs["cost"] = label, target, cost
        states = np.empty(np.size(final), STATE)
        counts = np.bincount(sources, minlength=len(states))
        states["stop"] = np.cumsum(counts)
        states["first"] = states["stop"] - counts
        states["final"], states["backoff"], states["backoff_cost"] = final, backoff, backoff_cost
        return cls(states, arcs[np.argsort(sources << 32 | arcs["label"])])

    @classmethod
    def side_by_side(cls, parts: Sequence[Automaton]) -> tuple[Automaton, list[int]]:
        """All `parts` in one pair of arrays, unconnected, and the number by which each part's states were shifted."""
        states = np.concatenate([np.empty(0, STATE), *(part.states for part in parts)])
        arcs = np.concatenate([np.empty(0, ARC), *(part.arcs for part in parts)])
        shifts, state_shift, arc_shift = [], 0, 0
        for part in parts:
            own = states[state_shift : state_shift + len(part.states)]
            own["first"] += arc_shift
            own["stop"] += arc_shift
            own["backoff"][own["backoff"] >= 0] += state_shift
            arcs["target"][arc_shift : arc_shift + len(part.arcs)] += state_shift
            shifts.append(state_shift)
            state_shift += len(part.states)
            arc_shift += len(part.arcs)
        return cls(states, arcs), shifts

    def sources(self) -> Ints:
        """The state that each arc leaves."""
        return np.repeat(np.arange(len(self.states)), self.states["stop"] - self.states["first"])

    def relabel(self, labels: Ints) -> Automaton:
        """The same automaton with each label `i` replaced by `labels[i]`."""
        arcs, states = self.arcs, self.states
        return self.from_arcs(
            self.sources(), labels[arcs["label"]], arcs["target"], arcs["cost"],
            states["final"], states["backoff"], states["backoff_cost"],
        )  # fmt: skip

    def openers(self, starts: Ints, label_count: int) -> Ints:
        """For each label, a mask of the `starts` that can read it: see `may_open`. It spares the search most steps."""
        masks = np.zeros(label_count, np.int64)
        for index, state in enumerate(starts.tolist()):
            while state >= 0:
                first, stop, state, _, _ = self.states[state].tolist()
                masks[self.arcs["label"][first:stop]] |= np.int64(1) << index % 64
        return masks

    def check(self) -> None:
        if self.states.dtype != STATE or self.arcs.dtype != ARC or self.states.ndim != 1 or self.arcs.ndim != 1:
            raise ValueError("not an automaton")
        check_indices(self.arcs["target"], len(self.states), "arc target")
        check_indices(self.states["first"], len(self.arcs) + 1, "arc offset")
        check_indices(self.states["stop"], len(self.arcs) + 1, "arc offset")
        if (self.states["backoff"] >= np.arange(len(self.states))).any():
            raise ValueError("failure arcs loop")
        if not all(
            (costs > -np.inf).all() for costs in (self.arcs["cost"], self.states["final"], self.states["backoff_cost"])
        ):
            raise ValueError("a cost is not a number")


@lean_kernel
def may_open(mask: int, index: int) -> bool:
    """False only if start number `index` cannot read the label whose mask from `Automaton.openers` this is."""
    return mask >> (index & 63) & 1 != 0


@lean_kernel
def step(states: Records, arcs: Records, state: int, label: int) -> tuple[int, float]:
    """The state and cost after reading `label`, through failure arcs if need be; (-1, infinity) if nothing matches."""
    cost = 0.0
    while state >= 0:
        here = states[state]
        low, count = here.first, here.stop - here.first
        if state == 0 and 0 < label <= count and arcs[low + label - 1].label == label:  # unigrams have every label
            low, count = low + label - 1, 1
        while count > 1:  # binary search, in a form that compiles without branches
            half = count >> 1
            low += half * (arcs[low + half].label <= label)
            count -= half
        if count == 1 and arcs[low].label == label:
            return arcs[low].target, cost + arcs[low].cost
        cost += here.backoff_cost
        state = here.backoff
    return -1, np.inf
