"""Phrases with their values: a value transducer whose paths are listed one by one."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import eq

import numpy as np

from slufst._plumbing.arrays import Bools, Floats
from slufst.values.render import Candidate
from slufst.values.symbols import tag, word
from slufst.values.transducer import Transducer


@dataclass(frozen=True, eq=False)
class ValueTable:
    """One row a (phrase, value), sorted by phrase, which is normalised words joined by spaces."""

    phrases: tuple[str, ...]
    texts: tuple[str, ...]
    weights: Floats
    negated: Bools

    @classmethod
    def of(
        cls, phrases: Sequence[str], texts: Sequence[str], weights: Sequence[float], negated: Sequence[bool] = ()
    ) -> ValueTable:
        """Rows of one phrase keep their order."""
        order = sorted(range(len(phrases)), key=phrases.__getitem__)
        rows = np.array(order, np.intp)
        return cls(
            tuple([phrases[row] for row in order]),
            tuple([texts[row] for row in order]),
            np.array(weights, np.float32)[rows],
            np.array(negated, np.bool_)[rows] if negated else np.zeros(len(rows), np.bool_),
        )

    def check(self) -> None:
        if not (len(self.phrases),) == (len(self.texts),) == self.weights.shape == self.negated.shape:
            raise ValueError("a table of values has columns of different lengths")
        if self.weights.dtype.kind != "f" or not (self.weights > 0).all():
            raise ValueError("a value has no weight")

    @cached_property
    def sole_texts(self) -> dict[str, str | None]:
        """The value of each phrase; None for one that has several, or is negated."""
        texts: dict[str, str | None] = dict(zip(self.phrases, self.texts))
        repeated = compress(self.phrases, map(eq, self.phrases, self.phrases[1:]))
        return texts | dict.fromkeys((*repeated, *compress(self.phrases, self.negated.tolist())))

    def look_up(self, phrase: str) -> list[Candidate]:
        row, candidates = bisect_left(self.phrases, phrase), []
        while row < len(self.phrases) and self.phrases[row] == phrase:
            mode, cost = "-" if self.negated.item(row) else "+", -math.log(self.weights.item(row))
            candidates.append(Candidate(self.texts[row], None, mode, cost))
            row += 1
        return candidates

    def to_transducer(self) -> Transducer:
        """A path for each row, which writes the words of its value at the cost of its share of the phrase."""
        arcs, state = [], 1
        for phrase in dict.fromkeys(self.phrases):
            candidates = self.look_up(phrase)
            total = math.log(sum(math.exp(-candidate.cost) for candidate in candidates))
            for text, _, mode, cost, _ in candidates:
                outputs = [*map(word, text.split()), *([tag("mode=-")] if mode == "-" else [])]
                steps = [*((piece, "") for piece in phrase.split()), *(("", output) for output in outputs)]
                arcs.append((0, "", "", cost + total, state := state + 1))
                for piece, output in steps:
                    arcs.append((state, piece, output, 0.0, state := state + 1))
                arcs.append((state, "", "", 0.0, 1))
        return Transducer.from_arcs(arcs, final=1)
