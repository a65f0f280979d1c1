"""The moves that sentence patterns allow: an exact step, an edit, or a step in `filler`, which only spots concepts.

Costs are in nats. An unexplained word costs `PatternArcs.words["cost"]` and a word that a pattern expects is free, so
a pattern wins if the words that it explains outweigh those that it lacks. No cost depends on the other patterns.
The costs were chosen on the coffee lattices, the pizza orders and model-written sentences.

A history packs the pattern's state, the state of the n-gram of contexts, and whether the last word was added.
"""

from typing import Any

from slufst._plumbing.arrays import Records
from slufst._plumbing.jit import lean_kernel
from slufst.fst.automaton import UNKNOWN, may_open
from slufst.search.class_lm import ClassLm, Pass
from slufst.search.graph import ADDED_CONCEPT, ADDED_WORD, ANY_WORD, ROUTE_SHIFT
from slufst.search.moves import OUTSIDE, add_move, add_phrase_moves, read_in_phrase, read_token, step_or_unknown
from slufst.search.pattern_arcs import ALL_EDITS, END, FUNCTION_WORD_EDITS, PatternArcs
from slufst.search.word_table import BREAK_WORD

CONTENT_WORD_COST, FUNCTION_WORD_COST = 10.0, 3.0  # to leave one unexplained, or to drop one from a pattern
# An unexplained negator costs little, since the review accounts for it later. Dropping one from a pattern costs much.
NEGATOR_COST, DROPPED_NEGATOR_COST = 7.0, 15.0
SPLIT_NUMERAL_COST = 10.0  # for a concept that opens inside one written number
ADDED_SHARE = 0.1  # how much more an unexplained word costs within a pattern than outside any
ADDED_CONCEPT_COST = 2.0  # the same for a concept
CONTEXT_SHARE = 0.25  # of a context's bonus within a pattern, so that a concept does not leave its own place for it
CHANGED_SHARE, MOST_CHANGED = 0.3, 3.0  # taken off the cost of a dropped token if another word stood in its place
# For a one-word concept outside a pattern, if patterns have that word or it is a function word; not for a whole turn.
PLAIN_WORD_COST = 6.0
_ROWS_OF_ONE_WORD = BREAK_WORD + 3  # the length of the table of words when the whole turn is one word
FREE_TEXT_COST = 0.1  # for each word of free text, beyond its unexplained cost
SPOTTED_TEXT_BONUS = 0.25  # of that cost, where no pattern ends the text, so that it runs to the end of the turn
EXPECTED_TEXT_SHARE = 0.5  # of that cost, for free text that the system asked for, so that it takes the whole turn
# In an exact search, a word of free text costs more than any phrase, so that a real concept wins. An added word
# costs more still, so that the text keeps its edges.
EXACT_FREE_TEXT_COST, EXACT_ADDED_COST = 15.0, 20.0
MOST_FUNCTION_WORDS = 3 * FUNCTION_WORD_COST  # dropped in one stretch; it is less than one content word


@lean_kernel
def _wildcard_cost(patterns: PatternArcs, label: int, is_expected: bool) -> float:
    if patterns.edits < ALL_EDITS:
        return EXACT_FREE_TEXT_COST
    return float(patterns.words[label].cost * (EXPECTED_TEXT_SHARE if is_expected else 1.0) + FREE_TEXT_COST)


@lean_kernel
def _allows(patterns: PatternArcs, arc: Any) -> bool:
    """Whether what `arc` drops is allowed: anything, a few function words or nothing."""
    return bool(patterns.edits == ALL_EDITS or arc.dropped <= patterns.edits * MOST_FUNCTION_WORDS)


@lean_kernel
def find_pattern_openings(
    class_lm: ClassLm, patterns: PatternArcs, this_pass: Pass, word: int, openings: Records
) -> int:
    """List the entries whose phrases can begin with `word`."""
    count, label = 0, this_pass.labels[word]
    splits = this_pass.token_keys[word] == this_pass.token_keys[word - 1] and patterns.words[label].is_number
    splits = splits and patterns.words[this_pass.labels[word - 1]].is_number
    if splits and patterns.edits < ALL_EDITS:
        return 0
    for index in range(len(class_lm.entries)):
        opening, entry = openings[count], class_lm.entries[index]
        opening.entry, opening.tag_cost = index, entry.bias
        novelty = _wildcard_cost(patterns, label, entry.bias < 0)
        opening.state, opening.cost = class_lm.novel[index].target, class_lm.novel[index].cost + novelty
        if may_open(class_lm.openers[label], index):
            opening.state, opening.cost = step_or_unknown(class_lm, entry.start, label, novelty)
        opening.cost += entry.cost + SPLIT_NUMERAL_COST * splits
        count += opening.state >= 0
    return count


