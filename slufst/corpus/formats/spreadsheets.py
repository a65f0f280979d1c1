"""CSV and TSV files with an utterance a row."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from slufst._plumbing.delimited import PREAMBLE_ROWS, Row, delimited_rows, delimiter_counts, name_columns
from slufst._plumbing.source import Source, check_text, composed, file_id, warn_unread
from slufst.corpus.formats.markup import words_and_concepts
from slufst.corpus.formats.records import parse_expect, parse_now
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError

# The headings of each column that is read, less case and punctuation. Among several, the column's own name wins.
_HEADINGS = {
    "text": "text texte transcript transcription sentence phrase words query message hypothesis hyp reference ref",
    "id": "id uttid utteranceid sentenceid key",
    "intent": "intent intention label",
    "expect": "expect",
    "now": "now",
    "audio": "audio path file filename wav wavfilename audiofilepath",
}
_COLUMN_OF = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_TEXT_OR_ID = ("utterance", "utt")
_SUFFIX = re.compile(r"\.[ct]sv(\.gz)?$", re.IGNORECASE)
_ID = re.compile(r"\S*\d\S*")
_REMEDY = "put a header such as id,text above it, or give --format text"


def is_spreadsheet(head: str, path: str) -> bool:
    """By its name, by a header, or by tabs that split every line into as many cells."""
    lines = _first_lines(head)
    if _SUFFIX.search(path) or not lines:
        return bool(lines)
    for delimiter in filter(head.__contains__, "\t;,"):
        rows = [line.split(delimiter) for line in lines]
        known = [sum(_heading(cell) in (*_COLUMN_OF, *_TEXT_OR_ID) for cell in cells) for cells in rows]
        is_even = len(rows) > 1 and len(rows[0]) == len(rows[1]) and f"{delimiter} " not in lines[0]
        if any(count > 1 for count in known[:PREAMBLE_ROWS]) or (known[0] and len(rows[0]) > 1 and is_even):
            return True
    rows = [line.strip().split("\t") for line in lines]
    has_ids = all(_ID.fullmatch(cells[0]) for cells in rows)
    has_sentences = any(" " in cell for cells in rows for cell in cells)
    return len({*map(len, rows)}) == 1 and len(rows[0]) > 1 and has_sentences and (len(rows) > 1 or has_ids)


def read_spreadsheet(source: Source) -> Iterator[Utterance | InputError]:
    """Each row's utterance, or its error. With no header there is one column, or one of ids and one of text."""
    lines = _first_lines(source.head())
    delimiter, header = _find_header(lines)
    rows = delimited_rows((text for _, text in source.lines(stripped=False)), delimiter)
    if header is None:
        if (first := next(rows, None)) is None:
            return
        rows, header = itertools.chain([first], rows), _implied_header(first)
    else:
        header = next((cells for _, cells in rows if _holds_text(cells)), header)
    columns = _columns(header, source.path)
    for line, cells in rows:
        try:
            if len(cells) > len(header):
                raise InputError(f"the row has {len(cells)} cells and not {len(header)}; put quotes around its text")
            if cells != header or not _holds_text(cells):  # joined exports repeat the header
                yield _utterance({name: cells[at] for name, at in columns.items() if at < len(cells)}, source.path)
        except InputError as error:
            yield InputError(error.cause, line=line)


def _first_lines(head: str) -> list[str]:
    return [line for line in head.splitlines()[:50] if line.strip("\t;, ")][:10]


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _holds_text(cells: Sequence[str]) -> bool:
    return any(_COLUMN_OF.get(heading) == "text" or heading in _TEXT_OR_ID for heading in map(_heading, cells))


def _find_header(lines: list[str]) -> tuple[str, list[str] | None]:
    """The delimiter, and the first row that has a heading for the text."""
    counts, _ = delimiter_counts("\n".join(lines))
    delimiter = max(counts, key=counts.__getitem__)
    for rank, line in enumerate(lines[:PREAMBLE_ROWS]):
        for mark in sorted(counts, key=lambda mark: (mark not in line, -counts[mark])):
            if _holds_text(cells := line.split(mark)) and (len(cells) > 1 or not rank):
                return mark, cells
    return delimiter, None


def _implied_header(first: Row) -> list[str]:
    line, cells = first
    if len(cells) == 1:
        return ["text"]
    if len(cells) == 2 and _ID.fullmatch(cells[0]):
        return ["id", "text"]
    raise InputError(f"it is unclear which of the columns {name_columns(cells)} is the text; {_REMEDY}", line=line)


def _columns(header: list[str], path: str) -> dict[str, int]:
    """The place of each column that is read."""
    headings = [_heading(cell) for cell in header]
    roles = [_COLUMN_OF.get(heading) for heading in headings]
    spare = "id" if "text" in roles else "text"
    roles = [spare if heading in _TEXT_OR_ID else role for heading, role in zip(headings, roles)]
    columns = {}
    for column in _HEADINGS:
        places = [headings.index(column)] if column in headings else [i for i, r in enumerate(roles) if r == column]
        if column == "text" and len(places) != 1:
            raise InputError(f'it is unclear which of the columns {name_columns(header)} to read; call one "text"')
        if places:
            columns[column] = places[0]
    if unread := name_columns(cell for place, cell in enumerate(header) if place not in columns.values()):
        warn_unread(f"these columns are not read: {unread}", path)
    return columns


def _utterance(row: dict[str, str], path: str) -> Utterance:
    check_text("".join(row.values()))
    audio = row.get("audio", "")
    return Utterance(
        re.sub(r"^(\d+)\.0$", r"\1", row.get("id", "")) or file_id(audio),  # data frames export 12 as 12.0
        *words_and_concepts(row.get("text", "")),
        intent=composed(row.get("intent", "")) or None,
        audio=str(Path(path).parent / audio) if audio else None,
        expect=parse_expect(row.get("expect")),
        now=parse_now(row.get("now")),
    )
