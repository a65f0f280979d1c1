"""Checks a parse against its template's conditions, and finishes its slots as hassil would."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product

from slufst.grammar.hassil_data import CAPTURE_MARK, Conditions, Requirement, TemplateData, as_text, read_conditions
from slufst.result import Concept

_MAX_COMBINATIONS = 256  # of entries that are said alike, over all the slots of one parse


def apply_conditions(
    data: TemplateData | None, tags: Iterable[str], concepts: Sequence[Concept], context: Sequence[Concept]
) -> list[Concept] | None:
    """The concepts of a parse whose conditions are `tags`, or None if they do not hold.

    The context is the request's, and over it that of the entries that were said. Of entries that are said alike, the
    one whose context fits is meant. With no `data` the model has no templates, and a condition means nothing.
    """
    found: list[Concept] | None = list(concepts)
    for tag in tags:
        if data is not None and found is not None:
            found = _satisfied(data, read_conditions(tag), found, context)
    return found


def _satisfied(
    data: TemplateData, conditions: Conditions, concepts: list[Concept], context: Sequence[Concept]
) -> list[Concept] | None:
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
    return [
        finished
        for concept in concepts
        if not concept.name.startswith(CAPTURE_MARK)
        for finished in (_typed(concept) if concept.name in conditions.typed else (concept,))
    ]


def _readings(
    data: TemplateData, concepts: list[Concept], given: Mapping[str, str]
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
