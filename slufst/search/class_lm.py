"""What a graph is composed with: an n-gram automaton over phrase classes, and the moves that it allows."""

from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.hashing import HASH_MULTIPLIER
from slufst._plumbing.jit import lean_kernel
from slufst.fst.automaton import ARC, STATE, UNKNOWN, Automaton, may_open, step
from slufst.ngram.classes import NOVELTY_COST, ClassNgram
from slufst.search.weights import CONCEPTS, TAGGER
from slufst.search.word_table import BREAK_WORD

# A way into a concept: the n-gram's token for it and the start of one of its phrase classes. `cost` is that class's
# share of the concept, `prior` the token's cost out of context, and `bias` is added to its tag cost.
ENTRY = np.dtype([("concept", "i4"), ("token", "i4"), ("start", "i4"), ("cost", "f4"), ("prior", "f4"), ("bias", "f4")])

# An entry that a word can open, the state and cost that it gives there, and how far that is behind the word's best.
OPENING = np.dtype([("entry", "i4"), ("state", "i4"), ("cost", "f8"), ("tag_cost", "f8"), ("behind", "f8")], align=True)

# Where one word leads: the n-gram's state, the word's entry, and the state of its phrase if that goes on; else -1.
MOVE = np.dtype([("history", "i4"), ("entry", "i4"), ("state", "i4"), ("cost", "f8"), ("tag_cost", "f8")], align=True)

# Recent steps, by a hash of state and label. A lattice has the same words at many slightly different times.
MEMO = np.dtype([("key", "i8"), ("target", "i4"), ("cost", "f4")], align=True)

CONTEXT_GAIN = 2.0  # what a history may do for a concept beyond its prior
_UNSET, _OUTSIDE = -2, -1
NO_TABLE = np.zeros((0, 1), np.float32)
_NO_PHRASES = np.zeros(0, STATE), np.zeros(0, ARC), np.zeros(0, ENTRY), np.zeros(0, np.int64), np.zeros(0, ARC)


class ClassLm(NamedTuple):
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
    openers: Ints  # by label, the entries that know the word
    novel: Records  # by entry, the arc that any other word takes

    @classmethod
    def of(cls, ngram: ClassNgram) -> ClassLm:
        states, arcs = ngram.tokens.automaton
        return cls._make((ngram.tokens.start, states, arcs, ngram.emissions, *_NO_PHRASES))

    def with_entries(self, phrases: Automaton, label_count: int, entries: Records) -> ClassLm:
        novel = np.array([(UNKNOWN, *step(*phrases, start, UNKNOWN)) for start in entries["start"].tolist()], ARC)
        novel["cost"] += NOVELTY_COST
        openers = phrases.openers(entries["start"], label_count)
        openers[UNKNOWN] = 0
        return ClassLm(*self[:4], *phrases, entries, openers, novel)


class Beams(NamedTuple):
    """How far behind the best a path may be.

    Attributes:
        search: by the look-ahead, to be followed at all.
        state: among the paths that reach one state of the graph.
        opening: in explaining a word out of context, for it to open a concept.
        kept: by its final cost, to be in the result.
    """

    search: float
    state: float
    opening: float
    kept: float

    def times(self, factor: float) -> Beams:
        return Beams(self.search * factor, self.state * factor, self.opening * factor, self.kept * factor)


class ComposeOptions(NamedTuple):
    """How one composition weighs and prunes, whatever the utterance.

    Attributes:
        column: where the table of words has each word's row in the class LM's emissions.
        weights: joins the scores that arcs already have.
        shares: how much of the class LM's cost is added to each score.
        scale: the weight of the class LM's cost in this pass. It may stand in for class LMs that are yet to come.
    """

    column: int
    weights: tuple[float, ...]
    shares: tuple[float, ...]
    scale: float
    beams: Beams


class Pass(NamedTuple):
    """A ComposeOptions at work on one utterance.

    Attributes:
        rows: each word's row in the class LM's emissions.
        labels: each word's label in the class LM's phrase classes.
        table: tag costs, one row for each arc that has a word, in order; or no rows.
    """

    rows: Ints
    labels: Ints
    table: Floats
    weights: tuple[float, ...]
    scale: float


@lean_kernel
def read_background(class_lm: ClassLm, memo: Records, history: int, row: int) -> tuple[int, float]:
    """The n-gram's next state and cost for a word outside any concept. This never fails."""
    history, cost = _read_token(class_lm, memo, history, class_lm.emissions[row].label)
    return history, cost + class_lm.emissions[row].cost


