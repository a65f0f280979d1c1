"""All that the linear taggers make of a graph's word strings, in one call: on a short text, calls are the cost."""

import numpy as np

from slufst.arrays import Floats, Ints, Records
from slufst.concepts.union import Matcher, find_matches
from slufst.jit import kernel
from slufst.search.graph import word_strings
from slufst.search.words import LABEL
from slufst.taggers.chain import ChainArrays
from slufst.taggers.crf import tag_costs
from slufst.taggers.features import Text
from slufst.taggers.intents import classify


@kernel
def text_of(graph: Records, table: Ints, contexts: Ints, matcher: Matcher) -> Text:
    """The word strings of a single path or of a `union`, whose arcs index `table`."""
    words, offsets = word_strings(graph)
    return Text(table, words, offsets, find_matches(matcher, table[:, LABEL], words, offsets), contexts)


@kernel
def verdict(
    graph: Records, table: Ints, contexts: Ints, shares: Floats, floor: float,
    matcher: Matcher, intents: ChainArrays | None, crf: ChainArrays | None,
) -> tuple[Floats, list[tuple[float, int]]]:  # fmt: skip
    """The cost of each tag at each word, or no rows without a CRF; and the (probability, number) of each intent whose
    probability is over `floor`. `shares` are the probabilities of the word strings."""
    text, likely = text_of(graph, table, contexts, matcher), [(0.0, 0)][:0]
    if intents is None:
        given = np.ones((len(shares), 1), np.float32)
    else:
        given = classify(intents, text)
        for intent in range(given.shape[1]):
            probability = 0.0
            for string in range(len(shares)):
                probability += shares[string] * given[string, intent]
            if probability > floor:
                likely.append((min(probability, 1.0), intent))
    if crf is None:
        return np.zeros((0, 1), np.float32), likely
    return tag_costs(crf, text, given), likely
