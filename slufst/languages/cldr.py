"""The parts of a language that come from CLDR, for the registry to fall back on."""

import functools
from typing import Any

from slufst.languages.cldr_numbers import cldr_numbers
from slufst.languages.cldr_rules import CldrRules
from slufst.languages.cldr_words import number_categories, token_words


def cldr_part(language: str, part: str) -> Any:
    """The normaliser, the built-in rules or the word categories of `language`. None for any other part."""
    match part:
        case "normaliser":
            return functools.partial(token_words, language=language)
        case "categories":
            return number_categories(language)
        case "rules":
            return (numbers := cldr_numbers(language)) and CldrRules(numbers, language)
    return None
