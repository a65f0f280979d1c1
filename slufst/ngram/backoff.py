"""From a back-off n-gram table to an automaton with failure arcs."""

import math
from collections.abc import Mapping
from typing import TypeAlias

from slufst.ngram.acceptor import Acceptor
from slufst.ngram.automaton import RESERVED_WORDS, Automaton

BEGIN, END = "<s>", "</s>"

Ngram: TypeAlias = tuple[str, ...]


def backoff_acceptor(costs: Mapping[Ngram, float], backoffs: Mapping[Ngram, float]) -> Acceptor:
    """The model that pays `costs[ngram]` for a listed n-gram, else `backoffs[history]` and the shorter n-gram's cost.

    An absent back-off is free. Histories need not be listed as n-grams themselves.
    """
    histories: dict[Ngram, None] = {(): None}
    for history in [*(ngram[:-1] for ngram in costs), *(history for history, cost in backoffs.items() if cost)]:
        while history not in histories:
            histories[history] = None
            history = history[:-1]
    states = {history: state for state, history in enumerate(sorted(histories, key=len))}

    def state_after(ngram: Ngram) -> int:
        while ngram not in states:
            ngram = ngram[1:]
        return states[ngram]

    def cost_of(ngram: Ngram) -> float:
        if ngram in costs or len(ngram) == 1:
            return costs.get(ngram, 0.0 if ngram == (END,) else math.inf)
        return backoffs.get(ngram[:-1], 0.0) + cost_of(ngram[1:])

    labels = {word: label for label, word in enumerate(RESERVED_WORDS)}
    unlisted = [history for history in states if history and history not in costs]
    ngrams = [ngram for ngram in [*costs, *unlisted] if ngram[-1] not in (BEGIN, END)]
    automaton = Automaton.from_arcs(
        source=[states[ngram[:-1]] for ngram in ngrams],
        label=[labels.setdefault(ngram[-1], len(labels)) for ngram in ngrams],
        target=[state_after(ngram) for ngram in ngrams],
        cost=[cost_of(ngram) for ngram in ngrams],
        final=[cost_of((*history, END)) for history in states],
        fallback=[state_after(history[1:]) if history else -1 for history in states],
        fallback_cost=[backoffs.get(history, 0.0) for history in states],
    )
    return Acceptor(tuple(labels), automaton, state_after((BEGIN,)))
