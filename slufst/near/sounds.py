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
_FIRST_SYLLABLE = re.compile("(y?[^aeiouy]*)([aeiouy]*)")
_SAME_VOWELS = {"ea": "e", "ee": "e", "ie": "e", "oe": "e", "ae": "e", "ai": "a", "ei": "e", "oo": "u", "ou": "u"}
_LONGEST_SHORT_WORD, _LONGEST_RHYME = 5, 8  # in letters; longer words seldom have another one edit away


def sound_key(word: str, language: str) -> int:
    """The key of a normalised word; 0 if it is too short, or not of Latin letters."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return 0
    word, metaphone = _rewritten(word, language), _rules(language)[0]
    if len(consonants := metaphone(word)) < 2:
        return 0
    vowels = [match.start() for match in _VOWELS.finditer(word)] or [0]
    closing = _vowel_kind(word, vowels[-1]) if _CLOSING.match(word, vowels[-1]) or _BACK.match(word, vowels[-1]) else 0
    opening = bool(_VOICED.match(word)) << 1 | bool(_CLUSTER.match(word))
    details = _vowel_kind(word, vowels[0]) << 6 | closing << 4 | opening << 2 | len(vowels) & 3
    return zlib.crc32(consonants.encode()) >> VOWEL_BITS + 2 << VOWEL_BITS | details


def may_be_other_word(said: str, listed: str, language: str) -> bool:
    """Whether `said` is as likely a word of its own as a misspelling of `listed`: "Joan" for "John", but not "Jon".

    That is so if they sound different, and are short or differ in their first syllable, where errors are rare.
    """
    shorter, longer = sorted((said, listed), key=len)
    if len(shorter) < 3 or len(listed) > _LONGEST_RHYME or longer in (shorter, shorter + "s"):
        return False
    if not (said + listed).isascii() or not (said + listed).isalpha():
        return False
    one, other = (_opening(word, language) for word in (said, listed))
    is_short = len(listed) <= _LONGEST_SHORT_WORD
    return one != other or (is_short and sound_key(said, language) != sound_key(listed, language))


def _opening(word: str, language: str) -> tuple[str, bool, str]:
    """The sound of a word's first consonants, whether they are voiced, and the usual spelling of its first vowel."""
    word = _rewritten(word, language)
    consonants, vowel = _FIRST_SYLLABLE.findall(word)[0]
    sound = _rules(language)[0](consonants + vowel[:1]) if consonants else ""
    vowel = vowel.replace("y", "i")
    return sound, bool(_VOICED.match(word)), _SAME_VOWELS.get(vowel, vowel)


def _rewritten(word: str, language: str) -> str:
    for pattern, sound in _rules(language)[1]:
        word = pattern.sub(sound, word)
    return word


def _vowel_kind(word: str, place: int) -> int:
    return 1 if _OPEN.match(word, place) else 2 if _BACK.match(word, place) else 3


@functools.cache
def _rules(language: str) -> tuple[Callable[[str], str], list[tuple[re.Pattern[str], str]]]:
    from jellyfish import metaphone

    codes = language_part(language, "codes")
    return metaphone, [(re.compile(pattern), sound) for pattern, sound in (codes.sound_rules if codes else {}).items()]
