"""Word-to-symbol transducers on flat arrays, and their application to a phrase, which needs no pynini."""

import functools
import heapq
import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from slufst._plumbing.arrays import Floats, Records
from slufst.fst.automaton import RESERVED_WORDS, UNKNOWN
from slufst.fst.openfst_bytes import FlatFst, from_pynini, to_pynini
from slufst.storage.checks import check_indices
from slufst.values.symbols import COPY, Symbols, inside_builtin

ARC = np.dtype([("source", "i4"), ("label", "i4"), ("output", "i4"), ("target", "i4"), ("cost", "f4")])
PATHS_PER_STATE = 16  # bounds the work on an ambiguous grammar; it never loses the best path
MAX_GUESSES = 500  # a missing word is not guessed among more arcs than this
_MAX_REMEMBERED = 100_000
_STRETCH = 64  # words after which the outputs so far are set aside, so that the work on a long phrase is linear
_PHRASES_KEPT = 256  # a phrase is walked for its values, and soon again to check them
_END = 0  # in place of a label: the end of the phrase

type Outputs = tuple[str, ...]
type Paths = dict[Outputs, float]
type _Frontier = dict[tuple[int, Outputs], float]
type _Move = tuple[int, Outputs, float]


@dataclass(frozen=True, eq=False)
class Transducer:
    """Tropical costs; label 0 is epsilon on both sides. Arcs are sorted by source, then label."""

    words: tuple[str, ...]
    outputs: tuple[str, ...]
    arcs: Records
    final: Floats
    start: int

    @classmethod
    def from_arcs(cls, arcs: Iterable[tuple[int, str, str, float, int]], final: int) -> Transducer:
        """From (source, word, output, cost, target), with state 0 as the start and one final state."""
        words, outputs = Symbols([""]), Symbols([""])
        rows = [(source, words.add(word), outputs.add(out), target, cost) for source, word, out, cost, target in arcs]
        records = np.array(rows, ARC)
        finals = np.full(max(final, records["source"].max(initial=0), records["target"].max(initial=0)) + 1, np.inf)
        finals[final] = 0.0
        return cls._compact(records, finals, 0, words, outputs)

    @classmethod
    def from_fst(cls, fst: Any, words: Symbols, outputs: Symbols) -> Transducer:
        """From a `pynini.Fst` whose labels index the two tables."""
        flat = from_pynini(fst)
        arcs = np.empty(len(flat.source), ARC)
        arcs["source"], arcs["target"], arcs["cost"] = flat.source, flat.target, flat.cost
        arcs["label"], arcs["output"] = flat.ilabel, flat.olabel
        final = flat.finals if flat.start >= 0 else np.full(max(len(flat.finals), 1), np.inf)
        return cls._compact(arcs, final, max(flat.start, 0), words, outputs)

    @classmethod
    def _compact(cls, arcs: Records, final: Floats, start: int, words: Symbols, outputs: Symbols) -> Transducer:
        kept = []
        for side, symbols in (("label", words), ("output", outputs)):
            used = np.union1d(arcs[side], [0])
            arcs[side] = np.searchsorted(used, arcs[side])
            kept.append(tuple(symbols.names[number] for number in used))
        return cls(kept[0], kept[1], arcs[np.lexsort((arcs["label"], arcs["source"]))], final.astype("f4"), start)

    def to_fst(self, words: Symbols, outputs: Symbols) -> Any:
        """As a `pynini.Fst` whose labels index the two tables, to which its symbols are added."""
        arcs = self.arcs
        read = np.array([words.add(word) for word in self.words])[arcs["label"]]
        written = np.array([outputs.add(output) for output in self.outputs])[arcs["output"]]
        return to_pynini(FlatFst(self.start, self.final, arcs["source"], read, written, arcs["cost"], arcs["target"]))

    def check(self) -> None:
        if self.arcs.dtype != ARC or self.arcs.ndim != 1 or self.final.ndim != 1 or self.final.dtype.kind != "f":
            raise ValueError("not a transducer")
        check_indices(
            np.concatenate([self.arcs["source"], self.arcs["target"], [self.start]]), len(self.final), "state"
        )
        check_indices(self.arcs["label"], len(self.words), "word")
        check_indices(self.arcs["output"], len(self.outputs), "output symbol")
        if not all(self.outputs[1:]):
            raise ValueError("an output symbol is empty")

    @functools.cached_property
    def walker(self) -> Walker:
        return Walker(self)


