"""The byte-level parser for the node and link lines of HTK SLF."""

import math
from typing import Any, NamedTuple

import numpy as np

from slufst.arrays import Bytes, Floats, Ints
from slufst.jit import lean_kernel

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


class Vocabulary(NamedTuple):
    """The distinct words so far, numbered from 1: their spellings, a line each, where those end, and a hash table."""

    spellings: Bytes
    ends: Ints
    slots: Ints

    @classmethod
    def empty(cls, words: int, size: int) -> "Vocabulary":
        return cls(np.empty(size, np.uint8), np.zeros(words + 2, np.int32), np.zeros(2 << words.bit_length(), np.int32))


def _field_rows() -> Ints:
    """A field's row by kind of line, length of name and first letter, which is as much as HTK itself looks at."""
    rows = np.full((2, 10, 256), -1, np.int8)
    for kind, names in enumerate(_FIELD_NAMES):
        for name, row in names.items():
            rows[kind, len(name), ord(name[0])] = row
    return rows


_FIELD_ROWS = _field_rows()


@lean_kernel
def scan_body(data: Bytes, at: int, nodes: int, table: Floats, words: Vocabulary, counts: Ints) -> tuple[int, int]:
    """Read node and link lines from `at`. Return a status, and where the fault is or the last such line ends.

    `data` must end with a line end, which stops every inner loop. A word is stored as its number in `words`.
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
        status, at, seen = _scan_fields(data, after, is_link, nodes, column, table, words, counts)
        if status != DONE or (is_link and (seen >> START) & 3 != 3):
            return status or NO_ENDS, at
        counts[NODES + is_link] += 1
        counts[NODE_FIELDS + is_link] |= seen
        finished = at
    return DONE, finished


@lean_kernel
def _scan_fields(
    data: Bytes, at: int, is_link: int, nodes: int, column: int, table: Floats, words: Vocabulary, counts: Ints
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
                status = TOO_MANY if counts[WORDS] + 1 >= len(words.ends) else DONE
                table[WORD, column] = 0 if status else _intern(data, begin, at, words, counts)
                seen |= 1
    return status, name, seen


@lean_kernel
def _byte(data: Bytes, at: int) -> Any:
    return np.int64(data[np.uint64(at)])  # an unsigned index spares the test for a negative one


@lean_kernel
def _ends_line(byte: int) -> bool:
    return (byte == _NEWLINE) | (byte == _RETURN)


@lean_kernel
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


@lean_kernel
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


@lean_kernel
def _after_character(data: Bytes, at: int) -> int:
    return at + 2 if _byte(data, at) == _BACKSLASH and not _ends_line(_byte(data, at + 1)) else at + 1


@lean_kernel
def _intern(data: Bytes, begin: int, end: int, words: Vocabulary, counts: Ints) -> int:
    """The number of the word spelt from `begin` to `end`, new if need be."""
    spellings, ends, slots = words
    slot, last = 0, ends[counts[WORDS]]
    for at in range(end - begin):  # spelt out as a new word, which a match then disregards
        spellings[last + at] = data[begin + at]
        slot = (slot ^ data[begin + at]) * 1099511628211
    spellings[last + end - begin] = _NEWLINE
    slot = (slot ^ (slot >> 29)) & (len(slots) - 1)
    while slots[slot]:
        at, known = 0, ends[slots[slot] - 1]
        while spellings[known + at] == spellings[last + at]:
            if spellings[last + at] == _NEWLINE:
                return int(slots[slot])
            at += 1
        slot = (slot + 1) & (len(slots) - 1)
    counts[WORDS] += 1
    slots[slot], ends[counts[WORDS]] = counts[WORDS], last + end - begin + 1
    return int(counts[WORDS])
