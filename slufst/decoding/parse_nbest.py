"""The structured n-best and the intents of a pattern search. Parses that mean the same are one reading."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from slufst.concepts.patterns import GROUP_PREFIX, INTENT_PREFIX
from slufst.groups.trees import leaves
from slufst.result import Concept, Interpretation, Reading

# The answer and its confidences come from the first HEAD parses that are at least LEAST_IN_HEAD times as probable as
# the best, whatever the length of the list that was asked for.
HEAD, LEAST_IN_HEAD = 16, 0.01
# The probability that concepts found outside any pattern express an intent that has them all: for one, and for several.
SPOTTED_INTENT = 0.4, 0.8
UNGROUPED = 0.4  # the chance that concepts which belong in a group are rightly left outside one
_LISTED_INTENT = 0.001  # the least probability at which an intent is listed

type _Key = tuple[str, str, str, Meaning]  # a concept's name, value, mode and children
type Meaning = tuple[_Key, ...]
type _Ranked = list[tuple[tuple[str, ...], list[list[Reading]]]]
type _Shares = dict[tuple[_Key, int], list[float]]  # the number tells a repeated concept from the first


class Understanding(NamedTuple):
    nbest: tuple[Interpretation, ...]
    intent: str | None
    intents: dict[str, float]


def merge_parses(
    parses: Sequence[Reading], holds: Mapping[str, Sequence[str]], calibrate: Callable[[float], float], count: int,
    depth: int,
) -> Understanding:  # fmt: skip
    """`parses` come best first. A concept's confidence is at most the share of the first HEAD that have it."""
    best = parses[0]
    if len(parses) == 1 and best.parse:
        intent = best.parse.intent or None
        entry = Interpretation(_labels(best), best.probability, (best,))
        return Understanding((entry,), intent, {intent: best.probability} if intent else {})
    meant = [(meaning_of(each.concepts), each) for each in parses]
    head = [pair for pair in meant[:HEAD] if pair[1].probability >= LEAST_IN_HEAD * best.probability]
    ranked, shares = _ranked(head), _shares(head)
    answer = ranked[0][1][0]
    intent, intents = _intents([each for _, each in head], answer, holds)
    answer.sort(key=lambda each: (each.parse.intent or None if each.parse else None) != intent)
    entries: list[Interpretation] = []
    for labels, readings in (_with_answer_first(_ranked(meant), answer) if len(meant) > len(head) else ranked)[:count]:
        listed = tuple(_merged(own, shares, calibrate) for own in readings[:depth])
        entries.append(Interpretation(labels, min(1.0, sum(map(_mass, readings))), listed))
    return Understanding(tuple(entries), intent, intents)


def with_exact_preferred(parses: list[Reading]) -> list[Reading]:
    """Where a word string has an exact parse, that takes the probability of its other parses, as it would in a text."""
    exact = {each.words: each for each in reversed(parses) if each.parse and not each.parse.edits}
    kept, gained = [], dict.fromkeys(exact, 0.0)
    for each in parses:
        if each.words in exact and (not each.parse or each.parse.edits):
            gained[each.words] += each.probability
        else:
            kept.append(each)
    if len(kept) == len(parses):
        return parses
    raised = (
        each._replace(probability=min(1.0, each.probability + gained[each.words]))
        if each is exact.get(each.words)
        else each
        for each in kept
    )
    return sorted(raised, key=lambda each: -each.probability)


def lacks_groups(reading: Reading, holds: Mapping[str, Sequence[str]]) -> bool:
    """Whether several of its concepts stand alone, though patterns have them in a group."""
    grouped = {name for key, names in holds.items() if key.startswith(GROUP_PREFIX) for name in names}
    return sum(concept.name in grouped for concept in reading.concepts) > 1


def _ranked(parses: Sequence[tuple[Meaning, Reading]]) -> _Ranked:
    """For each string of labels, for each meaning, its parses: all best first."""
    tree: dict[tuple[str, ...], dict[Meaning, list[Reading]]] = {}
    for meaning, each in parses:
        tree.setdefault(_labels(each), {}).setdefault(meaning, []).append(each)
    ranked = [(labels, sorted(meanings.values(), key=_mass, reverse=True)) for labels, meanings in tree.items()]
    return sorted(ranked, key=lambda entry: sum(map(_mass, entry[1])), reverse=True)


