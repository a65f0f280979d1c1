"""From a compiled rule to the phrase class that the search reads: its probabilities, and the edits that it forgives."""

import heapq
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst.errors import require
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, UNKNOWN, Automaton
from slufst.fst.openfst_bytes import FlatFst, from_pynini, to_pynini
from slufst.grammar.bounded import TooLargeError, determinise
from slufst.languages.normalise import NUMERAL_BREAK
from slufst.values.symbols import Symbols

MAX_MEAN_COST = 5.0  # of a phrase, in nats; see `tempered`
EXTRA_WORD_COST, MISSING_WORD_COST = 5.0, 7.0
BREAK_COST = 4.0  # for the mark between two numbers in figures
ODDS_OF_GOING_ON = 3.0  # against ending, wherever a built-in's phrase may end
MAX_FORGIVING_ARCS = 20_000
_FORBIDDEN = 1000.0
_MAX_ROUNDS, _TOLERANCE = 300, 1e-6


def acceptor_from_fst(fst: Any, words: Sequence[str]) -> Acceptor:
    """A deterministic `pynini.Fst` whose labels index `words`, with only the words that it uses."""
    flat = from_pynini(fst)
    if flat.start < 0:
        return Acceptor(RESERVED_WORDS, Automaton.from_arcs([], [], [], [], [np.inf]))
    used, labels = np.unique(np.concatenate([[0, UNKNOWN], flat.ilabel]), return_inverse=True)
    automaton = Automaton.from_arcs(flat.source, labels[2:], flat.target, flat.cost, flat.finals)
    return Acceptor(tuple(words[label] for label in used.tolist()), automaton, flat.start)


def fst_from_acceptor(acceptor: Acceptor, words: Symbols) -> Any:
    states, arcs = acceptor.automaton
    labels = np.array([words.add(word) for word in acceptor.words])[arcs["label"]]
    sources = acceptor.automaton.sources()
    return to_pynini(FlatFst(acceptor.start, states["final"], sources, labels, labels, arcs["cost"], arcs["target"]))


def fst_from_arcs(arcs: Sequence[tuple[int, int, int, float, int]], start: int, ends: Sequence[int]) -> Any:
    """A `pynini.Fst` from one or more (source, input, output, cost, target)."""
    source, ilabel, olabel, cost, target = map(np.array, zip(*arcs))
    finals = np.full(max(start, *ends, source.max(), target.max()) + 1, np.inf)
    finals[list(ends)] = 0.0
    return to_pynini(FlatFst(start, finals, source, ilabel, olabel, cost, target))


def normalised(acceptor: Acceptor) -> Acceptor:
    """Push the weights in the log semiring, so that phrases sum to one. If they diverge, use `evenly_branching`."""
    automaton = acceptor.automaton
    backward: Floats = np.zeros(len(automaton.states))
    for _ in range(_MAX_ROUNDS if len(automaton.arcs) else 0):
        costs = automaton.arcs["cost"] + backward[automaton.arcs["target"]]
        previous, backward = backward, _state_totals(automaton, costs)
        if np.abs(backward - previous).max() < _TOLERANCE:
            return _locally_normalised(acceptor, costs)
    return evenly_branching(acceptor)


def uniform(acceptor: Acceptor) -> Acceptor:
    """Make every phrase of a finite acceptor as likely as any other."""
    states, arcs = (part.copy() for part in acceptor.automaton)
    states["final"][states["final"] < np.inf] = 0.0
    arcs["cost"] = BREAK_COST * (arcs["label"] == acceptor.labels.get(NUMERAL_BREAK))
    return normalised(replace(acceptor, automaton=Automaton(states, arcs)))


