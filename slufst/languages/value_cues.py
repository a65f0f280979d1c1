"""What the words around a number, date or time say of it: that it is not whole, not one at all, past, or at night."""

from collections.abc import Mapping
from typing import NamedTuple

from slufst.languages.normalise import word_categories

FIGURE = "9"  # stands for a neighbouring token that is written in figures
ALWAYS_PAST = 2  # the field `past` as `past_date` writes it; a word such as "last" adds 1


class ValueCues(NamedTuple):
    """Regular expressions over normalised words, keyed by built-in where they differ.

    A neighbouring concept stands as "@" and the name of its built-in.

    Attributes:
        before, after: words that belong to the value, so that it was not read whole.
        units: a currency or a time zone after it. These are no cause for doubt in a model that knows the word.
        false: matches "previous word|phrase|next word" where the phrase is something else.
        unclear: found in "previous words|phrase|next words" where the phrase may be something else or lack a part.
            Here other concepts stand as their words, and figures in the phrase as FIGURE too.
        false_sign: a word after which the word for "minus" is no sign: "au moins".
        bare: a phrase that is such a value only in the right place, as "seven" is a time.
        introducers, weak_introducers: words after which a bare phrase is, or may be, such a value.
        answers: the introducers that would lead to a count just as well: "make it three".
        at: the introducer after which a number may be a time though a noun follows: "at seven John comes".
        followers: words other than function words that may follow a bare phrase. Any other is taken for its noun.
        parts_of_day: for each `period` of `values.times`, the words that name it.
        past, not_past: verbs of either tense, in lower-case text that keeps its accents.
        participle: a form that is past only if no verb comes before it: "the parcel arrived", not "is it closed".
        birth: a word that asks for a year, whatever the tense.
        clause_break: a word or mark at which a tense stops.
        forward: a word before a date that a past tense does not reach: "I paid for Friday".
    """

    before: Mapping[str, str]
    after: Mapping[str, str]
    units: Mapping[str, str]
    false: Mapping[str, str]
    unclear: Mapping[str, str]
    false_sign: str
    bare: Mapping[str, str]
    introducers: Mapping[str, str]
    weak_introducers: str
    answers: str
    at: str
    followers: str
    parts_of_day: Mapping[str, str]
    past: str
    participle: str
    not_past: str
    birth: str
    clause_break: str
    forward: str


def any_word_of(category: str, language: str) -> str:
    """A regular expression for the words of one of the `word_categories`."""
    return f"(?:{'|'.join(word for word, own in word_categories(language).items() if own == category)})"
