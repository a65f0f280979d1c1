"""Inference in a ground Markov network, by variable elimination. Potentials are natural logs; -inf forbids."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst.errors import UsageError
from slufst.frames.schema import Frame

MAX_EXACT_TABLE = 1 << 20

type Scope = tuple[int, ...]


class Factor(NamedTuple):
    """A log potential with one axis for each variable of `scope`, which is sorted."""

    scope: tuple[int, ...]
    table: Floats

    def over(self, scope: Scope) -> Floats:
        """The table, shaped to broadcast over a wider scope."""
        return self.table[tuple(slice(None) if variable in self.scope else None for variable in scope)]


class _Bucket(NamedTuple):
    """The sum of all that mentioned `variable` when it was eliminated, and the message that was left."""

    variable: int
    clique: Factor
    message: Factor


class MarkovNetwork:
    """One potential a variable, `unary`, and `factors` between them.

    Inference is exact if no table of the elimination has more than MAX_EXACT_TABLE entries. Otherwise each variable
    keeps only its most likely values and value 0, as many as fit; the others get probability 0. Either way a
    forbidden frame is never the answer.
    """

    def __init__(self, unary: Sequence[Floats], factors: Sequence[Factor]) -> None:
        self._sizes = [len(potential) for potential in unary]
        self._order, cliques = _plan(self._sizes, [factor.scope for factor in factors])
        width = _affordable_width(self._sizes, cliques)
        self.exact = width == max(self._sizes)
        self._kept = [np.sort(np.argsort(np.append(-np.inf, -potential[1:]))[:width]) for potential in unary]
        self._factors = [Factor((variable,), potential) for variable, potential in enumerate(unary)] + list(factors)
        if not self.exact:
            self._factors = [self._narrow(factor) for factor in self._factors]

    def _narrow(self, factor: Factor) -> Factor:
        return Factor(factor.scope, factor.table[np.ix_(*(self._kept[variable] for variable in factor.scope))])

    def best(self) -> tuple[Frame, float]:
        """The most likely frame and its log potential, which is -inf if all are forbidden. Ties go to low values."""
        buckets, score = self._eliminate(np.maximum.reduce)
        chosen: dict[int, int] = {}
        for variable, clique, _ in reversed(buckets):
            given = tuple(chosen.get(other, slice(None)) for other in clique.scope)
            chosen[variable] = int(clique.table[given].argmax())
        return tuple(int(kept[chosen[variable]]) for variable, kept in enumerate(self._kept)), score

    def marginals(self) -> tuple[list[Floats], float]:
        """The probability of each value of each variable, and the log partition function, which must be finite."""
        buckets, log_partition = self._eliminate(np.logaddexp.reduce)
        marginals: list[Floats] = [np.zeros(size) for size in self._sizes]
        beliefs: list[Factor] = []
        for variable, clique, message in reversed(buckets):
            # Belief in a clique is the variable given the rest of the clique, times belief in that rest.
            table = np.exp(clique.table - np.nan_to_num(message.over(clique.scope), neginf=0.0))
            if message.scope:
                parent = next(belief for belief in reversed(beliefs) if set(message.scope) <= set(belief.scope))
                table *= _sum_onto(parent, message.scope).over(clique.scope)
            beliefs.append(Factor(clique.scope, table))
            marginals[variable][self._kept[variable]] = _sum_onto(beliefs[-1], (variable,)).table
        return marginals, log_partition

    def _eliminate(self, reduce: Callable[..., Any]) -> tuple[list[_Bucket], float]:
        pending, buckets = self._factors, []
        for variable in self._order:
            own = [factor for factor in pending if variable in factor.scope]
            scope = tuple(sorted({other for factor in own for other in factor.scope}))
            table = sum((factor.over(scope) for factor in own), np.zeros(()))
            message = Factor(tuple(other for other in scope if other != variable), reduce(table, scope.index(variable)))
            buckets.append(_Bucket(variable, Factor(scope, table), message))
            pending = [*(factor for factor in pending if variable not in factor.scope), message]
        return buckets, float(sum(factor.table for factor in pending))


def _sum_onto(belief: Factor, scope: Scope) -> Factor:
    others = tuple(axis for axis, variable in enumerate(belief.scope) if variable not in scope)
    return Factor(scope, belief.table.sum(others))


def _plan(sizes: Sequence[int], scopes: Sequence[Scope]) -> tuple[list[int], list[set[int]]]:
    """An order of elimination that always takes the smallest table next, and the scopes of those tables."""
    cliques = {variable: {variable} for variable in range(len(sizes))}
    for scope in scopes:
        for variable in scope:
            cliques[variable].update(scope)
    order, eliminated = [], []
    while cliques:
        order.append(min(cliques, key=lambda variable: math.prod(sizes[other] for other in cliques[variable])))
        eliminated.append(cliques.pop(order[-1]))
        for other in eliminated[-1] - {order[-1]}:
            cliques[other] = (cliques[other] | eliminated[-1]) - {order[-1]}
    return order, eliminated


def _affordable_width(sizes: Sequence[int], cliques: Sequence[set[int]]) -> int:
    """How many values each variable may keep."""
    for width in range(max(sizes), 0, -1):
        if all(math.prod(min(sizes[variable], width) for variable in clique) <= MAX_EXACT_TABLE for clique in cliques):
            break
    if width < min(3, max(sizes)):
        raise UsageError(f"the formulas tie {max(map(len, cliques))} variables to one another, which is too many")
    return width
