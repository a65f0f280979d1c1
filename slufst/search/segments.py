"""Reading tokens, concepts and scores off a search graph."""

import math

import numpy as np

from slufst.arrays import Floats, Ints, Records
from slufst.jit import kernel
from slufst.search.graph import ARC, Paths
from slufst.search.posteriors import arc_posteriors, forward_costs
from slufst.search.weights import BIAS, SCORES


@kernel
def distinct_phrases(graph: Records) -> tuple[Ints, list[int]]:
    """Number the distinct (concept, phrase) pairs of `graph` from 1.

    Returns that number for each arc that closes a concept (else 0), and the phrases in one flat list: for each its
    concept, its counts of words and of tokens, its words, its tokens.
    """
    numbers, arrivals = np.zeros(len(graph), np.int32), np.zeros(graph[-1].target + 1, np.int32)
    slots = np.zeros(2 * len(graph), np.int32)  # a hash table of closing arcs, counted from 1
    flat, count = [0][:0], 0
    for index in range(len(graph)):
        arrivals[graph[index].target] = index
        if not graph[index].closes:
            continue
        slot = graph[index].phrase % len(slots)
        while slots[slot] and graph[slots[slot] - 1].phrase != graph[index].phrase:
            slot = (slot + 1) % len(slots)
        if slots[slot]:
            numbers[index] = numbers[slots[slot] - 1]
            continue
        count += 1
        slots[slot], numbers[index] = index + 1, count
        _append_phrase(flat, graph, arrivals, index)
    return numbers, flat


@kernel
def _append_phrase(flat: list[int], graph: Records, arrivals: Ints, last: int) -> None:
    words, tokens, index, origin = [0][:0], [0][:0], last, -1
    while True:
        arc = graph[index]
        if arc.word:
            words.append(arc.word)
        if arc.token and arc.origin != origin:
            tokens.append(arc.token)
            origin = arc.origin
        if arc.opens:
            break
        index = arrivals[arc.source]
    flat.append(graph[last].concept)
    flat.append(len(words))
    flat.append(len(tokens))
    for items in (words, tokens):
        while items:
            flat.append(items.pop())


@kernel
def read_path(graph: Records, paths: Paths, path: int, symbols: Ints) -> tuple[list[int], list[int], list[float]]:
    """One path's tokens; its concepts; and its summed scores, followed by its cost.

    Each concept is five numbers: its symbol, its span in the tokens, and the lattice arcs on which it starts and ends.
    """
    tokens, spans, scores = [0][:0], [0][:0], [0.0 for _ in range(SCORES + 1)]
    origin = start = first_origin = -1
    for position in range(paths.offsets[path], paths.offsets[path + 1]):
        arc = graph[paths.arcs[position]]
        if arc.token and arc.origin != origin:
            tokens.append(arc.token)
            origin = arc.origin
        if arc.opens:
            start, first_origin = len(tokens) - (arc.token > 0), arc.origin
        if arc.closes:
            spans.append(symbols[paths.arcs[position]])
            for number in (start, len(tokens), first_origin, origin):
                spans.append(number)
        for score in range(SCORES):
            scores[score] += arc.scores[score]
        scores[SCORES] += arc.cost
    return tokens, spans, scores


@kernel
def with_values(
    graph: Records, numbers: Ints, values: Floats, symbol_count: int
) -> tuple[Records, Ints, Floats, Floats]:
    """Give each arc that closes a phrase a symbol, repeating it for each further value of that phrase.

    `values` holds (phrase number, symbol, probability), flat and in order, starting with (0, 0, 1) for all other arcs.
    Returns the graph, its symbols, its forward costs, and how often each symbol is expected on a path.
    """
    firsts = np.zeros(int(values[-3]) + 2, np.int32)
    for value in range(len(values) // 3):
        firsts[int(values[3 * value]) + 1] = value + 1
    size = 0
    for number in numbers:
        size += firsts[number + 1] - firsts[number]
    split, symbols, size = np.empty(size, ARC), np.empty(size, np.int32), 0
    for index in range(len(graph)):
        for value in range(firsts[numbers[index]], firsts[numbers[index] + 1]):
            split[size], symbols[size] = graph[index], values[3 * value + 1]
            cost = -math.log(max(values[3 * value + 2], 1e-30))
            split[size].cost += cost
            split[size].scores[BIAS] += cost
            size += 1
    before, counts = forward_costs(split), np.zeros(symbol_count)
    for index, posterior in enumerate(arc_posteriors(split, before)):
        counts[symbols[index]] += posterior
    return split, symbols, before, counts


@kernel
def label_symbols(graph: Records) -> Ints:
    """Symbols that spell a path's concept labels."""
    symbols = np.empty(len(graph), np.int32)
    for index in range(len(graph)):
        symbols[index] = (graph[index].concept + 1) * graph[index].closes
    return symbols


@kernel
def closed_concepts(graph: Records, paths: Paths, path: int) -> Ints:
    """The concept labels of one path."""
    labels, count = np.empty(paths.offsets[path + 1] - paths.offsets[path], np.int32), 0
    for position in range(paths.offsets[path], paths.offsets[path + 1]):
        if graph[paths.arcs[position]].closes:
            labels[count], count = graph[paths.arcs[position]].concept, count + 1
    return labels[:count]


def tagged_word_symbols(graph: Records) -> Ints:
    """Symbols that spell a path's words and segmentation."""
    words = graph["word"].astype(np.int64)
    tagged = (words << 32 | 2 * (graph["concept"] + 1) + graph["opens"]) * (words > 0)
    return np.unique(np.append(tagged, 0), return_inverse=True)[1][:-1].astype(np.int32)
