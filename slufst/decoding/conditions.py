"""Checks parses against their templates' conditions, finishes their slots, and ranks them as hassil would."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice, product
from operator import attrgetter, itemgetter

from slufst.grammar.hassil_data import CAPTURE_MARK, Conditions, Requirement, TemplateData, as_text, read_conditions
from slufst.result import Concept, Reading

PREFERRED_SLOT = "name"  # as Home Assistant asks of hassil
# The weight of a parse beside that of hassil's choice, if only the names of their intents decide, and otherwise.
TIED_SHARE, OUTRANKED_SHARE = 0.9, 0.02
# In a lattice, a template's own sentence beats a near miss that is up to ten times as likely, and stays as unsure as it
# was. This was chosen on half of the spoken commands of benchmarks/home.py.
NEAR_SHARE = 0.1
_LEAST_MASS = 1e-300
_slot = itemgetter(0, 1)  # a concept's name and value
_probability = attrgetter("probability")
_MAX_COMBINATIONS = 256  # of entries that are said alike, over all the slots of one parse


def admitted(
    data: TemplateData, found: Sequence[tuple[Reading, Sequence[str]]], context: Sequence[Concept]
) -> list[Reading]:
    """Those of the `found` parses whose conditions hold, best first, with probabilities given that they hold.

    The search cannot know hassil's order of preference, so the exact parses of the same words share their probability
    by that order.
    """
    near: list[Reading] = []
    rivals: dict[tuple[str, ...], list[tuple[Reading, Conditions]]] = {}
    refused = 0.0
    for reading, tags in found:
        conditions = read_conditions(tags[0]) if tags else None
        if conditions is None:
            near.append(reading)
        elif (concepts := _satisfied(data, conditions, reading.concepts, context)) is None:
            refused += reading.probability
        elif reading.parse and reading.parse.edits:
            near.append(reading._replace(concepts=concepts))
        else:
            rivals.setdefault(reading.words, []).append((reading._replace(concepts=concepts), conditions))
    exact = [reading for parses in rivals.values() for reading in _by_preference(parses)]
    if len(found) == 1 or not (exact or near):
        return exact + near
    scale = 1 / max(1 - refused, sum(map(_probability, exact + near)), _LEAST_MASS)
    if exact and near and max(map(_probability, exact)) > NEAR_SHARE * near[0].probability:
        near = [reading._replace(probability=NEAR_SHARE * reading.probability) for reading in near]
    return _rescaled(sorted(exact + near, key=_probability, reverse=True), scale)


def _by_preference(parses: list[tuple[Reading, Conditions]]) -> list[Reading]:
    """One reading for each meaning."""
    if len(parses) == 1:
        return [parses[0][0]]
    meanings: dict[Hashable, tuple[tuple[int, ...], Reading]] = {}
    ranked = sorted(((_rank(*parse), parse[0]) for parse in parses), key=lambda pair: (pair[0], _intent(pair[1])))
    for rank, reading in ranked:
        meanings.setdefault((_intent(reading), frozenset(map(_slot, reading.concepts))), (rank, reading))
    weights = [1.0, *[TIED_SHARE if rank == ranked[0][0] else OUTRANKED_SHARE for rank, _ in meanings.values()][1:]]
    unit = sum([reading.probability for reading, _ in parses]) / sum(weights)
    return [reading._replace(probability=unit * weight) for (_, reading), weight in zip(meanings.values(), weights)]


def _rank(reading: Reading, conditions: Conditions) -> tuple[int, ...]:
    """Lowest first: the longest listed name, the fewest wildcards, the most literal text, the least free text."""
    name = wildcards = in_lists = in_text = 0
    for concept in reading.concepts:
        if concept.name in conditions.wildcards:
            wildcards, in_text = wildcards + 1, in_text + len(concept.value)
        elif concept.start is not None:
            length = sum(map(len, reading.words[concept.start : concept.end]))
            name, in_lists = length if concept.name == PREFERRED_SLOT else name, in_lists + length
    return -name, wildcards, in_lists + in_text, in_text


def _rescaled(readings: list[Reading], scale: float) -> list[Reading]:
    """A concept is as sure as the readings that have it, but a near match stays as unsure as it was."""
    masses: dict[Hashable, float] = defaultdict(float)
    for reading in readings:
        for slot in set(map(_slot, reading.concepts)):
            masses[slot] += scale * reading.probability

    def judged(concept: Concept) -> Concept:
        return concept if concept.source == "near" else concept._replace(confidence=min(1.0, masses[_slot(concept)]))

    return [
        reading._replace(concepts=tuple(map(judged, reading.concepts)), probability=scale * reading.probability)
        for reading in readings
    ]


def _intent(reading: Reading) -> str:
    return reading.parse.intent if reading.parse else ""


def _satisfied(
    data: TemplateData, conditions: Conditions, concepts: Sequence[Concept], context: Sequence[Concept]
) -> tuple[Concept, ...] | None:
    """The finished concepts, or None. The context is the request's, and over it that of the entries that were said."""
    said = {concept.name for concept in concepts if concept.start is not None}
    concepts = [concept for concept in concepts if concept.start is not None or concept.name not in said]
    if conditions.required or conditions.excluded:
        given = {concept.name: concept.value for concept in context}
        for meant, known in _readings(data, concepts, given):
            if all(_holds(each, known) for each in conditions.required) and not any(
                each.values and _holds(each, known) for each in conditions.excluded
            ):
                copied = [each for each in conditions.required if each.slot and each.slot not in said]
                concepts = meant + [Concept(each.slot, known[each.key], confidence=1.0) for each in copied]
                break
        else:
            return None
    return tuple(
        finished
        for concept in concepts
        if not concept.name.startswith(CAPTURE_MARK)
        for finished in (_typed(concept) if concept.name in conditions.typed else (concept,))
    )


def _readings(
    data: TemplateData, concepts: Sequence[Concept], given: Mapping[str, str]
) -> Iterator[tuple[list[Concept], dict[str, str]]]:
    """Each choice of an entry for the concepts that have any, with the context that results."""
    listed = {
        place: entries
        for place, concept in enumerate(concepts)
        if concept.start is not None and (entries := data.meanings(concept.name, concept.value))
    }
    for chosen in islice(product(*listed.values()), _MAX_COMBINATIONS):
        meant, known = list(concepts), dict(given)
        for place, entry in zip(listed, chosen):
            known |= entry.context
            if entry.value != meant[place].value:
                meant[place] = meant[place]._replace(value=entry.value)
        yield meant, known


def _holds(requirement: Requirement, known: Mapping[str, str]) -> bool:
    return requirement.key in known and (not requirement.values or known[requirement.key] in requirement.values)


def _typed(concept: Concept) -> list[Concept]:
    """A number or a truth value goes in `parsed`, and a list gives a concept for each member. Text stays as it is."""
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(concept.value, parse_constant=str)
        return [
            concept._replace(value=as_text(member), parsed=member if isinstance(member, int | float) else None)
            for member in (value if isinstance(value, list) else [value])
        ]
    return [concept]
