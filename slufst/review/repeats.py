"""A concept said twice: "a latte and a latte" is two, and "latte, yes, a latte" is one."""

from collections.abc import Iterator

from slufst.result import Concept, Reading
from slufst.review.phrasebook import Role, phrasebook


def added_again(reading: Reading, language: str) -> Iterator[Concept]:
    """The concepts that repeat an earlier one of the reading, with a word such as "and" between the two."""
    book, latest = phrasebook(language), dict[tuple[str, str, str], Concept]()
    for concept in reading.concepts:
        if earlier := latest.get(meaning := (concept.name, concept.value, concept.mode)):
            between = book.words_of(reading.words[earlier.end : concept.start])
            if any(book.roles.get((word,), Role.NONE) & Role.ADDITIONS for word in between):
                yield concept
        latest[meaning] = concept
