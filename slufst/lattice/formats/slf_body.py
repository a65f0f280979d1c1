"""The byte-level parser for the node and link lines of HTK SLF."""

import math
from typing import Any

import numpy as np

from slufst.arrays import Bytes, Floats, Ints
from slufst.jit import inline_kernel, kernel

# Rows of the table that `scan_body` fills. It has a column for each node, then one for each link.
WORD, TIME, START, END, ACOUSTIC, LANGUAGE, PRONUNCIATION, POSTERIOR, SUBLATTICE = range(9)
ROWS = 8
# Entries of `counts`. The last two have a bit for each row that some node, or some link, has a field for.
NODES, LINKS, WORDS, NODE_FIELDS, LINK_FIELDS = range(5)
DONE, NEXT_HEADER, BAD_FIELD, BAD_NUMBER, BAD_NODE, TOO_MANY, NO_ENDS, UNSUPPORTED = range(8)

_NEWLINE, _RETURN, _SPACE, _HASH, _EQUALS, _BACKSLASH, _QUOTE, _APOSTROPHE = b"\n\r #=\\\"'"
_MINUS, _PLUS, _POINT, _ZERO, _NINE, _TILDE, _NODE, _LINK, _E, _I = b"-+.09~IJei"
_LOWER_CASE = 32
_POWERS_OF_TEN = 10.0 ** np.arange(-300, 301)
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


@kernel
def scan_body(
    data: Bytes, at: int, nodes: int, table: Floats, spans: Ints, slots: Ints, counts: Ints
) -> tuple[int, int]:
    """Read node and link lines from `at`. Return a status, and where the fault is or the last such line ends.

    `data` must end with a line end, which stops every inner loop. A word is stored as its number, from 1; `spans` says
    where each is spelt in `data`, and `slots` is their hash table.
    """
    finished = at
    while at < len(data):
        first = _byte(data, at)
        if first <= _SPACE:
            at += 1
            continue
        if first == _HASH or (first == _POINT and _byte(data, at + 1) <= _SPACE):
            while not _ends_line(_byte(data, at)):
                at += 1
            continue
        if (first != _NODE and first != _LINK) or _byte(data, at + 1) != _EQUALS:
            return NEXT_HEADER, finished
        index, after = _number(data, at + 2)
        is_link = int(first == _LINK)
        if not index >= 0 or (not is_link and index >= nodes):
            return BAD_NODE if index == index else BAD_NUMBER, at
        column = nodes + counts[LINKS] if is_link else int(index)
        if column >= table.shape[1]:
            return TOO_MANY, at
        status, at, seen = _scan_fields(data, after, is_link, nodes, column, table, spans, slots, counts)
        if status != DONE or (is_link and (seen >> START) & 3 != 3):
            return status or NO_ENDS, at
        counts[NODES + is_link] += 1
        counts[NODE_FIELDS + is_link] |= seen
        finished = at
    return DONE, finished


@inline_kernel
def _scan_fields(
    data: Bytes, at: int, is_link: int, nodes: int, column: int, table: Floats, spans: Ints, slots: Ints, counts: Ints
) -> tuple[int, int, int]:
    """Store the rest of a line in `column`. Return a status, the position reached and a bit for each row set."""
    seen, status = 0, DONE
    while status == DONE:
        name, first = at, _byte(data, at)
        if _ends_line(first) or first == _HASH:
            break
        at += 1
        if first <= _SPACE:
            continue
        byte = _byte(data, at)
        while (byte != _EQUALS) & (byte > _SPACE) & (byte != _TILDE):
            at += 1
            byte = _byte(data, at)
        row = _FIELD_ROWS[is_link, min(at - name, 9), first]
        if byte != _EQUALS or row == SUBLATTICE:
            status = UNSUPPORTED if byte > _SPACE else BAD_FIELD
        elif row > WORD:
            value, at = _number(data, at + 1)
            if value != value or (START <= row <= END and not 0 <= value < nodes):
                status = BAD_NODE if value == value else BAD_NUMBER
            table[row, column] = value
            seen |= 1 << row
        else:
            begin, at = at + 1, _value_end(data, at + 1)
            if row == WORD and not seen & 1:
                status = TOO_MANY if counts[WORDS] + 1 >= len(spans) else DONE
                table[WORD, column] = 0 if status else _intern(data, begin, at, spans, slots, counts)
                seen |= 1
    return status, name, seen


