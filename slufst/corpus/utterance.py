"""One line of a corpus."""

from dataclasses import dataclass
from datetime import datetime

from slufst.result import Concept


@dataclass(frozen=True, slots=True)
class Utterance:
    """One corpus line. `audio` is the path of a recording; `context`, `expect` and `now` are as in `decode`."""

    id: str
    words: tuple[str, ...]
    concepts: tuple[Concept, ...] = ()
    intent: str | None = None
    context: tuple[Concept, ...] = ()
    audio: str | None = None
    expect: tuple[str, ...] = ()
    now: datetime | None = None

    @property
    def aligned(self) -> bool:
        """Whether every concept has a span. If not, the concepts are a set and their order means nothing."""
        return all(concept.start is not None for concept in self.concepts)
