"""One line of a corpus."""

from dataclasses import dataclass

from slufst.result import Concept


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
