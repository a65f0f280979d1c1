"""The table in a lexicon file: which rows are entries, and which columns hold the phrase, the value and the weight."""

import contextlib
import io
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from slufst._plumbing.delimited import PREAMBLE_ROWS, Row, delimited_rows, delimiter_counts, name_columns
from slufst._plumbing.source import at_line, warn_unread
from slufst.errors import InputError
from slufst.languages.normalise import phrase_words

COLUMNS = ("phrase", "value", "weight")

# Headings in English and French, in the singular and without accents.
_HEADINGS = {
    "phrase": "phrase expression spoken synonym synonyme alia text texte term terme word mot entry name nom label",
    "value": "value valeur canonical code id identifiant key sku",
    "weight": "weight poid count frequency frequence probability",
}
_COLUMN_OF = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_SURE_HEADINGS = frozenset({"phrase", "name", "nom", "value", "valeur", "weight"})  # "text" or "ID" may be data
# Other words that head columns. A first row that has only such words is a header, whose meaning is unclear.
_OTHER_WORDS = (
    "addres adresse age amount category categorie city cost country date department description email firstname item "
    "lastname note number numero pay phone prenom price prix product produit quantity region size state surname "
    "telephone title titre type ville"
)
_OTHER_HEADINGS = frozenset(_OTHER_WORDS.split())
_COMMENT = re.compile(r"^(?:#(?=[ \t]++[^\t\n]|[ \t]*$)(?!\t)|sep=).*$", re.MULTILINE)
_TOTAL = re.compile(r"(?:grand )?(?:totals?|totaux|sum|somme)\b", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_CONTEXT = re.compile(r"context\.(?P<key>\S+)|domain|device_class", re.IGNORECASE)  # the last two are Home Assistant's
_ID = re.compile(r"[A-Za-z]{0,4}[-_]?\d+|[0-9a-f-]{16,}")


def table_entries(text: str, path: Path) -> Iterator[tuple[int, str, str, float | None, dict[str, str]]]:
    """The line, phrase, value, weight and context of each entry."""
    rows = _rows(_COMMENT.sub("", text), path)
    start = _entries_start(rows, path)
    header = rows[start - 1][1] if start else []
    if _is_total([cells for _, cells in rows[start:]]):
        rows.pop()
    keys = {
        at: found["key"] or found[0].lower() for at, cell in enumerate(header) if (found := _CONTEXT.fullmatch(cell))
    }
    named = ["" if at in keys and at else cell for at, cell in enumerate(header)]
    with at_line(rows[max(start - 1, 0)][0] if rows else None):
        columns = _named_columns(named, rows[start:], path) if start else _usual_columns(rows)
    has_decimal_commas = any("," in cells[columns[2]] for _, cells in rows[start:] if 0 <= columns[2] < len(cells))
    for line, cells in rows[start:]:
        if len(cells) > max(len(header), len(COLUMNS)):
            raise InputError(f"{len(cells)} columns; name three of them phrase, value, weight in a header", line=line)
        phrase, value, weight = (cells[column] if 0 <= column < len(cells) else "" for column in columns)
        try:
            if header and len(cells) > len(header) and len(cells) - 1 not in columns:
                raise ValueError(f"the cell {cells[-1][:40]!r} is under no heading")
            if has_decimal_commas and _GROUPED.fullmatch(weight.replace(".", ",")) and "." in weight:
                raise ValueError(f"the weight {weight} is ambiguous beside decimal commas; leave out the point")
            if cells != header:  # joined exports repeat it
                context = {
                    key: cells[at] for at, key in keys.items() if at < len(cells) and cells[at] and at not in columns
                }
                yield line, phrase, value, _number(weight) if weight else None, context
        except ValueError as error:
            raise InputError(str(error), line=line) from error


def _rows(text: str, path: Path) -> list[Row]:
    """The rows, less the empty columns to the left of the table."""
    rows = list(delimited_rows(io.StringIO(text), _delimiter(text, path.suffix.lower())))
    margin = min((next(place for place, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    return [(line, cells[margin:]) for line, cells in rows]


def _delimiter(text: str, suffix: str) -> str:
    """The mark that most lines hold. A comma loses a tie, and separates only in a .csv file or under a header."""
    counts, lines = delimiter_counts(text)
    if suffix != ".csv" and counts["\t"] == counts[";"] == 0 and counts[","]:
        first = text.lstrip().partition("\n")[0].split(",")
        if len(first) > 1 and all(_is_heading(cell) for cell in first if cell.strip()):
            return ","
        if suffix == ".tsv" and counts[","] == lines > 1:
            raise InputError("has commas and no tabs; name it .csv, or .txt if the commas are part of the phrases")
    return max("\t;," if suffix == ".csv" else "\t;", key=counts.__getitem__)


def _entries_start(rows: Sequence[Row], path: Path) -> int:
    """How many rows precede the entries: none, or a header and any title above it."""
    if all(len(cells) == 1 for _, cells in rows):
        return int(bool(rows) and _heads_list(rows, path))
    for rank, (_, cells) in enumerate(rows[:PREAMBLE_ROWS], 1):
        if len(cells) > 1:  # only a title, of one cell, may stand above a header
            if _is_header(cells, path):
                return rank
            break
    if len(rows[0][1]) == 1 and _heads_list([rows[0], *((line, cells[:1]) for line, cells in rows[1:20])], path):
        return 1
    _refuse_title(rows)
    return 0


def _heads_list(rows: Sequence[Row], path: Path) -> bool:
    """Whether the first row of a single column is its heading."""
    line, (first,) = rows[0]
    heading, is_sheet = _heading(first), path.suffix.lower() != ".txt"
    if heading == "phrase" or (is_sheet and heading == _heading(path.stem)):
        return True
    if _last_word(first) not in _SURE_HEADINGS:
        return False
    if sum(_is_heading(cells[0]) for _, cells in rows[1:20]) * 3 >= len(rows[1:20]):
        return False  # a list of the names of fields
    if not is_sheet:
        raise InputError(
            f"{first!r} may be a header or a phrase; put the line phrase in its place or above it", line=line
        )
    return True


def _is_header(cells: Sequence[str], path: Path) -> bool:
    filled = [cell for cell in cells if cell]
    headings = [_heading(cell) for cell in filled]
    is_titled = headings.count(_heading(path.stem)) == 1 and headings[0] == _heading(path.stem)
    return (
        (is_titled and path.suffix.lower() != ".txt")
        or not _SURE_HEADINGS.isdisjoint(headings)
        or (headings[0] == "id" or "weight" in map(_COLUMN_OF.get, headings[2:]))
        or (
            len(set(headings)) > 1
            and all(_is_heading(cell) or _heading(cell) == _heading(path.stem) for cell in filled)
        )
    )


def _named_columns(header: Sequence[str], body: Sequence[Row], path: Path) -> tuple[int, ...]:
    """The places of the phrase, the value and the weight, or -1. A column's own name wins over other words for it."""
    headings, own = [_heading(cell) for cell in header], _heading(path.stem)
    if len(header) == 1:
        return 0, *((1, 2) if headings == ["phrase"] else (-1, -1))
    roles = [_role(cell, own) for cell in header]
    is_usual = (headings[0] == own or roles[2:] == ["weight"]) and roles[1:] in ([None], [None, None], [None, "weight"])
    if (
        is_usual
        and header[1]
        and not _is_heading(header[1])
        and any(any(map(str.isalpha, "".join(cells[1:2]))) for _, cells in body)
    ):
        return 0, 1, 2 if "".join(header[2:]) or len(header) == 2 else -1  # such as city,airport in city.csv
    places = [
        [headings.index(column)]
        if column in headings
        else [place for place, role in enumerate(roles) if role == column]
        for column in COLUMNS
    ]
    unread = [cell for place, cell in enumerate(header) if cell and not any(place in found for found in places)]
    if len(places[0]) != 1 or max(map(len, places)) > 1 or (unread and not places[1] and "phrase" not in headings):
        remedy = 'call the one that is said "phrase", and any that it stands for "value"'
        raise InputError(f"it is unclear what the columns {name_columns(header)} mean; {remedy}")
    if unread:
        warn_unread(f"these columns are not read: {name_columns(unread)}", path)
    return tuple(found[0] if found else -1 for found in places)


def _role(cell: str, own_name: str) -> str | None:
    """Which of `COLUMNS` a heading stands for. In city.csv, "city" and "city name" are the phrase."""
    heading = _heading(cell)
    if heading in _COLUMN_OF or not heading:
        return _COLUMN_OF.get(heading)
    return "value" if _last_word(cell) in ("id", "code") else _COLUMN_OF.get(heading.removeprefix(own_name) or "name")


def _usual_columns(rows: Sequence[Row]) -> tuple[int, ...]:
    """With no header the phrase comes first, unless that column seems to hold ids."""
    body = [cells for _, cells in rows[1:]] or [[]]
    if all(len(cells) > 1 and _ID.fullmatch(cells[0]) and not _ID.fullmatch(cells[1]) for cells in body):
        remedy = "put a header such as value,phrase or phrase,value above them"
        raise InputError(f"the first of the columns {name_columns(rows[0][1])} may hold ids or phrases; {remedy}")
    return 0, 1, 2


def _refuse_title(rows: Sequence[Row]) -> None:
    """One cell set apart above a table with no header may be its title, or a phrase that has no value."""
    if len(rows) < 3 or len(rows[0][1]) > 1 or any(len(cells) == 1 for _, cells in rows[1:]):
        return
    (line, (title,)), first, last = rows[0], rows[1][0], rows[-1][0]
    if first > line + 1 and last - first == len(rows) - 2:
        cause = f"{title[:60]!r} may be a title or a phrase; put a header such as phrase,value after or before it"
        raise InputError(cause, line=line)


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


def _number(text: str) -> float:
    if _GROUPED.fullmatch(text):
        raise ValueError(f"the weight {text} is ambiguous; write {text.replace(',', '')} or {text.replace(',', '.')}")
    try:
        return float("".join(text.split()).replace(",", "."))
    except ValueError:
        raise ValueError(f"the weight {text[:40]!r} is not a number; the columns are phrase, value, weight") from None


def _heading(cell: str) -> str:
    """A cell in lower case and in the singular, without accents or spaces."""
    return re.sub("ies$", "y", "".join(phrase_words(cell[:100], ""))).removesuffix("s")


def _last_word(cell: str) -> str:
    return _heading(re.split(r"[\s_]+", cell.strip())[-1])


def _is_heading(cell: str) -> bool:
    return any(word in _COLUMN_OF or word in _OTHER_HEADINGS for word in (_heading(cell), _last_word(cell)))
