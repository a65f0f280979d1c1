"""The errors that would remain if the best entry of a list, or the closest path of a lattice, were always chosen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst._plumbing.jit import kernel
from slufst.evaluation.alignment import Counts
from slufst.evaluation.matching import Pair, align_concepts, fold, tree_meaning
from slufst.lattice.lattice import Lattice
from slufst.result import Reading, Result


class OraclePoint(NamedTuple):
    """The oracle CER of lists cut at `size` readings. Some are shorter, so they hold `readings` on average."""

    size: int
    readings: float
    cer: float


class ListErrors(NamedTuple):
    """The `length` of a list, and the errors of its first reading, of the best of its first two, and so on."""

    length: int
    fewest: list[int]


def flatten(result: Result) -> list[Reading]:
    """Every reading of a structured n-best, in the order in which to cut it: the answer, then by probability."""
    answer, *others = (reading for interpretation in result.nbest for reading in interpretation.readings)
    return [answer, *sorted(others, key=lambda reading: -reading.probability)]


def list_errors(pair: Pair, readings: Sequence[Reading], size: int) -> ListErrors:
    """Score `readings` cut at each size up to `size`. An empty list counts as deletions."""
    fewest: list[int] = []
    known: dict[object, int] = {}
    for concepts in [reading.concepts for reading in readings[:size]] or [()]:
        key = tuple(map(tree_meaning, concepts))
        if key not in known:
            known[key] = Counts.of(align_concepts(pair.reference.concepts, concepts, pair.ordered)).errors
        fewest.append(min([known[key], *fewest[-1:]]))
        if not fewest[-1]:
            break
    return ListErrors(len(readings), fewest + fewest[-1:] * (size - len(fewest)))


def oracle_curve(lists: Sequence[ListErrors], reference_concepts: int) -> tuple[OraclePoint, ...]:
    """A point for each list size."""
    rates = 100 * np.sum([own.fewest for own in lists], axis=0) / max(reference_concepts, 1)
    lengths = [own.length for own in lists]
    return tuple(
        OraclePoint(size, float(np.minimum(lengths, size).mean()), rate) for size, rate in enumerate(rates.tolist(), 1)
    )


def lattice_word_errors(lattice: Lattice, words: Sequence[str]) -> int:
    """The least edit distance from `words` to any path of `lattice`."""
    codes: dict[str, int] = {}
    wanted = np.array([codes.setdefault(fold(word), len(codes) + 1) for word in words], np.int32)
    heard = np.array([0, *(codes.get(fold(word), -1) for word in lattice.words[1:])], np.int32)[lattice.label]
    distances = np.full((lattice.num_states, len(words) + 1), lattice.num_arcs + len(words), np.int32)
    distances[0] = np.arange(len(words) + 1)
    _edit_distances(lattice.source, lattice.target, heard, wanted, distances)
    return int(distances[-1, -1])


@kernel
def _edit_distances(source: Ints, target: Ints, heard: Ints, wanted: Ints, distances: Ints) -> None:
    """Fill `distances[state, n]`, the least distance from a path into `state` to the first n words wanted."""
    for arc in range(len(source)):
        at_source, at_target = distances[source[arc]], distances[target[arc]]
        insertion = int(heard[arc] != 0)
        at_target[0] = min(at_target[0], at_source[0] + insertion)
        for n in range(1, len(wanted) + 1):
            paired = at_source[n - 1] + (heard[arc] != wanted[n - 1])
            at_target[n] = min(min(at_target[n], at_source[n] + insertion), min(paired, at_target[n - 1] + 1))
