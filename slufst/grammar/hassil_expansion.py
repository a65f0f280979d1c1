"""From hassil's expressions, which match characters, to expansions over words.

A template may join its items inside a word, as in `light[s]`. So each item is read after an unfinished word, and
gives an expansion for each unfinished word that it can leave. A slot always ends a word: what a template joins to one
becomes a word of its own, and is noted as an affix, by which the decoder splits the input.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from slufst.errors import require
from slufst.grammar.hassil_files import EXTRA
from slufst.grammar.syntax import NULL, Choice, Expansion, Reference, Series, Token
from slufst.languages.cldr_words import stands_alone

MAX_PERMUTED = 8
MAX_JOINED_WORDS = 50_000  # of one template; Turkish, with its chains of suffixes, has a few thousand

_HYPHEN = re.compile(r"-(?![0-9])|_")


class TemplateError(Exception):
    """A template cannot be compiled. The caller turns this into a GrammarError with the file and line."""


class Slot(NamedTuple):
    """The concept that a list reference stands for."""

    reference: Reference
    is_text: bool


class Join(NamedTuple):
    """`text` as a template writes it between two slots, either of which may be missing."""

    before: Slot | None
    text: str
    after: Slot | None


class _Unfinished(NamedTuple):
    """The letters since the last word boundary, or since the `slot` that they follow."""

    text: str = ""
    slot: Slot | None = None


class _Edge(NamedTuple):
    """Whether an expression may match nothing, and whether it may open inside a word."""

    may_be_empty: bool
    may_join: bool


type _Paths = dict[_Unfinished, Expansion]
_BOUNDARY = _Unfinished()


def series(*items: Expansion) -> Expansion:
    flat = tuple(part for item in items for part in (item.items if isinstance(item, Series) else (item,)))
    return flat[0] if len(flat) == 1 else Series(flat)


def choice(items: Iterable[Expansion]) -> Expansion:
    flat = tuple(dict.fromkeys(part for item in items for part in (item.items if isinstance(item, Choice) else [item])))
    return flat[0] if len(flat) == 1 else Choice(flat, tuple(1 / len(flat) for _ in flat))


def parse_template(text: str | None) -> Any:
    """The expression that hassil parses from `text`. YAML gives None for a key or an item that was left blank."""
    hassil = require("hassil", EXTRA)
    if text is None or not text.strip():
        raise TemplateError("that is empty")
    try:
        return hassil.parse_sentence(text).expression
    except require("hassil.parser").ParseError, AssertionError, ValueError:
        raise TemplateError("its brackets do not pair up, or one pair is empty") from None


class Expander:
    """Expands the templates that see one set of `rules` and lists.

    `slot_of` gives the concept of a list reference, and `share` turns an expansion into a private rule.
    """

    def __init__(
        self, rules: Mapping[str, str | None], slot_of: Callable[[Any], Slot],
        share: Callable[[Expansion], Expansion], joins: set[Join],
    ) -> None:  # fmt: skip
        self._texts, self._slot_of, self._share, self._joins = rules, slot_of, share, joins
        self._nodes = require("hassil.expression", EXTRA)
        self._rules: dict[str, tuple[Any, _Edge] | None] = {}
        self._known: dict[tuple[str, _Unfinished, bool], _Paths] = {}

    def expand(self, template: str) -> Expansion:
        try:
            return self._read(parse_template(template), _BOUNDARY, False)[_BOUNDARY]
        except RecursionError:
            raise TemplateError("it is nested too deeply") from None

    def _read(self, node: Any, start: _Unfinished, joined: bool) -> _Paths:
        """The paths through `node` after `start`. Unless what follows may be `joined` to it, all end at a boundary."""
        if start != _BOUNDARY and not self._may_join([node], joined):
            word = self._finish(start)
            return {end: series(word, path) for end, path in self._read(node, _BOUNDARY, joined).items()}
        match node:
            case self._nodes.TextChunk():
                return self._read_text(node.text, start, joined)
            case self._nodes.ListReference():
                slot = self._slot_of(node)
                end = _Unfinished("", slot) if joined else _BOUNDARY
                return {end: series(self._finish(start, slot), slot.reference)}
            case self._nodes.RuleReference():
                return self._read_rule(node.rule_name, start, joined)
            case self._nodes.Alternative():
                return _merged(pair for item in node.items for pair in self._read(item, start, joined).items())
            case self._nodes.Permutation():
                return {_BOUNDARY: self._permuted(node.items)}
        return self._read_series(node.items, start, joined)

    def _read_text(self, text: str, start: _Unfinished, joined: bool) -> _Paths:
        first, *rest = _HYPHEN.sub(" ", text).split(" ")
        *words, last = start._replace(text=start.text + first), *map(_Unfinished, rest)
        if not joined or (last.text and stands_alone(last.text[-1])):
            words, last = [*words, last], _BOUNDARY
        return {last: series(*map(self._finish, words))}

    def _read_rule(self, name: str, start: _Unfinished, joined: bool) -> _Paths:
        if (key := (name, start, joined)) not in self._known:
            paths = self._read(self._rule(name)[0], start, joined)
            self._known[key] = {end: self._share(path) for end, path in paths.items()}
        return self._known[key]

    def _read_series(self, items: list[Any], start: _Unfinished, joined: bool) -> _Paths:
        settled: list[Expansion] = []
        paths: _Paths = {start: NULL}
        for place, item in enumerate(items):
            is_joined = self._may_join(items[place + 1 :], joined)
            if len(paths) == 1:
                settled += paths.values()
                paths = dict.fromkeys(paths, NULL)
            steps = [(path, self._read(item, end, is_joined)) for end, path in paths.items()]
            if sum(len(onward) for _, onward in steps) > MAX_JOINED_WORDS:
                raise TemplateError(f"its joins make more than {MAX_JOINED_WORDS:,} words")
            steps = [(self._share(path) if len(onward) > 1 else path, onward) for path, onward in steps]
            paths = _merged((end, series(path, step)) for path, onward in steps for end, step in onward.items())
        opening = self._share(series(*settled)) if len(paths) > 1 else series(*settled)
        return {end: series(opening, path) for end, path in paths.items()}

    def _permuted(self, nodes: list[Any]) -> Expansion:
        """Every order of the items, with one rule for each set of them that is still to come."""
        if len(nodes) > MAX_PERMUTED:
            raise TemplateError(f"a permutation has {len(nodes)} items, and at most {MAX_PERMUTED} are supported")
        items = [self._share(self._read(node, _BOUNDARY, False)[_BOUNDARY]) for node in nodes]
        orders: list[Expansion] = [NULL]
        for subset in range(1, 1 << len(items)):
            firsts = [place for place in range(len(items)) if subset >> place & 1]
            orders.append(self._share(choice(series(items[first], orders[subset ^ 1 << first]) for first in firsts)))
        return orders[-1]

    def _finish(self, word: _Unfinished, following: Slot | None = None) -> Expansion:
        if (word.text and (word.slot or following)) or (word.slot and following):
            self._joins.add(Join(word.slot, word.text, following))
        return Token(word.text) if word.text else NULL

    def _rule(self, name: str) -> tuple[Any, _Edge]:
        if name not in self._texts:
            raise TemplateError(f"the expansion rule <{name}> is not defined")
        if name not in self._rules:
            self._rules[name] = None
            try:
                node = parse_template(self._texts[name])
            except TemplateError as error:
                raise TemplateError(f"it uses <{name}>, and {error}") from None
            for used in _rule_names(node):
                self._rule(used)
            self._rules[name] = node, self._edge([node])
        if (found := self._rules[name]) is None:
            raise TemplateError(f"the expansion rule <{name}> uses itself")
        return found

    def _may_join(self, nodes: Iterable[Any], joined: bool) -> bool:
        edge = self._edge(nodes)
        return edge.may_join or (edge.may_be_empty and joined)

    def _edge(self, nodes: Iterable[Any]) -> _Edge:
        """The `_Edge` of `nodes` in sequence."""
        may_join = False
        for node in nodes:
            edge = self._node_edge(node)
            may_join |= edge.may_join
            if not edge.may_be_empty:
                return _Edge(False, may_join)
        return _Edge(True, may_join)

    def _node_edge(self, node: Any) -> _Edge:
        match node:
            case self._nodes.TextChunk():
                first = _HYPHEN.sub(" ", node.text)[:1]
                return _Edge(not first, first not in ("", " ") and not stands_alone(first))
            case self._nodes.ListReference():
                return _Edge(False, True)
            case self._nodes.RuleReference():
                return self._rule(node.rule_name)[1]
            case self._nodes.Alternative():
                return _Edge(*map(any, zip(*map(self._node_edge, node.items))))
            case self._nodes.Permutation():
                return _Edge(False, False)
        return self._edge(node.items)


def _rule_names(node: Any) -> Iterable[str]:
    if hasattr(node, "rule_name"):
        yield node.rule_name
    for item in getattr(node, "items", ()):
        yield from _rule_names(item)


def _merged(pairs: Iterable[tuple[_Unfinished, Expansion]]) -> _Paths:
    options = defaultdict(list)
    for end, path in pairs:
        options[end].append(path)
    return {end: choice(paths) for end, paths in options.items()}