class Walker:
    """Applies a transducer. It works out the moves of a state on a word, epsilons included, once, when first needed."""

    def __init__(self, transducer: Transducer) -> None:
        arcs = transducer.arcs
        self._ids = {word: number for number, word in enumerate(transducer.words) if number}
        self.copies = COPY in transducer.outputs
        self._unknown = self._ids.get(RESERVED_WORDS[UNKNOWN], -1) if self.copies else -1
        self._first: list[int] = np.searchsorted(arcs["source"], np.arange(len(transducer.final) + 1)).tolist()
        self._labels: list[int] = arcs["label"].tolist()
        written = [(), *((symbol,) for symbol in transducer.outputs[1:])]
        outputs = [written[number] for number in arcs["output"].tolist()]
        self._arcs: list[_Move] = list(zip(arcs["target"].tolist(), outputs, arcs["cost"].tolist()))
        self._final: list[float] = transducer.final.tolist()
        self._start: _Frontier = {(transducer.start, ()): 0.0}
        self._phrases: dict[tuple[str, ...], Paths] = {}
        self._closures: dict[int, list[_Move]] = {}
        self._moves: dict[tuple[int, int], list[_Move]] = {}

    def exact(self, words: Sequence[str]) -> Paths:
        """The distinct outputs for `words`, each with the cost of its best path. A COPY is followed by its index."""
        if (paths := self._phrases.get(phrase := tuple(words))) is None:
            if len(self._phrases) >= _PHRASES_KEPT:
                self._phrases.clear()
            paths = self._phrases[phrase] = self._walk(phrase)
        return paths

    def _walk(self, words: Sequence[str]) -> Paths:
        frontier = self._start
        earlier: dict[str, Outputs] = {}
        for place, word in enumerate(words):
            if place % _STRETCH == _STRETCH - 1:
                frontier = _folded(frontier, earlier)
            if not (frontier := self._advance(frontier, self._ids.get(word, self._unknown))):
                break
            if self.copies:
                frontier = {(state, _numbered(outputs, place)): cost for (state, outputs), cost in frontier.items()}
        paths = self._finish(frontier)
        return {_unfolded(outputs, earlier): cost for outputs, cost in paths.items()} if earlier else paths

    def longest(self, words: Sequence[str]) -> tuple[int, Paths]:
        """The length and outputs of the longest prefix of `words` that is accepted, or 0 and none."""
        frontiers = [self._start]
        for word in words:
            if not (frontier := self._advance(frontiers[-1], self._ids.get(word, -1))):
                break
            frontiers.append(frontier)
        for length in range(len(frontiers) - 1, 0, -1):
            if paths := self._finish(frontiers[length]):
                return length, paths
        return 0, {}

    def nearest(self, words: Sequence[str], needed: Container[str] = ()) -> Paths:
        """The outputs when one word is missing from `words`, outside any built-in, or one not `needed` is extra."""
        if self.copies or len(words) > _STRETCH:
            return {}
        clean, edited = self._start, self._guess(self._start)
        for word in words:
            label = self._ids.get(word, -1)
            extra = clean if word not in needed and len(words) > 1 else {}
            clean = self._advance(clean, label)
            edited = _cheapest(self._advance(edited, label), extra, self._guess(clean))
        return self._finish(edited)

    def _finish(self, frontier: _Frontier) -> Paths:
        return {outputs: cost for (_, outputs), cost in self._advance(frontier, _END).items()}

    def _advance(self, frontier: _Frontier, label: int) -> _Frontier:
        reached: _Frontier = {}
        if label < 0:
            return reached
        for (state, outputs), cost in frontier.items():
            moves = self._moves.get((state, label))
            for target, more, step in self._find_moves(state, label) if moves is None else moves:
                key = target, outputs + more
                if cost + step < reached.get(key, math.inf):
                    reached[key] = cost + step
        return reached if len(reached) <= PATHS_PER_STATE else _pruned(reached)

    def _guess(self, frontier: _Frontier) -> _Frontier:
        """Where one unheard word leads."""
        reached: _Frontier = {}
        for (state, outputs), cost in frontier.items():
            for source, before, reach in self._closure(state):
                first, stop = self._first[source], self._first[source + 1]
                if stop - first <= MAX_GUESSES and not inside_builtin(outputs + before):
                    for target, more, step in self._arcs[bisect_right(self._labels, 0, first, stop) : stop]:
                        key = target, outputs + before + more
                        reached[key] = min(cost + reach + step, reached.get(key, math.inf))
        return reached

    def _find_moves(self, state: int, label: int) -> list[_Move]:
        closure = self._closure(state)
        if label == _END:
            moves = [(-1, outputs, cost + self._final[source]) for source, outputs, cost in closure]
            moves = [move for move in moves if move[2] < math.inf]
        else:
            moves = [
                (target, outputs + more, cost + step)
                for source, outputs, cost in closure
                for target, more, step in self._matching(source, label) or self._matching(source, self._unknown)
            ]
        if len(self._moves) > _MAX_REMEMBERED:
            self._moves.clear()
        self._moves[state, label] = moves
        return moves

    def _matching(self, state: int, label: int) -> list[_Move]:
        stop = self._first[state + 1]
        first = bisect_left(self._labels, label, self._first[state], stop)
        return self._arcs[first : bisect_right(self._labels, label, first, stop)]

    def _closure(self, state: int) -> list[_Move]:
        if state not in self._closures:
            self._closures[state] = list(self._follow_epsilons(state))
        return self._closures[state]

    def _follow_epsilons(self, start: int) -> Iterator[_Move]:
        """The states that read a word or end, cheapest first. No path goes round a loop, which could write for ever."""
        queue: list[tuple[float, int, Outputs, tuple[int, ...]]] = [(0.0, start, (), ())]
        seen: dict[int, set[Outputs]] = {}
        while queue:
            cost, state, outputs, trail = heapq.heappop(queue)
            known = seen.setdefault(state, set())
            if outputs in known or len(known) == PATHS_PER_STATE or state in trail:
                continue
            known.add(outputs)
            epsilons = self._matching(state, 0)
            if len(epsilons) < self._first[state + 1] - self._first[state] or self._final[state] < math.inf:
                yield state, outputs, cost
            for target, more, step in epsilons:
                heapq.heappush(queue, (cost + step, target, outputs + more, (*trail, state)))


