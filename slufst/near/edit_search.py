"""Composes hypotheses, as small lattices of characters, with the edit transducer and with single entries.

The semiring is tropical. The entry may match any span of whole tokens; each token outside it has a price.
"""

import math

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import lean_kernel
from slufst.near.edit_costs import OTHER, SPOKEN, UNIT, EditCosts
from slufst.near.sounds import VOWEL_BITS

# Hypotheses are rows of these columns. A token lists its readings, each a run of rows, and ends with a TOKEN_END.
KIND, SYMBOL, MANNER, TOKENS, COST, CLOSES = range(6)
COLUMNS = CLOSES + 1
# TOKENS is how many tokens a reading covers, up to this one, in its first row and 0 in the others; CLOSES marks its
# last row. A SOUND has a word's sound key as its symbol, a SKIP reads nothing, and the COST of a TOKEN_END is the
# price of leaving the token outside.
CHARACTER, SOUND, SKIP, TOKEN_END, HYPOTHESIS_END = range(5)

# An entry is rows too. The last character of a word has the word's sound key and length.
LISTED, SOUND_KEY, WORD_LENGTH = range(3)

# An alignment: its whole cost, the part that is due to edits, and its span of tokens.
TOTAL, EDITS, START, END = range(4)

MAX_TOKENS, MAX_CHARACTERS = 40, 64  # of a hypothesis and of an entry
MEAN_SHARE = 0.1  # of the mean cost over the hypotheses, beside their sum; chosen on the EVI development calls
NO_WAY = 1 << 29
_FARTHEST = 30.0  # behind the best alignment, as the mean counts it
_START_BITS = 1023  # the low bits of a cost hold MAX_TOKENS less the start, so that the later start wins a tie


@lean_kernel
def align(heard: Ints, entry: Ints, costs: EditCosts, may_be_cut: bool, work: Ints, alignments: Ints) -> None:
    """Fill a row of `alignments` for each hypothesis in `heard`. Row `i` of `work` has, for each prefix of the entry,
    its best cost after `i` tokens."""
    size, reading, outside, dropped = len(entry), work[-1], work[-2], work[-5:-2]
    for manner in range(3):
        for place in range(size):
            repeats = place > 0 and entry[place, LISTED] == entry[place - 1, LISTED]
            own = costs.dropped[manner, min(entry[place, LISTED], OTHER)]
            dropped[manner, place] = costs.repeated[manner] if repeats else own
    hypothesis = position = outside[0] = 0
    _open(work, 0, 0, entry, dropped[SPOKEN], costs, may_be_cut)
    for row in heard:
        kind, after = row[KIND], work[position + 1]
        if kind == CHARACTER:
            before = work[position + 1 - row[TOKENS]] if row[TOKENS] else reading
            _read(row, entry, costs, dropped[row[MANNER]], before, reading)
            for place in range((size + 1) * row[CLOSES]):
                after[place] = min(after[place], reading[place])
        elif kind == SOUND:
            _read_sound(row, entry, costs, dropped[SPOKEN], work[position], after)
        elif kind == SKIP:
            for place in range(1, size):
                after[place] = min(after[place], work[position, place] + row[COST])
        elif kind == TOKEN_END:
            position += 1
            outside[position] = outside[position - 1] + row[COST]
            _open(work, position, outside[position], entry, dropped[SPOKEN], costs, False)
        else:
            _close(work, position, outside, entry, costs, may_be_cut, alignments[hypothesis])
            hypothesis, position = hypothesis + 1, 0
            _open(work, 0, 0, entry, dropped[SPOKEN], costs, may_be_cut)


