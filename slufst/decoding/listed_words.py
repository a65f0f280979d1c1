"""Tells the word LM of a grammar where the words of run-time lists may stand.

In the sentences that the LM was drawn from, a list that was still empty gave unknown words. A new word of the list
scores as those. But the LM knows the "tv" or "lamp" of a name only from other places, and would prune it away.
"""

import math
from dataclasses import replace

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst.decoding.parts import Parts
from slufst.fst.automaton import UNKNOWN, Automaton
from slufst.ngram.classes import ClassNgram

MAX_ADDED_ARCS = 1_000_000  # beyond this, only the shortest histories get the words


def word_lm_with_lists(parts: Parts) -> ClassNgram:
    """The model's word LM, in which a listed word may also follow each history that an unknown word follows."""
    word_lm, union = parts.word_lm, parts.concepts
    if parts.hmm or parts.patterns is None or not len(lists := union.classes[parts.patterns.class_count :]):
        return word_lm
    listed = np.unique(union.phrases.arcs["label"][union.phrases.states["first"][lists["start"].min()] :]).tolist()
    known = [label for word in listed if (label := word_lm.tokens.labels.get(union.words[word], UNKNOWN)) > UNKNOWN]
    if not known:
        return word_lm
    automaton = _beside_unknown(word_lm.tokens.automaton, np.array(known), math.log(2 * len(listed) + 1))
    return replace(word_lm, tokens=replace(word_lm.tokens, automaton=automaton))


def _beside_unknown(ngrams: Automaton, labels: Ints, cost: float) -> Automaton:
    """Add an arc for each of `labels` beside each arc of UNKNOWN, at `cost` more. Of two arcs, the cheaper stays."""
    (states, arcs), sources = ngrams, ngrams.sources()
    beside = np.flatnonzero((arcs["label"] == UNKNOWN) & (sources > 0))[: MAX_ADDED_ARCS // len(labels)]
    rows = np.append(np.arange(len(arcs)), np.repeat(beside, len(labels)))
    source, label = sources[rows].astype(np.int64), np.append(arcs["label"], np.tile(labels, len(beside)))
    costs = arcs["cost"][rows] + cost * (np.arange(len(rows)) >= len(arcs))
    order = np.argsort(costs, kind="stable")
    kept = order[np.unique((source << 32 | label)[order], return_index=True)[1]]
    ends = states["final"], states["backoff"], states["backoff_cost"]
    return Automaton.from_arcs(source[kept], label[kept], arcs["target"][rows[kept]], costs[kept], *ends)