def _with_answer_first(ranked: _Ranked, answer: list[Reading]) -> _Ranked:
    meaning = meaning_of(answer[0].concepts)
    ranked.sort(key=lambda entry: entry[0] != _labels(answer[0]))
    readings = ranked[0][1]
    readings.sort(key=lambda own: meaning_of(own[0].concepts) != meaning)
    readings[0] = answer
    return ranked


def _shares(parses: Sequence[tuple[Meaning, Reading]]) -> _Shares:
    """For each concept, the share of `parses` that have it, and the share in which it has words."""
    shares: _Shares = {}
    total = sum(each.probability for _, each in parses) or 1.0
    for meaning, each in parses:
        _add_share(shares, meaning, each.concepts, each.probability / total, {})
    return shares


def _add_share(
    shares: _Shares, meaning: Meaning, concepts: Sequence[Concept], share: float, seen: dict[_Key, int]
) -> None:
    for key, concept in zip(meaning, concepts):
        repeat = seen[key] = seen.get(key, 0) + 1
        own = shares.setdefault((key, repeat), [0.0, 0.0])
        own[0] += share
        if concept.start is not None:
            own[1] += share
        if concept.children:
            _add_share(shares, key[3], concept.children, share, seen)


def _merged(parses: list[Reading], shares: _Shares, calibrate: Callable[[float], float]) -> Reading:
    mass, concepts = min(1.0, _mass(parses)), parses[0].concepts
    seen: dict[_Key, int] = {}

    def judged(key: _Key, concept: Concept) -> Concept:
        repeat = seen[key] = seen.get(key, 0) + 1
        share, spoken = shares.get((key, repeat), (mass, mass))
        # The search's own confidence leaves out the parses in which the concept is fixed and has no words.
        confidence = (concept.confidence or 0.0) * share / (spoken or share) if share else 0.0
        children = tuple(map(judged, key[3], concept.children))
        return concept._replace(confidence=min(confidence, calibrate(share)), children=children)

    return parses[0]._replace(concepts=tuple(map(judged, meaning_of(concepts), concepts)), probability=mass)


def _intents(
    parses: Sequence[Reading], answer: Sequence[Reading], holds: Mapping[str, Sequence[str]]
) -> tuple[str | None, dict[str, float]]:
    """The likeliest intent among the parses of the `answer`, and the probability of each among all."""
    overall: dict[str, float] = defaultdict(float)
    given: dict[str, float] = defaultdict(float)
    in_answer = set(map(id, answer))
    for each in parses:
        own = {each.parse.intent: 1.0} if each.parse else _spotted_intents(each, holds)
        for intent, share in own.items():
            overall[intent] += share * each.probability
            given[intent] += share * each.probability * (id(each) in in_answer)
    ranked = sorted(overall.items(), key=lambda pair: -pair[1])
    listed = {intent: min(1.0, share) for intent, share in ranked if intent and share > _LISTED_INTENT}
    return max(given, key=given.__getitem__) or None, listed


def _spotted_intents(reading: Reading, holds: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """The intents of concepts that follow no pattern."""
    names = {concept.name for concept in leaves(reading.concepts)}
    fitting = [key for key, own in holds.items() if names and key.startswith(INTENT_PREFIX) and names.issubset(own)]
    if not fitting:
        return {"": 1.0}
    share = SPOTTED_INTENT[len(names) > 1]
    return {"": 1 - share} | {key.removeprefix(INTENT_PREFIX): share / len(fitting) for key in fitting}


def meaning_of(concepts: Sequence[Concept]) -> Meaning:
    """Equal for two trees of concepts that differ only in their spans and confidences."""
    return tuple([(c.name, c.value, c.mode, meaning_of(c.children) if c.children else ()) for c in concepts])


def _labels(reading: Reading) -> tuple[str, ...]:
    return tuple([concept.name for concept in reading.concepts])


def _mass(parses: Sequence[Reading]) -> float:
    return sum([each.probability for each in parses])
