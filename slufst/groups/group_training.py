"""Fitting a Grouper to a corpus."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from slufst._plumbing.arrays import Bools
from slufst.corpus.utterance import Utterance
from slufst.grammar.lexicon import Lexicon
from slufst.groups.concept_features import FlatReading, hashed, mode_features, name_features, position_features
from slufst.groups.flattening import FlatCorpus, flatten
from slufst.groups.grouper import TOP_LEVEL, Grouper, allowed_transitions, group_ranges
from slufst.groups.trees import has_groups, walk
from slufst.taggers.chain_training import Schedule, fit_chain
from slufst.taggers.linear_chain import LinearChain

SCHEDULE = Schedule(epochs=12, rate=0.5, dropout=0.15, rare_dropout=0.3)  # by cross-validation on food orders


def learn_groups(
    corpus: list[Utterance], dev: list[Utterance], lexicons: Iterable[Lexicon], language: str, seed: int,
    samples: Sequence[Utterance] = (),
) -> tuple[list[Utterance], list[Utterance], Grouper | None]:  # fmt: skip
    """Returns `corpus` and `dev` as the taggers are to see them, and what groups their concepts again.

    Of a corpus with groups, the taggers see no group and no negation. Any other is returned as it is.
    `samples` are sentences of a grammar with groups, so that a sentence that misses its patterns is grouped too.
    """
    phrases = defaultdict(list)
    if is_grouped := any(has_groups(line.concepts) for line in corpus):
        for lexicon in lexicons:
            for entry in lexicon.entries:
                phrases[lexicon.name, entry.value].append(entry.pieces)
    elif not samples:
        return corpus, dev, None
    # A flat corpus shows where no group is only for the concepts that the grammar never puts in one.
    inside = {concept.name for line in samples for depth, concept in walk(line.concepts) if depth}
    examples = [line for line in corpus if is_grouped or inside.isdisjoint(each.name for each in line.concepts)]
    flat = flatten([*examples, *samples], phrases, language)
    grouper = _train_grouper(flat, language, seed) if any(map(any, flat.groups)) else None
    if not is_grouped:
        return corpus, dev, grouper
    return _affirmed(flat.lines[: len(corpus)]), _affirmed(flatten(dev, phrases, language).lines), grouper


def _affirmed(lines: Iterable[Utterance]) -> list[Utterance]:
    return [replace(line, concepts=tuple(each._replace(mode="+") for each in line.concepts)) for line in lines]


def _train_grouper(corpus: FlatCorpus, language: str, seed: int) -> Grouper:
    readings = [FlatReading.of(line.words, line.concepts, language) for line in _affirmed(corpus.lines)]
    positions = tuple(dict.fromkeys([TOP_LEVEL, *(each for own in corpus.positions for each in own)]))
    labels = [positions.index(each) for own in corpus.positions for each in own]
    position_crf = _fit(map(position_features, readings), labels, allowed_transitions(positions), seed, "groups")

    rows, named = [], []
    for reading, own, around in zip(readings, corpus.positions, corpus.groups):
        for depth, start, stop in group_ranges(own):
            rows.append([name_features(reading, depth, start, stop)])
            named.append(around[start][depth])
    kinds = tuple(dict.fromkeys(named))
    namer = _fit(rows, [*map(kinds.index, named)], np.ones((len(kinds) + 1, len(kinds)), bool), seed, "group names")

    negated = [int(concept.mode == "-") for line in corpus.lines for concept in line.concepts]
    mode_crf = None
    if any(negated):
        mode_crf = _fit(map(mode_features, readings), negated, np.ones((3, 2), bool), seed, "negations")
    return Grouper(language, positions, position_crf, kinds, namer, mode_crf, corpus.implied)


def _fit(sequences: Iterable[list[list[str]]], labels: list[int], allowed: Bools, seed: int, name: str) -> LinearChain:
    """`sequences` hold rows of features, and `labels` has one for each row."""
    filled = list(filter(None, sequences))
    features = hashed(itertools.chain.from_iterable(filled))
    bounds = np.cumsum([0, *map(len, filled)], dtype=np.int32)
    parts = np.arange(allowed.shape[1], dtype=np.int16)[:, None]
    return fit_chain(features, bounds, np.array(labels, np.int32), parts, allowed, SCHEDULE, seed, name)
