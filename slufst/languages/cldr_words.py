"""Normalisation for the languages that have no spelling of their own here.

Case and punctuation fold away, and accents stay. Hyphens and apostrophes split a token. Figures are spelled out by
CLDR's rules, and a number that is written as one word splits at its thousands. In a script that marks no word
boundaries, each character is a word.
"""

import functools
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from slufst.languages.cldr_numbers import cldr_numbers, decimal_mark
from slufst.languages.normalise import NUMERAL_BREAK, pieces
from slufst.languages.registry import language_code

MAX_CARDINAL_FIGURES = 9  # a longer run of figures is read one by one

# Thai and Lao, Burmese, Khmer, kana, ideographs, and Hangul, whose particles join the word before them.
# These two are compiled on first use, since their wide ranges would slow every start.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
)
_OPENING_MARKS, _CLOSING_MARKS = "《「『“（", "》」』”）。、，！？,.!?\u3099\u309a"  # and two that voice a kana
_CHARACTER = f"([{_OPENING_MARKS}]*{_UNSPACED}[{_CLOSING_MARKS}]*)"
_VOWEL_POINTS = re.compile("[\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]")  # optional in Hebrew and Arabic
_BEFORE_FOLDING = str.maketrans(
    dict.fromkeys("ʼ`´", "'") | {"−": "-", "İ": "i", "٫": ".", "٬": ",", "٪": "%"} | {f: f" {f}" for f in "¼½¾"}
)
_DOTLESS_LANGUAGES = ("tr", "az")  # in which the capital of "ı" is "I"
_BARE_LETTERS = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "œ": "oe", "æ": "ae"})
_ACCENTS = re.compile("[\u0300-\u036f]")
_FIGURES = re.compile(r"((?:(?<![a-z\d-])-)?\d+(?:[.,]\d+)*)")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[.,][0-9]{2,3})*[.,][0-9]{3}")
_SMALL_NUMBERS = (*range(32), *range(40, 101, 10), *range(41, 101, 10), 101, *range(200, 1000, 100))


class _Characters(dict[int, str]):
    """A table for `str.translate` that puts spaces between words."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Cf" or _VOWEL_POINTS.match(character):
            self[code] = ""
        elif category[0] in "PZC" or character == "⁄":
            self[code] = f" {character} " if character in "%&" else " "
        else:
            self[code] = f" {character} " if category[0] == "S" or re.match(_UNSPACED, character) else character
        return self[code]


_SPACED = _Characters()


class _Compounds(NamedTuple):
    """`scales` finds the words for thousands and millions inside a word, and `parts` are what may stand around them."""

    scales: re.Pattern[str]
    parts: frozenset[str]


@functools.lru_cache(maxsize=1 << 14)
def token_words(token: str, language: str) -> tuple[str, ...]:
    """The words by which `token` matches."""
    if token[:1] in "[<+" and len(noise := pieces(token, "")) == 1 and noise[0][0] in "[<+":
        return noise
    if token in ("#", "*"):  # the keys of a telephone
        return (token,)
    fields = _FIGURES.split(_fold(token, language))
    words = _words(fields[0], language)
    for place in range(1, len(fields), 2):
        numerals, following = _numerals(fields[place], language), fields[place + 1]
        if ordinal := _ordinal(numerals[-1], following, language):
            words += _words(ordinal, language)
            continue
        for index, numeral in enumerate(numerals):
            after_numeral = index or (place > 1 and not _words(fields[place - 1], language))
            words += [NUMERAL_BREAK] * bool(after_numeral) + _spell(numeral, language)
        words += _words(following, language)
    return tuple(words)


def number_words(phrase: str, language: str) -> tuple[str, ...]:
    """The normalised words of a phrase that CLDR wrote."""
    return tuple(_words(_fold(phrase, language), language))


def number_categories(language: str) -> dict[str, str]:
    """The words that say a number or an ordinal, each with that category."""
    if (numbers := cldr_numbers(language)) is None:
        return {str(number): "number" for number in range(101)}
    samples = [*range(101), *range(200, 1001, 100), 2000, 10_000, 1_000_000, 2_000_000]
    categories: dict[str, str] = {}
    for category in ("ordinal", "number"):
        phrases = [number_words(numbers.usual(n, ordinal=category == "ordinal") or "", language) for n in samples]
        categories |= {word: category for words in phrases for word in words[:1] + words[-1:]}
    return categories


def stands_alone(character: str) -> bool:
    """Whether `character` is a word by itself, whatever touches it."""
    return re.match(_UNSPACED, character) is not None


def split_characters(token: str) -> list[str]:
    """`token` cut around each character that stands alone. Punctuation stays with a character."""
    return [part for part in re.split(_CHARACTER, token) if part]


def unaccented(word: str) -> str:
    """A normalised word as it is typed on a keyboard that lacks the language's accents."""
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(_BARE_LETTERS)


