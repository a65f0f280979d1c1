"""Sparse weights on whole hypotheses: what the recogniser tends to get wrong, and which concepts go together."""

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.hashing import mix, text_key
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.search.graph import Paths
from slufst.search.weights import SCORES
from slufst.search.word_table import WORD, Features

BUCKETS = 1 << 18
_REACH = 8  # how many concepts back a concept looks for its company
_REPEAT = 9


@lean_kernel
def bucket(template: int, first: int, second: int) -> int:
    return mix(mix(template, first), second) & BUCKETS - 1


def repeat_bucket(concept: str) -> int:
    """The feature of a concept that has already occurred."""
    return bucket(_REPEAT, text_key(concept), 0)


@kernel
def hypothesis_features(graph: Records, paths: Paths, hashes: Ints, names: Ints) -> Features:
    """One row of buckets for each path. `hashes` are those of the graph's words, and `names` the concepts' keys."""
    keys, offsets = (
        np.empty((12 + _REACH) * (len(paths.arcs) + len(paths.costs)), np.int64),
        np.zeros(len(paths.offsets), np.int64),
    )
    concepts, phrases, count = np.empty(len(paths.arcs) + 1, np.int64), np.empty(len(paths.arcs) + 1, np.int64), 0
    for path in range(len(paths.costs)):
        before = token = earlier_token = phrase = found = 0
        for index in paths.arcs[paths.offsets[path] : paths.offsets[path + 1]]:
            arc = graph[index]
            if not arc.word:
                continue
            word = hashes[arc.word, WORD]
            keys[count], keys[count + 1] = bucket(0, word, 0), bucket(1, before, word)
            count, before = count + 2, word
            if arc.concept < 0 or arc.opens:
                own = word if arc.concept < 0 else names[arc.concept]
                keys[count], keys[count + 1] = bucket(2, token, own), bucket(3, mix(earlier_token, token), own)
                count, earlier_token, token, phrase = count + 2, token, own, 0
            phrase = mix(phrase, word)
            if arc.closes:
                concepts[found], phrases[found] = names[arc.concept], phrase
                count, found = _add_concept(keys, count, concepts, phrases, found), found + 1
        keys[count], keys[count + 1] = bucket(1, before, 0), bucket(2, token, 0)
        count = offsets[path + 1] = count + 2
    return Features(keys[:count], offsets)


@lean_kernel
def _add_concept(keys: Ints, count: int, concepts: Ints, phrases: Ints, last: int) -> int:
    concept, repeated, echoed = concepts[last], False, False
    keys[count], keys[count + 1] = bucket(4, concept, 0), bucket(5, concept, phrases[last])
    keys[count + 2], count = bucket(6, concepts[last - 1] if last else -1, concept), count + 3
    for other in range(max(0, last - _REACH), last):
        keys[count], count = bucket(7, min(concepts[other], concept), max(concepts[other], concept)), count + 1
        repeated, echoed = repeated or concepts[other] == concept, echoed or phrases[other] == phrases[last]
    if echoed:
        keys[count], count = bucket(8, 0, 0), count + 1
    if repeated:
        keys[count], keys[count + 1], count = bucket(_REPEAT, concept, 0), bucket(_REPEAT, -1, 0), count + 2
    return count


@kernel
def rescore(graph: Records, paths: Paths, hashes: Ints, names: Ints, weights: Floats) -> None:
    """Add to each of `paths.costs` the `weights` of its features."""
    keys, offsets = hypothesis_features(graph, paths, hashes, names)
    for path in range(len(paths.costs)):
        for key in keys[offsets[path] : offsets[path + 1]]:
            paths.costs[path] += weights[key]


@kernel
def path_scores(graph: Records, paths: Paths) -> Floats:
    """The summed scores of each path."""
    scores = np.zeros((len(paths.costs), SCORES))
    for path in range(len(paths.costs)):
        for index in paths.arcs[paths.offsets[path] : paths.offsets[path + 1]]:
            for score in range(SCORES):
                scores[path, score] += graph[index].scores[score]
    return scores
