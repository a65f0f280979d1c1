"""What a model keeps of hassil templates besides its patterns. Decoding reads it, and needs no hassil."""

import functools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from slufst.grammar.lexicon import Entry

CONDITION_MARK = "?"
_OPENING = "hassil "
CAPTURE_MARK = "@"  # opens the name of a list that is matched and fills no slot


class Requirement(NamedTuple):
    """The context must have `key`, with one of `values` if any are listed. Its value also fills `slot`, if named."""

    key: str
    values: tuple[str, ...] = ()
    slot: str = ""


class Conditions(NamedTuple):
    """What a template asks of a parse, and how its slots are finished. It travels as a tag of the pattern.

    Attributes:
        excluded: requirements that must not hold.
        typed: the slots whose values may be JSON: a number, a truth value or a list.
        wildcards: the slots that are free text.
        at_edge: those of them that open or close the template.
    """

    required: tuple[Requirement, ...] = ()
    excluded: tuple[Requirement, ...] = ()
    typed: tuple[str, ...] = ()
    wildcards: tuple[str, ...] = ()
    at_edge: tuple[str, ...] = ()

    def to_tag(self) -> str:
        return CONDITION_MARK + _OPENING + json.dumps(self, separators=(",", ":"))


@functools.lru_cache(maxsize=4096)
def read_conditions(tag: str) -> Conditions:
    """The inverse of `to_tag`, given the tag without CONDITION_MARK. Any other tag sets no condition."""
    if not tag.startswith(_OPENING):
        return Conditions()
    fields = json.loads(tag.removeprefix(_OPENING))
    required, excluded = (
        tuple(Requirement(key, tuple(values), slot) for key, values, slot in rows) for rows in fields[:2]
    )
    return Conditions(required, excluded, *map(tuple, fields[2:]))


class ListedEntry(NamedTuple):
    """An entry of a list: its normalised words joined by spaces, its value, and the context that it adds."""

    phrase: str
    value: str
    context: dict[str, str]


class Affixes(NamedTuple):
    """The normalised words that templates join to a slot. An empty infix stands for two slots side by side."""

    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    infixes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class TemplateData:
    """`skip_phrases` are normalised words joined by spaces. `entries` is keyed by slot, and the latest come last."""

    skip_phrases: tuple[str, ...] = ()
    list_affixes: Affixes = field(default_factory=Affixes)
    text_affixes: Affixes = field(default_factory=Affixes)
    entries: dict[str, tuple[ListedEntry, ...]] = field(default_factory=dict)

    def with_entries(self, slots: Iterable[str], entries: Iterable[Entry]) -> Self:
        """A copy in which each of `slots` also knows the context of `entries`."""
        rows = tuple(ListedEntry(" ".join(entry.pieces), entry.value, as_texts(entry.context)) for entry in entries)
        return replace(self, entries=self.entries | {slot: self.entries.get(slot, ()) + rows for slot in slots})

    def meanings(self, slot: str, value: str) -> list[ListedEntry]:
        """The entries that have `value`, and then the others that are said in the same way as one of those."""
        by_value, by_phrase = self._indexes.get(slot) or ({}, {})
        own = by_value.get(value, [])
        return own + [other for entry in own for other in by_phrase[entry.phrase] if other.value != value]

    @functools.cached_property
    def _indexes(self) -> dict[str, tuple[dict[str, list[ListedEntry]], ...]]:
        indexes: dict[str, tuple[dict[str, list[ListedEntry]], ...]] = {}
        for slot, entries in self.entries.items():
            by_value, by_phrase = indexes[slot] = {}, {}
            for entry in reversed(entries):
                by_value.setdefault(entry.value, []).append(entry)
                by_phrase.setdefault(entry.phrase, []).append(entry)
        return indexes


def as_text(value: Any) -> str:
    """A slot's or a context's value as a concept holds it: a string as it is, and anything else as JSON."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, default=str)


def as_texts(context: Iterable[tuple[str, Any]]) -> dict[str, str]:
    """hassil also lets a context's value stand in a mapping, under "value"."""
    unpacked = ((key, value.get("value") if isinstance(value, Mapping) else value) for key, value in context)
    return {str(key): as_text(value) for key, value in unpacked if value is not None}
