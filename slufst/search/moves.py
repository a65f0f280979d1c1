"""The moves that a class LM allows: where one word leads from one state."""

from typing import Any

import numpy as np

from slufst._plumbing.arrays import Floats, Records
from slufst._plumbing.hashing import HASH_MULTIPLIER
from slufst._plumbing.jit import lean_kernel
from slufst.fst.automaton import UNKNOWN, may_open, step
from slufst.ngram.classes import NOVELTY_COST
from slufst.search.class_lm import ClassLm, Pass
from slufst.search.graph import ADDED_WORD
from slufst.search.weights import CONCEPTS, TAGGER
from slufst.search.word_table import BREAK_WORD

# An entry that a word can open, the state and cost that it gives there, and how far that is behind the word's best.
OPENING = np.dtype([("entry", "i4"), ("state", "i4"), ("cost", "f8"), ("tag_cost", "f8"), ("behind", "f8")], align=True)

# Where one word leads: the n-gram's state, the word's entry, and the state of its phrase if that goes on; else -1.
MOVE = np.dtype(
    [("history", "i8"), ("entry", "i4"), ("state", "i4"), ("cost", "f8"), ("tag_cost", "f8"), ("note", "i8")]
)

# Recent steps, by a hash of state and label. A lattice has the same words at many slightly different times.
MEMO = np.dtype([("key", "i8"), ("target", "i4"), ("cost", "f4")], align=True)

CONTEXT_GAIN = 2.0  # what a history may do for a concept beyond its prior
_UNSET, OUTSIDE = -2, -1


@lean_kernel
def read_background(class_lm: ClassLm, memo: Records, history: int, row: int) -> tuple[int, float]:
    """The n-gram's next state and cost for a word outside any concept. This never fails."""
    history, cost = read_token(class_lm, memo, history, class_lm.emissions[row].label)
    return history, cost + class_lm.emissions[row].cost


@lean_kernel
def read_token(class_lm: ClassLm, memo: Records, history: int, token: int) -> tuple[int, float]:
    known = _recall(memo, history << 32 | token)
    if known.target == _UNSET:
        known.target, known.cost = step(class_lm.states, class_lm.arcs, history, token)
        if known.target < 0:  # a model without <unk>
            known.target, known.cost = 0, NOVELTY_COST
    return known.target, known.cost


@lean_kernel
def read_in_phrase(class_lm: ClassLm, memo: Records, state: int, label: int, novelty: float) -> tuple[int, float]:
    known = _recall(memo, ~(state << 32 | label))
    if known.target == _UNSET:
        known.target, known.cost = step_or_unknown(class_lm, state, label, novelty)
    return known.target, known.cost


@lean_kernel
def step_or_unknown(class_lm: ClassLm, state: int, label: int, novelty: float) -> tuple[int, float]:
    """A word that a phrase class does not know is read as UNKNOWN, and pays `novelty` as its share of that mass."""
    if label != UNKNOWN:
        target, cost = step(class_lm.phrase_states, class_lm.phrase_arcs, state, label)
        if target >= 0:
            return target, cost
    target, cost = step(class_lm.phrase_states, class_lm.phrase_arcs, state, UNKNOWN)
    return target, cost + novelty


@lean_kernel
def _recall(memo: Records, key: int) -> Any:
    known = memo[key * HASH_MULTIPLIER >> 40 & len(memo) - 1]
    if known.key != key:
        known.key, known.target = key, _UNSET
    return known


@lean_kernel
def _tag_cost(table: Floats, row: int, tag: int) -> float:
    """A tag that the table lacks costs as much as O."""
    return 0.0 if row >= len(table) else table[row, tag if tag < table.shape[1] else 0]


