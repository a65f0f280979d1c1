"""The parts of a model, and the passes that take a lattice through them to a graph of concepts.

    lattice ∘ word LM ∘ concepts ∘ HMM                             every model
    its best word strings ∘ concepts ∘ HMM, with the tagger's table    with a CRF or a neural tagger
    their best hypotheses, rescored                                with a rescorer

Sequential decoding keeps only the best path after the word LM. It and plain text then take the second line alone.
"""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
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
from slufst.search.nbest import Meanings
from slufst.search.posteriors import best_path, forward_costs
from slufst.search.rescoring import BUCKETS, rescore
from slufst.search.segments import tagged_word_symbols
from slufst.search.strings import most_probable
from slufst.search.weights import CONCEPTS, HMM, LANGUAGE, TAGGER, WORD_LM, Weights
from slufst.taggers import crf
from slufst.taggers.chain import Chain
from slufst.taggers.features import NO_CONTEXT, Text, context_table, hash_words, text_key
from slufst.taggers.hmm import concept_entries
from slufst.taggers.intents import Intents
from slufst.taggers.neural import NeuralTagger
from slufst.taggers.tagging import Sentences
from slufst.values.values import Values

Mode: TypeAlias = Literal["integrated", "sequential"]

BEAM = 12.0
BEAMS = Beams(1.0, 0.67, 0.67, 0.67)
WORD_STRINGS = 50
HYPOTHESES = 100
INTENT_STRINGS = 3
EXPECT_BONUS = 5.0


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
    """A graph of concepts, the words that it indexes, and the intents' probabilities.

    `kind` is the mode, or "text" if the input had only one path.
    """

    graph: Records
    words: list[str]
    intents: Floats | None
    kind: str


