"""Lists of phrases, from files or given at run time."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from slufst.concepts.trie import build_trie
from slufst.corpus.normalise import HESITATIONS, is_hesitation, normalise
from slufst.errors import GrammarError, UsageError
from slufst.files import StrPath, read_text
from slufst.ngram.acceptor import Acceptor

Items: TypeAlias = Iterable[str | Sequence[Any]] | Mapping[str, Any]

MAX_PHRASE_WORDS = 100
_COLUMNS = ("phrase", "value", "weight")
_HEADINGS = {
    "phrase": "phrase expression spoken synonym synonyme alias text texte term terme word mot entry name nom",
    "value": "value valeur canonical code id",
    "weight": "weight poids count frequency frequence probability",
}
_COLUMN_OF = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_PREAMBLE_ROWS = 5
_COMMENT = re.compile(r"^(?:#(?=\s|$)|sep=).*$", re.MULTILINE)
_GROUPED = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")


class Entry(NamedTuple):
    pieces: tuple[str, ...]
    value: str
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Lexicon:
    name: str
    entries: tuple[Entry, ...]

    def acceptor(self) -> Acceptor:
        return build_trie([entry.pieces for entry in self.entries], [entry.weight for entry in self.entries])


def phrase_pieces(phrase: str, language: str) -> tuple[str, ...]:
    """The pieces by which the search matches `phrase`: its hesitations are left out, as they are in the input."""
    if phrase.isascii() and phrase.replace(" ", "").isalpha():
        words = phrase.lower().split()
        if HESITATIONS.isdisjoint(words):
            return tuple(words)
    return tuple(word for word in normalise(phrase.split(), language)[0] if not is_hesitation(word))


def make_entries(items: Items, language: str) -> tuple[Entry, ...]:
    """Entries from phrases, (phrase, value) pairs, (phrase, value, weight) triples, or a mapping of phrase to value."""
    if isinstance(items, str | bytes):
        raise UsageError(f"entries must be a list of phrases, such as [{items!r}]")
    entries = []
    for item in items.items() if isinstance(items, Mapping) else items:
        fields = (item,) if isinstance(item, str) else item
        if not isinstance(fields, tuple | list) or not 1 <= len(fields) <= 3 or not isinstance(fields[0], str):
            raise UsageError(f"entry {item!r} is not a phrase, (phrase, value) or (phrase, value, weight)")
        try:
            entries.append(_entry(language, *fields))
        except (TypeError, ValueError) as error:
            raise UsageError(f"entry {item!r}: {error}") from error
    return tuple(entries)


def read_lexicon(path: StrPath, language: str) -> Lexicon:
    """Read rows of `phrase`, optional `value` and optional `weight`. The list is named after the file."""
    path = Path(path)
    rows = _rows(_COMMENT.sub("", read_text(path)), path)
    start, columns = _header([cells for _, cells in rows[:_PREAMBLE_ROWS]], path)
    width = len(rows[start - 1][1]) if start else 0
    header = rows[start - 1][1] if start else None
    entries = []
    for line, cells in rows[start:]:
        if len(cells) > max(width, len(_COLUMNS)):
            raise GrammarError(
                f"{len(cells)} columns; name three of them phrase, value, weight in a header", path, line
            )
        phrase, value, weight = (cells[column] if 0 <= column < len(cells) else "" for column in columns)
        try:
            if cells != header:
                entries.append(_entry(language, phrase, value, _number(weight) if weight else None))
        except ValueError as error:
            raise GrammarError(str(error), path, line) from error
    if not entries:
        raise GrammarError("the lexicon has no entries", path)
    return Lexicon(path.stem, tuple(entries))


def _entry(language: str, phrase: str, value: Any = None, weight: Any = None) -> Entry:
    pieces = phrase_pieces(phrase, language)
    if not 0 < len(pieces) <= MAX_PHRASE_WORDS:
        raise ValueError(f"a phrase has 1 to {MAX_PHRASE_WORDS} words, but {phrase[:60]!r} has {len(pieces)}")
    weight = 1.0 if weight is None else float(weight)
    if not 1e-100 < weight < 1e100:
        raise ValueError(f"the weight {weight} is not a positive number between 1e-100 and 1e100")
    return Entry(pieces, " ".join(phrase.split()) if value is None or value == "" else str(value), weight)


def _number(text: str) -> float:
    if _GROUPED.fullmatch(text):
        raise ValueError(f"the weight {text} is ambiguous; write {text.replace(',', '')} or {text.replace(',', '.')}")
    try:
        return float("".join(text.split()).replace(",", "."))
    except ValueError:
        raise ValueError(f"the weight {text[:40]!r} is not a number; the columns are phrase, value, weight") from None


def _rows(text: str, path: Path) -> list[tuple[int, list[str]]]:
    """The line number and the cells of each row that is not blank, less its trailing empty cells."""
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
    return rows


def _delimiter(text: str, path: Path) -> str:
    """The mark that most lines hold outside quotes. A comma separates only in a .csv file, and loses a tie."""
    lines = re.sub(r'"[^"\n]*"', "", text).split("\n")
    marks = "\t;," if path.suffix.lower() == ".csv" else "\t;"
    return max(marks, key=lambda mark: sum(mark in line for line in lines))


def _header(rows: Sequence[Sequence[str]], path: Path) -> tuple[int, tuple[int, ...]]:
    """How many rows precede the entries, and the places of the phrase, the value and the weight (-1 for none)."""
    own_name = "".join(phrase_pieces(path.stem, "")[:3])
    own_headings = {own_name, own_name + "s", own_name.removesuffix("s"), own_name.removesuffix("y") + "ies"}
    for number, cells in enumerate(rows):
        headings = ["".join(phrase_pieces(cell, "")) for cell in cells]
        named = [_COLUMN_OF.get(heading.removesuffix("s")) for heading in headings]
        if len(cells) > 1 and len(set(named) - {None}) > 1 and "phrase" in named:
            return number + 1, tuple(named.index(column) if column in named else -1 for column in _COLUMNS)
        titled = headings[0] in own_headings and path.suffix.lower() != ".txt" and headings[0] not in headings[1:]
        opens = named[0] == "phrase" or titled
        if number == 0 and (len(cells) > 1 or all(len(row) == 1 for row in rows)):
            if named[1:2] == ["weight"]:
                return 1, (0, -1, 1)
            if opens or named[1:2] == ["value"] or named[2:3] == ["weight"]:
                return 1, (0, 1, 2)
        if len(cells) > 1:  # only one-cell rows, such as a title, may stand above a header
            break
    return 0, (0, 1, 2)
