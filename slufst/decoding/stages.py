"""Every stage of a model as a `pynini.Fst`, over one symbol table.

    lattice ∘ word_lm ∘ concepts ∘ (patterns | tagger)

Weights are tropical, negative natural logs. OpenFst's Python interface cannot compose through failure arcs, so they are
expanded: a state has an arc for every word, at the cost that the search would pay for it.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel
from slufst.concepts.patterns import Mark
from slufst.decoding.decoder import Decoder
from slufst.decoding.inputs import Input, as_lattice
from slufst.errors import UsageError, require
from slufst.fst.automaton import UNKNOWN, Automaton, step
from slufst.fst.openfst_bytes import FlatFst, from_pynini, to_pynini
from slufst.languages.normalise import NUMERAL_BREAK
from slufst.languages.word_classes import word_classes
from slufst.ngram.classes import NOVELTY_COST, ClassNgram
from slufst.search.pattern_moves import CONTENT_WORD_COST, FUNCTION_WORD_COST
from slufst.search.weights import Weights
from slufst.taggers.hmm import concept_entries, concept_token
from slufst.values.transducer import ARC as TRANSDUCER_ARC

MAX_ARCS = 10_000_000
EPSILON, OTHER_WORD = "<eps>", "<oov>"


class _Alphabet(NamedTuple):
    """Symbols, the label as which an automaton reads each, and what that adds to its cost."""

    symbols: Ints
    labels: Ints
    costs: Floats


class Stages:
    """The stages of a model over `words`, by default all that it knows. Any other word reads as `<oov>`.

    The symbols are those words, normalised, the tags `B-name` and `I-name` of each concept, and the marks of patterns.
    """

    def __init__(self, decoder: Decoder, words: Iterable[str] | None = None) -> None:
        model = decoder.parts
        self._decoder, self._model = decoder, model
        vocabulary = dict.fromkeys([OTHER_WORD, *(model.vocabulary if words is None else words)])
        vocabulary.pop("", None)
        tags = [f"{place}-{name}" for name in model.concepts.names for place in "BI"]
        marks = dict.fromkeys(map(_mark_symbol, model.patterns.marks if model.patterns else ()))
        self._names = [EPSILON, *vocabulary, *tags, *marks]
        self._numbers = {word: number for number, word in enumerate(vocabulary, 1)}
        self._words = np.arange(1, len(vocabulary) + 1)
        self._begins = len(vocabulary) + 1 + 2 * np.arange(len(model.concepts.names))

    def restricted_to(self, *utterances: Input) -> Stages:
        """The stages over the words of `utterances` alone, which keeps them small and unknown words spelled out."""
        spelled = (self._decoder.spelled(as_lattice(utterance))[1].spellings() for utterance in utterances)
        return Stages(self._decoder, [word for words in spelled for word in words])

    @cached_property
    def symbols(self) -> Any:
        """The `pynini.SymbolTable` that is attached to every stage."""
        table = require("pynini").SymbolTable("words")
        for number, name in enumerate(self._names):
            table.add_symbol(name, number)
        return table

    def lattice(self, utterance: Input, weights: Weights | None = None) -> Any:
        """The acceptor of the input's normalised words, its scores joined by `weights`. Hesitations are epsilons."""
        graph, words = self._decoder.spelled(as_lattice(utterance))
        labels = np.array([self._numbers.get(word, 1) if word else 0 for word in words.spellings()])[graph["word"]]
        costs = graph["scores"] @ np.array(weights or Weights())
        finals = np.append(np.full(graph["target"][-1], np.inf), 0.0)
        return self._fst(_arcs(graph["source"], labels, labels, costs, graph["target"]), finals, 0)

    def word_lm(self, scale: float = 1.0) -> Any:
        """The model's word LM, a deterministic acceptor, with its costs multiplied by `scale`."""
        tokens = self._model.word_lm.tokens
        arcs = _expand(tokens.automaton, tokens.start, self._emitted(self._model.word_lm))
        return self._fst(arcs, tokens.automaton.states["final"], tokens.start, scale)

    def concepts(self, scale: float = 1.0, concept_cost: float = 0.0) -> Any:
        """The concept union. It copies a background word, and writes `B-name I-name...` for the words of a concept."""
        return self._concepts(self._words, scale, concept_cost)

    def entity_lattice(self, utterance: Input) -> Any:
        """T_WC, the lattice composed with the concept union: every way to segment every path."""
        lattice = self.lattice(utterance)
        return lattice @ self._concepts(np.setdiff1d(from_pynini(lattice).ilabel, 0), 1.0, 0.0)

    def tagger(self, scale: float = 1.0) -> Any:
        """The HMM, a deterministic acceptor of what the concept union writes. `I-name` is free.

        A model with no corpus has none, and gives the flat prices at which it spots concepts outside its patterns.
        """
        hmm, names = self._model.hmm, self._model.concepts.names
        if hmm is None:
            return self._filler_model(scale)
        labels = np.array([hmm.tokens.labels.get(concept_token(name), UNKNOWN) for name in names], np.int32)
        both = zip(self._emitted(hmm), _Alphabet(self._begins, labels, np.zeros(len(names))))
        arcs = _expand(hmm.tokens.automaton, hmm.tokens.start, _Alphabet(*(np.append(*pair) for pair in both)))
        begun = arcs[arcs["label"] > len(self._words)]
        states, tags = np.divmod(np.unique(begun["target"].astype(np.int64) << 32 | begun["label"]), 1 << 32)
        arcs = np.append(arcs, _arcs(states, tags + 1, tags + 1, 0.0, states))
        return self._fst(arcs, hmm.tokens.automaton.states["final"], hmm.tokens.start, scale)

    def patterns(self, scale: float = 1.0) -> Any:
        """The patterns, with no edit. They copy what the concept union writes, and add marks: `{group:item}`."""
        if not (patterns := self._model.patterns) or not patterns.marks:
            raise UsageError("this model has no patterns: train one with a grammar that has a rule <intent:NAME>")
        automaton, numbers = patterns.automaton, {name: number for number, name in enumerate(self._names)}
        words = np.array([0, -1, *(self._numbers.get(word, -1) for word in patterns.words[UNKNOWN + 1 :])])
        slots, marks = self._begins[patterns.slots["concept"]], [numbers[_mark_symbol(mark)] for mark in patterns.marks]
        labels, source, target = automaton.arcs["label"], automaton.sources(), automaton.arcs["target"]
        written = np.concatenate([words, slots, marks])[labels]
        is_token, is_any = labels < len(words) + len(slots), labels == UNKNOWN
        is_slot, costs = is_token & (labels >= len(words)), automaton.arcs["cost"]
        unknown = self._words[self._model.concepts.labels(self._numbers) == UNKNOWN]
        inside = np.unique(np.column_stack([target, written + 1])[is_slot], axis=0)
        states, numeral_break = np.arange(len(automaton.states)), self._numbers.get(NUMERAL_BREAK, 1)
        parts = [
            _arcs(source, written * is_token, written, costs, target)[written >= 0],
            _arcs(source[is_any, None], unknown, unknown, costs[is_any, None], target[is_any, None]).ravel(),
            _arcs(inside[:, 0], inside[:, 1], inside[:, 1], 0.0, inside[:, 0]),
            _arcs(states, numeral_break, 0, 0.0, states)[: len(states) * (NUMERAL_BREAK in self._numbers)],
        ]
        return self._fst(np.concatenate(parts), automaton.states["final"], patterns.start, scale)

    def values(self, concept: str) -> Any:
        """The value transducer of `concept`, from its words to output symbols, which have a table of their own."""
        flat = from_pynini(self._model.values.to_fst(concept))
        own = flat.input_symbols or {}
        labels = np.array([0, *(self._numbers.get(own[label], -1) for label in range(1, len(own)))])[flat.ilabel]
        arcs = _arcs(flat.source, labels, flat.olabel, flat.cost, flat.target)[labels >= 0]
        fst = to_pynini(_flat(arcs, flat.finals, flat.start)._replace(output_symbols=flat.output_symbols))
        return fst.set_input_symbols(self.symbols).connect().arcsort()

    def _filler_model(self, scale: float) -> Any:
        assert self._model.patterns
        cheap, slots = word_classes(self._model.language).function_words, self._model.patterns.slots
        word_costs = [FUNCTION_WORD_COST if word in cheap else CONTENT_WORD_COST for word in self._numbers]
        concept_costs = np.full(len(self._begins), np.inf)
        np.minimum.at(concept_costs, slots["concept"], slots["cost"])
        labels = np.concatenate([self._words, self._begins, self._begins + 1])
        costs = np.concatenate([word_costs, concept_costs, np.zeros(len(self._begins))])
        return self._fst(_arcs(0, labels, labels, costs, 0)[costs < np.inf], np.zeros(1), 0, scale)

    def _concepts(self, words: Ints, scale: float, concept_cost: float) -> Any:
        """State 0 is the background. Each class has a copy of its states, left by an epsilon where a phrase may end."""
        union = self._model.concepts
        labels = union.labels([self._names[word] for word in words])
        alphabet = _Alphabet(words, labels, np.where(labels == UNKNOWN, NOVELTY_COST, 0.0))
        parts, state_count = [_arcs(0, words, words, 0.0, 0)], 1
        hmm, classes = self._model.hmm, union.classes[union.classes["concept"] >= 0]
        for entry in concept_entries(hmm, union.names, classes) if hmm else classes:
            inside = _expand(union.phrases, entry["start"], alphabet, sum(map(len, parts)))
            states = np.union1d(inside["target"], entry["start"])
            first = inside["source"] == entry["start"]
            for end in ("source", "target"):
                inside[end] = state_count + np.searchsorted(states, inside[end])
            inside["output"], inside["cost"] = self._begins[entry["concept"]] + 1, scale * inside["cost"]
            opening = inside[first]
            opening["source"], opening["output"] = 0, self._begins[entry["concept"]]
            opening["cost"] += (scale * entry["cost"] if hmm else 0.0) + concept_cost
            finals = union.phrases.states["final"][states]
            ends = np.flatnonzero(finals < np.inf)
            parts += [opening, inside, _arcs(state_count + ends, 0, 0, scale * finals[ends], 0)]
            state_count += len(states)
        return self._fst(np.concatenate(parts), np.append(0.0, np.full(state_count - 1, np.inf)), 0)

    def _emitted(self, ngram: ClassNgram) -> _Alphabet:
        emissions = ngram.emissions[ngram.rows(self._numbers)]
        return _Alphabet(self._words, emissions["label"], emissions["cost"])

    def _fst(self, arcs: Records, finals: Floats, start: int, scale: float = 1.0) -> Any:
        arcs["cost"] *= scale
        finals = np.multiply(finals, scale, where=finals < np.inf, out=np.full(len(finals), np.inf))
        fst = to_pynini(_flat(arcs, finals, start)).connect().arcsort()
        return fst.set_input_symbols(self.symbols).set_output_symbols(self.symbols)


