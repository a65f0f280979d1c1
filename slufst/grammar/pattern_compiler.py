"""Sentence patterns and groups, compiled to one automaton over words, slots and marks."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from slufst.concepts.patterns import GROUP_PREFIX, INTENT_PREFIX, SLOT, Mark, Patterns, reported_name
from slufst.errors import GrammarError, require
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, Automaton
from slufst.fst.openfst_bytes import from_pynini
from slufst.grammar.bounded import TooLargeError, determinise, shrink
from slufst.grammar.contexts import slot_contexts
from slufst.grammar.lexicon import Lexicon
from slufst.grammar.linking import Builtin, Definition, Links, is_slot
from slufst.grammar.phrase_classes import first_words, fst_from_arcs
from slufst.grammar.skeleton import FIRST_CALL, Skeleton
from slufst.grammar.syntax import Expansion, Rule, Series, Tag, references
from slufst.languages.normalise import NUMERAL_BREAK, phrase_words
from slufst.languages.word_classes import word_classes
from slufst.search.pattern_moves import CONTENT_WORD_COST, DROPPED_NEGATOR_COST, FUNCTION_WORD_COST

GROUP_COST = 1.5  # for each group but the first, so that a list continues its group rather than opening another
# Built-ins whose phrases can be cut into shorter valid phrases.
_DIVISIBLE = frozenset(map(Builtin, ("digits", "digit", "letter", "code", "phone")))
_FIXED_CONCEPT = re.compile(r"([^\s=]+)\s*=\s*(.*)", re.DOTALL)


def tag_mark(text: str) -> Mark | None:
    """The mark that a tag stands for in a pattern, or None if the tag is to be ignored."""
    if text.startswith("?"):
        return Mark("condition", text[1:])
    if not (fixed := _FIXED_CONCEPT.fullmatch(text)):
        return None
    if fixed[1] == "mode" and fixed[2] in ("+", "-"):
        return Mark("negate") if fixed[2] == "-" else None
    return Mark("concept", fixed[1], fixed[2])


def negated_items(expansion: Expansion) -> tuple[Series, Series] | None:
    """If `expansion` holds the tag `{mode=-}`, what stands before that and what after."""
    items = expansion.items if isinstance(expansion, Series) else ()
    for place in reversed(range(len(items))):
        if isinstance(tag := items[place], Tag) and tag_mark(tag.text) == Mark("negate"):
            return Series(items[:place]), Series(items[place + 1 :])
    return None


def compile_patterns(
    patterns: Sequence[Rule], slots: Mapping[Definition, Acceptor], links: Links, language: str
) -> Patterns:
    """Leaves the result's `slots` zeroed, for training to fill. With no pattern, this needs no pynini."""
    compiler = _PatternCompiler(links, language, slots)
    automaton, start = Automaton.from_arcs([], [], [], [], [np.inf]), 0
    flat = from_pynini(compiler.union(patterns)) if patterns else None
    words = tuple(symbol for symbol in compiler.labels if isinstance(symbol, str))
    marks = tuple(symbol for symbol in compiler.labels if isinstance(symbol, Mark))
    if flat is not None:
        numbers: dict[Hashable, int] = {symbol: number for number, symbol in enumerate((*words, *slots, *marks))}
        labels = np.array([numbers[symbol] for symbol in compiler.labels])[flat.ilabel]
        automaton, start = Automaton.from_arcs(flat.source, labels, flat.target, flat.cost, flat.finals), flat.start
    classes = word_classes(language)
    prices = dict.fromkeys(classes.function_words, FUNCTION_WORD_COST)
    prices |= dict.fromkeys(classes.negators, DROPPED_NEGATOR_COST)
    drop_costs = np.array([prices.get(word, CONTENT_WORD_COST) for word in words] + [CONTENT_WORD_COST] * len(slots))
    divisible = [not _DIVISIBLE.isdisjoint(links.reachable([slot])) for slot in slots]
    contexts = slot_contexts(automaton, start, len(words), _confusable(slots), divisible, len(marks))
    blank = np.zeros(len(slots), SLOT)
    return Patterns(words, blank, marks, automaton, start, drop_costs, contexts, _member_concepts(patterns, links))


def _confusable(slots: Mapping[Definition, Acceptor]) -> list[bool]:
    """Whether each slot may open with the same word as another concept. An empty list is assumed to."""
    openings = [first_words(phrases) - {NUMERAL_BREAK} for phrases in slots.values()]
    users = Counter(word for _, word in {(slot.name, word) for slot, own in zip(slots, openings) for word in own})
    return [not own or any(users[word] > 1 for word in own) for own in openings]


def _member_concepts(patterns: Sequence[Rule], links: Links) -> dict[str, tuple[str, ...]]:
    """The concepts that each intent may hold at any depth, and that each group may have as children."""
    holds: dict[str, dict[str, None]] = {}
    for rule in links.reachable(patterns, stop_at=is_slot):
        if isinstance(rule, Rule) and (rule.intent or rule.group):
            key = f"{GROUP_PREFIX}{rule.group}" if rule.group else f"{INTENT_PREFIX}{rule.intent}"
            inside = links.reachable([rule], stop_at=_is_part if rule.group else is_slot)
            holds.setdefault(key, {}).update({reported_name(each.name): None for each in inside if is_slot(each)})
    return {key: tuple(names) for key, names in holds.items()}


