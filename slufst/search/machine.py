"""What a graph is composed with: an n-gram automaton over phrase classes, and the moves that it allows."""

from typing import Any, NamedTuple

import numpy as np

from slufst.arrays import Floats, Ints, Records
from slufst.jit import lean_kernel
from slufst.ngram.automaton import ARC, STATE, UNKNOWN, step
from slufst.ngram.classes import NOVELTY_COST, ClassNgram

# A way into a concept: the n-gram's token for it and the start of one of its phrase classes. `cost` is that class's
# share of the concept, `prior` the token's cost out of context, and `bias` is added to its tag cost.
ENTRY = np.dtype([("concept", "i4"), ("token", "i4"), ("start", "i4"), ("cost", "f4"), ("prior", "f4"), ("bias", "f4")])

# Where one word leads: the n-gram's state, and inside a concept its entry and the state of its phrase class.
MOVE = np.dtype(
    [("history", "i4"), ("entry", "i4"), ("state", "i4"), ("closes", "?"), ("cost", "f8"), ("tag_cost", "f8")],
    align=True,
)

NO_TABLE = np.zeros((0, 1), np.float32)
_NO_PHRASES = np.zeros(0, STATE), np.zeros(0, ARC), np.zeros(0, ENTRY)


class Machine(NamedTuple):
    """The n-gram reads one token for a background word and one for a whole concept, whose words its class prices.

    With no entries it is a plain language model.
    """

    start: int
    states: Records
    arcs: Records
    emissions: Records
    phrase_states: Records
    phrase_arcs: Records
    entries: Records

    @classmethod
    def of(cls, ngram: ClassNgram, phrases: tuple[Records, Records, Records] = _NO_PHRASES) -> "Machine":
        return cls(ngram.tokens.start, *ngram.tokens.automaton, ngram.emissions, *phrases)


@lean_kernel
def read_background(machine: Machine, history: int, row: int) -> tuple[int, float]:
    """The n-gram's next state and cost for a word outside any concept. This never fails."""
    emission = machine.emissions[row]
    history, cost = step(machine.states, machine.arcs, history, emission.label)
    if history < 0:  # a model without <unk>
        history, cost = 0, NOVELTY_COST
    return history, cost + emission.cost


@lean_kernel
def read_in_phrase(machine: Machine, state: int, label: int) -> tuple[int, float]:
    """A phrase class's next state and cost. A word that it does not know is read as UNKNOWN, and pays its share."""
    if label != UNKNOWN:
        target, cost = step(machine.phrase_states, machine.phrase_arcs, state, label)
        if target >= 0:
            return target, cost
    target, cost = step(machine.phrase_states, machine.phrase_arcs, state, UNKNOWN)
    return target, cost + NOVELTY_COST


@lean_kernel
def tag_cost(table: Floats, row: int, concept: int, inside: int) -> float:
    """The table's cost for B (or I, if `inside`) of `concept`. A concept that the table lacks costs as much as O."""
    tag = 1 + 2 * concept + inside
    return 0.0 if row >= len(table) else table[row, tag if 0 < tag < table.shape[1] else 0]


@lean_kernel
def add_phrase_moves(
    machine: Machine, moves: Records, count: int, history: int, entry: int, state: int, cost: float, tag: float
) -> int:
    """Append the moves that reach `state` of a phrase: one that goes on, and one that ends it, where each can."""
    reached = machine.phrase_states[state]
    if reached.stop > reached.first or reached.fallback >= 0:
        count = add_move(moves, count, history, entry, state, False, cost, tag)
    if reached.final < np.inf:
        count = add_move(moves, count, history, entry, -1, True, cost + reached.final, tag)
    return count


@lean_kernel
def add_move(
    moves: Records, count: int, history: int, entry: int, state: int, closes: bool, cost: float, tag: float
) -> int:
    move: Any = moves[count]
    move.history, move.entry, move.state, move.closes, move.cost, move.tag_cost = (
        history,
        entry,
        state,
        closes,
        cost,
        tag,
    )
    return count + 1