def _mark_symbol(mark: Mark) -> str:
    forms = {
        "pattern": f"intent:{mark.name}", "open": f"group:{mark.name}", "close": "/group", "negate": "mode=-",
        "affirm": "mode=+", "concept": f"{mark.name}={mark.value}", "condition": f"?{mark.name}",
    }  # fmt: skip
    return "{" + "_".join(forms[mark.kind].split()) + "}"


def _arcs(*columns: Any) -> Records:
    arcs = np.empty(np.broadcast(*columns).shape, TRANSDUCER_ARC)
    for name, column in zip(("source", "label", "output", "cost", "target"), columns):
        arcs[name] = column
    return arcs


def _flat(arcs: Records, finals: Floats, start: int) -> FlatFst:
    return FlatFst(start, finals, arcs["source"], arcs["label"], arcs["output"], arcs["cost"], arcs["target"])


def _expand(automaton: Automaton, start: int, alphabet: _Alphabet, spent: int = 0) -> Records:
    """The arcs that `alphabet` can reach from `start`, with no failure arc left. The stage already has `spent`."""
    parts, seen, frontier = [], np.zeros(len(automaton.states), np.bool_), np.array([start])
    while len(frontier):
        seen[frontier] = True
        sources, letters = _moves_to_try(automaton, frontier, alphabet.labels, MAX_ARCS - spent)
        targets, costs = _read(*automaton, sources, alphabet.labels[letters].astype(np.int64))
        symbols = alphabet.symbols[letters]
        parts.append(_arcs(sources, symbols, symbols, costs + alphabet.costs[letters], targets)[targets >= 0])
        reached = np.bincount(parts[-1]["target"], minlength=len(seen)) > 0
        frontier, spent = np.flatnonzero(reached & ~seen), spent + len(parts[-1])
    return np.concatenate(parts)


