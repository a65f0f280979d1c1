"""The graph that every pass of the search reads and writes: one array of ARC records.

States are numbered in topological order from 0, arcs are sorted by target, and the last arc's target is the only final
state. `cost` is a negative natural log: the weighted sum of `scores`, or an estimate of it between passes.
"""

import functools
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np

from slufst.arrays import Floats, Ints, Records
from slufst.corpus.normalise import NUMERAL_BREAK, ends_with_numeral, is_hesitation, opens_with_numeral, pieces
from slufst.jit import kernel, lean_kernel
from slufst.lattice.lattice import Lattice
from slufst.search.weights import ACOUSTIC, BIAS, LANGUAGE, POSTERIOR_LM, SCORES, WORDS

ARC = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("word", "i4"),  # indexes the utterance's normalised words; 0 is epsilon
        ("token", "i4"),  # the lattice's label; punctuation and hesitations have a token but no word
        ("origin", "i4"),  # the lattice's arc; a token of several words, such as "110", spans several arcs
        ("concept", "i4"),  # -1 outside any concept
        ("opens", "?"),
        ("closes", "?"),
        ("scores", "f4", (SCORES,)),
        ("phrase", "i8"),  # a hash of the concept and its words so far
        ("cost", "f8"),
    ],
    align=True,
)

HESITATION_COST = 5.0  # the search skips hesitations, so no LM prices them
_OPENS_NUMERAL, _ENDS_NUMERAL, _HESITATION, _FLAG_BITS = 1, 2, 4, 3
BREAK_WORD = 1


class Paths(NamedTuple):
    """Paths through a graph, best first. Path `i` is `arcs[offsets[i]:offsets[i + 1]]`.

    `costs[i]` is the negative log of the summed weight of all the paths that path `i` stands for.
    """

    arcs: Ints
    offsets: Ints
    costs: Floats


def from_lattice(lattice: Lattice, language: str, language_share: float = 1.0) -> tuple[Records, list[str]]:
    """The graph of `lattice` with its tokens normalised, and the words that its arcs index."""
    spellings, shapes = zip(*map(_speller(language), lattice.words))
    graph = _spell_out(
        lattice.source, lattice.target, lattice.label, lattice.acoustic, lattice.language,
        np.fromiter(shapes, np.int32, len(shapes)), LANGUAGE if lattice.has_lm else POSTERIOR_LM,
        language_share if lattice.has_lm else 1.0, 0.0 if lattice.has_lm else HESITATION_COST,
    )  # fmt: skip
    return graph, ["", NUMERAL_BREAK, *chain.from_iterable(spellings)]


@functools.lru_cache(maxsize=8)
def _speller(language: str) -> Callable[[str], tuple[tuple[str, ...], int]]:
    return functools.lru_cache(maxsize=1 << 14)(functools.partial(_spell, language))


def _spell(language: str, token: str) -> tuple[tuple[str, ...], int]:
    """The words of a token, and their count packed with its flags."""
    if not token:
        return (), 0
    spelling = pieces(token, language)
    words = tuple(word for word in spelling if not is_hesitation(word))
    flags = _OPENS_NUMERAL * opens_with_numeral(token) + _ENDS_NUMERAL * ends_with_numeral(token)
    return words, len(words) << _FLAG_BITS | flags | _HESITATION * (words != spelling)


@kernel
def _spell_out(
    source: Ints, target: Ints, label: Ints, acoustic: Floats, language: Floats,
    shapes: Ints, language_score: int, language_share: float, hesitation_cost: float,
) -> Records:  # fmt: skip
    first_word = np.empty(len(shapes) + 1, np.int32)
    first_word[0] = BREAK_WORD + 1
    for token in range(len(shapes)):
        first_word[token + 1] = first_word[token] + (shapes[token] >> _FLAG_BITS)
    size = 0
    for token in label:
        size += max(1, shapes[token] >> _FLAG_BITS) + (shapes[token] & _OPENS_NUMERAL)
    graph = np.zeros(size, ARC)
    renumbered = np.zeros(target[-1] + 1, np.int32)
    after_numeral = np.zeros(target[-1] + 1, np.int32)
    leaves = np.empty(len(label), np.int32)
    count = states = first = 0
    for last in range(len(label)):
        if last + 1 < len(label) and target[last + 1] == target[last]:
            continue
        numeral = 0
        for index in range(first, last + 1):  # all words but a token's last lead to new states, before the target
            token, state = label[index], renumbered[source[index]]
            if shapes[token] & _OPENS_NUMERAL and after_numeral[source[index]]:
                _write(graph[count], state, states + 1, BREAK_WORD, 0, index)
                count, states, state = count + 1, states + 1, states + 1
            for word in range(first_word[token], first_word[token + 1] - 1):
                _write(graph[count], state, states + 1, word, token, index)
                count, states, state = count + 1, states + 1, states + 1
            leaves[index] = state
            numeral |= shapes[token] & _ENDS_NUMERAL if shapes[token] >> _FLAG_BITS else after_numeral[source[index]]
        states += 1
        renumbered[target[last]], after_numeral[target[last]] = states, numeral
        for index in range(first, last + 1):
            token, arc = label[index], graph[count]
            _write(
                arc,
                leaves[index],
                states,
                (first_word[token + 1] - 1) * (shapes[token] >> _FLAG_BITS > 0),
                token,
                index,
            )
            arc.scores[ACOUSTIC], arc.scores[language_score] = acoustic[index], language_share * language[index]
            arc.scores[BIAS] = hesitation_cost * (shapes[token] & _HESITATION > 0)
            count += 1
        first = last + 1
    return graph[:count]


@lean_kernel
def _write(arc: Records, source: int, target: int, word: int, token: int, origin: int) -> None:
    arc["source"], arc["target"], arc["word"], arc["token"], arc["origin"] = source, target, word, token, origin
    arc["concept"] = -1
    arc["scores"][WORDS] = word > 0


@lean_kernel
def weighted(arc: Records, weights: Floats) -> float:
    """The cost of one arc under `weights`."""
    total = 0.0
    for score in range(SCORES):
        total += weights[score] * arc["scores"][score]
    return total


@kernel
def union(graph: Records, paths: Paths) -> Records:
    """A graph in which `paths` lie side by side, each costing `paths.costs`. Arcs keep their order."""
    count = len(paths.costs)
    joined = np.zeros(len(paths.arcs) + count, ARC)
    for path in range(count):
        state, rest = 0, paths.costs[path]
        for position in range(paths.offsets[path], paths.offsets[path + 1]):
            joined[position] = graph[paths.arcs[position]]
            joined[position].source, joined[position].target = state, position + 1
            state, rest = position + 1, rest - joined[position].cost
        end = joined[len(paths.arcs) + path]
        _write(end, state, len(paths.arcs) + 1, 0, 0, -1)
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
