"""From normalised words back to the spellings in a language model that was estimated elsewhere."""

from collections.abc import Iterable

from slufst.languages.normalise import pieces


def likeliest_spellings(words: Iterable[str], language: str) -> dict[str, str]:
    """For each normalised word, the first of `words`, which come likeliest first, that spells it."""
    spellings: dict[str, str] = {}
    for word in words:
        if len(own := pieces(word, language)) == 1 and not word[0].isdigit():
            spellings.setdefault(own[0], word)
    return spellings
