"""Rules as pynini FSTs. Weights are tropical: the negative natural logs of the alternatives' probabilities."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from slufst.errors import GrammarError, require
from slufst.grammar.bounded import MAX_ARCS, TooLargeError, count_arcs, determinise, shrink
from slufst.grammar.foreign import Foreign
from slufst.grammar.lexicon import Lexicon
from slufst.grammar.linking import BUILTIN_GRAMMAR, Builtin, Definition, Links
from slufst.grammar.phrase_classes import (
    BREAK_COST,
    acceptor_from_fst,
    evenly_branching,
    fst_from_acceptor,
    fst_from_arcs,
    normalised,
)
from slufst.grammar.syntax import Choice, Expansion, Reference, Repeat, Rule, Series, Tag, Token, last_spoken
from slufst.languages.normalise import NUMERAL_BREAK, phrase_words, word_categories
from slufst.values import symbols
from slufst.values.builtins import BUILTIN_NAMES, builtin
from slufst.values.symbols import Symbols

_HALF = math.log(2)
_FEW_ARCS, _MANY_ARCS = 100, 100_000  # up to which it pays to remove epsilons, and to merge paths
_FIRST_CALL = 1 << 30  # labels from here on stand for other FSTs


class Compiler:
    """Compiles each rule twice: to a transducer from pieces to value symbols, and to an acceptor of probabilities.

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
                weigh = evenly_branching if isinstance(definition, Builtin) else normalised
                phrases = weigh(acceptor_from_fst(fst, self.words.names))
            self._acceptors[definition] = fst_from_acceptor(phrases, self.words)
        return self._acceptors[definition]

    def literals(self, definitions: Sequence[Definition]) -> frozenset[str]:
        """The words that rules spell out in `definitions`, less any that could also be part of a number or a date."""
        used = self.links.reachable(each for each in definitions if isinstance(each, Rule))
        words = {word for rule in used if isinstance(rule, Rule) for word in self._literals[rule]}
        for definition in used:
            if isinstance(definition, Builtin):
                words -= set(acceptor_from_fst(self.acceptor(definition), self.words.names).words)
        return frozenset(words - self.numerals - {NUMERAL_BREAK})

    def _compile_group(self, group: Sequence[Rule]) -> None:
        skeleton = _Skeleton(self, group)
        for rule in group:
            self._literals[rule] = skeleton.literals
            if not (skeleton.weighted or skeleton.recurs) and self.plain.issuperset(self.links.uses(rule)):
                self.plain.add(rule)
            self._transducers[rule] = skeleton.expand(rule, self.transducer)
            self._acceptors[rule] = skeleton.expand(rule, self.acceptor).project("input")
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


class _Skeleton:
    """A group of rules as arcs, with one arc for each use of a definition outside the group.

    The rules share their end, state 0, so that a recursive use is a jump to the start of the rule used.
    """

    def __init__(self, compiler: Compiler, group: Sequence[Rule]) -> None:
        self._compiler = compiler
        self._starts: Mapping[Definition, int] = {rule: state for state, rule in enumerate(group, 1)}
        self._state_count = len(group) + 1
        self._arcs: list[tuple[int, int, int, float, int]] = []
        self._calls: list[Definition] = []
        self.literals: set[str] = set()
        self.recurs = self.weighted = False
        for rule in group:
            self._rule = rule
            self._arc(self._add(rule.expansion, self._starts[rule], ()), 0)

    def expand(self, rule: Rule, compiled: Callable[[Definition], Any]) -> Any:
        """The FST of `rule`, with the FSTs that `compiled` gives in the place of the definitions that it uses."""
        size = functools.cache(lambda definition: count_arcs(compiled(definition)))
        if len(self._arcs) + sum(map(size, self._calls)) > MAX_ARCS:
            raise TooLargeError
        possible = [arc for arc in self._arcs if arc[1] < _FIRST_CALL or size(self._calls[arc[1] - _FIRST_CALL])]
        root = fst_from_arcs(possible, self._starts[rule], [0])
        calls = [(label, compiled(used)) for label, used in enumerate(self._calls, _FIRST_CALL) if size(used)]
        if calls:
            root = require("pynini").replace([(_FIRST_CALL - 1, root), *calls], epsilon_on_replace=True)
        if (arc_count := count_arcs(root)) < _FEW_ARCS:
            root.rmepsilon()
        return shrink(root) if arc_count < _MANY_ARCS else root.connect()

    def _add(self, expansion: Expansion, state: int, closing: tuple[Expansion, ...]) -> int:
        """Add the paths of `expansion` from `state`, and return their end. Only the tags `closing` may follow."""
        match expansion:
            case Token(text):
                return self._add_words(text, state)
            case Tag(text):
                return self._arc(state, output=symbols.tag(text))
            case Reference():
                return self._add_use(self._compiler.links.target(self._rule, expansion), state, closing)
            case Series(items):
                last = last_spoken(items)
                for place, item in enumerate(items):
                    state = self._add(item, state, (*items[last + 1 :], *closing) if place == last else ())
                return state
            case Choice(items, probabilities, weighted):
                self.weighted |= weighted
                end = self._new_state()
                for item, probability in zip(items, probabilities):
                    self._arc(self._add(item, self._arc(state, cost=-math.log(probability)), closing), end)
                return end
            case Repeat(item):
                self.weighted, loop = True, self._arc(state)
                end = self._add(item, loop, ())
                self._arc(end, loop, cost=_HALF)
                return self._arc(end, cost=_HALF)

    def _add_words(self, text: str, state: int) -> int:
        for token in text.split():
            pieces = phrase_words(token, self._compiler.language)
            for place, piece in enumerate(pieces):
                if place == 0 and piece in self._compiler.numerals:
                    state = self._allow_break(state)
                state = self._arc(state, word=piece, output="" if place else symbols.word(token))
            self.literals.update(pieces)
        return state

    def _add_use(self, used: Definition, state: int, closing: tuple[Expansion, ...]) -> int:
        if used in self._starts:
            self.recurs = True
            for tag in closing:  # nothing can come back here to write them later
                state = self._add(tag, state, ())
            self._arc(state, self._starts[used])
            return self._new_state()
        gives_value = isinstance(used, Rule) and used.public
        if isinstance(used, Builtin):
            state = self._allow_break(state)
        state = self._arc(state, output=symbols.OPEN_RULE) if gives_value else state
        label, end = _FIRST_CALL + len(self._calls), self._new_state()
        self._calls.append(used)
        self._arcs.append((state, label, label, 0.0, end))
        return self._arc(end, output=symbols.CLOSE) if gives_value else end

    def _allow_break(self, state: int) -> int:
        """A number may follow another in figures, and then the normaliser has put a mark between them."""
        return self._arc(state, self._arc(state), word=NUMERAL_BREAK, cost=BREAK_COST)

    def _arc(self, source: int, target: int | None = None, word: str = "", output: str = "", cost: float = 0.0) -> int:
        target = self._new_state() if target is None else target
        self._arcs.append((source, self._compiler.words.add(word), self._compiler.outputs.add(output), cost, target))
        return target

    def _new_state(self) -> int:
        self._state_count += 1
        return self._state_count - 1
