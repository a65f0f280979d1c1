"""The rows of a CSV or TSV file, as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator

from slufst.errors import InputError

type Row = tuple[int, list[str]]  # the line on which it starts, and its cells

PREAMBLE_ROWS = 5  # a header is sought this far down, since a title may stand above it


def delimiter_counts(text: str) -> tuple[dict[str, int], int]:
    """For a tab, a semicolon and a comma, how many lines hold it outside quotes; and how many lines are not blank."""
    lines = [line for line in re.sub(r'"[^"\n]*"', "", text).split("\n") if line.strip()]
    return {mark: sum(mark in line for line in lines) for mark in "\t;,"}, len(lines)


def delimited_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """Each row that is not blank, with its spaces tidied and without empty cells at its end."""
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for row in reader:
            if any(cell.endswith("\n") or cell.count("\n") > 1 for cell in row):
                raise csv.Error("a quotation mark is not closed")
            cells = [" ".join(cell.split()) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (len(cells) == 1 and cells[0].startswith("```")):  # a fence, pasted from Markdown
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(str(error), line=line) from error


def name_columns(cells: Iterable[str]) -> str:
    """The cells of a row, for a message."""
    return ", ".join([repr(cell[:30]) for cell in cells if cell][:10])
