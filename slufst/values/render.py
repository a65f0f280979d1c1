"""From a string of output symbols to values."""

import itertools
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from slufst.values.canonical import finish, parse
from slufst.values.symbols import CLOSE, MODES, OPEN_RULE, OPEN_TEXT, opening
from slufst.values.transducer import Paths

MAX_READINGS = 16
_SPELLED = frozenset({"letter", "digit", "code"})  # built-ins that join their like with no space
_RELATIVE = frozenset({opening("date"), opening("period"), opening("time")})


class Candidate(NamedTuple):
    """A value with its cost, a negative natural log. `source` is "" where the path alone does not tell it."""

    text: str
    parsed: Any
    mode: str
    cost: float
    source: str = ""


class _Tag(NamedTuple):
    text: str
    typed: tuple[Any, ...] = ()
    cost: float = 0.0
    kind: str = ""  # the built-in that wrote it


def render(paths: Paths, now: datetime) -> list[Candidate]:
    """The values of `paths`: their tags joined by spaces, else their words. The last mode on a path holds.

    `parsed` is the typed value of the built-in on the path, or a tuple if there are several.
    """
    candidates = []
    for symbols, cost in paths.items():
        mode = next((MODES[symbol] for symbol in reversed(symbols) if symbol in MODES), "+")
        source = "built-in" if any(map(_opens_builtin, symbols)) else ""
        for text, typed, extra, _ in _rule(iter(symbols), now):
            parsed = typed[0] if len(typed) == 1 else typed or None
            candidates.append(Candidate(text, parsed, mode, cost + extra, source))
    return candidates


def depends_on_now(paths: Paths) -> bool:
    return any(not _RELATIVE.isdisjoint(symbols) for symbols in paths)


def fields_written(symbols: Sequence[str]) -> frozenset[str]:
    """The names of the fields that the built-ins on a path wrote."""
    written = "".join(symbol[1:] for symbol in symbols if symbol[0] == "+")
    return frozenset(re.findall(r":(\w+) ", written))


def _opens_builtin(symbol: str) -> bool:
    return symbol[0] == "<" and symbol not in (OPEN_RULE, OPEN_TEXT, CLOSE)


def _rule(symbols: Iterator[str], now: datetime) -> list[_Tag]:
    """The readings of the symbols up to the end of the present rule."""
    words: list[str] = []
    tags: list[list[_Tag]] = []
    for symbol in symbols:
        if symbol == CLOSE:
            break
        if symbol == OPEN_RULE:
            tags.append(_rule(symbols, now))
        elif symbol[0] == "<":
            written = "".join([fragment[1:] for fragment in itertools.takewhile(CLOSE.__ne__, symbols)])
            tags.append(_builtin(symbol[1:-1], written, now))
        elif symbol[0] != "{":
            words.append(symbol.removeprefix("\\"))
        elif symbol not in MODES:
            tags.append([_Tag(symbol[1:-1])])
    if len(tags) <= 1:
        return tags[0] if tags else [_Tag(" ".join(words))]
    return [_joined(row) for row in itertools.islice(itertools.product(*tags), MAX_READINGS)]


def _joined(row: Sequence[_Tag]) -> _Tag:
    """Tags joined by spaces, except within a code: letters and digits, with any figures or capitals beside them."""
    parts: list[_Tag] = []
    for _, group in itertools.groupby((tag for tag in row if tag.text), _may_be_in_code):
        tags = list(group)
        if any(tag.kind in _SPELLED for tag in tags):
            code = "".join(tag.text for tag in tags)
            tags = [_Tag(code, (code,), kind="code")]
        parts += tags
    typed = tuple(value for part in parts for value in part.typed)
    kind = parts[0].kind if len(parts) == 1 else ""
    return _Tag(" ".join(part.text for part in parts), typed, sum(tag.cost for tag in row), kind)


def _may_be_in_code(tag: _Tag) -> bool:
    return tag.kind in (*_SPELLED, "digits") or (not tag.kind and " " not in tag.text and tag.text == tag.text.upper())


def _builtin(name: str, written: str, now: datetime) -> list[_Tag]:
    try:
        readings = finish(name, written, now)
    except ValueError, LookupError, ArithmeticError:  # past the calendar's end, or not what the built-in writes
        return []
    return [_Tag(text, () if (typed := parse(name, text)) is None else (typed,), cost, name) for text, cost in readings]
