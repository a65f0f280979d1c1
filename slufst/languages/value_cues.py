"""What the words around a number, date or time say of it: that it is not whole, not one at all, past, or at night."""

from collections.abc import Mapping
from typing import NamedTuple

from slufst.languages.normalise import word_categories

FIGURE = "9"  # stands for a neighbouring token that is written in figures


class ValueCues(NamedTuple):
    """Regular expressions over normalised words, keyed by built-in where they differ.

    A neighbouring concept stands as "@" and the name of its built-in.

    Attributes:
        before, after: words that belong to the value, so that it was not read whole.
        units: a currency or a time zone after it. These are no cause for doubt in a model that knows the word.
        false: matches "previous word|phrase|next word" where the phrase is something else.
        false_sign: a word after which the word for "minus" is no sign: "au moins".
        bare: a phrase that is such a value only in the right place, as "seven" is a time.
        introducers, weak_introducers: words after which a bare phrase is, or may be, such a value.
        at: the introducer after which a number may be a time though a noun follows: "at seven John comes".
        followers: words other than function words that may follow a bare phrase. Any other is taken for its noun.
        parts_of_day: for each `period` of `values.times`, the words that name it.
        past, not_past: verbs of either tense, in lower-case text that keeps its accents.
        participle: a form that is past only if no verb comes before it: "the parcel arrived", not "is it closed".
        clause_break: a word or mark at which a tense stops.
        forward: a word before a date that a past tense does not reach: "I paid for Friday".
    """

    before: Mapping[str, str]
    after: Mapping[str, str]
    units: Mapping[str, str]
    false: Mapping[str, str]
    false_sign: str
    bare: Mapping[str, str]
    introducers: Mapping[str, str]
    weak_introducers: str
    at: str
    followers: str
    parts_of_day: Mapping[str, str]
    past: str
    participle: str
    not_past: str
    clause_break: str
    forward: str


def any_word_of(category: str, language: str) -> str:
    """A regular expression for the words of one of the `word_categories`."""
    return f"(?:{'|'.join(word for word, own in word_categories(language).items() if own == category)})"
