"""A list of phrases as an acceptor."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, Automaton


def build_trie(phrases: Sequence[Sequence[str]], weights: Sequence[float] | None = None) -> Acceptor:
    """The prefix tree of `phrases`, each with a probability in proportion to its weight, which must be positive.

    A repeated phrase has the sum of its weights. Costs are pushed toward the start: at every state, the
    probabilities of the arcs and of ending there sum to one. There are no failure arcs.
    """
    tokens = list(chain.from_iterable(phrases))
    words = tuple(dict.fromkeys(chain(RESERVED_WORDS, tokens)))
    labels = np.fromiter(map(dict(zip(words, range(len(words)))).__getitem__, tokens), np.int64, len(tokens))
    lengths = np.fromiter(map(len, phrases), np.int64, len(phrases))
    masses = np.ones(len(phrases)) if weights is None else np.asarray(weights, np.float64)

    arcs, visits, ends = _grow(labels, lengths)
    through = np.bincount(visits, np.repeat(masses, lengths), len(arcs) + 1).astype(np.float64)
    through[0] = masses.sum() or 1.0
    source = arcs >> 32
    with np.errstate(divide="ignore"):
        final = np.log(through / np.bincount(ends, masses, len(through)))
    cost = np.log(through[source] / through[1:])
    return Acceptor(words, Automaton.from_arcs(source, arcs & 0xFFFFFFFF, np.arange(1, len(through)), cost, final))


def _grow(labels: Ints, lengths: Ints) -> tuple[Ints, Ints, Ints]:
    """Build the tree one depth at a time. Arc `i`, packed as `source << 32 | label`, leads to state `i + 1`.

    Returns the arcs, the state that each token leads to, and the state in which each phrase ends.
    """
    starts = np.cumsum(lengths) - lengths
    visits, states = np.empty_like(labels), np.zeros_like(lengths)
    levels, state_count = [np.empty(0, np.int64)], 1
    growing = np.arange(len(lengths))
    for depth in range(int(lengths.max(initial=0))):
        growing = growing[lengths[growing] > depth]
        positions = starts[growing] + depth
        arcs, taken = np.unique(states[growing] << 32 | labels[positions], return_inverse=True)
        states[growing] = visits[positions] = state_count + taken
        levels.append(arcs)
        state_count += len(arcs)
    return np.concatenate(levels), visits, states