def _folded(frontier: _Frontier, earlier: dict[str, Outputs]) -> _Frontier:
    """`frontier` with each path's outputs replaced by one symbol, which `earlier` maps back to them."""
    folded: _Frontier = {}
    for (state, outputs), cost in frontier.items():
        earlier[symbol := f"\0{len(earlier)}"] = outputs
        folded[state, (symbol,)] = cost
    return folded


def _unfolded(outputs: Outputs, earlier: dict[str, Outputs]) -> Outputs:
    stretches = []
    while outputs and outputs[0] in earlier:
        stretches.append(outputs[1:])
        outputs = earlier[outputs[0]]
    return tuple(chain(outputs, *reversed(stretches)))


def _numbered(outputs: Outputs, place: int) -> Outputs:
    return (*outputs[:-1], f"{COPY}{place}") if outputs[-1:] == (COPY,) else outputs


def _cheapest(*frontiers: _Frontier) -> _Frontier:
    merged: _Frontier = {}
    for frontier in frontiers:
        for key, cost in frontier.items():
            merged[key] = min(cost, merged.get(key, math.inf))
    return merged


def _pruned(frontier: _Frontier) -> _Frontier:
    counts: Counter[int] = Counter()
    kept = {}
    for key in sorted(frontier, key=frontier.__getitem__):
        counts[key[0]] += 1
        if counts[key[0]] <= PATHS_PER_STATE:
            kept[key] = frontier[key]
    return kept
