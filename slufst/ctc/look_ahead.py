"""LM look-ahead: a lower bound on the word LM's cost at each node of the lexical tree, for pruning."""

from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints, Records
from slufst._plumbing.hashing import HASH_MULTIPLIER
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.ctc.lexical_tree import OPEN, LexicalTree
from slufst.fst.automaton import UNKNOWN
from slufst.ngram.classes import ClassNgram

# Of the words at or below a node: the least cost with no history, and the least that a list word adds to its token.
_BELOW = np.dtype([("unigram", "f4"), ("member", "f4")])
# The least cost of the words at or below a node that have an n-gram after a history. A key of 0 is a free slot.
_SLOT = np.dtype([("key", "i8"), ("cost", "f4")], align=True)


class PruningLm(NamedTuple):
    """An n-gram model over the words of a tree. Word `i` is the tokens `emissions[offsets[i]:offsets[i + 1]]`."""

    start: int
    states: Records
    arcs: Records
    offsets: Ints
    emissions: Records
    below: Records  # by node
    slots: Records  # a hash table by history and node
    list_costs: Records  # by history, the least cost of a token through which list words score


def pruning_lm(word_lm: ClassNgram, offsets: Ints, emissions: Records, tree: LexicalTree) -> PruningLm:
    """`word_lm` over the words of `tree`, which `offsets` and `emissions` describe."""
    states, arcs = word_lm.tokens.automaton
    firsts = emissions[offsets[:-1]]
    listed = (firsts["cost"] > 0) | (firsts["label"] == UNKNOWN)
    own = np.flatnonzero(~listed)
    own = own[np.argsort(firsts["label"][own], kind="stable")]
    bounds = np.searchsorted(firsts["label"][own], np.arange(len(word_lm.tokens.words) + 1))
    letters = np.diff(np.append(0, np.cumsum(tree.lengths[own]))[bounds])
    size = 1 << (3 * int(letters[arcs["label"]].sum()) // 2 + 1).bit_length()
    slots = _least_ngrams(states, arcs, tree.nodes, tree.ends[own], bounds, size)

    is_list = np.bincount(firsts["label"][listed], minlength=len(letters)).astype(bool)[arcs["label"]]
    list_costs = np.full(len(states), np.inf, np.float32)
    np.minimum.at(list_costs, word_lm.tokens.automaton.sources()[is_list], arcs["cost"][is_list])
    below = np.full(len(tree.nodes), np.inf, _BELOW)
    below["unigram"][tree.ends] = arcs["cost"][firsts["label"] - 1] + firsts["cost"]
    below["member"][tree.ends[listed]] = firsts["cost"][listed]
    _pass_up(below, tree.nodes)
    return PruningLm(word_lm.tokens.start, states, arcs, offsets, emissions, below, slots, list_costs)


@lean_kernel
def look_ahead(lm: PruningLm, history: int, node: int) -> tuple[int, float, float]:
    """Back off until some word at or below `node` has an n-gram, so that paths with useless histories meet.

    Returns the history that is left, the cost of backing off to it, and the least cost of those words after it.
    """
    kept, paid, least, further = 0, 0.0, np.inf, 0.0
    while history:
        cost = min(lm.slots[_find(lm.slots, history, node)].cost, lm.list_costs[history] + lm.below[node].member)
        if not kept and cost < np.inf:
            kept, paid, further = history, further, 0.0
        least = min(least, further + cost)
        history, further = lm.states[history].backoff, further + lm.states[history].backoff_cost
    if not kept:
        paid, further = further, 0.0
    return kept, paid, min(least, further + lm.below[node].unigram)


@lean_kernel
def _find(slots: Records, history: int, node: int) -> int:
    """The slot of a history and a node, or the free one where it would go."""
    key = np.int64(history) << 32 | node
    slot = key * HASH_MULTIPLIER >> 36 & len(slots) - 1
    while slots[slot].key != key and slots[slot].key:
        slot = slot + 1 & len(slots) - 1
    return int(slot)


@kernel
def _least_ngrams(states: Records, arcs: Records, nodes: Records, ends: Ints, bounds: Ints, size: int) -> Records:
    """The words of token `i` end at the nodes `ends[bounds[i]:bounds[i + 1]]`."""
    slots = np.empty(size, _SLOT)
    for index in range(size):
        slots[index]["key"], slots[index]["cost"] = 0, np.inf
    for history in range(1, len(states)):
        for arc in arcs[states[history].first : states[history].stop]:
            for end in ends[bounds[arc.label] : bounds[arc.label + 1]]:
                _note_ngram(slots, nodes, history, end, arc.cost)
    return slots


@lean_kernel
def _note_ngram(slots: Records, nodes: Records, history: int, node: int, cost: float) -> None:
    while node > OPEN:
        slot = slots[_find(slots, history, node)]
        if slot.cost <= cost:
            return
        slot.key, slot.cost = np.int64(history) << 32 | node, cost
        node = nodes[node].parent


@kernel
def _pass_up(below: Records, nodes: Records) -> None:
    for node in range(len(nodes) - 1, OPEN, -1):
        parent = below[nodes[node].parent]
        parent.unigram, parent.member = min(parent.unigram, below[node].unigram), min(parent.member, below[node].member)
