"""Keys that words share when they sound alike: Metaphone's, after any rewriting that the language asks for.

Metaphone ignores vowels and most voicing, so that "classic" and "Glasgow" are one. The low VOWEL_BITS of a key add the
kinds of the first and the last vowel, the number of syllables, and how the word opens.
"""

import functools
import re
import zlib
from collections.abc import Callable

from slufst.languages.registry import language_part

VOWEL_BITS = 8
_VOWELS = re.compile("(?!e[sd]?$)[aeiouy]+|(?<![aeiouy].)(?<![aeiouy]..)e")  # a final e is silent after another vowel
_OPEN, _BACK = re.compile("a(?![uw])"), re.compile("e?a?u|ew|o(?!e.)|aw")
_CLOSING = re.compile("[aeiouy]+(?:g?h|w)?$")
_VOICED, _CLUSTER = re.compile("[bdvz]|g[^eiy]|y[^aeiou]"), re.compile("[^aeiouyw][lr]")


def sound_key(word: str, language: str) -> int:
    """The key of a normalised word; 0 if it is too short, or not of Latin letters."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return 0
    metaphone, rules = _rules(language)
    for pattern, sound in rules:
        word = pattern.sub(sound, word)
    if len(consonants := metaphone(word)) < 2:
        return 0
    vowels = [match.start() for match in _VOWELS.finditer(word)] or [0]
    closing = _vowel_kind(word, vowels[-1]) if _CLOSING.match(word, vowels[-1]) or _BACK.match(word, vowels[-1]) else 0
    opening = bool(_VOICED.match(word)) << 1 | bool(_CLUSTER.match(word))
    details = _vowel_kind(word, vowels[0]) << 6 | closing << 4 | opening << 2 | len(vowels) & 3
    return zlib.crc32(consonants.encode()) >> VOWEL_BITS + 2 << VOWEL_BITS | details


def _vowel_kind(word: str, place: int) -> int:
    return 1 if _OPEN.match(word, place) else 2 if _BACK.match(word, place) else 3


@functools.cache
def _rules(language: str) -> tuple[Callable[[str], str], list[tuple[re.Pattern[str], str]]]:
    from jellyfish import metaphone

    codes = language_part(language, "codes")
    return metaphone, [(re.compile(pattern), sound) for pattern, sound in (codes.sound_rules if codes else {}).items()]
