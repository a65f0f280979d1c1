"""hassil's ranges, as a choice among every way to say each of their numbers."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from slufst.grammar.hassil_data import as_text
from slufst.grammar.hassil_expansion import TemplateError, choice, series
from slufst.grammar.syntax import Expansion, Tag, Token
from slufst.languages.cldr_numbers import Number, cldr_numbers
from slufst.languages.normalise import phrase_words
from slufst.languages.registry import language_part
from slufst.languages.shared_rules import Rules

MAX_RANGE_NUMBERS = 20_000
_FRACTIONS = {None: (), "halves": (5,), "tenths": tuple(range(1, 10))}  # in tenths


def expand_range(fields: Mapping[str, Any], language: str) -> Expansion:
    """Each path writes its number times the range's multiplier."""
    try:
        wholes = range(_whole(fields["from"]), _whole(fields["to"]) + 1, _whole(fields.get("step", 1)))
        tenths, multiplier = _FRACTIONS[fields.get("fractions")], float(fields.get("multiplier") or 1)
    except KeyError, TypeError, ValueError, OverflowError:
        raise TemplateError(
            "a range has the whole numbers from, to and step, a multiplier, and fractions that are halves or tenths"
        ) from None
    if not wholes or wholes.step < 0:
        raise TemplateError("a range counts upwards, from its lower end")
    if wholes[MAX_RANGE_NUMBERS // (1 + len(tenths)) :]:
        raise TemplateError(f"a range of more than {MAX_RANGE_NUMBERS:,} numbers is not supported")
    options: dict[tuple[str, ...], Expansion] = {}
    for whole in wholes:
        numbers: list[Number] = [whole, *(whole + Decimal(tenth) / 10 for tenth in tenths)]
        for number in numbers:
            value = Tag(as_text(float(number * Decimal(str(multiplier)))))
            for phrase in _phrases(number, str(fields.get("words_language") or language)):
                options.setdefault(phrase_words(phrase, language), series(Token(phrase), value))
    return choice(options.values())


def _whole(number: Any) -> int:
    if not float(number).is_integer():
        raise ValueError(number)
    return int(number)


def _phrases(number: Number, language: str) -> Iterator[str]:
    """The figures, CLDR's forms, and the looser ones of a language with rules of its own: "a hundred"."""
    yield str(number)
    if numbers := cldr_numbers(language):
        yield from numbers.cardinals(number)
    rules = language_part(language, "rules")
    if isinstance(rules, Rules) and 1 <= number < 1000:
        endings = {0: [""], Decimal("0.5"): rules.half.split("|")}.get(number % 1, [])
        yield from (f"{whole} {ending}" for whole in rules.phrases(int(number)) for ending in endings)
