"""From a lattice of tokens to a graph of normalised words."""

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel
from slufst.lattice.lattice import Lattice
from slufst.search.graph import ARC, write_arc
from slufst.search.weights import ACOUSTIC, BIAS, LANGUAGE, POSTERIOR_LM
from slufst.search.word_table import (
    BREAK_WORD,
    COST,
    COST_UNIT,
    ENDS_NUMERAL,
    FLAGS,
    HESITATION,
    LENGTH,
    OPENS_NUMERAL,
    first_rows,
)

HESITATION_COST = 5.0  # the search skips hesitations, so no LM prices them


def spell_out(lattice: Lattice, table: Ints, language_share: float = 1.0) -> Records:
    """The graph of `lattice`. Its arcs index `table`, the word table of the lattice's tokens."""
    arcs = lattice.source, lattice.target, lattice.label, lattice.acoustic, lattice.language
    if lattice.has_lm:
        return _spell_out(*arcs, table, LANGUAGE, language_share, 0.0)
    return _spell_out(*arcs, table, POSTERIOR_LM, 1.0, HESITATION_COST)


@kernel
def _spell_out(
    source: Ints, target: Ints, label: Ints, acoustic: Floats, language: Floats,
    table: Ints, language_score: int, language_share: float, hesitation_cost: float,
) -> Records:  # fmt: skip
    rows, size = first_rows(table), 0
    for token in label:
        size += max(1, table[rows[token], LENGTH]) + (table[rows[token], FLAGS] & OPENS_NUMERAL)
    graph, leaves = np.empty(size, ARC), np.empty(len(label), np.int32)
    renumbered, after_numeral = np.zeros(target[-1] + 1, np.int32), np.zeros(target[-1] + 1, np.int32)
    count = states = first = 0
    for last in range(len(label)):
        if last + 1 < len(label) and target[last + 1] == target[last]:
            continue
        numeral = 0
        for index in range(first, last + 1):  # all words but a token's last lead to new states, before the target
            token, state = label[index], renumbered[source[index]]
            row, length, flags = rows[token], table[rows[token], LENGTH], table[rows[token], FLAGS]
            if flags & OPENS_NUMERAL and after_numeral[source[index]]:
                write_arc(graph[count], state, states + 1, BREAK_WORD, 0, index)
                count, states, state = count + 1, states + 1, states + 1
            for word in range(row, row + length - 1):
                write_arc(graph[count], state, states + 1, word, token, index)
                count, states, state = count + 1, states + 1, states + 1
            leaves[index] = state
            numeral |= flags & ENDS_NUMERAL if length else after_numeral[source[index]]
        states += 1
        renumbered[target[last]], after_numeral[target[last]] = states, numeral
        for index in range(first, last + 1):
            token, arc = label[index], graph[count]
            row, length, flags = rows[token], table[rows[token], LENGTH], table[rows[token], FLAGS]
            write_arc(arc, leaves[index], states, (row + length - 1) * (length > 0), token, index)
            arc.scores[ACOUSTIC], arc.scores[language_score] = acoustic[index], language_share * language[index]
            arc.scores[BIAS] = hesitation_cost * (flags & HESITATION > 0) + COST_UNIT * table[row, COST]
            count += 1
        first = last + 1
    return graph[:count]
