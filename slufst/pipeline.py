"""The parts of a model, and the passes that take a lattice through them to a graph of concepts.

    lattice ∘ word LM ∘ concepts ∘ HMM                             every model
    its best word strings ∘ concepts ∘ HMM, with the tagger's table    with a CRF or a neural tagger
    their best hypotheses, rescored                                with a rescorer

Sequential decoding keeps only the best path after the word LM. It and plain text then take the second line alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache, partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from slufst.arrays import Floats, Ints, Records
from slufst.calibration import Calibration
from slufst.concepts.union import ConceptUnion
from slufst.corpus.utterance import Concept
from slufst.lattice.lattice import Lattice
from slufst.ngram.classes import ClassNgram
from slufst.ngram.reading import LanguageModel
from slufst.search.composition import Beams, compose
from slufst.search.graph import Paths, from_lattice, union, word_strings
from slufst.search.language import add_language, fused_model, shares_of
from slufst.search.machine import NO_TABLE, Machine, Pass
from slufst.search.nbest import Interpreter, Meanings
from slufst.search.posteriors import add_rival_paths, best_path
from slufst.search.rescoring import BUCKETS, rescore
from slufst.search.segments import tagged_word_symbols
from slufst.search.strings import cheapest
from slufst.search.weights import CONCEPTS, HMM, LANGUAGE, TAGGER, WORD_LM, Weights
from slufst.storage import check_finite
from slufst.taggers import crf
from slufst.taggers.chain import Chain
from slufst.taggers.features import NO_CONTEXT, Text, context_table, hash_words, text_key
from slufst.taggers.hmm import concept_entries
from slufst.taggers.intents import Intents
from slufst.taggers.neural import NeuralTagger
from slufst.taggers.sets import SetClassifier
from slufst.taggers.tagging import Sentences
from slufst.values.ranges import relate_dates
from slufst.values.values import Values

Mode: TypeAlias = Literal["integrated", "sequential"]
MODES: tuple[Mode, ...] = ("integrated", "sequential")

BEAM = 13.0
# Each pass's beams, as shares of that one. The first has only a rough look-ahead, and the last has exact costs.
LANGUAGE_BEAMS = Beams(search=1.38, node=0.77, opening=1.0, kept=1.0)
CONCEPT_BEAMS = Beams(search=1.0, node=0.62, opening=0.93, kept=0.62)
LISTING_BEAMS = Beams(search=1.0, node=0.46, opening=0.7, kept=0.62)
STRING_BEAMS = Beams(search=1.0, node=0.62, opening=0.62, kept=0.62)
LISTING_SHARE = 0.74  # passes that only choose word strings need less
WORD_STRINGS = 32
HYPOTHESES = 64
EXPECT_BONUS = 7.0, 8.0  # without and with a CRF, which is sure of itself even where it has seen nothing alike
LEAST_FIRST_HMM = 0.8

_UNCALIBRATED, _CERTAIN = Calibration(), np.ones(1)


class Request(NamedTuple):
    """How to decode. The fields are those of `Model.decode`."""

    mode: Mode = "integrated"
    lm: LanguageModel | None = None
    fusion: float = 0.0
    beam: float = BEAM
    context: tuple[Concept, ...] = ()
    expect: tuple[int, ...] = ()
    now: datetime | None = None


class Search(NamedTuple):
    """A graph of concepts and the words that it indexes.

    Attributes:
        kind: the mode, or "text" if the input had only one path.
        text: the word strings that the taggers saw, if any did.
        shares: the probability of each of those.
        intents: the probabilities of the intents, one row for each of those.
    """

    graph: Records
    words: list[str]
    kind: str
    text: Text | None = None
    shares: Floats = _CERTAIN
    intents: Floats | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Pipeline:
    """`weights` and `neural_shares` are keyed by mode, and `calibrations` by `Search.kind`.

    What suits a lattice without LM scores is wrong for one that has them, so `weights` may have a second vector for
    each mode, under the key of `weights_key`.
    """

    language: str
    concepts: ConceptUnion
    hmm: ClassNgram
    word_lm: ClassNgram
    values: Values
    weights: dict[str, Weights]
    calibrations: dict[str, Calibration] = field(default_factory=dict)
    intents: Intents | None = None
    crf: Chain | None = None
    neural: NeuralTagger | None = None
    neural_shares: dict[str, float] = field(default_factory=dict)
    rescorer: Floats | None = None
    sets: SetClassifier | None = None

    def search(self, lattice: Lattice, request: Request) -> Search:
        """Every pass but the rescorer."""
        graph, words = from_lattice(lattice, self.language, 1 - request.fusion)
        if len(graph) == graph["target"][-1]:
            return self._tag(graph, words, request, "text", self.weights_for("sequential", lattice.has_lm))
        size, heard = len(graph), self.with_language(graph, words, lattice.has_lm, request)
        weights = self.weights_for(request.mode, lattice.has_lm)
        if request.mode == "sequential":
            return self._tag(union(heard, best_path(heard)), words, request, "sequential", weights)
        labels = self.concepts.labels(words)
        graph = self._with_concepts(heard, words, labels, NO_TABLE, request, "integrated", weights, size)
        if self.crf:
            strings = best_word_strings(graph, WORD_STRINGS)
            shares = np.exp(strings.costs.min() - strings.costs)
            add_rival_paths(heard, graph, strings)
            graph = union(graph, strings)
            graph["scores"][:, (HMM, TAGGER, CONCEPTS)] = 0
            return self._tag(graph, words, request, "integrated", weights)._replace(shares=shares / shares.sum())
        if self.intents:
            text = self._text(union(graph, best_path(graph)), words, labels, request)
            return Search(graph, words, "integrated", text, intents=self.intents.probabilities(text))
        return Search(graph, words, "integrated")

    def rescored(self, search: Search) -> Search:
        """`search` cut to its best hypotheses, each with the cost of its whole-sentence features added."""
        if self.rescorer is None or search.kind != "integrated":
            return search
        hypotheses = best_hypotheses(search.graph, HYPOTHESES)
        rescore(search.graph, hypotheses, hash_words(search.words), self.concept_keys, self.rescorer)
        return search._replace(graph=union(search.graph, hypotheses))

    def meanings(self, search: Search, lattice: Lattice, now: datetime | None) -> Meanings:
        return Meanings(search.graph, search.words, lattice, self._interpreters[search.kind], now)

    def sentences(self, tokens: Sequence[str]) -> Sentences:
        """One text as the taggers see it."""
        graph, words = from_lattice(Lattice.from_words(tokens), self.language)
        return Sentences(words, *self._text(graph, words, self.concepts.labels(words), Request())[1:4])

    def weights_for(self, mode: Mode, has_lm: bool) -> Weights:
        weights = self.weights.get(weights_key(mode, has_lm)) or self.weights[mode]
        return weights if mode == "integrated" else _tagging_like(self.weights["sequential"], weights)

    def calibration(self, kind: str) -> Calibration:
        return self.calibrations.get(kind, _UNCALIBRATED)

    def with_language(self, graph: Records, words: list[str], has_lm: bool, request: Request) -> Records:
        """The pass of the word LM and the fused LM."""
        models = [(self.word_lm, shares_of(WORD_LM, 1.0, 0.0 if has_lm else 1 - request.fusion))]
        if request.lm is not None and request.fusion:
            models.append((fused_model(request.lm, graph, words, self.language), shares_of(LANGUAGE, request.fusion)))
        integrated = request.mode == "integrated"
        weights, vector = _adjusted(self.weights_for(request.mode, has_lm), integrated, request.fusion)
        beams = LANGUAGE_BEAMS.times(request.beam * (self._listing_share if integrated else LISTING_SHARE))
        return add_language(graph, words, models, vector, weights.hmm * integrated, beams)

    def _with_concepts(
        self, graph: Records, words: list[str], labels: Ints, table: Floats, request: Request, kind: str,
        weights: Weights, size: int,
    ) -> Records:  # fmt: skip
        machine = self._machine
        if request.expect:
            entries = machine.entries.copy()
            entries["bias"][np.isin(entries["concept"], request.expect)] = -EXPECT_BONUS[self.crf is not None]
            machine = machine._replace(entries=entries)
        lists_strings = self.crf is not None and table is NO_TABLE
        weights, vector = _adjusted(weights, kind == "integrated", request.fusion, lists_strings)
        this = Pass(self.hmm.rows(words), labels, table, vector, shares_of(HMM), weights.hmm)
        if lists_strings:
            beams = LISTING_BEAMS.times(request.beam * self._listing_share)
        else:
            beams = (CONCEPT_BEAMS if kind == "integrated" and not self.crf else STRING_BEAMS).times(request.beam)
        return compose(graph, machine, this, beams, size)

    def _tag(self, graph: Records, words: list[str], request: Request, kind: str, weights: Weights) -> Search:
        """Find the concepts of whole word strings, which lets the taggers see all of each."""
        labels, table, text, intents = self.concepts.labels(words), NO_TABLE, None, None
        if self.crf or self.intents:
            text = self._text(graph, words, labels, request)
            intents = self.intents.probabilities(text) if self.intents else None
        if self.crf and text:
            given = np.ones((len(text.offsets) - 1, 1), np.float32) if intents is None else intents
            table = crf.tag_costs(self.crf.arrays, text, given)
        if self.neural and text:
            costs, intent_costs = self.neural.costs(Sentences(words, text.words, text.offsets, text.matches))
            table += self.neural_shares[mode_of(kind)] * (np.minimum(costs, crf.HIGHEST_COST) - table)
            if intents is not None and intent_costs.shape == intents.shape:
                intents = (intents + np.exp(-intent_costs)) / 2
        graph = self._with_concepts(graph, words, labels, table, request, kind, weights, len(graph))
        return Search(graph, words, kind, text, _CERTAIN, intents)

    def _text(self, graph: Records, words: list[str], labels: Ints, request: Request) -> Text:
        indices, offsets = word_strings(graph)
        matches = self.concepts.matches(labels, indices, offsets)
        contexts = context_table([request.context]) if request.context else NO_CONTEXT
        return Text(hash_words(words), indices, offsets, matches, contexts)

    @property
    def _listing_share(self) -> float:
        """A set classifier learns even from faint word strings, so its passes keep the whole beam."""
        return LISTING_SHARE if self.crf and not self.sets else 1.0

    @cached_property
    def concept_keys(self) -> Ints:
        return np.array([text_key(name) for name in self.concepts.names], np.int64)

    @cached_property
    def _interpreters(self) -> dict[str, Interpreter]:
        names, relate = self.concepts.names, partial(relate_dates, self.values, self.language)
        return {
            kind: Interpreter(names, self.values.resolve, relate, self.calibration(kind).concept.apply)
            for kind in ("text", *MODES)
        }

    @cached_property
    def _machine(self) -> Machine:
        entries = concept_entries(self.hmm, self.concepts.names, self.concepts.classes)
        return Machine.of(self.hmm).with_entries(self.concepts.phrases, len(self.concepts.words), entries)

    def check(self) -> None:
        if self.rescorer is not None and self.rescorer.shape != (BUCKETS,):
            raise ValueError("the rescorer has the wrong size")
        if not set(MODES) <= set(self.weights) or ((self.neural or self.sets) and not self.crf):
            raise ValueError("a part of the model is missing")
        if self.crf and len(self.crf.parts) != 1 + 2 * len(self.concepts.names):
            raise ValueError("the CRF is for other concepts")
        if self.neural and (self.neural.concepts, self.neural.class_count, set(self.neural_shares)) != (
            self.concepts.names, self.concepts.columns, set(MODES),
        ):  # fmt: skip
            raise ValueError("the neural tagger is for other concepts")
        for tuned in (self.weights.values(), self.calibrations.values(), self.neural_shares.values()):
            check_finite(np.array(list(tuned), np.float64), "a weight")
        if self.rescorer is not None:
            check_finite(self.rescorer, "a weight")


def weights_key(mode: Mode, has_lm: bool) -> str:
    return f"{mode} with LM" if has_lm else mode


def mode_of(kind: str) -> Mode:
    """Text is tagged as sequential decoding tags its best path."""
    return "integrated" if kind == "integrated" else "sequential"


@lru_cache(maxsize=64)
def _tagging_like(text: Weights, weights: Weights) -> Weights:
    """However a best path was chosen, it is tagged with the weights that were tuned on text."""
    return weights._replace(hmm=text.hmm, tagger=text.tagger, concepts=text.concepts)


@lru_cache(maxsize=64)
def _adjusted(weights: Weights, with_hmm: bool, fusion: float, before_tagger: bool = False) -> tuple[Weights, Floats]:
    """The weights of one pass, also as a vector. The weight of language as a whole stays as it was tuned.

    A fused LM takes its share of that whole. Before the tagger has spoken, the HMM alone must tell concepts apart.
    """
    fused = fusion * (weights.word_lm + weights.hmm * with_hmm)
    raised = max(0.0, LEAST_FIRST_HMM - weights.hmm) * before_tagger
    weights = weights._replace(
        language=weights.language + fused, word_lm=weights.word_lm - fused - raised, hmm=weights.hmm + raised
    )
    return weights, np.array(weights, np.float64)


def best_word_strings(graph: Records, count: int) -> Paths:
    return cheapest(graph, np.ascontiguousarray(graph["word"]), count)


def best_hypotheses(graph: Records, count: int) -> Paths:
    """The best distinct pairs of a word string and its segmentation."""
    return cheapest(graph, tagged_word_symbols(graph), count)
