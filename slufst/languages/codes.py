"""How a language spells aloud, and the built-in rules for letters, digits, codes and telephone numbers.

The rules read one character at a time. Written runs, numbers above nine, "double four", "b as in boy" and everyday
words that sound like a character reach them as respellings, from `near.spelled_codes`. Those give digits as figures,
which the normaliser never does.
"""

import functools
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_lowercase

from slufst.languages.algebra import Pattern, maybe, one_of, repeated, say, table
from slufst.languages.spelling import Spelling

PHONE_DIGITS = range(7, 16)  # from a local number to the longest that ITU-T E.164 allows
SHORTEST_CODES = {"letter": 1, "digit": 1, "code": 2, "phone": PHONE_DIGITS.start}  # characters, by built-in rule

NATO = (
    "alpha|alfa, bravo, charlie, delta, echo, foxtrot|fox trot, golf, hotel, india, juliet|juliett|juliette, kilo, "
    "lima, mike, november, oscar, papa, quebec, romeo, sierra, tango, uniform, victor, whiskey|whisky, x ray|xray, "
    "yankee, zulu"
)


@dataclass(frozen=True, eq=False)
class Codes:
    """Words are normalised, and bars separate alternatives. Each mapping is from characters to their words.

    Attributes:
        alphabets: spelling alphabets, each with its words from A to Z between commas.
        names: names of characters, beside the letter itself and the digit's cardinal.
        sound_alikes: everyday words that sound the same as a character.
        mishearings: words that only sound similar, which are tried where a code is expected.
        rhymes: groups of characters whose names a recogniser confuses.
        usual_errors: characters that it often writes for others, the commonest first.
        repeats: the words that repeat the next character, by count.
        example_marks: what stands between a letter and a word that starts with it.
        one_letter_words: letters that are also words, so that "a hotel" is no code.
        separators: spoken marks, which the value leaves out.
        asides: words that people put among the letters of a name.
        accented_names: names, as they are written, that only an accent tells from everyday words.
        sound_rules: regular expressions that rewrite a word, in order, so that English rules give its sound.
    """

    spelling: Spelling
    alphabets: tuple[str, ...]
    names: Mapping[str, str]
    sound_alikes: Mapping[str, str]
    mishearings: Mapping[str, str]
    rhymes: tuple[str, ...]
    usual_errors: Mapping[str, str]
    repeats: Mapping[int, str]
    example_marks: str
    one_letter_words: str
    separators: str
    asides: str
    plus: str = "plus"
    accented_names: Mapping[str, str] = field(default_factory=dict)
    sound_rules: Mapping[str, str] = field(default_factory=dict)

    @functools.cached_property
    def alphabet_words(self) -> dict[str, str]:
        """The letter of each phrase of the alphabets."""
        rows = (row for alphabet in self.alphabets for row in zip(ascii_lowercase, alphabet.split(", "), strict=True))
        return {phrase: letter for letter, phrases in rows for phrase in phrases.split("|")}

    @functools.cached_property
    def characters(self) -> dict[str, str]:
        """The character of each phrase that the rules read."""
        own = {letter: letter for letter in ascii_lowercase}
        own |= {word: str(n) for n in range(10) for word in (self.spelling.units[n], str(n))}
        named = {phrase: character for character, phrases in self.names.items() for phrase in phrases.split("|")}
        return own | named | self.alphabet_words

    def letter(self) -> Pattern:
        return _upper({phrase: letter for phrase, letter in self.characters.items() if letter.isalpha()})

    def digit(self) -> Pattern:
        return table({phrase: digit for phrase, digit in self.characters.items() if digit.isdigit()})

    def code(self) -> Pattern:
        """Two or more letters and digits."""
        following = maybe(self.separators) + (self.letter() | self.digit())
        words = {word: word for word in self.one_letter_words.split("|")}
        others = _upper({phrase: each for phrase, each in self.characters.items() if phrase not in words})
        short = _upper({phrase: each for phrase, each in self.characters.items() if phrase not in self.alphabet_words})
        return one_of(others + repeated(following), _upper(words) + (short | following + repeated(following)))

    def phone(self) -> Pattern:
        following = maybe(self.separators) + self.digit()
        rest = maybe(following)
        for _ in PHONE_DIGITS[2:]:
            rest = maybe(following + rest)
        least = functools.reduce(operator.add, [following] * (PHONE_DIGITS.start - 1), self.digit())
        return maybe(say(f"{self.plus}|+", "+")) + least + rest


def _upper(characters: Mapping[str, str]) -> Pattern:
    return table({phrase: character.upper() for phrase, character in characters.items()})
