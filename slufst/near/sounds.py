"""Keys that words share when they sound alike: Metaphone's, after any rewriting that the language asks for."""

import re
import zlib
from collections.abc import Sequence

from slufst.languages.registry import language_part


def sound_keys(words: Sequence[str], language: str) -> list[int]:
    """A number for each normalised word. It is 0 for one too short, or not of Latin letters."""
    from jellyfish import metaphone

    codes = language_part(language, "codes")
    rules = [(re.compile(pattern), sound) for pattern, sound in (codes.sound_rules if codes else {}).items()]
    keys = dict.fromkeys(words, 0)
    for word in keys:
        if len(word) > 2 and word.isascii() and word.isalpha():
            sounds = word
            for pattern, sound in rules:
                sounds = pattern.sub(sound, sounds)
            keys[word] = zlib.crc32(key.encode()) >> 2 if len(key := metaphone(sounds)) > 1 else 0
    return [*map(keys.__getitem__, words)]
