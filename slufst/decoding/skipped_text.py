"""Gives back to free text the skip words that the search passed over: "wait for me" is a whole message."""

from collections.abc import Sequence

from slufst.grammar.hassil_data import read_conditions
from slufst.near.respelling import RespelledToken
from slufst.result import Concept, Reading

_CLOSING = ".,;:!?。、，！？"


def with_skipped_text(reading: Reading, tags: Sequence[str]) -> Reading:
    """A wildcard keeps the skip words inside it. As in hassil, one at a template's edge also keeps those beside it.

    `reading` still has its respelled tokens, and `tags` are the conditions of its parse.
    """
    conditions = read_conditions(tags[0])
    skipped = {
        place
        for place, token in enumerate(reading.words)
        if isinstance(token, RespelledToken) and not token.respelling.words
    }
    if not (skipped and conditions.wildcards):
        return reading

    def whole(concept: Concept) -> Concept:
        if concept.name not in conditions.wildcards or concept.start is None or concept.end is None:
            return concept
        start, end, words = concept.start, concept.end, reading.words
        while concept.name in conditions.at_edge and (start - 1 in skipped or end in skipped):
            start, end = start - (start - 1 in skipped), end + (end in skipped)
        has_inner = not skipped.isdisjoint(range(concept.start, concept.end))
        own = words[concept.start : concept.end] if has_inner else [concept.value]
        value = " ".join([*words[start : concept.start], *own, *words[concept.end : end]]).rstrip(_CLOSING)
        return concept._replace(value=value, start=start, end=end)

    return reading._replace(concepts=tuple(map(whole, reading.concepts)))
