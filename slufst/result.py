"""What decoding returns."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Concept(NamedTuple):
    """One unit of meaning.

    `start` and `end` index the utterance's words, `end` excluded; they are None when no words are known to say it.
    `mode` is "-" for a negated concept. `parsed` is the typed value (int, date...) where a built-in rule gave it.
    `children` is empty unless it is a group. `source` says where the value came from: "grammar", "lexicon",
    "built-in", "corpus", "near" for a near match, or "words" if it is only the words themselves.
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
    children: tuple[Concept, ...] = ()
    source: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The concept as it stands in a corpus line."""
        name, value, start, end, mode, confidence, _, start_time, end_time, children, source = self
        fields: dict[str, Any] = {"concept": name, "value": value}  # twice as fast as filtering a full dict
        if start is not None:
            fields["start"] = start
        if end is not None:
            fields["end"] = end
        if mode != "+":
            fields["mode"] = mode
        if confidence is not None:
            fields["confidence"] = confidence
        if start_time is not None:
            fields["start_time"] = start_time
        if end_time is not None:
            fields["end_time"] = end_time
        if source is not None:
            fields["source"] = source
        if children:
            fields["children"] = [child.to_json() for child in children]
        return fields


class PatternEdit(NamedTuple):
    """One difference between the words and a pattern.

    `kind` is "added", "dropped" or "changed". `start` and `end` are the span of what was said, empty for "dropped".
    `expected` is the pattern's own word or `<concept>`, empty for "added".
    """

    kind: str
    start: int
    end: int
    expected: str = ""


class Parse(NamedTuple):
    """The pattern that a reading follows. `place` is its file and line, and `edits` is empty if it fits exactly."""

    intent: str
    place: str
    edits: tuple[PatternEdit, ...] = ()


class Reading(NamedTuple):
    """One sequence of concepts with their values.

    `probability` sums every path that gives these concepts and values. `words`, the spans and `cost` (negative natural
    log, unnormalised) are those of the best such path; `scores` are the parts of that cost before weighting.
    After a CRF or a rescorer, that path also carries, in its `bias`, the other lattice paths with its words.
    `unexplained` has the spans of words that no concept, pattern or learned context accounts for.
    """

    words: tuple[str, ...]
    concepts: tuple[Concept, ...]
    probability: float
    cost: float = 0.0
    scores: Mapping[str, float] = {}
    parse: Parse | None = None
    unexplained: tuple[tuple[int, int], ...] = ()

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

    @property
    def matched(self) -> bool:
        """Whether the words are, exactly, a sentence of a pattern."""
        parse = self.nbest[0].readings[0].parse
        return parse is not None and not parse.edits

    @property
    def unexplained(self) -> tuple[tuple[int, int], ...]:
        return self.nbest[0].readings[0].unexplained

    def to_json(self) -> dict[str, Any]:
        """A corpus line for the answer, with the confidences and the n-best added."""
        line: dict[str, Any] = {"id": self.id, "words": list(self.words)}
        if self.intent is not None:
            line["intent"] = self.intent
        if self.intents:
            line["intents"] = dict(self.intents)
        line["concepts"] = [concept.to_json() for concept in self.concepts]
        if self.matched:
            line["matched"] = True
        if self.unexplained:
            line["unexplained"] = [list(span) for span in self.unexplained]
        if self.context:
            line["context"] = [concept.to_json() for concept in self.context]
        return line | {"confidence": self.confidence, "nbest": [entry.to_json() for entry in self.nbest]}