def _is_part(definition: Definition) -> bool:
    """Whether a group has `definition` as one child."""
    return is_slot(definition) or (isinstance(definition, Rule) and definition.group is not None)


class _PatternCompiler:
    """Compiles each rule once, to a minimal acceptor. `labels` numbers words, slots and marks as they are met."""

    def __init__(self, links: Links, language: str, slots: Iterable[Definition]) -> None:
        self.links, self.language = links, language
        self.lexicons = {slot.name: slot for slot in slots if isinstance(slot, Lexicon)}
        self.labels: dict[Hashable, int] = {word: label for label, word in enumerate(RESERVED_WORDS)}
        self._fsts: dict[Definition, Any] = {}

    def label(self, symbol: Hashable) -> int:
        return self.labels.setdefault(symbol, len(self.labels))

    def union(self, patterns: Sequence[Rule]) -> Any:
        """Patterns share suffixes but no prefixes, so that none changes the size or the costs of another."""
        pynini, needed = require("pynini"), set(self.links.reachable(patterns, stop_at=is_slot))
        for group in self.links.groups:
            if rules := [rule for rule in group if rule in needed and not is_slot(rule)]:
                self._compile(rules)
        arcs, calls = [], []
        for number, pattern in enumerate(patterns):
            if self._fsts[pattern].num_states() == 0:
                raise GrammarError(f"<{pattern.name}> gives no sentence", pattern.path, pattern.line)
            mark = self.label(Mark("pattern", pattern.intent or "", f"{pattern.path.name}:{pattern.line}"))
            grouped = any(getattr(each, "group", None) for each in self.links.reachable([pattern], stop_at=is_slot))
            call, middle = FIRST_CALL + number, number + 2
            arcs += [(0, mark, mark, -GROUP_COST * grouped, middle), (middle, call, call, 0.0, 1)]
            calls.append((call, self._fsts[pattern]))
        joined = pynini.replace([(FIRST_CALL - 1, fst_from_arcs(arcs, 0, [1])), *calls], epsilon_on_replace=True)
        return joined.rmepsilon().minimize(allow_nondet=True)

    def _compile(self, rules: Sequence[Rule]) -> None:
        skeleton = _PatternSkeleton(self, rules)
        for rule in rules:
            if skeleton.recurs and rule.group:
                cause = f"<{rule.name}> holds itself; to repeat a group, use * or +"
                raise GrammarError(cause, rule.path, rule.line)
            try:
                fst = skeleton.expand(rule, self._fsts.__getitem__)
            except TooLargeError as error:
                raise error.about(rule.name, rule.path, rule.line) from None
            try:
                self._fsts[rule] = determinise(fst, exact=True)
            except TooLargeError:  # the search takes an ambiguous automaton too
                self._fsts[rule] = shrink(fst)


class _PatternSkeleton(Skeleton):
    repeat_cost = 0.0

    def __init__(self, compiler: _PatternCompiler, rules: Sequence[Rule]) -> None:
        self._compiler = compiler
        super().__init__(compiler.links, rules)

    def _costs(self, probabilities: Sequence[float]) -> list[float]:
        """The likeliest alternative is free, so that a pattern does not pay for having many wordings."""
        likeliest = max(probabilities, default=1.0)
        return [math.log(likeliest / probability) for probability in probabilities]

    def _add_rule(self, state: int) -> int:
        if (group := self._rule.group) is None:
            return super()._add_rule(state)
        state = self._read(Mark("open", group), self._arc(state, cost=GROUP_COST))
        return self._read(Mark("close"), super()._add_rule(state))

    def _add(self, expansion: Expansion, state: int, closing: tuple[Expansion, ...]) -> int:
        if (parts := negated_items(expansion)) is None:
            return super()._add(expansion, state, closing)
        if any(self._links.target(self._rule, each) in self._starts for each, _ in references(parts[0])):
            cause = f"in <{self._rule.name}>, {{mode=-}} follows a recursive use; to repeat something, use * or +"
            raise GrammarError(cause, self._rule.path, self._rule.line)
        state = self._read(Mark("affirm"), self._add(parts[0], self._read(Mark("negate"), state), ()))
        return self._add(parts[1], state, closing)

    def _add_token(self, text: str, state: int) -> int:
        for word in phrase_words(text, self._compiler.language):
            state = state if word == NUMERAL_BREAK else self._read(word, state)
        return state

    def _add_tag(self, text: str, state: int) -> int:
        return state if (mark := tag_mark(text)) is None else self._read(mark, state)

    def _add_use(self, used: Definition, state: int) -> int:
        if not is_slot(used):
            return self._add_call(used, state)
        end = self._read(used, state)
        if (lexicon := self._compiler.lexicons.get(used.name, used)) is not used:  # they are one concept
            self._arc(self._read(lexicon, state), end)
        return end

    def _read(self, symbol: Hashable, state: int) -> int:
        label = self._compiler.label(symbol)
        return self._arc(state, label=label, output=label)
