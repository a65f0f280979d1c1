"""Puts the flat concepts of a reading into the groups that a corpus showed, and negates those that it would."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Floats
from slufst.groups.concept_features import FlatReading, cues_of, hashed, mode_features, name_features, position_features
from slufst.groups.trees import make_group
from slufst.result import Concept, Interpretation, Reading
from slufst.taggers.linear_chain import LinearChain, label_probabilities

LONGEST_JOINER = 2  # words, as in "or any"
_LEAST_PROBABILITY = 1e-9


class TreePosition(NamedTuple):
    """A concept is in `depth` nested groups, and the concept before it is in the outermost `shared` of them."""

    depth: int
    shared: int


TOP_LEVEL = TreePosition(0, 0)


class Implied(NamedTuple):
    """A group that has no spoken concept called `name` has this one, with this probability."""

    group: str
    name: str
    value: str
    mode: str
    probability: float


@dataclass(frozen=True, eq=False)
class Grouper:
    """Three linear models, which see the words around and between the concepts of a reading.

    Attributes:
        position_crf: gives each concept its index in `positions`, and so draws the groups.
        namer: gives each group its index in `kinds`, which are (name, mode) pairs.
        mode_crf: gives each concept 1 if it is negated; None if the corpus negates nothing.
    """

    language: str
    positions: tuple[TreePosition, ...]
    position_crf: LinearChain
    kinds: tuple[tuple[str, str], ...]
    namer: LinearChain
    mode_crf: LinearChain | None
    implied: tuple[Implied, ...]

    def regroup(self, nbest: Sequence[Interpretation]) -> tuple[tuple[Interpretation, ...], float]:
        """`nbest` with its readings grouped, and the probability that the first of them is grouped rightly."""
        grouped = [[self._regroup_reading(reading) for reading in entry.readings] for entry in nbest]
        entries = (entry._replace(readings=tuple(pair[0] for pair in own)) for entry, own in zip(nbest, grouped))
        return tuple(entries), grouped[0][0][1]

    def check(self) -> None:
        sizes = [(self.position_crf, len(self.positions)), (self.namer, len(self.kinds)), (self.mode_crf, 2)]
        if any(model and len(model.parts) != size for model, size in sizes):
            raise ValueError("the groups and their weights do not fit together")
        if self.positions[0] != TOP_LEVEL or not all(0 <= shared <= depth for depth, shared in self.positions):
            raise ValueError("a concept shares more groups than it is in")

    def _regroup_reading(self, reading: Reading) -> tuple[Reading, float]:
        """A reading that follows a pattern keeps the groups that the grammar gave it."""
        spoken = [concept for concept in reading.concepts if concept.start is not None]
        if reading.parse is not None or not spoken:
            return reading, 1.0
        flat = FlatReading.of(reading.words, spoken, self.language)
        concepts, modes_right = self._with_modes(flat)
        posteriors = _posteriors(self.position_crf, position_features(flat))
        labels = posteriors.argmax(axis=1).tolist()
        if not self._allowed[[-1, *labels[:-1]], labels].all():
            labels = _likeliest_allowed(posteriors, self._allowed)
        confidences = [min(posteriors.item(row, label), 1.0) for row, label in enumerate(labels)]
        tree, groups_right = self._nest(flat._replace(concepts=concepts), labels, confidences)
        unspoken = [concept for concept in reading.concepts if concept.start is None]
        return reading._replace(concepts=(*tree, *unspoken)), modes_right * groups_right

    def _with_modes(self, flat: FlatReading) -> tuple[Sequence[Concept], float]:
        if self.mode_crf is None:
            return flat.concepts, 1.0
        concepts, all_right = [], 1.0
        shares = _posteriors(self.mode_crf, mode_features(flat))[:, 1].tolist()
        for concept, negated in zip(flat.concepts, _carried_over_or(flat, shares)):
            negated = 1.0 if concept.mode == "-" else negated  # by its own phrase, in a grammar or a flat corpus
            right = min(max(negated, 1 - negated), 1.0)
            confidence = None if concept.confidence is None else concept.confidence * right
            concepts.append(concept._replace(mode="-" if negated > 0.5 else "+", confidence=confidence))
            all_right *= right
        return concepts, all_right

    def _nest(self, flat: FlatReading, labels: list[int], confidences: list[float]) -> tuple[list[Concept], float]:
        """The tree, and the probability that its shape, its names and what they imply are right.

        The positions in one group are right or wrong together, so their probability is that of the least sure.
        """
        positions = [self.positions[label] for label in labels]
        ranges = group_ranges(positions)
        rows = [name_features(flat, *each) for each in ranges]
        kinds = _posteriors(self.namer, rows, independent=True) if rows else ()
        by_start = dict(enumerate(flat.concepts))
        all_right = math.prod(own for own, position in zip(confidences, positions) if position == TOP_LEVEL)
        for (depth, start, stop), shares in zip(ranges, kinds):
            (name, mode), named_right = self.kinds[shares.argmax()], min(float(shares.max()), 1.0)
            children = [by_start.pop(index) for index in range(start, stop) if index in by_start]
            implied = self._implied_in(name, children)
            bounds_right = min(confidences[start : stop + 1])
            by_start[start] = make_group(name, [*implied, *children], mode, named_right * bounds_right)
            all_right *= named_right * math.prod(concept.confidence or 1.0 for concept in implied)
            all_right *= 1.0 if depth else min(confidences[start:stop])
        return [by_start[start] for start in sorted(by_start)], all_right

    def _implied_in(self, group: str, children: Sequence[Concept]) -> list[Concept]:
        return [
            Concept(each.name, each.value, mode=each.mode, confidence=each.probability, source="corpus")
            for each in self.implied
            if each.group == group and all(child.name != each.name for child in children)
        ]

    @cached_property
    def _allowed(self) -> Bools:
        return allowed_transitions(self.positions)


def _carried_over_or(flat: FlatReading, negated: list[float]) -> list[float]:
    """In "no ham, egg or tuna" each is as likely negated as the first, though a small corpus may have no such list."""
    alternatives = cues_of(flat.language).alternatives
    for first, concept in enumerate(flat.concepts):
        waiting, is_joined = [], False
        for index in range(first + 1, len(negated) if negated[first] > 0.5 else 0):
            gap = flat.gaps[index]
            if gap and not (len(gap) <= LONGEST_JOINER and alternatives.match(" ".join(gap))):
                break
            is_joined |= bool(gap)
            if flat.concepts[index].name == concept.name:
                waiting.append(index)
                if is_joined:
                    for each in waiting:
                        negated[each] = max(negated[each], negated[first])
                    break
    return negated


def group_ranges(positions: Sequence[TreePosition]) -> list[tuple[int, int, int]]:
    """The (depth, start, stop) of each group, counted in concepts. A group comes after those inside it."""
    ranges: list[tuple[int, int, int]] = []
    open_since: list[int] = []
    for index, (depth, shared) in enumerate([*positions, TOP_LEVEL]):
        while len(open_since) > shared:
            start = open_since.pop()
            ranges.append((len(open_since), start, index))
        open_since += [index] * (depth - shared)
    return ranges


def allowed_transitions(positions: Sequence[TreePosition]) -> Bools:
    """Whether the column's position can follow the row's. The last row is for the start of a reading."""
    return np.array([[after.shared <= before.depth for after in positions] for before in (*positions, TOP_LEVEL)])


def _posteriors(model: LinearChain, rows: Sequence[Sequence[str]], independent: bool = False) -> Floats:
    bounds = np.array(range(len(rows) + 1) if independent else [0, len(rows)], np.int32)
    return label_probabilities(model.arrays, hashed(rows), bounds)


def _likeliest_allowed(posteriors: Floats, allowed: Bools) -> list[int]:
    """The allowed sequence of labels with the highest product of posteriors, by Viterbi. Ties go to the lower label."""
    barriers, scores = np.where(allowed, 0.0, -np.inf), np.log(posteriors + _LEAST_PROBABILITY)
    best, back_pointers = barriers[-1] + scores[0], []
    for row in scores[1:]:
        extended = best[:, None] + barriers[:-1]
        back_pointers.append(extended.argmax(axis=0))
        best = extended.max(axis=0) + row
    labels = [int(best.argmax())]
    for pointers in reversed(back_pointers):
        labels.append(int(pointers[labels[-1]]))
    return labels[::-1]
