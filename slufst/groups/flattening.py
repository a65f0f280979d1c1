"""Flattens a corpus with groups into the concepts that have words, in spoken order, each with the groups around it."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from slufst.corpus.label_spans import align
from slufst.corpus.utterance import Utterance
from slufst.groups.grouper import Implied, TreePosition
from slufst.languages.normalise import normalise
from slufst.result import Concept

type Phrases = Mapping[tuple[str, str], Iterable[Sequence[str]]]
"""For a concept's name and value, the normalised phrases that are known to say it."""

type _Group = tuple[int, str, str]  # its number in the line, its name and its mode
type _Mention = tuple[int, int, int]  # the start and end of some words, and which concept of the line they may say

BEAM_SIZE = 100


class _Leaf(NamedTuple):
    concept: Concept
    groups: tuple[_Group, ...]


class FlatCorpus(NamedTuple):
    """For each concept of each line, its position, and the (name, mode) of the groups around it, outermost first."""

    lines: list[Utterance]
    positions: list[list[TreePosition]]
    groups: list[list[list[tuple[str, str]]]]
    implied: tuple[Implied, ...]


def flatten(corpus: Sequence[Utterance], phrases: Phrases, language: str) -> FlatCorpus:
    """Finds words for the concepts that have no span, unless their group implies them. Those left are dropped."""
    trees = [_with_known_phrases(line, list(_leaves(line.concepts)), phrases, language) for line in corpus]
    implied = _implied(trees)
    unsaid = {each[:4] for each in implied}
    trees = [[leaf for leaf in tree if leaf.concept.start is not None or _key(leaf) not in unsaid] for tree in trees]
    aligned = align([_line_of(line, tree) for line, tree in zip(corpus, trees)], language)
    spoken = [
        _in_spoken_order(_Leaf(concept, leaf.groups) for concept, leaf in zip(line.concepts, tree))
        for line, tree in zip(aligned, trees)
    ]
    lines = [_line_of(line, tree) for line, tree in zip(corpus, spoken)]
    groups = [[[group[1:] for group in leaf.groups] for leaf in tree] for tree in spoken]
    return FlatCorpus(lines, [_positions(tree) for tree in spoken], groups, implied)


def _leaves(
    concepts: Iterable[Concept], around: tuple[_Group, ...] = (), numbers: Iterator[int] | None = None
) -> Iterator[_Leaf]:
    numbers = numbers or itertools.count()
    for concept in concepts:
        if concept.children:
            yield from _leaves(concept.children, (*around, (next(numbers), concept.name, concept.mode)), numbers)
        else:
            yield _Leaf(concept, around)


def _key(leaf: _Leaf) -> tuple[str, str, str, str]:
    return leaf.groups[-1][1] if leaf.groups else "", leaf.concept.name, leaf.concept.value, leaf.concept.mode


def _line_of(line: Utterance, tree: Iterable[_Leaf]) -> Utterance:
    return replace(line, concepts=tuple(leaf.concept for leaf in tree))


def _in_spoken_order(tree: Iterable[_Leaf]) -> list[_Leaf]:
    return sorted((leaf for leaf in tree if leaf.concept.start is not None), key=lambda leaf: leaf.concept.start or 0)


def _with_known_phrases(line: Utterance, tree: list[_Leaf], phrases: Phrases, language: str) -> list[_Leaf]:
    """In a line with no spans, gives each concept a place where its value or one of its phrases stands."""
    if any(leaf.concept.start is not None for leaf in tree):
        return tree
    words, owners = normalise(line.words, language)
    mentions = {
        (owners[start], owners[start + len(phrase) - 1] + 1, index)
        for index, (name, value) in enumerate(leaf.concept[:2] for leaf in tree)
        for phrase in map(list, [*phrases.get((name, value), ()), normalise(value.split("_"), language)[0]])
        for start in range(len(words) if phrase else 0)
        if words[start] == phrase[0] and words[start : start + len(phrase)] == phrase
    }
    for start, end, index in _best_mentions(sorted(mentions), [set(leaf.groups) for leaf in tree]):
        tree[index] = tree[index]._replace(concept=tree[index].concept._replace(start=start, end=end))
    return tree


def _best_mentions(mentions: Sequence[_Mention], groups: Sequence[set[_Group]]) -> tuple[_Mention, ...]:
    """At most one mention of each concept, such that no two overlap and no group is interrupted by another.

    A beam search from left to right covers the most words, and on a tie leaves the fewest words between the
    concepts of a group. `groups[i]` are those around concept `i`.
    """
    beam: list[tuple[int, int, tuple[_Mention, ...]]] = [(0, 0, ())]
    for mention in mentions:
        start, end, index = mention
        for words_cost, gaps, chosen in beam.copy():
            last_end, still_open = (chosen[-1][1], groups[chosen[-1][2]]) if chosen else (0, set())
            closed = groups[index] - still_open
            if start >= last_end and all(other != index and closed.isdisjoint(groups[other]) for *_, other in chosen):
                gap = (start - last_end) * len(groups[index] & still_open)
                beam.append((words_cost - (end - start), gaps + gap, (*chosen, mention)))
        beam = sorted(beam)[:BEAM_SIZE]
    return beam[0][2]


def _implied(trees: Iterable[Sequence[_Leaf]]) -> tuple[Implied, ...]:
    """The concepts that a group usually has, with no span, when none of that name is spoken in it.

    Each kind of group backs off to all the kinds that have that concept. A single case is never a rule.
    """
    cases: dict[str, dict[str, list[set[tuple[str, str]]]]] = defaultdict(dict)  # by concept, then by group
    groups = [(group[1], own) for tree in trees for group, own in _members(tree).items()]
    for group, own in groups:
        for concept in own:
            cases[concept.name][group] = []
    for (group, own), (name, by_group) in itertools.product(groups, cases.items()):
        spoken = {concept.name for concept in own if concept.start is not None}
        if group in by_group and spoken and name not in spoken:
            by_group[group].append({(concept.value, concept.mode) for concept in own if concept.name == name})
    implied = []
    for name, by_group in cases.items():
        pooled = [case for own in by_group.values() for case in own]
        for (value, mode), group in itertools.product(sorted(set().union(*pooled)), by_group):
            prior = sum((value, mode) in case for case in pooled) / (len(pooled) + 1)
            count = sum((value, mode) in case for case in by_group[group])
            probability = (count + prior) / (len(by_group[group]) + 1)
            if probability > 0.5 and (count > 1 or prior > 0.5):
                implied.append(Implied(group, name, value, mode, probability))
    return tuple(implied)


def _members(tree: Iterable[_Leaf]) -> dict[_Group, list[Concept]]:
    members = defaultdict(list)
    for leaf in tree:
        if leaf.groups:
            members[leaf.groups[-1]].append(leaf.concept)
    return members


def _positions(tree: Sequence[_Leaf]) -> list[TreePosition]:
    """A group whose concepts lie on both sides of another's is taken as two."""
    return [
        TreePosition(len(leaf.groups), len(set(before) & set(leaf.groups)))
        for before, leaf in zip([(), *(leaf.groups for leaf in tree)], tree)
    ]