def _moves_to_try(automaton: Automaton, states: Ints, labels: Ints, room: int) -> tuple[Ints, Ints]:
    """Pairs of a state and an index into `labels`: all of them, except where a state can only take its own arcs."""
    first, counts = automaton.states["first"][states], automaton.states["stop"][states]
    counts -= first
    owners = np.repeat(states, counts)
    own = automaton.arcs["label"][np.arange(len(owners)) + np.repeat(first + counts - np.cumsum(counts), counts)]
    takes_all = np.union1d(states[automaton.states["backoff"][states] >= 0], owners[own == UNKNOWN])
    if len(takes_all) * len(labels) > room:
        cause = f"with its failure arcs expanded, this stage has more than {MAX_ARCS:,} arcs"
        raise UsageError(f"{cause}; take it from stages.restricted_to(utterance)")
    letter_of = np.full(max(own.max(initial=0), labels.max(initial=0)) + 1, -1)
    letter_of[labels] = np.arange(len(labels))
    listed = (letter_of[own] >= 0) & ~np.isin(owners, takes_all)
    sources = np.append(np.repeat(takes_all, len(labels)), owners[listed])
    return sources, np.append(np.tile(np.arange(len(labels)), len(takes_all)), letter_of[own[listed]])


@kernel
def _read(states: Records, arcs: Records, sources: Ints, labels: Ints) -> tuple[Ints, Floats]:
    """The target, or -1, and the cost of each move. A word that matches nothing is read again as a new one."""
    targets, costs = np.empty(len(sources), np.int32), np.empty(len(sources), np.float32)
    for move in range(len(sources)):
        targets[move], costs[move] = step(states, arcs, sources[move], labels[move])
        if targets[move] < 0:
            targets[move], cost = step(states, arcs, sources[move], UNKNOWN)
            costs[move] = cost + NOVELTY_COST
    return targets, costs