def _fold(text: str, language: str) -> str:
    if "I" in text and language_code(language) in _DOTLESS_LANGUAGES:
        text = text.replace("I", "ı")
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKC", text.translate(_BEFORE_FOLDING)).casefold())


def _words(text: str, language: str) -> list[str]:
    words = text.translate(_SPACED).split()
    if (compounds := _compounds(language)) and compounds.scales.search(text):
        return [part for word in words for part in _split_at_scales(word, compounds)]
    return words


def _numerals(figures: str, language: str) -> list[str]:
    """The numbers in a run of figures and marks, each with ASCII digits and a point before its fraction."""
    sign, text = "-" * figures.startswith("-"), re.sub(r"\d", lambda digit: str(int(digit[0])), figures.lstrip("-"))
    if text.isdigit():
        return [sign + text]
    whole, mark, fraction = text.partition(decimal_mark(language))
    if not mark and not _GROUPED.fullmatch(text):  # the other mark, where it cannot be one of thousands
        whole, mark, fraction = text.replace(",", ".").partition(".")
    if (whole.isdigit() or _GROUPED.fullmatch(whole)) and (fraction.isdigit() or not mark):
        return [f"{sign}{re.sub('[.,]', '', whole)}.{fraction.rstrip('0')}".rstrip(".")]
    return re.split("[.,]", text)


def _ordinal(numeral: str, following: str, language: str) -> str | None:
    """The ordinal that `numeral` is, if the rest of its token is an ending such as that of "3e" or "3º"."""
    ending, numbers = following.strip(".,;:!?-"), cldr_numbers(language)
    if not (ending and numbers and numeral.isdigit() and len(numeral) <= MAX_CARDINAL_FIGURES):
        return None
    written = {re.sub(r"[-.\d]", "", _fold(form, language)) for form in numbers.ordinals_in_figures(int(numeral))}
    return numbers.usual(int(numeral), ordinal=True) if ending in written else None


@functools.lru_cache(maxsize=1 << 12)
def _spell(numeral: str, language: str) -> list[str]:
    """A number with a leading zero, or a very long one, is read figure by figure. With no rules, figures stay."""
    if (numbers := cldr_numbers(language)) is None:
        return [numeral]
    whole, _, fraction = numeral.lstrip("-").partition(".")
    if max(len(whole), len(fraction)) > MAX_CARDINAL_FIGURES or (whole[0] == "0" and len(whole) > 1 and not fraction):
        return [word for figure in whole + fraction for word in _spell(figure, language)]
    phrase = numbers.usual(Decimal(numeral) if fraction else int(numeral))
    # A faulty rule may give one number the words of another, as Slovenian's does to 3000.
    is_distinct = len(whole) < 4 or phrase != numbers.usual(Decimal(numeral) - 1000)
    return list(number_words(phrase, language)) if phrase and is_distinct else [numeral]


@functools.cache
def _compounds(language: str) -> _Compounds | None:
    """None for a language that writes its thousands as separate words."""
    if (numbers := cldr_numbers(language)) is None:
        return None
    words = _fold(numbers.usual(2300) or "", language).translate(_SPACED).split()
    parts = numbers.parts(_SMALL_NUMBERS)
    large = numbers.parts(count * 1000**power for count in (1, 2) for power in (1, 2)) - parts
    scales = sorted({_fold(word, language) for word in large}, key=lambda word: (-len(word), word))
    if not any(scale in word and scale != word for scale in scales for word in words):
        return None
    parts |= numbers.parts([*_SMALL_NUMBERS, 1000], ordinal=True)
    return _Compounds(
        re.compile(f"({'|'.join(map(re.escape, scales))})"), frozenset(_fold(part, language) for part in parts)
    )


def _split_at_scales(word: str, compounds: _Compounds) -> list[str]:
    """Splits "zweitausendfünfhundert" into "zwei tausend fünfhundert", so that all numbers share few words."""
    fields = compounds.scales.split(word)
    is_number = all(_consists_of(field, compounds.parts) for field in fields[::2])
    return [field for field in fields if field] if is_number else [word]


def _consists_of(text: str, parts: frozenset[str]) -> bool:
    ends = {0}
    for place in range(len(text)):
        if place in ends:
            ends.update(place + len(part) for part in parts if text.startswith(part, place))
    return len(text) in ends
