"""The value of what a number rule wrote: figures, or a sum such as `2+1/2*1000000`."""

import math
from decimal import Context, Decimal
from fractions import Fraction

_ROUNDED = Context(prec=15)  # for a fraction that has no end in decimals


def evaluate(written: str) -> Fraction:
    """A fraction after a round number counts in that number's scale: "three million and a quarter"."""
    term, *factors = written.removeprefix("-").split("*")
    whole, _, part = term.partition("+")
    factor = math.prod(map(int, factors))
    value = Fraction(whole)
    if part and (scale := _scale(value.numerator)) > 1:
        value += Fraction(part) * (factor if factors else scale)
    else:
        value = (value + Fraction(part or 0)) * factor
    return -value if written.startswith("-") else value


def plain(number: Fraction) -> str:
    """In decimals, with no exponent and no needless zero."""
    numerator, denominator = Decimal(number.numerator), number.denominator
    ends = 10 ** denominator.bit_length() % denominator == 0
    context = Context(prec=numerator.adjusted() + denominator.bit_length() + 1) if ends else _ROUNDED
    text = f"{context.divide(numerator, denominator):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _scale(number: int) -> int:
    """The largest power of a thousand that divides `number`."""
    return 1000 * _scale(number // 1000) if number and number % 1000 == 0 else 1