@inline_kernel
def _byte(data: Bytes, at: int) -> Any:
    return np.int64(data[np.uint64(at)])  # an unsigned index spares the test for a negative one


@inline_kernel
def _ends_line(byte: int) -> bool:
    return (byte == _NEWLINE) | (byte == _RETURN)


@inline_kernel
def _number(data: Bytes, at: int) -> tuple[float, int]:
    """The number at `at`, or NaN if there is none, and where it ends."""
    byte = _byte(data, at)
    sign = -1.0 if byte == _MINUS else 1.0
    at += (byte == _MINUS) | (byte == _PLUS)
    begin, digits, exponent, after_point = at, 0, 0, 0
    while True:
        byte = _byte(data, at)
        if (byte >= _ZERO) & (byte <= _NINE):
            fits = digits < 10**17
            digits = 10 * digits + byte - _ZERO if fits else digits
            exponent += 1 - fits - after_point
        elif byte == _POINT and after_point == 0:
            after_point = 1
        else:
            break
        at += 1
    if at - begin == after_point:
        value = sign * math.inf if byte | _LOWER_CASE == _I else math.nan
        while _byte(data, at) > _SPACE:
            at += 1
        return value, at
    if byte | _LOWER_CASE == _E:
        byte, power = _byte(data, at + 1), 0
        direction = -1 if byte == _MINUS else 1
        at = begin = at + 1 + ((byte == _MINUS) | (byte == _PLUS))
        byte = _byte(data, at)
        while (byte >= _ZERO) & (byte <= _NINE):
            power, at = 10 * power + byte - _ZERO if power < 1000 else power, at + 1
            byte = _byte(data, at)
        exponent += direction * power
    if byte > _SPACE or at == begin:
        return math.nan, at
    return sign * digits / _POWERS_OF_TEN[300 - max(min(exponent, 300), -300)], at


@inline_kernel
def _value_end(data: Bytes, at: int) -> int:
    """Where the text at `at` ends. A quote that is never closed is part of the word, as in `'em`."""
    quote, end = _byte(data, at), at + 1
    if (quote == _QUOTE) | (quote == _APOSTROPHE):
        while not _ends_line(_byte(data, end)) | (_byte(data, end) == quote):
            end = _after_character(data, end)
        if _byte(data, end) == quote and _byte(data, end + 1) <= _SPACE:
            return end + 1
    while _byte(data, at) > _SPACE:
        at = _after_character(data, at)
    return at


@inline_kernel
def _after_character(data: Bytes, at: int) -> int:
    return at + 2 if _byte(data, at) == _BACKSLASH and not _ends_line(_byte(data, at + 1)) else at + 1


@inline_kernel
def _intern(data: Bytes, begin: int, end: int, spans: Ints, slots: Ints, counts: Ints) -> int:
    """The number of the word spelt from `begin` to `end`, new if need be."""
    slot = 0
    for at in range(begin, end):
        slot = (slot ^ _byte(data, at)) * 1099511628211
    slot = (slot ^ (slot >> 29)) & (len(slots) - 1)
    while slots[slot]:
        word = slots[slot]
        at, other = begin, spans[word, 0]
        if spans[word, 1] - other == end - begin:
            while at < end and _byte(data, at) == _byte(data, other + at - begin):
                at += 1
            if at == end:
                return int(word)
        slot = (slot + 1) & (len(slots) - 1)
    counts[WORDS] += 1
    word = slots[slot] = counts[WORDS]
    spans[word, 0], spans[word, 1] = begin, end
    return int(word)
