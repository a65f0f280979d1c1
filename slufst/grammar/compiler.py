"""Rules as pynini FSTs. Weights are tropical: the negative natural logs of the alternatives' probabilities."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from slufst.errors import GrammarError
from slufst.fst.automaton import UNKNOWN
from slufst.fst.openfst_bytes import FlatFst, from_pynini, to_pynini
from slufst.grammar.bounded import TooLargeError, count_arcs, determinise, shrink
from slufst.grammar.foreign import Foreign
from slufst.grammar.lexicon import Lexicon
from slufst.grammar.linking import BUILTIN_GRAMMAR, TEXT, Builtin, Definition, Links
from slufst.grammar.phrase_classes import (
    BREAK_COST,
    acceptor_from_fst,
    evenly_branching,
    fst_from_acceptor,
    fst_from_arcs,
    normalised,
)
from slufst.grammar.skeleton import Skeleton
from slufst.grammar.syntax import Rule
from slufst.languages.normalise import NUMERAL_BREAK, UNKNOWN_WORD, phrase_words, word_categories
from slufst.values import symbols
from slufst.values.builtins import BUILTIN_NAMES, builtin
from slufst.values.symbols import Symbols

_FEW_ARCS, _MANY_ARCS = 100, 100_000  # the largest FSTs worth epsilon removal, and worth `shrink`
_ANY_WORD = "<any word>"  # what free text reads, until the words of its concept are known


class Compiler:
    """Compiles each rule twice: to a transducer from words to value symbols, and to an acceptor of probabilities.

    The two differ in the built-ins, whose own costs only rank their readings.
    """

    def __init__(self, links: Links, language: str) -> None:
        self.links, self.language = links, language
        self.words, self.outputs = Symbols(), Symbols()
        self.numerals = {word for word, kind in word_categories(language).items() if kind in ("number", "ordinal")}
        self._transducers: dict[Definition, Any] = {}
        self._acceptors: dict[Definition, Any] = {}
        self._literals: dict[Rule, set[str]] = {}
        self.plain: set[Definition] = set()  # rules that just spell out a finite set of phrases, with no weight

    def compile(self, rules: Sequence[Rule]) -> None:
        """Compile `rules` and what they use."""
        needed = set(self.links.reachable(rules))
        for group in self.links.groups:
            try:
                if group[0] in needed:
                    self._compile_group(group)
            except TooLargeError as error:
                raise error.about(group[0].name, group[0].path, group[0].line) from None

    def transducer(self, definition: Definition) -> Any:
        if definition not in self._transducers:
            match definition:
                case Lexicon():
                    fst = self._lexicon_transducer(definition)
                case Builtin(TEXT.name):
                    arc = self.words.add(_ANY_WORD), self.outputs.add("<copy>"), 0.0, 1
                    fst = fst_from_arcs([(0, *arc), (1, *arc)], 0, [1])
                case Foreign():
                    fst = shrink(definition.transducer(self.language, self.words, self.outputs))
                case _:
                    fst = builtin(definition.name, self.language, self.words, self.outputs)
            self._transducers[definition] = fst
        return self._transducers[definition]

    def acceptor(self, definition: Definition) -> Any:
        if definition not in self._acceptors:
            if isinstance(definition, Lexicon):
                phrases = definition.acceptor()
            else:
                fst = determinise(self.transducer(definition).copy().project("input"))
                phrases = acceptor_from_fst(fst, self.words.names)
                phrases = (
                    evenly_branching(phrases, self.numerals) if isinstance(definition, Builtin) else normalised(phrases)
                )
            self._acceptors[definition] = fst_from_acceptor(phrases, self.words)
        return self._acceptors[definition]

    def literals(self, definitions: Sequence[Definition]) -> frozenset[str]:
        """The words that rules spell out in `definitions`, less any that could also be part of a number or a date."""
        used = self.links.reachable(each for each in definitions if isinstance(each, Rule))
        words = {word for rule in used if isinstance(rule, Rule) for word in self._literals[rule]}
        if TEXT in used or UNKNOWN_WORD in words:  # a phrase with free text needs no edit
            return frozenset()
        for definition in used:
            if isinstance(definition, Builtin):
                words -= set(acceptor_from_fst(self.acceptor(definition), self.words.names).words)
        return frozenset(words - self.numerals - {NUMERAL_BREAK})

    def with_free_text(self, fst: Any) -> Any:
        """The FST of a whole concept, in which free text reads each of the concept's own words, and UNKNOWN."""
        if (any_word := self.words.ids.get(_ANY_WORD)) is None or any_word not in (flat := from_pynini(fst)).ilabel:
            return fst
        words = np.setdiff1d(np.append(flat.ilabel, UNKNOWN), [0, any_word])
        is_free = flat.ilabel == any_word
        rows = np.append(np.flatnonzero(~is_free), np.repeat(np.flatnonzero(is_free), len(words)))
        read = np.append(flat.ilabel[~is_free], np.tile(words, is_free.sum()))
        written = flat.olabel[rows]
        return to_pynini(
            FlatFst(flat.start, flat.finals, flat.source[rows], read, written, flat.cost[rows], flat.target[rows])
        )

    def _compile_group(self, group: Sequence[Rule]) -> None:
        skeleton = _ConceptSkeleton(self, group)
        for rule in group:
            self._literals[rule] = skeleton.literals
            if not (skeleton.weighted or skeleton.recurs) and self.plain.issuperset(self.links.uses(rule)):
                self.plain.add(rule)
            self._transducers[rule] = _compact(skeleton, rule, self.transducer)
            self._acceptors[rule] = _compact(skeleton, rule, self.acceptor).project("input")
            if skeleton.recurs and self._acceptors[rule].num_states() == 0:
                shadows = rule.name in BUILTIN_NAMES
                hint = f"; for the built-in, write <{BUILTIN_GRAMMAR}.{rule.name}>" if shadows else ""
                raise GrammarError(f"<{rule.name}> recurs with no way to end{hint}", rule.path, rule.line)

    def _lexicon_transducer(self, lexicon: Lexicon) -> Any:
        """The trie of the phrases, with an arc from the end of each that writes its value."""
        end, total = 1, sum(entry.weight for entry in lexicon.entries)
        tree: dict[tuple[int, int], int] = {}
        arcs = []
        for entry in lexicon.entries:
            state = 0
            for word in entry.pieces:
                state = tree.setdefault((state, self.words.add(word)), len(tree) + 2)
            arcs.append((state, 0, self.outputs.add(symbols.tag(entry.value)), math.log(total / entry.weight), end))
        arcs += [(source, label, 0, 0.0, target) for (source, label), target in tree.items()]
        return fst_from_arcs(arcs, 0, [end])


