"""The byte-level parser for the node and link lines of HTK SLF."""

import numpy as np

from slufst._plumbing.arrays import Bytes, Floats, Ints
from slufst._plumbing.jit import lean_kernel
from slufst.lattice.formats.tokens import POINT, SPACE, WordIndex, ends_line, intern, number_at

# Rows of the table that `scan_body` fills. It has a column for each node, then one for each link.
WORD, TIME, START, END, ACOUSTIC, LANGUAGE, PRONUNCIATION, POSTERIOR, SUBLATTICE = range(9)
ROWS = 8
# Entries of `counts`. The last two have a bit for each row that some node, or some link, has a field for.
NODES, LINKS, NODE_FIELDS, LINK_FIELDS = range(4)
DONE, NEXT_HEADER, BAD_FIELD, BAD_NUMBER, BAD_NODE, TOO_MANY, NO_ENDS, UNSUPPORTED = range(8)

_HASH, _EQUALS, _BACKSLASH, _QUOTE, _APOSTROPHE, _TILDE, _NODE, _LINK = b"#=\\\"'~IJ"
_FIELD_NAMES = (
    {"W": WORD, "WORD": WORD, "t": TIME, "time": TIME, "L": SUBLATTICE},
    {"W": WORD, "WORD": WORD, "S": START, "START": START, "E": END, "END": END, "a": ACOUSTIC, "acoustic": ACOUSTIC}
    | {"l": LANGUAGE, "language": LANGUAGE, "r": PRONUNCIATION, "p": POSTERIOR},
)


def _field_rows() -> Ints:
    """A field's row by kind of line, length of name and first letter, which is as much as HTK itself looks at."""
    rows = np.full((2, 10, 256), -1, np.int8)
    for kind, names in enumerate(_FIELD_NAMES):
        for name, row in names.items():
            rows[kind, len(name), ord(name[0])] = row
    return rows


_FIELD_ROWS = _field_rows()


@lean_kernel
def scan_body(data: Bytes, at: int, nodes: int, table: Floats, words: WordIndex, counts: Ints) -> tuple[int, int]:
    """Read node and link lines from `at`. Return a status, and where the error is or the last such line ends.

    `data` must end with a line end, which stops every inner loop. A word is stored as its number in `words`.
    """
    finished = at
    while at < len(data):
        first = data[at]
        if first <= SPACE:
            at += 1
            continue
        if first == _HASH or (first == POINT and data[at + 1] <= SPACE):
            while not ends_line(data[at]):
                at += 1
            continue
        if (first != _NODE and first != _LINK) or data[at + 1] != _EQUALS:
            return NEXT_HEADER, finished
        index, after = number_at(data, at + 2)
        is_link = int(first == _LINK)
        if not index >= 0 or (not is_link and index >= nodes):
            return BAD_NODE if index == index else BAD_NUMBER, at
        column = nodes + counts[LINKS] if is_link else int(index)
        if column >= table.shape[1]:
            return TOO_MANY, at
        status, at, seen = _scan_fields(data, after, is_link, nodes, column, table, words)
        if status != DONE or (is_link and (seen >> START) & 3 != 3):
            return status or NO_ENDS, at
        counts[NODES + is_link] += 1
        counts[NODE_FIELDS + is_link] |= seen
        finished = at
    return DONE, finished


@lean_kernel
def _scan_fields(
    data: Bytes, at: int, is_link: int, nodes: int, column: int, table: Floats, words: WordIndex
) -> tuple[int, int, int]:
    """Store the rest of a line in `column`. Return a status, the position reached and a bit for each row set."""
    seen, status = 0, DONE
    while status == DONE:
        name, first = at, data[at]
        if ends_line(first) or first == _HASH:
            break
        at += 1
        if first <= SPACE:
            continue
        byte = data[at]
        while (byte != _EQUALS) & (byte > SPACE) & (byte != _TILDE):
            at += 1
            byte = data[at]
        row = _FIELD_ROWS[is_link, min(at - name, 9), first]
        if byte != _EQUALS or row == SUBLATTICE:
            status = UNSUPPORTED if byte > SPACE else BAD_FIELD
        elif row > WORD:
            value, at = number_at(data, at + 1)
            if value != value or (START <= row <= END and not 0 <= value < nodes):
                status = BAD_NODE if value == value else BAD_NUMBER
            table[row, column] = value
            seen |= 1 << row
        else:
            begin, at = at + 1, _value_end(data, at + 1)
            if row == WORD and not seen & 1:
                status = TOO_MANY if words.total[0] + 1 >= len(words.ends) else DONE
                table[WORD, column] = 0 if status else intern(data, begin, at, words)
                seen |= 1
    return status, name, seen


@lean_kernel
def _value_end(data: Bytes, at: int) -> int:
    """Where the text at `at` ends. A quote that is never closed is part of the word, as in `'em`."""
    quote, end = data[at], at + 1
    if (quote == _QUOTE) | (quote == _APOSTROPHE):
        while not ends_line(data[end]) | (data[end] == quote):
            end = _after_character(data, end)
        if data[end] == quote and data[end + 1] <= SPACE:
            return end + 1
    while data[at] > SPACE:
        at = _after_character(data, at)
    return at


@lean_kernel
def _after_character(data: Bytes, at: int) -> int:
    return at + 2 if data[at] == _BACKSLASH and not ends_line(data[at + 1]) else at + 1
