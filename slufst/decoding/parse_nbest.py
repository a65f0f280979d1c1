"""The structured n-best and the intents of a pattern search. Parses that mean the same are one reading."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from slufst.grammar.syntax import GROUP_PREFIX, INTENT_PREFIX
from slufst.groups.trees import leaves
from slufst.result import Concept, Interpretation, Reading

# The answer and the confidences come from so many parses, whatever the length of the list that was asked for.
HEAD, LEAST_IN_HEAD = 16, 0.01
# The chance that one concept, or several, that follow no pattern are meant as one of the intents that have them all.
SPOTTED_INTENT = 0.4, 0.8
UNGROUPED = 0.4  # the chance that concepts which belong in a group are rightly left outside one
_LISTED_INTENT = 0.001


class Understanding(NamedTuple):
    nbest: tuple[Interpretation, ...]
    intent: str | None
    intents: dict[str, float]


def merge_parses(
    parses: Sequence[Reading], holds: Mapping[str, Sequence[str]], calibrate: Callable[[float], float], count: int,
    depth: int,
) -> Understanding:  # fmt: skip
    """`parses` come best first. Each concept's confidence is at most its share of those at their head."""
    best = parses[0]
    if len(parses) == 1 and best.parse:
        intent = best.parse.intent or None
        entry = Interpretation(_labels(best), best.probability, (best,))
        return Understanding((entry,), intent, {intent: best.probability} if intent else {})
    head = [each for each in parses[:HEAD] if each.probability >= LEAST_IN_HEAD * best.probability]
    total = sum(each.probability for each in head) or 1.0
    shares: dict[Hashable, float] = defaultdict(float)
    for each in head:
        for key, is_spoken in _numbered(each.concepts, {}):
            shares[key] += each.probability / total
            shares[key, "spoken"] += is_spoken * each.probability / total
    ranked = _ranked(head)
    answer = ranked[0][1][0]
    intent, intents = _intents(head, answer, holds)
    answer.sort(key=lambda each: (each.parse.intent or None if each.parse else None) != intent)
    entries: list[Interpretation] = []
    for labels, readings in _with_answer_first(_ranked(parses), answer) if len(parses) > len(head) else ranked:
        if len(entries) < count:
            listed = tuple(_merged(own, shares, calibrate) for own in readings[:depth])
            entries.append(Interpretation(labels, min(1.0, sum(map(_mass, readings))), listed))
    return Understanding(tuple(entries), intent, intents)


def with_exact_preferred(parses: list[Reading]) -> list[Reading]:
    """Words that are a sentence of a pattern get its parse, as a text would. That takes the mass of their others."""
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


type _Ranked = list[tuple[tuple[str, ...], list[list[Reading]]]]


def _ranked(parses: Sequence[Reading]) -> _Ranked:
    """For each string of labels, for each meaning, its parses: all best first."""
    tree: dict[tuple[str, ...], dict[Hashable, list[Reading]]] = {}
    for each in parses:
        tree.setdefault(_labels(each), {}).setdefault(meaning_of(each.concepts), []).append(each)
    ranked = [(labels, sorted(meanings.values(), key=_mass, reverse=True)) for labels, meanings in tree.items()]
    return sorted(ranked, key=lambda entry: sum(map(_mass, entry[1])), reverse=True)


def _with_answer_first(ranked: _Ranked, answer: list[Reading]) -> _Ranked:
    meaning = meaning_of(answer[0].concepts)
    ranked.sort(key=lambda entry: entry[0] != _labels(answer[0]))
    readings = ranked[0][1]
    readings.sort(key=lambda own: meaning_of(own[0].concepts) != meaning)
    readings[0] = answer
    return ranked


def _merged(parses: list[Reading], shares: Mapping[Hashable, float], calibrate: Callable[[float], float]) -> Reading:
    mass, seen = min(1.0, _mass(parses)), Counter[Hashable]()

    def judged(concept: Concept) -> Concept:
        key = _key(concept)
        seen[key] += 1
        share = shares.get((key, seen[key]), mass)
        spoken = shares.get(((key, seen[key]), "spoken")) or share  # the search does not count a fixed concept with it
        confidence = min((concept.confidence or 0.0) * share / spoken if spoken else 0.0, calibrate(share))
        return concept._replace(confidence=confidence, children=tuple(map(judged, concept.children)))

    return parses[0]._replace(concepts=tuple(map(judged, parses[0].concepts)), probability=mass)


def _intents(
    parses: Sequence[Reading], answer: Sequence[Reading], holds: Mapping[str, Sequence[str]]
) -> tuple[str | None, dict[str, float]]:
    """The likeliest intent among the parses of the `answer`, and the probability of each among all."""
    overall: Counter[str] = Counter()
    given: Counter[str] = Counter()
    for each in parses:
        own = {each.parse.intent: 1.0} if each.parse else _spotted_intents(each, holds)
        for intent, share in own.items():
            overall[intent] += share * each.probability  # type: ignore[assignment]
            given[intent] += share * each.probability * any(each is other for other in answer)  # type: ignore[assignment]
    listed = {intent: min(1.0, share) for intent, share in overall.most_common() if intent and share > _LISTED_INTENT}
    return given.most_common(1)[0][0] or None, listed


def _spotted_intents(reading: Reading, holds: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """The intents of concepts that follow no pattern."""
    names = {concept.name for concept in leaves(reading.concepts)}
    fitting = [key for key, own in holds.items() if names and key.startswith(INTENT_PREFIX) and names.issubset(own)]
    if not fitting:
        return {"": 1.0}
    share = SPOTTED_INTENT[len(names) > 1]
    return {"": 1 - share} | {key.removeprefix(INTENT_PREFIX): share / len(fitting) for key in fitting}


def _numbered(concepts: Sequence[Concept], seen: dict[Hashable, int]) -> Iterator[tuple[Hashable, bool]]:
    """A key for each node of the tree, which tells a repeat from the first; and whether it has words."""
    for concept in concepts:
        key = _key(concept)
        seen[key] = seen.get(key, 0) + 1
        yield (key, seen[key]), concept.start is not None
        if concept.children:
            yield from _numbered(concept.children, seen)


def _key(concept: Concept) -> Hashable:
    return concept.name, concept.value, concept.mode, concept.children and meaning_of(concept.children)


def meaning_of(concepts: Sequence[Concept]) -> Hashable:
    return tuple(map(_key, concepts))


def _labels(reading: Reading) -> tuple[str, ...]:
    return tuple([concept.name for concept in reading.concepts])


def _mass(parses: Sequence[Reading]) -> float:
    return sum([each.probability for each in parses])
