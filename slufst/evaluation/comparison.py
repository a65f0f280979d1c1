"""The experiment of Servan et al.: integrated against sequential decoding, at several fusion factors."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst._plumbing.batch import spread
from slufst._plumbing.files import StrPath
from slufst._plumbing.workers import Task
from slufst.corpus.corpus_files import Corpus, read_corpus
from slufst.corpus.utterance import Utterance
from slufst.ctc.array_files import InputReader
from slufst.ctc.emissions import Posteriors
from slufst.errors import InputError, UsageError
from slufst.evaluation.alignment import Counts
from slufst.evaluation.matching import Pair
from slufst.evaluation.oracle import OraclePoint, oracle_curve
from slufst.evaluation.scoring import Score, score
from slufst.evaluation.significance import Gain, Interval, bootstrap_interval, paired_gain
from slufst.evaluation.trial import INTEGRATED, SEQUENTIAL, Outcome, Trial
from slufst.languages.normalise import is_hesitation, normalise
from slufst.lattice.lattice import Lattice
from slufst.model import Model, load
from slufst.ngram.kneser_ney import estimate
from slufst.ngram.lm_files import LanguageModel, read_lm
from slufst.progress import track

FUSION_FACTORS = (0.0, 0.5, 0.8, 1.0)
LIST_SIZE = 32


class Row(NamedTuple):
    """One mode at one fusion factor. Rates are in per cent, with 95% intervals.

    `oracle` tells that the fused LM had seen the reference. An integrated row holds its gains over the sequential one.
    """

    fusion: float
    mode: str
    oracle: bool
    score: Score
    wer_interval: Interval | None
    cer_interval: Interval
    wer_gain: Gain | None = None
    cer_gain: Gain | None = None

    @property
    def wer(self) -> float | None:
        return self.score.wer

    @property
    def cer(self) -> float:
        return self.score.cer

    def to_json(self) -> dict[str, Any]:
        """Flat, so that it is a line of CSV too."""
        line = {name: getattr(self, name) for name in ("fusion", "mode", "oracle", "wer", "cer")}
        for rate, interval, gain in (
            ("wer", self.wer_interval, self.wer_gain),
            ("cer", self.cer_interval, self.cer_gain),
        ):
            names = [f"{rate}_{name}" for name in ("low", "high", "gain", "gain_low", "gain_high", "p_value")]
            gains = (gain.points, *gain.interval, gain.p_value) if gain else [None] * 4
            line |= zip(names, [*(interval or [None] * 2), *gains])
        trees = self.score.tree_accuracy
        return line if trees is None else line | {"tree_accuracy": trees}


class Change(NamedTuple):
    """An utterance on which the two modes make different numbers of concept errors."""

    sequential: Pair
    integrated: Pair
    errors_saved: int


@dataclass(frozen=True)
class Comparison:
    """What `compare` found.

    Attributes:
        rows: for each fusion factor, rising, the sequential row and then the integrated one.
        lists: oracle CER by list size at the lowest factor, for the "sequential", "plain" and "structured" n-best.
        oracle_wer: of the lattice paths closest to the reference; None if it has no transcripts.
        failures: inputs that could not be read. Their references count as missing.
    """

    rows: tuple[Row, ...]
    lists: dict[str, tuple[OraclePoint, ...]] = field(repr=False)
    oracle_wer: float | None
    failures: tuple[InputError, ...] = ()

    @property
    def changes(self) -> list[Change]:
        """What the lattice mended and broke at the lowest factor, the most errors saved first."""
        changes = [
            Change(before, after, Counts.of(before.concepts).errors - Counts.of(after.concepts).errors)
            for before, after in zip(self.rows[0].score.pairs, self.rows[1].score.pairs)
        ]
        return sorted((change for change in changes if change.errors_saved), key=lambda change: -change.errors_saved)

    def structured_match(self, plain: OraclePoint) -> OraclePoint | None:
        """The shortest structured list whose oracle CER is at most that of `plain`."""
        return next((point for point in self.lists["structured"] if point.cer <= plain.cer), None)

    def to_json(self) -> dict[str, Any]:
        first = self.rows[0]
        return {
            "rows": [row.to_json() for row in self.rows],
            "lists": {name: [point._asdict() for point in points] for name, points in self.lists.items()},
            "lists_fusion": first.fusion,
            "lists_oracle": first.oracle,
            "oracle_wer": self.oracle_wer,
            "utterances": len(first.score.pairs),
            "missing": list(first.score.missing),
            "extra": list(first.score.extra),
        }


def compare(
    inputs: StrPath | Iterable[StrPath | Lattice | Posteriors | InputError],
    reference: Corpus,
    model: Model | StrPath = "hotel-en",
    *,
    lm: LanguageModel | StrPath | None = None,
    lm_from_reference: bool = False,
    fusion: float | Iterable[float] | None = None,
    list_size: int = LIST_SIZE,
    now: datetime | None = None,
    jobs: int = 1,
) -> Comparison:
    """Decode `inputs` in both modes at each fusion factor, with the weights that training tuned for each mode.

    The fused model is `lm`, or with `lm_from_reference` a trigram of the reference's own words, which is an oracle
    condition. `fusion` is FUSION_FACTORS if there is one of those, and otherwise 0 alone. `jobs` cores share the work.
    """
    if lm is not None and lm_from_reference:
        raise UsageError("fuse either a given LM or one from the reference, not both")
    if list_size < 1:
        raise UsageError(f"the list size must be at least 1, not {list_size}")
    factors = _factors(fusion, lm is not None or lm_from_reference)
    model = model if isinstance(model, Model) else load(model)
    lm = read_lm(lm) if isinstance(lm, str | os.PathLike) else lm
    items = list(track(_read(inputs, model), "Reading lattices"))
    failures = tuple(item for item in items if isinstance(item, InputError))
    if len(failures) == len(items):
        raise failures[0] if failures else InputError("the input holds no lattice")
    blank, lattices = _match([item for item in items if isinstance(item, Lattice)], reference)
    if lm_from_reference:
        lm = _reference_lm(blank.pairs, model.matching_language)
    trial = Trial(model, blank.pairs, lattices, lm, factors, list_size, now)
    outcomes: list[Outcome] = []
    with spread(Task(trial.run), outcomes.append, jobs) as batch:
        for index in track(range(len(lattices)), "Decoding"):
            batch.put(index)
    return _summary(blank, outcomes, trial, lm_from_reference, failures)


def _factors(fusion: float | Iterable[float] | None, has_lm: bool) -> list[float]:
    given = (FUSION_FACTORS if has_lm else 0) if fusion is None else fusion
    factors = sorted(set(map(float, given if isinstance(given, Iterable) else [given])))
    if not factors or not all(0 <= factor <= 1 for factor in factors):
        raise UsageError(f"fusion factors lie between 0 and 1, and there must be one at least: got {factors}")
    if any(factors) and not has_lm:
        raise UsageError("a fusion factor above 0 needs an LM to fuse: give --lm or --lm-from-reference")
    return factors


def _read(
    inputs: StrPath | Iterable[StrPath | Lattice | Posteriors | InputError], model: Model
) -> Iterator[Lattice | InputError]:
    for given in [inputs] if isinstance(inputs, str | os.PathLike | Lattice | Posteriors) else inputs:
        for item in [given] if isinstance(given, Lattice | Posteriors | InputError) else InputReader().scan(given):
            yield item if isinstance(item, InputError) else model.lattice(item)


def _match(lattices: Sequence[Lattice], reference: Corpus) -> tuple[Score, list[Lattice | None]]:
    """A score whose hypotheses are still empty, and the lattice for each of its pairs."""
    placeholders = [Utterance(lattice.id, ()) for lattice in lattices]
    blank = score(reference, placeholders)
    if len(blank.missing) == len(blank.pairs):
        examples = f"the first lattice is {blank.extra[0]!r} and the first reference {blank.missing[0]!r}"
        raise InputError(f"no lattice has the id of a reference: {examples}")
    by_id = {placeholder.id: lattice for placeholder, lattice in zip(read_corpus(placeholders), lattices)}
    return blank, [by_id.get(pair.hypothesis.id) for pair in blank.pairs]


def _reference_lm(pairs: Iterable[Pair], language: str) -> LanguageModel:
    sentences = [normalise(pair.reference.words, language)[0] for pair in pairs]
    if not any(sentences):
        raise UsageError("the reference has no transcripts to estimate an LM from")
    return estimate(
        [word for word in sentence if not is_hesitation(word, language)] for sentence in sentences if sentence
    )


def _summary(
    blank: Score, outcomes: Sequence[Outcome], trial: Trial, oracle: bool, failures: tuple[InputError, ...]
) -> Comparison:
    scores = [
        replace(blank, pairs=tuple(replace(pair, hypothesis=answer) for pair, answer in zip(blank.pairs, answers)))
        for answers in zip(*(outcome.answers for outcome in outcomes))
    ]
    rows: list[Row] = []
    for factor, sequential, integrated in zip(trial.factors, scores[::2], scores[1::2]):
        rows += _rows(factor, oracle and factor > 0, sequential, integrated)
    concepts, words = scores[0].concepts.reference, scores[0].words.reference
    lists = {name: oracle_curve([own.lists[name] for own in outcomes], concepts) for name in outcomes[0].lists}
    oracle_wer = 100 * sum(outcome.word_errors for outcome in outcomes) / words if words else None
    return Comparison(tuple(rows), lists, oracle_wer, failures)


def _rows(factor: float, oracle: bool, sequential: Score, integrated: Score) -> list[Row]:
    scores = (sequential, integrated)
    cer, cer_gain = _intervals_and_gain([[Counts.of(pair.concepts) for pair in own.pairs] for own in scores])
    rows = [
        Row(factor, SEQUENTIAL, oracle, sequential, None, cer[0]),
        Row(factor, INTEGRATED, oracle, integrated, None, cer[1], cer_gain=cer_gain),
    ]
    if sequential.wer is None:
        return rows
    wer, wer_gain = _intervals_and_gain([[Counts.of(pair.words) for pair in own.pairs] for own in scores])
    return [rows[0]._replace(wer_interval=wer[0]), rows[1]._replace(wer_interval=wer[1], wer_gain=wer_gain)]


def _intervals_and_gain(systems: list[list[Counts]]) -> tuple[list[Interval], Gain]:
    sizes: Ints = np.array([counts.reference for counts in systems[0]])
    errors: list[Ints] = [np.array([counts.errors for counts in system]) for system in systems]
    return [bootstrap_interval(own, sizes) for own in errors], paired_gain(errors[0], errors[1], sizes)
