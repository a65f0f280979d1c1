"""The parts of a model, and the passes that take a lattice through them to a graph of concepts.

    lattice ∘ word LM ∘ concepts ∘ HMM                             every model
    its best word strings ∘ concepts ∘ HMM, with the tagger's table    with a CRF or a neural tagger
    their best hypotheses, rescored                                with a rescorer

Sequential decoding keeps only the best path after the word LM. It and plain text then take the second line alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cached_property, lru_cache, partial
from itertools import product
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from slufst.arrays import Floats, Ints, Records
from slufst.calibration import Calibration
from slufst.concepts.union import ConceptUnion
from slufst.corpus.utterance import Concept
from slufst.jit.pinning import pinned
from slufst.lattice.lattice import Lattice
from slufst.ngram.classes import ClassNgram
from slufst.ngram.reading import LanguageModel
from slufst.search.composition import compose, estimate_costs
from slufst.search.fusion import fused_machine
from slufst.search.graph import Paths, tagged_word_symbols, union
from slufst.search.machine import NO_TABLE, Machine, Plan
from slufst.search.meanings import Meanings
from slufst.search.plans import BEAM, LISTING_SHARE, Purpose, concept_plan, language_plans
from slufst.search.posteriors import add_rival_paths, best_path
from slufst.search.rescoring import BUCKETS, rescore
from slufst.search.resolver import Resolver
from slufst.search.spell_out import spell_out
from slufst.search.strings import cheapest
from slufst.search.weights import CONCEPTS, HMM, TAGGER, Weights
from slufst.search.words import WordMemory, Words
from slufst.storage import check_finite
from slufst.taggers.chain import Chain
from slufst.taggers.features import NO_CONTEXT, Text, context_table, text_key
from slufst.taggers.hmm import concept_entries
from slufst.taggers.intents import Intents
from slufst.taggers.neural import NeuralTagger
from slufst.taggers.sets import SetClassifier
from slufst.taggers.tagging import Sentences
from slufst.taggers.word_strings import Opinion, Taggers, intents_of_best_path, tag, text_of
from slufst.values.values import Values

Mode: TypeAlias = Literal["integrated", "sequential"]
MODES: tuple[Mode, ...] = ("integrated", "sequential")

WORD_STRINGS = 32
HYPOTHESES = 64
EXPECT_BONUS = 7.0, 8.0  # without and with a CRF, which is sure of itself even where it has seen nothing alike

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
        intents: the (probability, number) of each likely intent.
        strings: the word strings that the taggers saw, side by side, if any did.
        shares: the probability of each of those.
    """

    graph: Records
    words: Words
    kind: str
    intents: Sequence[tuple[float, int]] = ()
    strings: Records | None = None
    shares: Floats = _CERTAIN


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
        graph, words = self.spelled(lattice, 1 - request.fusion)
        size, has_lm = len(graph), lattice.has_lm
        if len(lattice.target) == lattice.target.item(-1):  # a single path
            return self._tag(graph, words, _CERTAIN, request, "text", has_lm)
        heard = self.with_language(graph, words, has_lm, request)
        if request.mode == "sequential":
            return self._tag(union(heard, best_path(heard)), words, _CERTAIN, request, "sequential", has_lm)
        machine, plan = self._concept_pass(request, "integrated", has_lm, "listing" if self.crf else "lattice")
        graph = compose(heard, words.table, NO_TABLE, machine, plan, size)
        if self.crf:
            strings, shares = _strings_to_tag(heard, graph)
            return self._tag(strings, words, shares, request, "integrated", has_lm)
        intents = intents_of_best_path(graph, words.table, _contexts(request), self._taggers) if self.intents else ()
        return Search(graph, words, "integrated", intents)

    def rescored(self, search: Search) -> Search:
        """`search` cut to its best hypotheses, each with the cost of its whole-sentence features added."""
        if self.rescorer is None or search.kind != "integrated":
            return search
        hypotheses = best_hypotheses(search.graph, HYPOTHESES)
        rescore(search.graph, hypotheses, search.words.table, self.concept_keys, self.rescorer)
        return search._replace(graph=union(search.graph, hypotheses))

    def meanings(self, search: Search, lattice: Lattice, now: datetime | None) -> Meanings:
        return Meanings(search.graph, search.words, lattice, self._resolver, self._curves[search.kind], now)

    def spelled(self, lattice: Lattice, language_share: float = 1.0) -> tuple[Records, Words]:
        """The graph of `lattice` with its tokens normalised, and the words that its arcs index."""
        words = self._word_memory.words(lattice.words)
        return spell_out(lattice, words.table, language_share), words

    def text(self, strings: Records, words: Words, request: Request) -> Text:
        """Word strings, side by side in a graph, as the linear taggers see them."""
        return text_of(strings, words.table, _contexts(request), self._taggers)

    def sentences(self, strings: Records, words: Words) -> Sentences:
        """The same as the neural taggers see them."""
        text = self.text(strings, words, Request())
        return Sentences(words.spellings(), text.words, text.offsets, text.matches)

    def weights_for(self, mode: Mode, has_lm: bool) -> Weights:
        return self._weights[mode, has_lm]

    def calibration(self, kind: str) -> Calibration:
        return self.calibrations.get(kind, _UNCALIBRATED)

    def with_language(self, graph: Records, words: Words, has_lm: bool, request: Request) -> Records:
        """The passes of the word LM and the fused LM."""
        size, integrated = len(graph), request.mode == "integrated"
        readers = [(words.table, self._word_machine)]
        if request.lm is not None and request.fusion:
            readers.append(fused_machine(request.lm, graph, words, self.language))
        beam = request.beam * (self._listing_share if integrated else LISTING_SHARE)
        plans = language_plans(self.weights_for(request.mode, has_lm), integrated, has_lm, request.fusion, beam)
        for rank, (fused, plan) in enumerate(plans):
            table, machine = readers[fused]
            if rank == 0:
                estimate_costs(graph, table, machine, plan)
            graph = compose(graph, table, NO_TABLE, machine, plan, size)
        return graph

    def _tag(self, strings: Records, words: Words, shares: Floats, request: Request, kind: str, has_lm: bool) -> Search:
        """Find the concepts of whole word strings, which lets the taggers see all of each."""
        opinion = None
        if self.neural:
            opinion = Opinion(*self.neural.costs(self.sentences(strings, words)), self.neural_shares[mode_of(kind)])
        machine, plan = self._concept_pass(request, mode_of(kind), has_lm, "strings")
        graph, intents = tag(strings, words.table, _contexts(request), shares, self._taggers, opinion, machine, plan)
        return Search(graph, words, kind, intents, strings, shares)

    def _concept_pass(self, request: Request, mode: Mode, has_lm: bool, purpose: Purpose) -> tuple[Machine, Plan]:
        beam = request.beam * self._listing_share if purpose == "listing" else request.beam
        plan = concept_plan(self._weights[mode, has_lm], mode == "integrated", purpose, request.fusion, beam)
        return self._concept_machine(request.expect), plan

    @property
    def _listing_share(self) -> float:
        """A set classifier learns even from faint word strings, so its passes keep the whole beam."""
        return LISTING_SHARE if self.crf and not self.sets else 1.0

    @cached_property
    def concept_keys(self) -> Ints:
        return np.array([text_key(name) for name in self.concepts.names], np.int64)

    @cached_property
    def _weights(self) -> dict[tuple[Mode, bool], Weights]:
        """However a best path was chosen, it is tagged with the weights that were tuned on text."""
        text, weights = self.weights["sequential"], {}
        for mode, has_lm in product(MODES, (False, True)):
            own = self.weights.get(weights_key(mode, has_lm)) or self.weights[mode]
            tagging = own if mode == "integrated" else text
            weights[mode, has_lm] = own._replace(hmm=tagging.hmm, tagger=tagging.tagger, concepts=tagging.concepts)
        return weights

    @cached_property
    def _curves(self) -> dict[str, Floats]:
        return {kind: np.array(self.calibration(kind), np.float64) for kind in ("text", *MODES)}

    @cached_property
    def _word_memory(self) -> WordMemory:
        return WordMemory(self.language, self.concepts, self.hmm, self.word_lm)

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.concepts.names, self.values, self.language)

    @cached_property
    def _taggers(self) -> Taggers:
        intents = self.intents.chain.arrays if self.intents else None
        return pinned(Taggers(self.concepts.matcher, intents, self.crf.arrays if self.crf else None))

    @cached_property
    def _word_machine(self) -> Machine:
        return pinned(Machine.of(self.word_lm))

    @cached_property
    def _concept_machine(self) -> Callable[[tuple[int, ...]], Machine]:
        """From the concepts that are expected, if any, to the machine that favours them."""
        entries = concept_entries(self.hmm, self.concepts.names, self.concepts.classes)
        machine = Machine.of(self.hmm).with_entries(self.concepts.phrases, len(self.concepts.words), entries)
        return lru_cache(maxsize=64)(partial(_favouring, machine, EXPECT_BONUS[self.crf is not None]))

    def __getstate__(self) -> dict[str, Any]:
        """Another process works out the rest for itself."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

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


def _contexts(request: Request) -> Ints:
    return context_table([request.context]) if request.context else NO_CONTEXT


def _favouring(machine: Machine, bonus: float, concepts: tuple[int, ...]) -> Machine:
    entries = machine.entries.copy()
    entries["bias"][np.isin(entries["concept"], concepts)] = -bonus
    return pinned(machine._replace(entries=entries))


def _strings_to_tag(heard: Records, graph: Records) -> tuple[Records, Floats]:
    """The best word strings of `graph`, side by side and rid of its concept scores; and their probabilities."""
    paths = best_word_strings(graph, WORD_STRINGS)
    shares = np.exp(paths.costs.min() - paths.costs)
    add_rival_paths(heard, graph, paths)
    strings = union(graph, paths)
    strings["scores"][:, (HMM, TAGGER, CONCEPTS)] = 0
    return strings, shares / shares.sum()


def best_word_strings(graph: Records, count: int) -> Paths:
    return cheapest(graph, np.ascontiguousarray(graph["word"]), count)


def best_hypotheses(graph: Records, count: int) -> Paths:
    """The best distinct pairs of a word string and its segmentation."""
    return cheapest(graph, tagged_word_symbols(graph), count)
