"""Error rates and F-measures of hypotheses against a reference."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from slufst.corpus.corpus_files import Corpus
from slufst.corpus.utterance import Utterance
from slufst.evaluation.alignment import Counts, Edit
from slufst.evaluation.matching import Pair, pair_up
from slufst.groups.trees import has_groups, leaves
from slufst.result import Concept

CALIBRATION_BINS = 10


def score(reference: Corpus, hypotheses: Corpus, *, format: str | None = None) -> Score:
    """Score `hypotheses` against `reference`. Each is the path of a corpus, or utterances, results or corpus lines.

    They are matched by id, or in order when one side has no ids. A missing hypothesis counts as deletions, and one
    with no reference is left out; the score lists both. `format` is that of `read_corpus`, for each side that is a
    file not named .json or .jsonl.
    """
    pairs, missing, extra = pair_up(reference, hypotheses, format)
    return Score(tuple(pairs), tuple(missing), tuple(extra))


class Retrieval(NamedTuple):
    """The counts behind an F-measure. Rates are in per cent, and 100 where there was nothing to get wrong."""

    correct: int
    reference: int
    hypothesis: int

    @property
    def precision(self) -> float:
        return 100 * self.correct / self.hypothesis if self.hypothesis else 100.0 * (not self.reference)

    @property
    def recall(self) -> float:
        return 100 * self.correct / self.reference if self.reference else 100.0 * (not self.hypothesis)

    @property
    def f1(self) -> float:
        return 200 * self.correct / total if (total := self.reference + self.hypothesis) else 100.0

    def to_json(self) -> dict[str, float]:
        return self._asdict() | {"precision": self.precision, "recall": self.recall, "f1": self.f1}


class Confusion(NamedTuple):
    """An error and how often it was made. A deletion has no `hypothesis`, an insertion no `reference`."""

    reference: str | None
    hypothesis: str | None
    times: int


@dataclass(frozen=True)
class Score:
    """Every measure of one set of hypotheses, each worked out on first use. Rates are in per cent.

    Attributes:
        pairs: each reference with its hypothesis and their alignments.
        missing: ids of references that had no hypothesis.
        extra: ids of hypotheses that had no reference.
    """

    pairs: tuple[Pair, ...] = field(repr=False)
    missing: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()

    def __repr__(self) -> str:
        rates = {name: getattr(self, name) for name in ("cer", "label_cer", "wer", "f1", "tree_accuracy")}
        shown = ", ".join(f"{name}={rate:.2f}" for name, rate in rates.items() if rate is not None)
        return f"Score({shown}, utterances={len(self.pairs)}, missing={len(self.missing)}, extra={len(self.extra)})"

    @cached_property
    def concepts(self) -> Counts:
        return Counts.of(self._concept_edits())

    @cached_property
    def labels(self) -> Counts:
        return Counts.of(edit for pair in self.pairs for edit in pair.labels)

    @cached_property
    def words(self) -> Counts:
        return Counts.of(edit for pair in self.pairs for edit in pair.words)

    @cached_property
    def retrieval(self) -> Retrieval:
        counts = Counts.of(edit for pair in self.pairs for edit in pair.retrieved)
        return Retrieval(counts.correct, counts.reference, counts.correct + counts.substitutions + counts.insertions)

    @cached_property
    def segments(self) -> Retrieval | None:
        """Concepts with the right label and span, as conlleval counts them; None unless both sides tag one text."""
        missing = set(self.missing)
        if not all(pair.id in missing or _same_text(pair) for pair in self.pairs):
            return None
        wanted, given = _spans(pair.reference for pair in self.pairs), _spans(pair.hypothesis for pair in self.pairs)
        return Retrieval(len(wanted & given), len(wanted), len(given))

    @property
    def is_of_transcripts(self) -> bool:
        """Whether the reference has words and no concept at all, so that only its words can be scored."""
        return not self.concepts.reference and self.words.reference > 0

    @property
    def cer(self) -> float:
        """Concept error rate. A concept is right only if its label, value and mode are."""
        return self.concepts.rate

    @property
    def label_cer(self) -> float:
        return self.labels.rate

    @property
    def wer(self) -> float | None:
        """Word error rate; None if the reference has no transcripts."""
        return self.words.rate if self.words.reference else None

    @property
    def f1(self) -> float:
        """F-measure over the (label, value, mode) of each utterance, in any order."""
        return self.retrieval.f1

    @property
    def segment_f1(self) -> float | None:
        return self.segments and self.segments.f1

    @property
    def utterance_accuracy(self) -> float:
        """The share of utterances with no concept error."""
        return 100 * sum(not Counts.of(pair.concepts).errors for pair in self.pairs) / len(self.pairs)

    @property
    def tree_accuracy(self) -> float | None:
        """The share of utterances whose whole tree is right, in any order; None if the reference has no groups."""
        if not any(has_groups(pair.reference.concepts) for pair in self.pairs):
            return None
        return 100 * sum(pair.is_right for pair in self.pairs) / len(self.pairs)

    @property
    def intent_accuracy(self) -> float | None:
        """Over the references that have an intent; None unless both sides have intents."""
        judged = [pair for pair in self.pairs if pair.reference.intent is not None]
        if all(pair.hypothesis.intent is None for pair in judged):
            return None
        return 100 * sum(pair.reference.intent == pair.hypothesis.intent for pair in judged) / len(judged)

    @property
    def ece(self) -> float | None:
        """Expected calibration error of the concepts' confidences, over ten equal bins; None if they have none."""
        judged = [
            (edit.hypothesis.confidence, edit.kind == "correct")
            for edit in self._concept_edits()
            if edit.hypothesis and edit.hypothesis.confidence is not None
        ]
        if not judged:
            return None
        confidence, correct = np.array(judged).T
        bins = np.clip(confidence * CALIBRATION_BINS, 0, CALIBRATION_BINS - 1).astype(int)
        return float(100 * np.abs(np.bincount(bins, confidence - correct)).sum() / len(judged))

    @cached_property
    def by_concept(self) -> dict[str, Counts]:
        """Counts by label, most errors first. A substitution is charged to the reference's label."""
        edits: dict[str, list[Edit[Concept]]] = defaultdict(list)
        for edit in self._concept_edits():
            if concept := edit.reference or edit.hypothesis:
                edits[concept.name].append(edit)
        counts = {name: Counts.of(own) for name, own in edits.items()}
        return dict(sorted(counts.items(), key=lambda entry: (-entry[1].errors, entry[0])))

    @cached_property
    def confusions(self) -> list[Confusion]:
        """The concept errors, commonest first."""
        errors = Counter(
            (edit.reference and describe(edit.reference), edit.hypothesis and describe(edit.hypothesis))
            for edit in self._concept_edits()
            if edit.kind != "correct"
        )
        return [Confusion(*sides, times) for sides, times in errors.most_common()]

    def to_json(self) -> dict[str, Any]:
        rates = (
            "cer", "label_cer", "wer", "f1", "segment_f1", "utterance_accuracy", "tree_accuracy", "intent_accuracy",
            "ece",
        )  # fmt: skip
        counts = ("concepts", "labels", "words", "retrieval", "segments")
        return (
            {name: getattr(self, name) for name in rates}
            | {name: (value := getattr(self, name)) and value.to_json() for name in counts}
            | {"utterances": len(self.pairs), "missing": list(self.missing), "extra": list(self.extra)}
        )

    def _concept_edits(self) -> Iterator[Edit[Concept]]:
        return (edit for pair in self.pairs for edit in pair.concepts)


def describe(concept: Concept) -> str:
    """`city=paris`; `city≠paris` if it is negated; the label alone if it has no value; a group as `item(...)`."""
    if concept.children:
        return f"{'not ' * (concept.mode == '-')}{concept.name}({describe_all(concept.children)})"
    if concept.value:
        return f"{concept.name}{'≠' if concept.mode == '-' else '='}{concept.value}"
    return f"not {concept.name}" if concept.mode == "-" else concept.name


def describe_all(concepts: Iterable[Concept]) -> str:
    return ", ".join(map(describe, concepts))


def _spans(utterances: Iterable[Utterance]) -> set[tuple[int, str, int | None, int | None]]:
    return {
        (number, concept.name, concept.start, concept.end)
        for number, utterance in enumerate(utterances)
        for concept in leaves(utterance.concepts)
        if concept.start is not None
    }


def _same_text(pair: Pair) -> bool:
    spans = pair.reference.aligned and pair.hypothesis.aligned
    return spans and all(edit.kind == "correct" for edit in pair.words)
