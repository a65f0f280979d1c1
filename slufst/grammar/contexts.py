"""The n-gram that tells concepts apart where no pattern places them: "from boston" is an origin.

It lists the words that stand beside each slot in some pattern, and gives a fixed bonus for each. It has no counts, so
a rule changes nothing for sentences that do not use its words.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst.fst.automaton import UNKNOWN, Automaton
from slufst.search.pattern_arcs import fold_routes

# In nats. Each is less than a function word costs, so that a pattern that fits still beats concept spotting.
PREVIOUS_BONUS, SECOND_PREVIOUS_BONUS, NEXT_BONUS = 2.4, 1.2, 2.0
REPEAT_COST = 4.0  # a long code can be cut in two in many ways, which must not add up
_MAX_TRIGRAMS = 200_000  # a grammar that has more gets bigrams only


def slot_contexts(
    patterns: Automaton, start: int, words: int, confusable: Sequence[bool], divisible: Sequence[bool], marks: int
) -> Automaton:
    """A back-off automaton over the labels of `patterns`: `words` words, then the slots, then `marks` marks.

    Only `confusable` slots get contexts; for others, a bonus would just favour concept spotting over patterns. A
    `divisible` slot pays REPEAT_COST to follow itself, unless a pattern repeats it.
    """
    tokens = words + len(confusable)
    has_contexts = [False] * words + list(confusable)
    bonuses: dict[tuple[int, ...], float] = {(label,): 0.0 for label in range(1, tokens)}
    bonuses |= {(slot, slot): -REPEAT_COST for slot, own in enumerate(divisible, words) if own}
    if len(patterns.arcs) and any(confusable):
        first, arcs, _ = fold_routes(patterns, start, np.full(tokens, np.inf), np.zeros(marks, np.int64))
        sources, read = np.repeat(np.arange(len(first) - 1), np.diff(first)), arcs["label"] > UNKNOWN
        ngrams = _ngrams(sources[read], arcs["label"][read], arcs["target"][read], words, tokens, len(first))
        bonuses |= {ngram: bonus for ngram, bonus in ngrams if any(has_contexts[label] for label in ngram)}
    for ngram in list(bonuses):
        bonuses.setdefault(ngram[:-1] or ngram, 0.0)
    histories = sorted({(), *(ngram[:-1] for ngram in bonuses)}, key=lambda history: (len(history), history))
    states = {history: state for state, history in enumerate(histories)}

    def state_after(ngram: tuple[int, ...]) -> int:
        return states.get(ngram[-2:]) or states.get(ngram[-1:], 0)

    rows = [(states[ngram[:-1]], ngram[-1], state_after(ngram), -bonus) for ngram, bonus in bonuses.items()]
    backoff = [-1, *(state_after(history[1:]) for history in histories[1:])]
    source, label, target, cost = zip(*rows)
    return Automaton.from_arcs(source, label, target, cost, np.zeros(len(states)), backoff)


def _ngrams(
    source: Ints, label: Ints, target: Ints, words: int, tokens: int, states: int
) -> Iterator[tuple[tuple[int, ...], float]]:
    from scipy.sparse import csr_array  # slow to import, and decoding has no use for it

    def table(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Any:
        return csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape)

    def pairs(matrix: Any) -> Iterator[tuple[int, int]]:
        return zip(*(side.tolist() for side in matrix.nonzero()))

    is_slot, arriving = label >= words, table(label, target, (tokens, states))
    slots_next = table(source[is_slot], label[is_slot], (states, tokens))
    words_next = table(source[~is_slot], label[~is_slot], (states, tokens))
    yield from ((pair, PREVIOUS_BONUS) for pair in pairs(arriving @ slots_next))
    yield from (
        (pair, NEXT_BONUS) for pair in pairs(table(label[is_slot], target[is_slot], (tokens, states)) @ words_next)
    )
    arc, slot = slots_next[target[~is_slot]].nonzero()
    bigrams, column = np.unique(label[~is_slot][arc].astype(np.int64) * tokens + slot, return_inverse=True)
    trigrams = arriving @ table(source[~is_slot][arc], column, (states, len(bigrams)))
    for opening, bigram in pairs(trigrams) if trigrams.nnz <= _MAX_TRIGRAMS else ():
        yield (opening, *divmod(int(bigrams[bigram]), tokens)), PREVIOUS_BONUS + SECOND_PREVIOUS_BONUS