@dataclass(frozen=True, eq=False, repr=False)
class Pipeline:
    """`weights` and `neural_shares` are keyed by mode, and `calibrations` by `Search.kind`."""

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

    def search(self, lattice: Lattice, request: Request) -> Search:
        """Every pass but the rescorer."""
        graph, words = from_lattice(lattice, self.language, 1 - request.fusion)
        if len(graph) == graph["target"][-1]:
            return Search(*self._tag(graph, words, request, "sequential"), "text")
        size, graph = len(graph), self.with_language(graph, words, lattice.has_lm, request)
        if request.mode == "sequential":
            return Search(*self._tag(union(graph, best_path(graph)), words, request, "sequential"), "sequential")
        graph = self._with_concepts(graph, words, NO_TABLE, request, "integrated", size)
        if self.crf is None and self.intents is None:
            return Search(graph, words, None, "integrated")
        strings = best_word_strings(graph, WORD_STRINGS if self.crf else INTENT_STRINGS)
        shares, listed = np.exp(strings.costs[0] - strings.costs), union(graph, strings)
        if self.crf:
            listed["scores"][:, (HMM, TAGGER, CONCEPTS)] = 0
            graph, _, intents = self._tag(listed, words, request, "integrated")
        else:
            intents = self.intents.probabilities(self._text(listed, words, request)) if self.intents else None
        return Search(graph, words, None if intents is None else (shares @ intents / shares.sum())[None], "integrated")

    def rescored(self, search: Search) -> Search:
        """`search` cut to its best hypotheses, each with the cost of its whole-sentence features added."""
        if self.rescorer is None or search.kind != "integrated":
            return search
        hypotheses = best_hypotheses(search.graph, HYPOTHESES)
        rescore(search.graph, hypotheses, hash_words(search.words), self.concept_keys, self.rescorer)
        return search._replace(graph=union(search.graph, hypotheses))

    def meanings(self, search: Search, lattice: Lattice, now: datetime | None) -> Meanings:
        calibrate = self.calibration(search.kind).concept
        return Meanings(search.graph, search.words, lattice, self.concepts.names, self.values.resolve, now, calibrate)

    def calibration(self, kind: str) -> Calibration:
        return self.calibrations.get(kind, _UNCALIBRATED)

    def with_language(self, graph: Records, words: list[str], has_lm: bool, request: Request) -> Records:
        """The pass of the word LM and the fused LM."""
        models = [(self.word_lm, shares_of(WORD_LM, 1.0, 0.0 if has_lm else 1 - request.fusion))]
        if request.lm is not None and request.fusion:
            models.append((fused_model(request.lm, graph, words, self.language), shares_of(LANGUAGE, request.fusion)))
        to_come = self.weights["integrated"].hmm if request.mode == "integrated" else 0.0
        return add_language(graph, words, models, self._vectors[request.mode], to_come, request.beam)

    def _with_concepts(
        self, graph: Records, words: list[str], table: Floats, request: Request, mode: Mode, size: int
    ) -> Records:
        machine = self._machine
        if request.expect:
            entries = machine.entries.copy()
            entries["bias"][np.isin(entries["concept"], request.expect)] = -EXPECT_BONUS
            machine = machine._replace(entries=entries)
        rows, labels = self.hmm.rows(words), self.concepts.labels(words)
        this = Pass(rows, labels, table, self._vectors[mode], shares_of(HMM), self.weights[mode].hmm)
        return compose(graph, machine, this, Beams.scaled(BEAMS, request.beam), size)

    def _tag(
        self, graph: Records, words: list[str], request: Request, mode: Mode
    ) -> tuple[Records, list[str], Floats | None]:
        """Find the concepts of whole word strings, which lets the taggers see all of each. Also their intents."""
        table, intents = NO_TABLE, None
        if self.crf or self.intents:
            text = self._text(graph, words, request)
            intents = self.intents.probabilities(text) if self.intents else None
        if self.crf:
            given = np.ones((len(text.offsets) - 1, 1), np.float32) if intents is None else intents
            table = crf.tag_costs(self.crf.arrays, text, given)
        if self.neural:
            costs, intent_costs = self.neural.costs(Sentences(words, text.words, text.offsets, text.matches))
            table += self.neural_shares[mode] * (np.minimum(costs, crf.HIGHEST_COST) - table)
            if intents is not None and intent_costs.shape == intents.shape:
                intents = (intents + np.exp(-intent_costs)) / 2
        return self._with_concepts(graph, words, table, request, mode, len(graph)), words, intents

    def _text(self, graph: Records, words: list[str], request: Request) -> Text:
        indices, offsets = word_strings(graph)
        matches = self.concepts.matches(self.concepts.labels(words), indices, offsets)
        contexts = context_table([request.context]) if request.context else NO_CONTEXT
        return Text(hash_words(words), indices, offsets, matches, contexts)

    @cached_property
    def concept_keys(self) -> Ints:
        return np.array([text_key(name) for name in self.concepts.names], np.int64)

    @cached_property
    def _machine(self) -> Machine:
        entries = concept_entries(self.hmm, self.concepts.names, self.concepts.classes)
        return Machine.of(self.hmm, (*self.concepts.phrases, entries))

    @cached_property
    def _vectors(self) -> dict[str, Floats]:
        return {mode: np.array(weights, np.float64) for mode, weights in self.weights.items()}

    def check(self) -> None:
        if self.rescorer is not None and self.rescorer.shape != (BUCKETS,):
            raise ValueError("the rescorer has the wrong size")
        if set(self.weights) != {"integrated", "sequential"} or (self.neural and not self.crf):
            raise ValueError("a part of the model is missing")


_UNCALIBRATED = Calibration()


def best_word_strings(graph: Records, count: int) -> Paths:
    return most_probable(graph, forward_costs(graph), np.ascontiguousarray(graph["word"]), count)


def best_hypotheses(graph: Records, count: int) -> Paths:
    """The most probable distinct pairs of a word string and its segmentation."""
    return most_probable(graph, forward_costs(graph), tagged_word_symbols(graph), count)