@lean_kernel
def list_pattern_moves(
    class_lm: ClassLm, patterns: PatternArcs, this_pass: Pass, state: Any, word: int, openings: Records,
    allowance: float, memo: Records, moves: Records,
) -> int:  # fmt: skip
    """Fill `moves` with where `word` leads from `state`, and count them. Openings past `allowance` are left out."""
    label = this_pass.labels[word]
    if word == 0 or (word == BREAK_WORD and state.entry < 0):
        return add_move(moves, 0, state.history, state.entry, state.state, 0.0, 0.0, 0)
    if state.entry >= 0:
        entry = class_lm.entries[state.entry]
        novelty = _wildcard_cost(patterns, label, entry.bias < 0)
        reached, cost = read_in_phrase(class_lm, memo, state.state, label, novelty)
        if reached < 0:
            return 0
        if state.history >> 32 == patterns.filler and cost >= novelty:
            cost -= SPOTTED_TEXT_BONUS * novelty
        return add_phrase_moves(class_lm, moves, 0, state.history, state.entry, reached, cost, 0.0, 0)
    count, place = 0, state.history >> 32
    begins = place > patterns.filler
    for lane in range(1 + (begins and patterns.edits == ALL_EDITS)):
        history = (patterns.filler if lane else patterns.start) << 32 if begins else state.history
        count = _add_matches(class_lm, patterns, history, label, openings, allowance, moves, count)
        if patterns.edits == FUNCTION_WORD_EDITS and patterns.words[label].cost < CONTENT_WORD_COST:
            count = add_move(moves, count, history, OUTSIDE, OUTSIDE, EXACT_ADDED_COST, 0.0, ADDED_WORD)
        elif patterns.edits == ALL_EDITS:
            plain_cost = -FUNCTION_WORD_COST if len(this_pass.labels) == _ROWS_OF_ONE_WORD else PLAIN_WORD_COST
            count = _add_unplaced(
                class_lm, patterns, history, label, openings, allowance, plain_cost, memo, moves, count
            )
    return count


@lean_kernel
def list_pattern_endings(patterns: PatternArcs, history: int, moves: Records) -> int:
    """Fill `moves` with the ways to end the sentence."""
    count, place = 0, history >> 32
    if place >= patterns.filler:
        return add_move(moves, 0, history, OUTSIDE, OUTSIDE, 0.0, 0.0, 0) if patterns.edits == ALL_EDITS else 0
    for index in range(*_arcs_of(patterns, place, END)):
        arc = patterns.arcs[index]
        if _allows(patterns, arc):
            count = add_move(
                moves, count, history, OUTSIDE, OUTSIDE, _cost(arc, history), 0.0, arc.route << ROUTE_SHIFT
            )
    return count


@lean_kernel
def _add_matches(
    class_lm: ClassLm, patterns: PatternArcs, history: int, label: int, openings: Records, allowance: float,
    moves: Records, count: int,
) -> int:  # fmt: skip
    """Append the moves in which the pattern reads the word, as itself or as the first of a concept."""
    own = patterns.words[label].label
    for rank in range(-(own != END), len(openings)):
        if rank < 0:
            token, cost = own, _wildcard_cost(patterns, label, False) * (own == UNKNOWN)
        else:
            token, cost = class_lm.entries[openings[rank].entry].token, openings[rank].cost
        for index in range(*_arcs_of(patterns, history >> 32, token)):
            arc = patterns.arcs[index]
            total, target, note = cost + _cost(arc, history), arc.target << 32, arc.route << ROUTE_SHIFT
            if not _allows(patterns, arc):
                continue
            if rank < 0:
                count = add_move(moves, count, target, OUTSIDE, OUTSIDE, total, 0.0, note | ANY_WORD * (own == UNKNOWN))
            elif total + openings[rank].tag_cost <= allowance:
                opening = openings[rank]
                count = add_phrase_moves(
                    class_lm, moves, count, target, opening.entry, opening.state, total, opening.tag_cost, note
                )
    return count


@lean_kernel
def _add_unplaced(
    class_lm: ClassLm, patterns: PatternArcs, history: int, label: int, openings: Records, allowance: float,
    plain_cost: float, memo: Records, moves: Records, count: int,
) -> int:  # fmt: skip
    """Append the moves that leave the pattern where it is. The n-gram of contexts prices what they read."""
    place, context, word = history >> 32, (history & 0xFFFFFFFF) >> 1, patterns.words[label]
    within = place != patterns.filler
    context_share = CONTEXT_SHARE if within else 1.0
    following, cost = read_token(class_lm, memo, context, max(word.label, UNKNOWN))
    cost = cost * context_share + word.cost * (1 + ADDED_SHARE * within)
    count = add_move(moves, count, place << 32 | following << 1 | within, OUTSIDE, OUTSIDE, cost, 0.0, ADDED_WORD)
    is_plain = word.label > UNKNOWN or word.cost <= FUNCTION_WORD_COST
    for opening in openings[: 0 if patterns.beside_text[place] else len(openings)]:
        entry, before = class_lm.entries[opening.entry], count
        following, cost = read_token(class_lm, memo, context, entry.token)
        cost = cost * context_share + entry.prior + opening.cost + ADDED_CONCEPT_COST * within
        if cost + opening.tag_cost <= allowance:
            count = add_phrase_moves(
                class_lm, moves, count, place << 32 | following << 1, opening.entry, opening.state, cost,
                opening.tag_cost, ADDED_CONCEPT,
            )  # fmt: skip
            if count > before and moves[before].state < 0 and is_plain and not entry.bias:
                moves[before].cost += plain_cost
    return count


@lean_kernel
def _cost(arc: Any, history: int) -> float:
    """An arc's cost. A token dropped just after an added word counts as changed, which costs less."""
    return float(arc.cost - (history & 1) * min(CHANGED_SHARE * arc.dropped, MOST_CHANGED))


@lean_kernel
def _arcs_of(patterns: PatternArcs, state: int, label: int) -> tuple[int, int]:
    """The range of the arcs that leave `state` with `label`."""
    low, stop = patterns.first[state], patterns.first[state + 1]
    high = stop
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if patterns.arcs[middle].label < label else (low, middle)
    while high < stop and patterns.arcs[high].label == label:
        high += 1
    return low, high