@lean_kernel
def _read_token(class_lm: ClassLm, memo: Records, history: int, token: int) -> tuple[int, float]:
    known = _recall(memo, history << 32 | token)
    if known.target == _UNSET:
        known.target, known.cost = step(class_lm.states, class_lm.arcs, history, token)
        if known.target < 0:  # a model without <unk>
            known.target, known.cost = 0, NOVELTY_COST
    return known.target, known.cost


@lean_kernel
def _read_in_phrase(class_lm: ClassLm, memo: Records, state: int, label: int) -> tuple[int, float]:
    known = _recall(memo, ~(state << 32 | label))
    if known.target == _UNSET:
        known.target, known.cost = _step_or_unknown(class_lm, state, label)
    return known.target, known.cost


@lean_kernel
def _step_or_unknown(class_lm: ClassLm, state: int, label: int) -> tuple[int, float]:
    """A word that a phrase class does not know is read as UNKNOWN, and pays its share of that mass."""
    if label != UNKNOWN:
        target, cost = step(class_lm.phrase_states, class_lm.phrase_arcs, state, label)
        if target >= 0:
            return target, cost
    target, cost = step(class_lm.phrase_states, class_lm.phrase_arcs, state, UNKNOWN)
    return target, cost + NOVELTY_COST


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
    if len(class_lm.entries) == 0 or word == BREAK_WORD:
        return 0
    margin = beam * min(1.0, this_pass.scale + this_pass.weights[TAGGER] * (len(this_pass.table) > 0))
    best = this_pass.scale * read_background(class_lm, memo, 0, this_pass.rows[word])[1]
    best, count = best + this_pass.weights[TAGGER] * _tag_cost(this_pass.table, row, 0), 0
    mask = class_lm.openers[this_pass.labels[word]]
    for index in range(len(class_lm.entries)):
        entry, opening = class_lm.entries[index], openings[count]
        opening.entry, opening.tag_cost = index, _tag_cost(this_pass.table, row, 1 + 2 * entry.concept) + entry.bias
        estimate = this_pass.weights[TAGGER] * opening.tag_cost
        # A list may know a phrase that the tagger has never seen. An induced class knows no more than the tagger.
        ruled_out = opening.tag_cost > beam and class_lm.phrase_states[entry.start].backoff >= 0
        if not ruled_out and estimate + this_pass.scale * entry.prior <= best + margin:
            opening.state, cost = class_lm.novel[index].target, class_lm.novel[index].cost
            if may_open(mask, index):
                opening.state, cost = _step_or_unknown(class_lm, entry.start, this_pass.labels[word])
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
        return _add_move(moves, count, state.history, state.entry, state.state, 0.0, 0.0)
    if state.entry >= 0:
        reached, cost = _read_in_phrase(class_lm, memo, state.state, this_pass.labels[word])
        if reached < 0:
            return count
        tag_cost = _tag_cost(this_pass.table, row, 2 + 2 * class_lm.entries[state.entry].concept)
        return _add_phrase_moves(class_lm, moves, count, state.history, state.entry, reached, cost, tag_cost)
    history, cost = read_background(class_lm, memo, state.history, this_pass.rows[word])
    count = _add_move(moves, count, history, _OUTSIDE, _OUTSIDE, cost, _tag_cost(this_pass.table, row, 0))
    for index in range(len(openings)):
        opening = openings[index]
        least = (
            this_pass.scale * opening.cost + this_pass.weights[TAGGER] * opening.tag_cost + this_pass.weights[CONCEPTS]
        )
        if opening.behind <= room + CONTEXT_GAIN and least <= allowance:
            history, cost = _read_token(class_lm, memo, state.history, class_lm.entries[opening.entry].token)
            count = _add_phrase_moves(
                class_lm, moves, count, history, opening.entry, opening.state, cost + opening.cost, opening.tag_cost
            )
    return count


@lean_kernel
def _add_phrase_moves(
    class_lm: ClassLm, moves: Records, count: int, history: int, entry: int, state: int, cost: float, tag_cost: float
) -> int:
    """Append the moves that reach `state` of a phrase: one that ends it and one that goes on, where each can."""
    reached = class_lm.phrase_states[state]
    if reached.final < np.inf:
        count = _add_move(moves, count, history, entry, _OUTSIDE, cost + reached.final, tag_cost)
    if reached.stop > reached.first or reached.backoff >= 0:
        count = _add_move(moves, count, history, entry, state, cost, tag_cost)
    return count


@lean_kernel
def _add_move(moves: Records, count: int, history: int, entry: int, state: int, cost: float, tag_cost: float) -> int:
    move = moves[count]
    move.history, move.entry, move.state, move.cost, move.tag_cost = history, entry, state, cost, tag_cost
    return count + 1