def _compact(skeleton: Skeleton, rule: Rule, compiled: Callable[[Definition], Any]) -> Any:
    fst = skeleton.expand(rule, compiled)
    if (arc_count := count_arcs(fst)) < _FEW_ARCS:
        fst.rmepsilon()
    # A few words around one built-in leave nothing to merge.
    largest = max((count_arcs(compiled(used)) for used in skeleton.calls), default=0)
    is_compact = largest > _FEW_ARCS and arc_count < 1.1 * largest + _FEW_ARCS
    return fst.connect() if is_compact or arc_count >= _MANY_ARCS else shrink(fst)


class _ConceptSkeleton(Skeleton):
    repeat_cost = math.log(2)

    def __init__(self, compiler: Compiler, rules: Sequence[Rule]) -> None:
        self._compiler = compiler
        self.literals: set[str] = set()
        super().__init__(compiler.links, rules)

    def _costs(self, probabilities: Sequence[float]) -> list[float]:
        return [-math.log(probability) for probability in probabilities]

    def _add_token(self, text: str, state: int) -> int:
        for token in text.split():
            words = phrase_words(token, self._compiler.language)
            for place, word in enumerate(words):
                if place == 0 and word in self._compiler.numerals:
                    state = self._allow_break(state)
                state = self._write("" if place else symbols.word(token), state, word)
            self.literals.update(words)
        return state

    def _add_tag(self, text: str, state: int) -> int:
        return self._write(symbols.tag(text), state)

    def _add_use(self, used: Definition, state: int) -> int:
        if isinstance(used, Rule) and used.group:
            cause = f"<{self._rule.name}> is part of a concept, so it cannot hold <{used.name}>; make it a group too"
            raise GrammarError(cause, self._rule.path, self._rule.line)
        if isinstance(used, Builtin) and used != TEXT:
            state = self._allow_break(state)
        if isinstance(used, Rule) and used.public:
            return self._write(symbols.CLOSE, self._add_call(used, self._write(symbols.OPEN_RULE, state)))
        return self._add_call(used, state)

    def _allow_break(self, state: int) -> int:
        """A number may follow another in figures, and then the normaliser has put a mark between them."""
        return self._arc(state, self._arc(state), self._compiler.words.add(NUMERAL_BREAK), cost=BREAK_COST)

    def _write(self, output: str, state: int, word: str = "") -> int:
        return self._arc(state, label=self._compiler.words.add(word), output=self._compiler.outputs.add(output))
