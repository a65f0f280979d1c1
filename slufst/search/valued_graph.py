"""The distinct phrases of a search graph, and the graph with their values put in."""

from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.hashing import mix
from slufst._plumbing.jit import kernel
from slufst.search.graph import ARC, number_of
from slufst.search.posteriors import arc_posteriors, forward_costs
from slufst.search.weights import BIAS
from slufst.search.word_table import TOKEN_KEY, WORD, first_rows

# One value of a phrase: a hash of its concept, text and mode; its cost; and its rank among that phrase's values.
VALUE = np.dtype([("meaning", "i8"), ("cost", "f8"), ("rank", "i8")])


class Valued(NamedTuple):
    """A search graph whose concepts have their values.

    Attributes:
        symbols: for each arc that closes a concept, the first value that means what its own does; else 0.
        forward: the forward costs.
        counts: how often each symbol is expected on a path.
    """

    graph: Records
    symbols: Ints
    forward: Floats
    counts: Floats


@kernel
def number_phrases(graph: Records, table: Ints) -> tuple[list[Any], list[int]]:
    """Set each closing arc's `phrase` to the number, from 1, of its pair of a concept and a phrase; and list those.

    Each is (key, concept, first, middle, stop). The key hashes its text, so it outlasts the utterance. Its words are
    `parts[first:middle]` and its tokens `parts[middle:stop]`; both index the table's words followed by the tokens.
    """
    arrivals, rows = np.empty(graph[-1].target + 1, np.int32), first_rows(table)
    keys, numbers = np.empty(2 * len(graph), np.int64), np.zeros(2 * len(graph), np.int32)
    phrases, parts = [(0, 0, 0, 0, 0)][:0], [0][:0]  # empty, but typed
    for index in range(len(graph)):
        arc, arrivals[graph[index].target] = graph[index], index
        if arc.closes:
            arc.phrase = number_of(keys, numbers, arc.phrase, len(phrases) + 1)
            if arc.phrase > len(phrases):
                first, key = len(parts), arc.concept + 0  # as an int64
                middle = _append_phrase(parts, graph, arrivals, index)
                for at in range(first, middle):
                    key = mix(key, table[parts[at], WORD])
                for at in range(middle, len(parts)):
                    key, parts[at] = mix(key, table[rows[parts[at]], TOKEN_KEY]), len(table) + parts[at]
                phrases.append((key, arc.concept + 0, first, middle, len(parts)))
    return phrases, parts


@kernel
def _append_phrase(parts: list[int], graph: Records, arrivals: Ints, last: int) -> int:
    """Append the words, then the tokens, of the phrase that arc `last` closes. Returns where the tokens begin."""
    middle = 0
    for of_tokens in (False, True):
        index, origin, middle = last, -1, len(parts)
        while True:
            arc = graph[index]
            if (arc.token and arc.origin != origin) if of_tokens else arc.word > 0:
                parts.append(arc.token if of_tokens else arc.word)
                origin = arc.origin
            if arc.opens:
                break
            index = arrivals[arc.source]
        for step in range((len(parts) - middle) // 2):
            parts[middle + step], parts[-1 - step] = parts[-1 - step], parts[middle + step]
    return middle


@kernel
def with_values(graph: Records, records: bytes) -> Valued:
    """Repeat each arc that closes a phrase for each of its values.

    The phrases are numbered as `number_phrases` leaves them. `records` are their VALUEs in order, after a blank one.
    """
    values = np.frombuffer(records, VALUE)
    firsts, meanings, count = np.empty(len(values) + 1, np.int32), np.zeros(len(values), np.int32), 0
    keys, numbers = np.empty(2 * len(values), np.int64), np.zeros(2 * len(values), np.int32)
    for value in range(len(values)):
        firsts[count], count = value, count + (values[value].rank == 0)
        meanings[value] = value and number_of(keys, numbers, values[value].meaning, value)
    firsts[count], size = len(values), 0
    for arc in graph:
        size += firsts[arc.phrase * arc.closes + 1] - firsts[arc.phrase * arc.closes]
    split, symbols, size = np.empty(size, ARC), np.empty(size, np.int32), 0
    for arc in graph:
        for value in range(firsts[arc.phrase * arc.closes], firsts[arc.phrase * arc.closes + 1]):
            split[size], symbols[size] = arc, meanings[value]
            split[size].phrase = value  # two phrases may mean the same and differ in their source
            split[size].cost += values[value].cost
            split[size].scores[BIAS] += values[value].cost
            size += 1
    forward, counts = forward_costs(split), np.zeros(len(values))
    for index, posterior in enumerate(arc_posteriors(split, forward)):
        counts[symbols[index]] += posterior
    return Valued(split, symbols, forward, counts)
