"""What decoding returns."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from slufst.corpus.utterance import Concept


class Reading(NamedTuple):
    """One sequence of concepts with their values.

    `probability` sums every path that gives these concepts and values. `words`, the spans and `cost` (negative natural
    log, unnormalised) are those of the best such path; `scores` are the parts of that cost before weighting.
    After a CRF or a rescorer, that path also carries, in its `bias`, the other lattice paths with its words.
    """

    words: tuple[str, ...]
    concepts: tuple[Concept, ...]
    probability: float
    cost: float = 0.0
    scores: Mapping[str, float] = {}

    def to_json(self) -> dict[str, Any]:
        concepts = [concept.to_json() for concept in self.concepts]
        return {"words": list(self.words), "concepts": concepts, "probability": self.probability}


class Interpretation(NamedTuple):
    """One string of concept labels, with its best readings. `probability` sums all its readings, listed or not."""

    labels: tuple[str, ...]
    probability: float
    readings: tuple[Reading, ...]

    def to_json(self) -> dict[str, Any]:
        readings = [reading.to_json() for reading in self.readings]
        return {"labels": list(self.labels), "probability": self.probability, "readings": readings}


class Result(NamedTuple):
    """The understanding of one utterance. The answer is the first reading of the structured n-best.

    `confidence` is the probability that the answer's concepts are all right and none is missing. `intents` maps each
    likely intent to its probability, best first.
    """

    id: str
    nbest: tuple[Interpretation, ...]
    confidence: float
    intent: str | None = None
    intents: Mapping[str, float] = {}
    context: tuple[Concept, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return self.nbest[0].readings[0].words

    @property
    def concepts(self) -> tuple[Concept, ...]:
        return self.nbest[0].readings[0].concepts

    def to_json(self) -> dict[str, Any]:
        """A corpus line for the answer, with the confidences and the n-best added."""
        line: dict[str, Any] = {"id": self.id, "words": list(self.words)}
        if self.intent is not None:
            line["intent"] = self.intent
        if self.intents:
            line["intents"] = dict(self.intents)
        line["concepts"] = [concept.to_json() for concept in self.concepts]
        if self.context:
            line["context"] = [concept.to_json() for concept in self.context]
        return line | {"confidence": self.confidence, "nbest": [entry.to_json() for entry in self.nbest]}
