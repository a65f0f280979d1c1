"""Kernels that pick numbers and words out of bytes. The text must end with a line end, which stops their loops."""

import math
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bytes, Ints
from slufst._plumbing.jit import lean_kernel

NEWLINE, SPACE, POINT, COMMA = b"\n .,"

_RETURN, _MINUS, _PLUS, _ZERO, _NINE, _E, _F, _I, _N = b"\r-+09efin"
_LOWER_CASE = 32
_POWERS_OF_TEN = 10.0 ** np.arange(-300, 301)


class WordIndex(NamedTuple):
    """The distinct words so far, numbered from 1: their spellings, a line each, where those end, and a hash table."""

    spellings: Bytes
    ends: Ints
    slots: Ints
    total: Ints

    @classmethod
    def empty(cls, words: int, size: int) -> WordIndex:
        """Room for so many words, out of a text of `size` bytes."""
        numbers = np.zeros(words + 3 + (2 << words.bit_length()), np.int32)
        return cls(np.empty(size, np.uint8), numbers[1 : words + 3], numbers[words + 3 :], numbers[:1])

    def lines(self) -> bytes:
        return self.spellings[: self.ends[self.total[0]]].tobytes()


@lean_kernel
def ends_line(byte: int) -> bool:
    return (byte == NEWLINE) | (byte == _RETURN)


@lean_kernel
def number_at(data: Bytes, at: int) -> tuple[float, int]:
    """The number at `at`, or NaN if there is none, and where it ends: at a space or a comma."""
    byte = data[at]
    sign = -1.0 if byte == _MINUS else 1.0
    at += (byte == _MINUS) | (byte == _PLUS)
    digits, taken, end = _digits(data, at, 0)
    count, exponent = end - at, end - taken
    if data[end] == POINT:
        at = end + 1
        digits, taken, end = _digits(data, at, digits)
        count, exponent = count + end - at, exponent - (taken - at)
    if count == 0:
        return _infinity(data, end, sign)
    if data[end] | _LOWER_CASE == _E:
        byte = data[end + 1]
        at = end + 1 + ((byte == _MINUS) | (byte == _PLUS))
        power, _, end = _digits(data, at, 0)
        count, exponent = end - at, exponent - power if byte == _MINUS else exponent + power
    if (data[end] > SPACE and data[end] != COMMA) or count == 0:
        return math.nan, end
    return sign * digits / _POWERS_OF_TEN[300 - max(min(exponent, 300), -300)], end


@lean_kernel
def _digits(data: Bytes, at: int, value: int) -> tuple[int, int, int]:
    """`value` with the digits at `at` put after it, as far as they fit; where those end; and where all of them do."""
    while _ZERO <= data[at] <= _NINE and value < 10**17:
        value, at = 10 * value + data[at] - _ZERO, at + 1
    end = at
    while _ZERO <= data[end] <= _NINE:
        end += 1
    return value, at, end


@lean_kernel
def _infinity(data: Bytes, at: int, sign: float) -> tuple[float, int]:
    """What `inf` or `Infinity` stands for, or NaN for any other word, and where it ends."""
    end = at
    while (data[end] > SPACE) & (data[end] != COMMA):
        end += 1
    if end - at != 3 and end - at != 8:
        return math.nan, end
    first, second, third = data[at], data[at + 1], data[at + 2]
    is_inf = (first | _LOWER_CASE == _I) & (second | _LOWER_CASE == _N) & (third | _LOWER_CASE == _F)
    return sign * math.inf if is_inf else math.nan, end


@lean_kernel
def intern(data: Bytes, begin: int, end: int, words: WordIndex) -> int:
    """The number of the word in `data[begin:end]`, which is added to `words` if it is new."""
    spellings, ends, slots, count = words
    slot, last = 0, ends[count[0]]
    for at in range(end - begin):  # copied to the end of the list, where it stays only if it is new
        spellings[last + at] = data[begin + at]
        slot = (slot ^ data[begin + at]) * 1099511628211
    spellings[last + end - begin] = NEWLINE
    slot = (slot ^ (slot >> 29)) & (len(slots) - 1)
    while slots[slot]:
        at, known = 0, ends[slots[slot] - 1]
        while spellings[known + at] == spellings[last + at]:
            if spellings[last + at] == NEWLINE:
                return int(slots[slot])
            at += 1
        slot = (slot + 1) & (len(slots) - 1)
    count[0] += 1
    slots[slot], ends[count[0]] = count[0], last + end - begin + 1
    return int(count[0])
