"""Lists of phrases, from files or given at run time."""

import contextlib
import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from slufst._plumbing.files import StrPath, read_text
from slufst.errors import GrammarError, UsageError
from slufst.fst.acceptor import Acceptor
from slufst.fst.trie import build_trie
from slufst.languages.normalise import phrase_words

type Items = Iterable[str | Sequence[Any] | Mapping[str, Any]] | Mapping[str, Any]

MAX_PHRASE_WORDS = 100
_COLUMNS = ("phrase", "value", "weight")
_ENTRY_KEYS = (*_COLUMNS, "context")
_HEADINGS = {
    "phrase": "phrase expression spoken synonym synonyme alias text texte term terme word mot entry name nom",
    "value": "value valeur canonical code id",
    "weight": "weight poids count frequency frequence probability",
}
_COLUMN_OF = {
    heading.removesuffix("s"): column for column, headings in _HEADINGS.items() for heading in headings.split()
}
_SURE_HEADINGS = frozenset({"phrase", "name", "nom", "value", "valeur", "weight"})  # "text" or "ID" may be data
_PREAMBLE_ROWS = 5
_COMMENT = re.compile(r"^(?:#(?=\s|$)|sep=).*$", re.MULTILINE)
_TOTAL = re.compile(r"(?:grand )?(?:totals?|totaux|sum|somme)\b", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")


class Entry(NamedTuple):
    """One phrase as normalised words. `context` has (key, value) pairs that a template may require of it."""

    pieces: tuple[str, ...]
    value: str
    weight: float = 1.0
    context: tuple[tuple[str, Any], ...] = ()


@dataclass(frozen=True, eq=False)
class Lexicon:
    name: str
    entries: tuple[Entry, ...]

    def acceptor(self) -> Acceptor:
        return build_trie([entry.pieces for entry in self.entries], [entry.weight for entry in self.entries])


def make_entries(items: Items, language: str) -> tuple[Entry, ...]:
    """Entries from a mapping of phrase to value, or from phrases, (phrase, value[, weight]) tuples and dicts."""
    if isinstance(items, str | bytes):
        raise UsageError(f"entries must be a list of phrases, such as [{items!r}]")
    entries = []
    for item in items.items() if isinstance(items, Mapping) else items:
        try:
            entries.append(_entry(language, item) if isinstance(item, str) else _entry(language, *_fields(item)))
        except (TypeError, ValueError) as error:
            raise UsageError(f"entry {item!r}: {error}") from error
    return tuple(entries)


def _fields(item: Any) -> Sequence[Any]:
    if isinstance(item, tuple | list) and 1 <= len(item) <= 3 and isinstance(item[0], str):
        return item
    if isinstance(item, Mapping) and isinstance(item.get("phrase"), str) and item.keys() <= set(_ENTRY_KEYS):
        return [item.get(key) for key in _ENTRY_KEYS]
    raise ValueError(
        f"expected a phrase, (phrase, value), (phrase, value, weight) or a dict of {', '.join(_ENTRY_KEYS)}"
    )


def read_lexicon(path: StrPath, language: str) -> Lexicon:
    """Read rows of `phrase`, optional `value` and optional `weight`. The list is named after the file."""
    path = Path(path)
    rows = _rows(_COMMENT.sub("", read_text(path)), path)
    start, columns = _header([cells for _, cells in rows[:_PREAMBLE_ROWS]], path)
    header = rows[start - 1][1] if start else []
    if not start:
        _refuse_title(rows, path)
    if _is_total([cells for _, cells in rows[start:]]):
        rows.pop()
    entries = []
    for line, cells in rows[start:]:
        if len(cells) > max(len(header), len(_COLUMNS)):
            raise GrammarError(
                f"{len(cells)} columns; name three of them phrase, value, weight in a header", path, line
            )
        phrase, value, weight = (cells[column] if 0 <= column < len(cells) else "" for column in columns)
        try:
            if cells != header:  # joined exports repeat it
                entries.append(_entry(language, phrase, value, _number(weight) if weight else None))
        except ValueError as error:
            raise GrammarError(str(error), path, line) from error
    if not entries:
        raise GrammarError("the lexicon has no entries", path)
    return Lexicon(path.stem, tuple(entries))


def _entry(language: str, phrase: str, value: Any = None, weight: Any = None, context: Any = None) -> Entry:
    words = phrase_words(phrase, language)
    if not 0 < len(words) <= MAX_PHRASE_WORDS:
        raise ValueError(f"a phrase has 1 to {MAX_PHRASE_WORDS} words, but {phrase[:60]!r} has {len(words)}")
    weight = 1.0 if weight is None else float(weight)
    if not 1e-100 < weight < 1e100:
        raise ValueError(f"the weight {weight} is not a positive number between 1e-100 and 1e100")
    if context is not None and not isinstance(context, Mapping):
        raise ValueError("its context is a dict, such as {'domain': 'light'}")
    value = " ".join(phrase.split()) if value is None or value == "" else str(value)
    return Entry(words, value, weight, tuple(context.items()) if context else ())


def _number(text: str) -> float:
    if _GROUPED.fullmatch(text):
        raise ValueError(f"the weight {text} is ambiguous; write {text.replace(',', '')} or {text.replace(',', '.')}")
    try:
        return float("".join(text.split()).replace(",", "."))
    except ValueError:
        raise ValueError(f"the weight {text[:40]!r} is not a number; the columns are phrase, value, weight") from None


def _rows(text: str, path: Path) -> list[tuple[int, list[str]]]:
    """The line number and the cells of each row that is not blank, less the empty cells around the table."""
    reader = csv.reader(io.StringIO(text), delimiter=_delimiter(text, path), skipinitialspace=True)
    rows, line = [], 1
    try:
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if reader.line_num > line and any(cell.count("\n") > 1 or cell.endswith("\n") for cell in row):
                raise csv.Error("a quotation mark is not closed")
            if cells:
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise GrammarError(str(error), path, line) from error
    margin = min((next(place for place, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    return [(line, cells[margin:]) for line, cells in rows]


def _delimiter(text: str, path: Path) -> str:
    """The mark that most lines hold outside quotes. A comma separates only in a .csv file, and loses a tie."""
    lines, suffix = [line for line in re.sub(r'"[^"\n]*"', "", text).split("\n") if line.strip()], path.suffix.lower()
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;,"}
    if suffix == ".tsv" and counts["\t"] == counts[";"] == 0 and counts[","] == len(lines) > 1:
        raise GrammarError("has commas and no tabs; name it .csv, or .txt if the commas are part of the phrases", path)
    return max("\t;," if suffix == ".csv" else "\t;", key=counts.__getitem__)


def _header(rows: Sequence[Sequence[str]], path: Path) -> tuple[int, tuple[int, ...]]:
    """How many rows precede the entries, and the places of the phrase, the value and the weight (-1 for none)."""
    for number, cells in enumerate(rows):
        headings = [_singular(cell) for cell in cells]
        named = [_COLUMN_OF.get(heading) for heading in headings]
        if "phrase" in named and len(set(named) - {None}) > 1:
            return number + 1, tuple(named.index(column) if column in named else -1 for column in _COLUMNS)
        is_titled = headings[0] == _singular(path.stem) and headings[0] not in headings[1:]
        is_header = (is_titled and path.suffix.lower() != ".txt") or not _SURE_HEADINGS.isdisjoint(headings)
        if (is_header or "weight" in named[2:]) and (len(cells) > 1 or all(len(row) == 1 for row in rows)):
            return number + 1, (0, -1, 1) if named[1:2] == ["weight"] else (0, 1, 2)
        if len(cells) > 1 or all(len(row) == 1 for row in rows):  # only a title, of one cell, may stand above a header
            break
    return 0, (0, 1, 2)


def _refuse_title(rows: Sequence[tuple[int, Sequence[str]]], path: Path) -> None:
    """One cell set apart above a table with no header may be its title, or a phrase that has no value."""
    if len(rows) < 3 or len(rows[0][1]) > 1 or any(len(cells) == 1 for _, cells in rows[1:]):
        return
    (line, (title,)), first, last = rows[0], rows[1][0], rows[-1][0]
    if first > line + 1 and last - first == len(rows) - 2:
        cause = f"{title[:60]!r} may be a title or a phrase; put a header such as phrase,value after or before it"
        raise GrammarError(cause, path, line)


def _is_total(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the last row is labelled as a total and counts or sums the others: "Total" alone may be a brand."""
    if len(rows) < 2 or not _TOTAL.match(rows[-1][0]):
        return False
    *above, last = rows
    for column, cell in enumerate(last[1:], 1):
        with contextlib.suppress(ValueError):
            if (total := _number(cell)) == len(above):
                return True
            terms = [_number(cells[column]) for cells in above if column < len(cells) and cells[column]]
            if math.isclose(total, sum(terms), rel_tol=0.01):
                return True
    return False


def _singular(heading: str) -> str:
    return re.sub("ies$", "y", "".join(phrase_words(heading, ""))).removesuffix("s")
