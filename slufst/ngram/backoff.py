"""From a back-off n-gram table to an automaton with failure arcs."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, Automaton

BEGIN, END = "<s>", "</s>"
BEGIN_LABEL, END_LABEL = -2, -1
LN_10 = math.log(10)
IMPOSSIBLE_COST = 98 * LN_10  # tools write a log10 of -99 or -100 for a probability of zero

type Ngram = tuple[str, ...]


class Section(NamedTuple):
    """The n-grams of one length: a row of `labels` each, with its cost (NaN if it has none) and its back-off cost."""

    labels: Ints
    costs: Floats
    backoffs: Floats


class WordLabels(dict[str, int]):
    """Labels by word, handed out on first use."""

    def __init__(self) -> None:
        super().__init__({BEGIN: BEGIN_LABEL, END: END_LABEL})
        self.update({word: label for label, word in enumerate(RESERVED_WORDS)})

    def __missing__(self, word: str) -> int:
        return self.setdefault(word, len(self) + BEGIN_LABEL)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for word, label in self.items() if label >= 0)


def unknown_word_cost(unigram_costs: Floats) -> float:
    """What a word costs that is outside a model with no <unk>: it is taken to be ten times rarer than the rarest."""
    return float(unigram_costs[unigram_costs < IMPOSSIBLE_COST].max(initial=0.0)) + LN_10


def backoff_acceptor(costs: Mapping[Ngram, float], backoffs: Mapping[Ngram, float]) -> Acceptor:
    """The model that pays `costs[ngram]` for a listed n-gram, else `backoffs[history]` and the shorter n-gram's cost.

    An absent back-off is free. Histories need not be listed as n-grams themselves.
    """
    by_length: dict[int, list[Ngram]] = defaultdict(list)
    for ngram in chain(costs, (history for history in backoffs if history and history not in costs)):
        by_length[len(ngram)].append(ngram)
    vocabulary = WordLabels()
    sections = [
        Section(
            np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(ngrams)), np.int32).reshape(-1, length),
            np.array([costs.get(ngram, np.nan) for ngram in ngrams]),
            np.array([backoffs.get(ngram, 0.0) for ngram in ngrams]),
        )
        for length, ngrams in sorted(by_length.items())
    ]
    return sections_acceptor(vocabulary.words, sections)


def sections_acceptor(words: tuple[str, ...], sections: Sequence[Section]) -> Acceptor:
    """The same from arrays. Of an n-gram listed twice, the cheaper counts. A model without END ends for free."""
    tree = _PrefixTree(len(words), sections)
    parent, label, backoff, cost = tree.parent, tree.label, tree.backoff, tree.cost
    is_state = (backoff != 0) & (label != END_LABEL)
    is_state[parent] = True
    state = np.cumsum(is_state) - 1  # of a node that is no state: that of its longest suffix which is
    suffix = np.zeros(len(parent), np.int64)
    final = np.append(cost, np.nan)[tree.child(np.arange(len(parent)), END_LABEL)]
    final[0] = np.nan_to_num(final[0], nan=0.0, posinf=np.inf)
    for nodes in tree.levels:
        suffix[nodes], backed_off = tree.longest_suffixes(nodes, suffix)
        shorter = suffix[nodes]
        cost[nodes] = np.where(np.isnan(cost[nodes]), backed_off, cost[nodes])
        final[nodes] = np.where(np.isnan(final[nodes]), backoff[nodes] + final[shorter], final[nodes])
        state[nodes] = np.where(is_state[nodes], state[nodes], state[shorter])
    backoff_state = state[suffix[is_state]]
    backoff_state[0] = -1
    arcs = label > 0
    automaton = Automaton.from_arcs(
        state[parent[arcs]], label[arcs], state[arcs], cost[arcs], final[is_state], backoff_state, backoff[is_state]
    )
    start = tree.child(np.zeros(1, np.int64), BEGIN_LABEL)[0]
    return Acceptor(words, automaton, int(state[max(start, 0)]))


class _PrefixTree:
    """A node for each n-gram and each prefix of one, shortest first. Node 0 is the empty history."""

    def __init__(self, word_count: int, sections: Sequence[Section]) -> None:
        self._width = word_count - BEGIN_LABEL
        keys = [np.array([self._key(0, 0) - self._width])]  # below every other key
        nodes = [np.zeros(len(section.costs), np.int64) for section in sections]
        self.levels: list[Ints] = []
        size = 1
        for depth in range(max((section.labels.shape[1] for section in sections), default=0)):
            deep = [index for index, section in enumerate(sections) if section.labels.shape[1] > depth]
            own = [self._key(nodes[index], sections[index].labels[:, depth]) for index in deep]
            distinct, ranks = np.unique(np.concatenate(own), return_inverse=True)
            for index, part in zip(deep, np.split(ranks + size, np.cumsum([len(part) for part in own]))):
                nodes[index] = part
            keys.append(distinct)
            self.levels.append(np.arange(size, size + len(distinct)))
            size += len(distinct)
        self._keys = np.concatenate(keys)
        self.parent = np.maximum(self._keys // self._width, 0)
        self.label = self._keys % self._width + BEGIN_LABEL
        self.cost, self.backoff = np.full(size, np.nan), np.zeros(size)
        for section, own_nodes in zip(sections, nodes):
            np.fmin.at(self.cost, own_nodes, section.costs)
            kept = ~(section.costs > self.cost[own_nodes])
            self.backoff[own_nodes[kept]] = section.backoffs[kept]

    def _key(self, node: Ints | int, label: Ints | int) -> Ints:
        return np.asarray(node, np.int64) * self._width + label - BEGIN_LABEL

    def child(self, nodes: Ints, labels: Ints | int) -> Ints:
        """The node that extends each of `nodes` by its label, or -1."""
        keys = self._key(nodes, labels)
        found = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.where(self._keys[found] == keys, found, -1)

    def longest_suffixes(self, nodes: Ints, suffix: Ints) -> tuple[Ints, Floats]:
        """Each node's longest proper suffix and its cost by backing off, given the `suffix` of shorter nodes."""
        longest, cost = np.zeros(len(nodes), np.int64), np.full(len(nodes), np.inf)
        pending, history, paid = np.arange(len(nodes)), self.parent[nodes], np.zeros(len(nodes))
        while history.any():
            pending, history, paid = pending[history > 0], history[history > 0], paid[history > 0]
            history, paid = suffix[history], paid + self.backoff[history]
            found = self.child(history, self.label[nodes[pending]])
            hit = found >= 0
            longest[pending[hit]], cost[pending[hit]] = found[hit], paid[hit] + self.cost[found[hit]]
            history[hit] = 0
        return longest, cost
