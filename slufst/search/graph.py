"""The graph that every pass of the search reads and writes: one array of ARC records.

States are numbered in topological order from 0, arcs are sorted by target, and the last arc's target is the only final
state. `cost` is a negative natural log: the weighted sum of `scores`, or an estimate of it between passes.
"""

from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.hashing import mix
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.search.weights import BIAS, SCORES, WORDS

ADDED_WORD, ADDED_CONCEPT, ANY_WORD = 1, 2, 3  # unexplained; outside the pattern; read by its "<unk>"
ROUTE_SHIFT = 2

ARC = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("word", "i4"),  # a row of the utterance's Words; 0 is epsilon
        ("token", "i4"),  # the lattice's label; punctuation and hesitations have a token but no word
        ("origin", "i4"),  # the lattice's arc; a token of several words, such as "110", spans several arcs
        ("note", "i4"),  # how the last pass read the word: one of the kinds below, and a route of the patterns
        ("concept", "i2"),  # -1 outside any concept
        ("opens", "?"),
        ("closes", "?"),
        ("scores", "f4", (SCORES,)),
        ("phrase", "i8"),  # a hash of the concept and its words so far
        ("cost", "f8"),
    ],
    align=True,
)


class Paths(NamedTuple):
    """Paths through a graph, best first. Path `i` is `arcs[offsets[i]:offsets[i + 1]]`.

    `costs[i]` is the negative log of the summed weight of all the paths that path `i` stands for.
    """

    arcs: Ints
    offsets: Ints
    costs: Floats


@lean_kernel
def write_arc(arc: Records, source: int, target: int, word: int, token: int, origin: int) -> None:
    """Make `arc` one that lies outside any concept and costs nothing yet."""
    arc["source"], arc["target"], arc["word"], arc["token"], arc["origin"] = source, target, word, token, origin
    arc["concept"], arc["opens"], arc["closes"], arc["phrase"], arc["cost"] = -1, False, False, 0, 0.0
    arc["note"] = 0
    for score in range(SCORES):
        arc["scores"][score] = score == WORDS and word > 0


@lean_kernel
def weighted(arc: Records, weights: tuple[float, ...]) -> float:
    """The cost of one arc under `weights`."""
    total = 0.0
    for score in range(SCORES):
        total += weights[score] * arc["scores"][score]
    return total


@kernel
def union(graph: Records, paths: Paths) -> Records:
    """A graph in which `paths` lie side by side, each costing `paths.costs`. Arcs keep their order."""
    count = len(paths.costs)
    joined = np.empty(len(paths.arcs) + count, ARC)
    for path in range(count):
        state, rest = 0, paths.costs[path]
        for position in range(paths.offsets[path], paths.offsets[path + 1]):
            joined[position] = graph[paths.arcs[position]]
            joined[position].source, joined[position].target = state, position + 1
            state, rest = position + 1, rest - joined[position].cost
        end = joined[len(paths.arcs) + path]
        write_arc(end, state, len(paths.arcs) + 1, 0, 0, -1)
        end.cost = end.scores[BIAS] = rest
    return joined


@kernel
def word_strings(graph: Records) -> tuple[Ints, Ints]:
    """The words of a single path or of a `union`, end to end, and where each path's words begin."""
    words, offsets, count, paths = np.empty(len(graph), np.int32), np.empty(len(graph) + 1, np.int32), 0, 0
    for arc in graph:
        if arc.source == 0:
            offsets[paths], paths = count, paths + 1
        words[count], count = arc.word, count + (arc.word > 0)
    offsets[paths] = count
    return words[:count], offsets[: paths + 1]


@lean_kernel
def number_of(keys: Ints, numbers: Ints, key: int, new: int) -> int:
    """The number of `key` in a hash table, which is `new` if it had none."""
    slot = (key & 0x7FFFFFFF) % len(keys)
    while numbers[slot] and keys[slot] != key:
        slot = (slot + 1) % len(keys)
    keys[slot], numbers[slot] = key, numbers[slot] or new
    return int(numbers[slot])


@kernel
def tagged_word_symbols(graph: Records) -> Ints:
    """Symbols that spell a path's words and segmentation."""
    symbols, count = np.zeros(len(graph), np.int32), 0
    keys, numbers = np.empty(2 * len(graph), np.int64), np.zeros(2 * len(graph), np.int32)
    for index in range(len(graph)):
        arc = graph[index]
        if arc.word:
            symbols[index] = number_of(keys, numbers, mix(arc.word, 2 * arc.concept + arc.opens), count + 1)
            count = max(count, symbols[index])
    return symbols
