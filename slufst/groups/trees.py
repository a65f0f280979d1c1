"""Trees of concepts. A group is a concept with children, and a leaf is one without."""

import math
from collections.abc import Iterable, Iterator, Sequence

from slufst.result import Concept


def has_groups(concepts: Iterable[Concept]) -> bool:
    return any(concept.children for concept in concepts)


def walk(concepts: Iterable[Concept], depth: int = 0) -> Iterator[tuple[int, Concept]]:
    """Every concept with its depth, each group before its children."""
    for concept in concepts:
        yield depth, concept
        if concept.children:
            yield from walk(concept.children, depth + 1)


def leaves(concepts: Iterable[Concept]) -> list[Concept]:
    """The concepts that are not groups, in order."""
    return [concept for _, concept in walk(concepts) if not concept.children]


def make_group(name: str, children: Sequence[Concept], mode: str = "+", probability: float = 1.0) -> Concept:
    """A group that spans its children. Its confidence is that they are all right, times `probability`."""
    spoken = [child for child in children if child.start is not None] or children
    first, last = spoken[0], spoken[-1]
    confidence = probability * math.prod(child.confidence for child in children if child.confidence is not None)
    return Concept(
        name, "", first.start, last.end, mode, confidence, None, first.start_time, last.end_time, tuple(children)
    )
