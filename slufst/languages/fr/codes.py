"""Spelling aloud in French."""

from slufst.languages.codes import NATO, Codes
from slufst.languages.fr.numerals import NUMERALS

_FIRST_NAMES = (
    "anatole, berthe, celestin, desire, eugene, francois, gaston, henri, irma, joseph, kleber, louis, marcel, nicolas, "
    "oscar, pierre, quintal, raoul, suzanne, therese, ursule, victor, william, xavier, yvonne, zoe"
)

CODES = Codes(
    NUMERALS,
    alphabets=(NATO, _FIRST_NAMES),
    names={
        "b": "be", "f": "effe", "g": "ge", "h": "ache|hache", "j": "ji", "k": "ka", "m": "emme", "n": "enne", "p": "pe",
        "q": "ku", "r": "erre", "s": "esse", "v": "ve", "w": "double v|double ve", "x": "ixe|iks",
        "y": "i grec|y grec|igrec", "z": "zed|zede",
    },
    sound_alikes={
        "a": "ah", "b": "baie", "c": "ce|ces|ses", "d": "de|des", "e": "euh|eux", "g": "j' ai",
        "j": "j' y", "k": "cas", "l": "elle|aile", "m": "aime", "n": "haine", "o": "oh|eau|au|haut", "p": "paix",
        "r": "air|aire", "t": "te|the|tes", "u": "eu",
        "1": "une", "2": "de", "3": "troie", "7": "cet|cette|set",
    },
    mishearings={
        "c": "c' est|sait", "e": "et|2", "i": "y|il", "q": "que", "s": "est ce", "v": "vais",
        "0": "o", "2": "e", "5": "saint", "6": "si", "8": "oui",
    },
    rhymes=("bcdgptv", "fs", "mn", "lr", "ahk", "ijx", "qu", "e2", "o0"),
    usual_errors={"b": "d|p|v", "d": "b|t", "f": "s", "m": "n", "n": "m", "p": "b|t", "s": "f", "t": "d|p", "v": "b"},
    repeats={2: "double|deux fois", 3: "triple|trois fois"},
    example_marks="comme|comme dans|de",
    one_letter_words="a|y",
    separators="tiret|trait d' union|espace|slash|majuscule",
    asides="nom|prenom|famille|puis|ensuite|plus|loin|accent|aigu|grave|circonflexe|apostrophe",
    accented_names={"c": "cé", "d": "dé", "t": "té"},
    sound_rules={
        "(?<=[aeiouy])(?:lt|ld)$|(?<=..)[dtp]?[sxz]?$": "", "(?<=[aeiouy])ill?(?=[aeiou]|$)": "y", "th": "t",
        "gu(?=[eiy])": "k", "g(?=[eiy])": "j", "gn": "ny", "m(?=[bp]|$)": "n", "(?<![cps])h": "", "w": "v",
    },
)  # fmt: skip
