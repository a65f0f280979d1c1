"""Utterances and the concepts in them."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Concept(NamedTuple):
    """One unit of meaning.

    `start` and `end` index the utterance's words, `end` excluded; they are None when no words are known to say it.
    `mode` is "-" for a negated concept. `parsed` is the typed value (int, date...) where a built-in rule gave it.
    """

    name: str
    value: str = ""
    start: int | None = None
    end: int | None = None
    mode: str = "+"
    confidence: float | None = None
    parsed: Any = None
    start_time: float | None = None
    end_time: float | None = None

    def to_json(self) -> dict[str, Any]:
        """The concept as it stands in a corpus line."""
        fields = {
            "concept": self.name,
            "value": self.value,
            "start": self.start,
            "end": self.end,
            "mode": None if self.mode == "+" else self.mode,
            "confidence": self.confidence,
            "start_time": self.start_time,
            "end_time": self.end_time,
        }
        return {key: value for key, value in fields.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Utterance:
    """One corpus line. `context` is what the system had just said; `audio` is the path of a recording."""

    id: str
    words: tuple[str, ...]
    concepts: tuple[Concept, ...] = ()
    intent: str | None = None
    context: tuple[Concept, ...] = ()
    audio: str | None = None

    @property
    def aligned(self) -> bool:
        """Whether every concept has a span. If not, the concepts are a set and their order means nothing."""
        return all(concept.start is not None for concept in self.concepts)
