"""The passes that take a lattice to a graph of concepts.

    lattice ∘ word LM ∘ concepts ∘ patterns                            with no corpus
    lattice ∘ word LM ∘ concepts ∘ HMM                                 with a corpus
    its best word strings ∘ concepts ∘ HMM, with the tagger's table    with a CRF or a neural tagger
    their best hypotheses, rescored                                    with a rescorer

Sequential decoding keeps only the best path after the word LM. It and plain text skip the first HMM pass, and need
no other pass if they are exactly a sentence of a pattern.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.hashing import text_key
from slufst._plumbing.jit.pinning import pinned
from slufst.concepts.union import Matcher
from slufst.ctc.emissions import CTC
from slufst.ctc.misfit import with_misfit
from slufst.decoding.fusion import fused_class_lm
from slufst.decoding.listed_words import word_lm_with_lists
from slufst.decoding.nbest_builder import NbestBuilder
from slufst.decoding.parses import ParseReader
from slufst.decoding.parts import Mode, Parts
from slufst.decoding.passes import BEAM, Purpose, concept_pass, favouring, language_passes, string_limits
from slufst.decoding.pattern_search import Fit, PatternSearch
from slufst.decoding.resolver import Resolver
from slufst.decoding.respeller import Respeller
from slufst.decoding.spell_out import spell_out
from slufst.decoding.tagging import likely_intents, taggers_by_mode
from slufst.decoding.word_cache import WordCache, Words
from slufst.lattice.lattice import OWN_LM, Lattice
from slufst.ngram.classes import ClassNgram
from slufst.ngram.lm_files import LanguageModel
from slufst.result import Concept
from slufst.review.guesses import Guesses
from slufst.review.knowledge import Knowledge
from slufst.review.phrasebook import phrasebook
from slufst.review.reviewer import Reviewer
from slufst.search.class_lm import NO_TABLE, ClassLm, ComposeOptions
from slufst.search.composition import compose, estimate_costs
from slufst.search.graph import Paths, tagged_word_symbols, union
from slufst.search.pattern_moves import EXACT_FREE_TEXT_COST
from slufst.search.posteriors import best_path, untagged_strings
from slufst.search.rescoring import rescore
from slufst.search.strings import cheapest
from slufst.taggers.features import NO_CONTEXT, context_table
from slufst.taggers.hmm import concept_entries
from slufst.taggers.protocol import Tagger, WordStrings

if TYPE_CHECKING:
    from slufst.ctc.speller import Speller

HYPOTHESES, HYPOTHESES_A_READING = 64, 8  # for the rescorer: at least, and in a long list
EXPECT_BONUS = 7.0, 8.0  # without and with a CRF, which is sure of itself even where it has seen nothing alike

_CERTAIN: Floats = np.ones(1)


class Request(NamedTuple):
    """How to decode. The fields are those of `Model.decode`, but for `fit` and `size`, the length of the list."""

    mode: Mode = "integrated"
    lm: LanguageModel | None = None
    fusion: float = 0.0
    beam: float = BEAM
    context: tuple[Concept, ...] = ()
    expect: tuple[int, ...] = ()
    now: datetime | None = None
    near: bool = True
    fit: Fit = Fit.EXACT
    size: int = 1


class Search(NamedTuple):
    """A graph of concepts and the words that it indexes.

    Attributes:
        kind: the mode, or "text" if the input had only one path.
        intents: the (probability, number) of each likely intent.
        strings: the word strings that the taggers saw, side by side, if any did.
        shares: the probability of each of those.
        fit: how closely the graph follows the patterns, if they made it.
    """

    graph: Records
    words: Words
    kind: str
    intents: Sequence[tuple[float, int]] = ()
    strings: Records | None = None
    shares: Floats = _CERTAIN
    fit: Fit | None = None


class Decoder:
    """Runs the passes, and keeps the indexes and caches that they need. Safe to share between threads."""

    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self._curves = cache(partial(_curves, parts))

    def search(self, lattice: Lattice, request: Request) -> Search:
        """Every pass but the rescorer."""
        if lattice.is_one_path and lattice.origin != CTC:
            return self._search_text(lattice, request)
        respelled = request.mode == "integrated" and self.respeller.graph(
            lattice, request.expect, 1 - request.fusion, request.near
        )
        graph, words = respelled or self.spelled(lattice, 1 - request.fusion)
        size, scores = len(graph), lattice.kind
        if request.mode == "integrated" and self.parts.hmm is None and _is_ranked_list(lattice) and not request.fusion:
            return self._nearest_parses(graph, words, request, "integrated", scores, size)
        heard = self.with_language(graph, words, scores, request)
        if request.mode == "sequential":
            path = union(heard, best_path(heard))
            graph, words = self.respeller.path_graph(lattice, path, request.expect, request.near) or (path, words)
            return self._tag_text(graph, words, request, "sequential", scores)
        if self.parts.hmm is None:
            return self._nearest_parses(heard, words, request, "integrated", scores, size)
        purpose = self._purpose(request, words, scores)
        class_lm, options = self._concept_pass(request, "integrated", scores, purpose)
        graph = compose(heard, words.table, NO_TABLE, class_lm, options, size)
        if self.parts.crf:
            strings, shares = _strings_to_tag(heard, graph, *string_limits(purpose, request.beam, request.size))
            return self._tag(strings, words, shares, request, "integrated", scores)
        if not self.parts.intents:
            return Search(graph, words, "integrated")
        best = self.word_strings(union(graph, best_path(graph)), words, request.context)
        return Search(graph, words, "integrated", likely_intents(self._taggers["integrated"].scores(best)[1], _CERTAIN))

    def exact_parses(self, text: Lattice, request: Request) -> Search | None:
        """The exact parses of a single path, if it has any. Those of templates may have joins and skip words."""
        respelled = self.respeller.graph(text, request.expect, 1.0, near=False) if self.parts.templates else None
        graph, words = respelled or self.spelled(text)
        search = self.pattern_search
        parses = search.exact(graph, words.table, words.respelled, request.expect) if search else None
        return None if parses is None else Search(parses[0], words, "text", fit=parses[1])

    def nearest_text_parses(self, text: Lattice, request: Request) -> Search:
        """The parses of a single path with edits, even in a model whose tagger would decide."""
        graph, words = self.spelled(text)
        return self._nearest_parses(graph, words, request, "text", text.kind, len(graph))

    def rescored(self, search: Search, size: int = 1) -> Search:
        """`search` cut to its best hypotheses, each with the cost of its whole-sentence features added."""
        if self.parts.rescorer is None or search.kind != "integrated":
            return search
        hypotheses = best_hypotheses(search.graph, max(HYPOTHESES, HYPOTHESES_A_READING * size))
        rescore(search.graph, hypotheses, search.words.table, self.concept_keys, self.parts.rescorer)
        return search._replace(graph=union(search.graph, hypotheses))

    def nbest_builder(
        self, search: Search, lattice: Lattice, now: datetime | None, expect: Sequence[int] = ()
    ) -> NbestBuilder:
        curves, reader = self._curves(search.kind, lattice.kind), search.fit and self._parse_reader
        if lattice.origin == CTC:
            curves = with_misfit(curves, search.graph)
        expected = [self.parts.concepts.names[number] for number in expect] if expect else ()
        return NbestBuilder(search.graph, search.words, lattice, self._resolver, curves, now, reader, expected)

    def spelled(self, lattice: Lattice, language_share: float = 1.0) -> tuple[Records, Words]:
        """The graph of `lattice` with its tokens normalised, and the words that its arcs index."""
        words = self._word_cache.words(lattice.words)
        return spell_out(lattice, words.table, language_share), words

    def read_ahead(self, tokens: Sequence[str]) -> None:
        """Fill the caches that the first use of each token would."""
        self._word_cache.words(tokens)
        phrasebook(self.parts.language).words_of(tokens)

    def word_strings(self, strings: Records, words: Words, context: Sequence[Concept] = ()) -> WordStrings:
        """A single path or a `union`, as taggers take it."""
        contexts = context_table([context]) if context else NO_CONTEXT
        return WordStrings(strings, words.table, words.spellings, contexts, self._matcher)

    def with_language(self, graph: Records, words: Words, scores: str, request: Request) -> Records:
        """The passes of the word LM and the fused LM."""
        size, purpose = len(graph), self._purpose(request, words, scores)
        language_models = [(words.table, self._word_lm)]
        if request.lm is not None and request.fusion:
            language_models.append(fused_class_lm(request.lm, graph, words, self.parts.matching_language))
        passes = language_passes(
            self.parts.weights_for(request.mode, scores), purpose, scores == OWN_LM, request.fusion, request.beam
        )
        for rank, (fused, options) in enumerate(passes):
            table, class_lm = language_models[fused]
            if rank == 0:
                estimate_costs(graph, table, class_lm, options)
            graph = compose(graph, table, NO_TABLE, class_lm, options, size)
        return graph

    def _search_text(self, text: Lattice, request: Request) -> Search:
        """A sentence of a pattern needs no respelling, unless one may take words from free text."""
        is_first_try = self.parts.patterns is not None and request.fit is Fit.EXACT
        parses = self.exact_parses(text, request) if is_first_try else None
        if parses and parses.graph["cost"].max() < EXACT_FREE_TEXT_COST:
            return parses
        respelled = self.respeller.graph(text, request.expect, 1 - request.fusion, request.near)
        if is_first_try and not respelled:
            if parses:
                return parses
            request = request._replace(fit=Fit.NEAR)
        graph, words = respelled or self.spelled(text, 1 - request.fusion)
        return self._tag_text(graph, words, request, "text", text.kind)

    def _tag_text(self, graph: Records, words: Words, request: Request, kind: str, scores: str) -> Search:
        """Find the concepts of a single path, which may have respellings beside it."""
        if self.pattern_search and request.fit is Fit.EXACT:
            parses = self.pattern_search.exact(graph, words.table, words.respelled, request.expect)
            if parses is not None:
                return Search(parses[0], words, kind, fit=parses[1])
        if self.parts.hmm is None:
            return self._nearest_parses(graph, words, request, kind, scores, len(graph))
        shares = _CERTAIN
        if words.respelled:
            class_lm, options = self._concept_pass(request, "sequential", scores, "long nbest")
            tagged = compose(graph, words.table, NO_TABLE, class_lm, options, len(graph))
            graph, shares = _strings_to_tag(graph, tagged, *string_limits("long nbest", request.beam, request.size))
        return self._tag(graph, words, shares, request, kind, scores)

    def _nearest_parses(
        self, graph: Records, words: Words, request: Request, kind: str, scores: str, size: int
    ) -> Search:
        assert self.pattern_search, "a model has patterns or an HMM"
        mode, fit = mode_of(kind), Fit.NONE if request.fit is Fit.NONE else Fit.NEAR
        weights = self.parts.weights_for(mode, scores)
        options = concept_pass(weights, mode == "integrated", "patterns", request.fusion, request.beam)
        return Search(
            self.pattern_search.nearest(graph, words.table, fit, request.expect, options, size), words, kind, fit=fit
        )

    def _tag(self, strings: Records, words: Words, shares: Floats, request: Request, kind: str, scores: str) -> Search:
        """Find the concepts of whole word strings, which lets the taggers see all of each."""
        mode = mode_of(kind)
        tag_costs, intents = self._taggers[mode].scores(self.word_strings(strings, words, request.context))
        class_lm, options = self._concept_pass(request, mode, scores, "strings")
        graph = compose(strings, words.table, tag_costs, class_lm, options, len(strings))
        return Search(graph, words, kind, likely_intents(intents, shares), strings, shares)

    def _concept_pass(
        self, request: Request, mode: Mode, scores: str, purpose: Purpose
    ) -> tuple[ClassLm, ComposeOptions]:
        options = concept_pass(
            self.parts.weights_for(mode, scores), mode == "integrated", purpose, request.fusion, request.beam
        )
        return self._concept_lm(request.expect), options

    def _purpose(self, request: Request, words: Words, scores: str) -> Purpose:
        """What the passes over a lattice are for. Faint word strings count for a set classifier and for respellings."""
        if request.mode == "sequential" or self.parts.hmm is None:
            return "path" if request.mode == "sequential" else "patterns"
        if self.parts.crf is None:
            return "lattice"
        if self.parts.sets or words.respelled:
            return "long nbest"
        return "nbest" if scores or request.expect or request.beam > BEAM else "short nbest"

    @cached_property
    def concept_keys(self) -> Ints:
        return np.array([text_key(name) for name in self.parts.concepts.names], np.int64)

    @cached_property
    def _word_cache(self) -> WordCache:
        return WordCache(
            self.parts.matching_language, self.parts.concepts, self.parts.hmm or self.parts.word_lm, self.parts.word_lm
        )

    @cached_property
    def respeller(self) -> Respeller:
        return Respeller(self.parts, self._word_cache)

    @cached_property
    def pattern_search(self) -> PatternSearch | None:
        parts = self.parts
        return PatternSearch(parts.patterns, parts.concepts, parts.language) if parts.patterns else None

    @cached_property
    def _parse_reader(self) -> ParseReader | None:
        return ParseReader(self.parts.patterns, self.parts.concepts.names) if self.parts.patterns else None

    @cached_property
    def speller(self) -> Speller:
        from slufst.ctc.speller import Speller

        parts = self.parts
        return Speller(parts.vocabulary, self._word_ngram, parts.matching_language, parts.family)

    @cached_property
    def reviewer(self) -> Reviewer:
        parts = self.parts
        conventions = None if parts.grouper and parts.grouper.mode_crf else parts.conventions  # it negates by itself
        knowledge = Knowledge.of(parts.language, parts.values, conventions, frozenset(parts.word_lm.tokens.words))
        has_patterns = bool(parts.intents or (parts.patterns and parts.patterns.marks))
        guesses = Guesses(parts.patterns, parts.concepts.names, knowledge) if parts.patterns else None
        return Reviewer(knowledge, bool(parts.crf or parts.values.learned), has_patterns, guesses)

    @cached_property
    def _resolver(self) -> Resolver:
        parts = self.parts
        context_words = {
            *(parts.patterns.words if parts.patterns else ()),
            *(parts.hmm.tokens.words if parts.hmm else ()),
        }
        return Resolver(parts.concepts.names, parts.values, parts.matching_language, context_words)

    @cached_property
    def _taggers(self) -> dict[Mode, Tagger]:
        return taggers_by_mode(self.parts)

    @cached_property
    def _matcher(self) -> Matcher:
        return pinned(self.parts.concepts.matcher)

    @cached_property
    def _word_lm(self) -> ClassLm:
        return pinned(ClassLm.of(self._word_ngram))

    @cached_property
    def _word_ngram(self) -> ClassNgram:
        return word_lm_with_lists(self.parts)

    @cached_property
    def _concept_lm(self) -> Callable[[tuple[int, ...]], ClassLm]:
        """From the concepts that are expected, if any, to the class LM that favours them."""
        assert self.parts.hmm, "a model has patterns or an HMM"
        entries = concept_entries(self.parts.hmm, self.parts.concepts.names, self.parts.concepts.classes)
        class_lm = ClassLm.of(self.parts.hmm).with_entries(
            self.parts.concepts.phrases, len(self.parts.concepts.words), entries
        )
        return lru_cache(maxsize=64)(partial(favouring, class_lm, EXPECT_BONUS[self.parts.crf is not None]))


def _is_ranked_list(lattice: Lattice) -> bool:
    """An n-best list or a confusion network has its own LM, to which one of drawn sentences would add only noise."""
    return lattice.kind == OWN_LM and not lattice.language.any()


def mode_of(kind: str) -> Mode:
    """Text is tagged as sequential decoding tags its best path."""
    return "integrated" if kind == "integrated" else "sequential"


def _curves(parts: Parts, search_kind: str, scores: str) -> Floats:
    return np.array(parts.calibration(search_kind, scores), np.float64)


def _strings_to_tag(heard: Records, graph: Records, count: int, beam: float) -> tuple[Records, Floats]:
    """The best word strings of `graph`, side by side and rid of its concept scores; and their probabilities."""
    return untagged_strings(heard, graph, best_word_strings(graph, count, beam))


def best_word_strings(graph: Records, count: int, beam: float = np.inf) -> Paths:
    return cheapest(graph, np.ascontiguousarray(graph["word"]), count, beam)


def best_hypotheses(graph: Records, count: int) -> Paths:
    """The best distinct pairs of a word string and its segmentation."""
    return cheapest(graph, tagged_word_symbols(graph), count)