@lean_kernel
def summed(alignments: Ints, path_costs: Floats) -> tuple[float, float, int]:
    """The whole cost and the cost of the edits in the log semiring over the hypotheses; and the best of those.

    A share of the mean is mixed in, so that an entry gains from every hypothesis that comes close to it.
    """
    best, least = 0, math.inf
    for hypothesis in range(len(path_costs)):
        cost = alignments[hypothesis, TOTAL] / UNIT + path_costs[hypothesis]
        if cost < least:
            best, least = hypothesis, cost
    mass = mean = weights = 0.0
    for hypothesis in range(len(path_costs)):
        cost, weight = alignments[hypothesis, TOTAL] / UNIT, math.exp(-path_costs[hypothesis])
        mass += math.exp(least - cost - path_costs[hypothesis])
        mean, weights = mean + weight * min(cost, least + _FARTHEST), weights + weight
    total = (1 - MEAN_SHARE) * (least - math.log(mass / weights)) + MEAN_SHARE * mean / weights
    return total, max(0.0, total - (alignments[best, TOTAL] - alignments[best, EDITS]) / UNIT), best


@lean_kernel
def _open(work: Ints, position: int, outside: int, entry: Ints, dropped: Ints, costs: EditCosts, is_cut: bool) -> None:
    """Let the entry begin after `position` tokens, and clear the next row."""
    base, size = outside + MAX_TOKENS - position, len(entry)
    cost = base
    for place in range(size):
        cut = base + _cut(entry, place, place, costs) if is_cut and place else NO_WAY
        work[position, place] = min(cost, cut, work[position, place] if position else NO_WAY)
        cost += dropped[place]
    for place in range(size + 1):
        work[position + 1, place] = NO_WAY
    if position == 0:
        work[0, size] = NO_WAY


@lean_kernel
def _cut(entry: Ints, place: int, lost: int, costs: EditCosts) -> int:
    """The cost of losing the characters on one side of `place`."""
    return int(costs.cut + costs.cut_word * (entry[place - 1, WORD_LENGTH] == 0) + lost * costs.cut_character)


@lean_kernel
def _read(row: Ints, entry: Ints, costs: EditCosts, dropped: Ints, before: Ints, after: Ints) -> None:
    """Read one character. `before` and `after` may be one array."""
    symbol, manner, reading_cost = row[SYMBOL], row[MANNER], row[COST]
    changed, added = costs.changed[manner, min(symbol, OTHER)], costs.added[manner, min(symbol, OTHER)]
    repeated, diagonal = costs.repeated[manner], before[0] + reading_cost
    left = after[0] = diagonal + added
    for place in range(len(entry)):
        listed, above = entry[place, LISTED], before[place + 1] + reading_cost
        if listed == symbol:
            best = min(diagonal, above + repeated)
        else:
            best = min(diagonal + changed[min(listed, OTHER)], above + added)
        left = after[place + 1] = min(best, left + dropped[place])
        diagonal = above


@lean_kernel
def _read_sound(row: Ints, entry: Ints, costs: EditCosts, dropped: Ints, before: Ints, after: Ints) -> None:
    cost = NO_WAY
    for place in range(len(entry)):
        cost = min(NO_WAY, cost + dropped[place])
        if entry[place, SOUND_KEY] >> VOWEL_BITS == row[SYMBOL] >> VOWEL_BITS:
            price = costs.same_sound if entry[place, SOUND_KEY] == row[SYMBOL] else costs.same_consonants
            cost = min(cost, before[place + 1 - entry[place, WORD_LENGTH]] + price)
        after[place + 1] = min(after[place + 1], cost)


@lean_kernel
def _close(work: Ints, tokens: int, outside: Ints, entry: Ints, costs: EditCosts, is_cut: bool, found: Ints) -> None:
    best, end, size = NO_WAY, 0, len(entry)
    for position in range(1, tokens + 1):
        cost = work[position, size] + outside[tokens] - outside[position]
        if cost < best:
            best, end = cost, position
    for place in range(1, size if is_cut else 0):
        cost = work[tokens, place] + _cut(entry, place, size - place, costs)
        if cost < best and MAX_TOKENS - (cost & _START_BITS) < tokens:
            best, end = cost, tokens
    start = MAX_TOKENS - (best & _START_BITS) if end else 0
    found[TOTAL], found[START], found[END] = best & ~_START_BITS, start, end
    found[EDITS] = found[TOTAL] - outside[start] - (outside[tokens] - outside[end])