def evenly_branching(acceptor: Acceptor, numbers: Container[str] = ()) -> Acceptor:
    """Probabilities for an acceptor whose costs are only penalties. Every next state is as likely as another.

    So that "two" costs no more than "ten" by an accident of the automaton, the `numbers` that leave a state share their
    probability evenly, and the odds of going on are the same wherever a phrase may end.
    """
    automaton = acceptor.automaton
    shares, sources = 1 / _parallel_arcs(automaton), automaton.sources()
    pooled = np.array([word in numbers for word in acceptor.words])[automaton.arcs["label"]]
    own = sources[pooled]
    shares[pooled] = np.bincount(own, shares[pooled])[own] / np.bincount(own)[own]
    shares *= ODDS_OF_GOING_ON / np.bincount(sources, shares)[sources]
    return _locally_normalised(acceptor, automaton.arcs["cost"] - np.log(shares))


def tempered(acceptor: Acceptor) -> Acceptor:
    """Scale down the costs of a large class, so that its phrases cost MAX_MEAN_COST on average.

    At their true cost, the phrases of a long list would lose to shorter matches, and even to unknown words.
    """
    states, arcs = (part.copy() for part in acceptor.automaton)
    scale = MAX_MEAN_COST / max(_entropy(acceptor), MAX_MEAN_COST)
    states["final"] *= scale
    arcs["cost"] *= scale
    return replace(acceptor, automaton=Automaton(states, arcs))


def forgiving(acceptor: Acceptor, literals: frozenset[str], negators: frozenset[str]) -> Acceptor:
    """Also accept each phrase with one edit, at a cost, where the acceptor is small enough.

    An edit is an extra word next to one of the `literals`, or the lack of a literal that offered no choice. A first
    word may not be missing, and a last one only just after a choice: "dark" may be "dark roast", but "turn on the" is
    not "turn on the light". An edit never adds or removes a negation.
    """
    if not literals or len(acceptor.automaton.arcs) > MAX_FORGIVING_ARCS:
        return acceptor
    words = Symbols(acceptor.words)
    gaps = words.add("<inner gap>"), words.add("<last gap>")
    marked = _with_gaps(acceptor, literals - negators, gaps)
    edited = require("pynini").compose(marked, _one_edit(words, literals, negators, gaps).arcsort()).project("output")
    try:
        return acceptor_from_fst(determinise(edited, exact=True), words.names)
    except TooLargeError:
        return acceptor


def first_words(acceptor: Acceptor) -> set[str]:
    first, stop, *_ = acceptor.automaton.states[acceptor.start].tolist()
    return {acceptor.words[label] for label in acceptor.automaton.arcs["label"][first:stop].tolist()}


def opens_with_any_word(acceptor: Acceptor) -> bool:
    return RESERVED_WORDS[UNKNOWN] in first_words(acceptor)


def least_cost(acceptor: Acceptor, limit: float) -> float:
    """The cost of the likeliest phrase, or `limit` if that is less. No cost may be negative."""
    states, arcs = acceptor.automaton
    queue, seen = [(0.0, acceptor.start)], set()
    while queue and queue[0][0] < limit:
        cost, state = heapq.heappop(queue)
        if state not in seen:
            seen.add(state)
            first, stop, _, _, final = states[state].tolist()
            limit = min(limit, cost + final)
            for _, target, step in arcs[first:stop][arcs["cost"][first:stop] < limit - cost].tolist():
                heapq.heappush(queue, (cost + step, target))
    return limit


def with_free_wildcards(acceptor: Acceptor) -> Acceptor:
    """Take the costs off the arcs that read any word, which the pattern search prices by the word."""
    states, arcs = acceptor.automaton.states, acceptor.automaton.arcs.copy()
    arcs["cost"][arcs["label"] == UNKNOWN] = 0.0
    return replace(acceptor, automaton=Automaton(states, arcs))