@lean_kernel
def find_openings(
    class_lm: ClassLm, this_pass: Pass, word: int, row: int, beam: float, memo: Records, openings: Records
) -> int:
    """List the entries that `word` may open: those that, out of context, explain it nearly as well as anything does."""
    if len(class_lm.entries) == 0:
        return 0
    margin = beam * min(1.0, this_pass.scale + this_pass.weights[TAGGER] * (len(this_pass.table) > 0))
    best = this_pass.scale * read_background(class_lm, memo, 0, this_pass.rows[word])[1]
    best, count = best + this_pass.weights[TAGGER] * _tag_cost(this_pass.table, row, 0), 0
    mask = class_lm.openers[this_pass.labels[word]]
    for index in range(len(class_lm.entries)):
        entry, opening = class_lm.entries[index], openings[count]
        tag_cost = _tag_cost(this_pass.table, row, 1 + 2 * entry.concept) + entry.bias
        estimate = this_pass.weights[TAGGER] * tag_cost
        # A list may know a phrase that the tagger has never seen. An induced class knows no more than the tagger.
        is_near = estimate + this_pass.scale * entry.prior <= best + margin
        if is_near and not (tag_cost > beam and class_lm.phrase_states[entry.start].backoff >= 0):
            opening.entry, opening.tag_cost = index, tag_cost
            opening.state, cost = class_lm.novel[index].target, class_lm.novel[index].cost + NOVELTY_COST
            if may_open(mask, index):
                opening.state, cost = step_or_unknown(class_lm, entry.start, this_pass.labels[word], NOVELTY_COST)
            opening.cost, opening.behind = (
                entry.cost + cost,
                estimate + this_pass.scale * (entry.prior + entry.cost + cost),
            )
            if opening.state >= 0 and opening.behind <= best + margin:
                best, count = min(best, opening.behind), count + 1
    kept = 0
    for index in range(count):
        openings[index].behind -= best
        if openings[index].behind <= margin + 1e-4:
            openings[kept], kept = openings[index], kept + 1
    return kept


@lean_kernel
def list_moves(
    class_lm: ClassLm, this_pass: Pass, state: Any, word: int, row: int, openings: Records, room: float,
    allowance: float, memo: Records, moves: Records,
) -> int:  # fmt: skip
    """Fill `moves` with where `word` leads from `state`, and count them.

    Openings are left that are more than `room` behind, or whose first word alone costs more than `allowance`.
    """
    count = 0
    if word == 0:
        return add_move(moves, count, state.history, state.entry, state.state, 0.0, 0.0, 0)
    if state.entry >= 0:
        reached, cost = read_in_phrase(class_lm, memo, state.state, this_pass.labels[word], NOVELTY_COST)
        if reached < 0:
            return count
        tag_cost = _tag_cost(this_pass.table, row, 2 + 2 * class_lm.entries[state.entry].concept)
        return add_phrase_moves(class_lm, moves, count, state.history, state.entry, reached, cost, tag_cost, 0)
    history, cost = read_background(class_lm, memo, state.history, this_pass.rows[word])
    note = ADDED_WORD * (this_pass.rows[word] == 0 and word != BREAK_WORD)  # a word that training never saw
    count = add_move(moves, count, history, OUTSIDE, OUTSIDE, cost, _tag_cost(this_pass.table, row, 0), note)
    for index in range(len(openings)):
        opening = openings[index]
        least = (
            this_pass.scale * opening.cost + this_pass.weights[TAGGER] * opening.tag_cost + this_pass.weights[CONCEPTS]
        )
        if opening.behind <= room + CONTEXT_GAIN and least <= allowance:
            history, cost = read_token(class_lm, memo, state.history, class_lm.entries[opening.entry].token)
            count = add_phrase_moves(
                class_lm, moves, count, history, opening.entry, opening.state, cost + opening.cost, opening.tag_cost, 0
            )
    return count


@lean_kernel
def add_phrase_moves(
    class_lm: ClassLm, moves: Records, count: int, history: int, entry: int, state: int, cost: float, tag_cost: float,
    note: int,
) -> int:  # fmt: skip
    """Append the moves that reach `state` of a phrase: one that ends it and one that goes on, where each can."""
    reached = class_lm.phrase_states[state]
    if reached.final < np.inf:
        count = add_move(moves, count, history, entry, OUTSIDE, cost + reached.final, tag_cost, note)
    if reached.stop > reached.first or reached.backoff >= 0:
        count = add_move(moves, count, history, entry, state, cost, tag_cost, note)
    return count


@lean_kernel
def add_move(
    moves: Records, count: int, history: int, entry: int, state: int, cost: float, tag_cost: float, note: int
) -> int:
    move = moves[count]
    move.history, move.entry, move.state = history, entry, state
    move.cost, move.tag_cost, move.note = cost, tag_cost, note
    return count + 1