def _with_gaps(acceptor: Acceptor, droppable: frozenset[str], gaps: tuple[int, int]) -> Any:
    """The acceptor as an FST, with one of the `gaps` on an arc beside each word that may be missing."""
    states, arcs = acceptor.automaton
    sources, alone = acceptor.automaton.sources(), _parallel_arcs(acceptor.automaton) == 1
    inner = alone & np.array([word in droppable for word in acceptor.words])[arcs["label"]]
    last = inner & np.isin(sources, arcs["target"][~alone]) & (states["stop"] - states["first"] == 1)[sources]
    rows = np.concatenate([np.arange(len(arcs)), np.flatnonzero(inner), np.flatnonzero(last)])
    labels = np.append(arcs["label"], np.repeat(gaps, [inner.sum(), last.sum()]))
    costs, targets = arcs["cost"][rows], arcs["target"][rows]
    return to_pynini(FlatFst(acceptor.start, states["final"], sources[rows], labels, labels, costs, targets))


def _one_edit(words: Symbols, literals: frozenset[str], negators: frozenset[str], gaps: tuple[int, int]) -> Any:
    """The transducer that copies a phrase, and after its first word may skip one gap or insert one word."""
    start, after_literal, after_other, needs_any, needs_literal, edited = range(6)
    arcs = [
        (source, gap, 0, MISSING_WORD_COST, target)
        for source in (after_literal, after_other)
        for gap, target in zip(gaps, (needs_any, edited))
    ]
    for label, word in enumerate(words.names[UNKNOWN + 1 : gaps[0]], UNKNOWN + 1):
        after = after_literal if word in literals else after_other
        moves = [(source, after) for source in (start, after_literal, after_other)]
        moves += [(needs_any, edited), (edited, edited)] + [(needs_literal, edited)] * (word in literals)
        arcs += [(source, label, label, 0.0, target) for source, target in moves]
    # A negation gets an arc of its own, so that it is not read as UNKNOWN.
    for label, cost in [(UNKNOWN, EXTRA_WORD_COST), *((words.add(word), _FORBIDDEN) for word in sorted(negators))]:
        arcs += [(after_literal, 0, label, cost, needs_any), (after_other, 0, label, cost, needs_literal)]
    return fst_from_arcs(arcs, start, (after_literal, after_other, edited))


def _parallel_arcs(automaton: Automaton) -> Ints:
    """For each arc, how many arcs join the same two states."""
    pairs = automaton.sources() << 32 | automaton.arcs["target"]
    _, bundle, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
    return sizes[bundle]


def _state_totals(automaton: Automaton, costs: Floats) -> Floats:
    """For each state, the log-semiring sum of its final cost and the `costs` of its arcs."""
    states = automaton.states
    totals = -states["final"].astype(np.float64)
    has_arcs = states["stop"] > states["first"]
    if has_arcs.any():
        totals[has_arcs] = np.logaddexp(totals[has_arcs], np.logaddexp.reduceat(-costs, states["first"][has_arcs]))
    return -totals


def _locally_normalised(acceptor: Acceptor, costs: Floats) -> Acceptor:
    """The acceptor with arc costs `costs`, shifted at each state so that the probabilities sum to one."""
    states, arcs = (part.copy() for part in acceptor.automaton)
    totals = np.nan_to_num(_state_totals(acceptor.automaton, costs), posinf=0.0)
    arcs["cost"] = costs - totals[acceptor.automaton.sources()]
    states["final"] -= totals
    return replace(acceptor, automaton=Automaton(states, arcs))


def _entropy(acceptor: Acceptor) -> float:
    """The mean cost of a phrase under a normalised acceptor, found by following the probability from the start."""
    states, arcs = acceptor.automaton
    sources, chances = acceptor.automaton.sources(), np.exp(-arcs["cost"].astype(np.float64))
    ends = np.nan_to_num(states["final"].astype(np.float64), posinf=0.0)
    spent = np.bincount(sources, chances * arcs["cost"], len(states)) + ends * np.exp(-ends)
    mass: Floats = np.zeros(len(states))
    mass[acceptor.start], total = 1.0, 0.0
    for _ in range(_MAX_ROUNDS):
        total += float((mass * spent).sum())
        mass = np.bincount(arcs["target"], mass[sources] * chances, len(states)).astype(np.float64)
        if mass.sum() < _TOLERANCE:
            break
    return total
