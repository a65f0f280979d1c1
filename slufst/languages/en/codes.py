"""Spelling aloud in English."""

from slufst.languages.codes import NATO, Codes
from slufst.languages.en.numerals import NUMERALS

CODES = Codes(
    NUMERALS,
    alphabets=(NATO,),
    names={
        "a": "ay", "b": "bee", "c": "cee", "d": "dee", "e": "ee", "f": "ef|eff", "g": "gee", "h": "aitch|haitch",
        "j": "jay", "k": "kay", "l": "el|ell", "m": "em", "n": "en", "p": "pee", "q": "cue", "r": "ar", "s": "ess",
        "t": "tee", "v": "vee", "w": "double u|double you", "x": "ex", "y": "wye", "z": "zed|zee",
        "0": "oh|nought", "9": "niner",
    },
    sound_alikes={
        "a": "eh", "b": "be|bea", "c": "see|sea", "i": "eye|aye", "k": "kaye", "l": "elle", "o": "oh|owe",
        "p": "pea", "q": "queue|kew", "r": "are|our", "t": "tea", "u": "you|ewe|yew", "y": "why", "z": "zedd",
        "0": "o|naught", "1": "won", "2": "to|too", "3": "free", "4": "for|fore", "8": "ate",
    },
    mishearings={
        "a": "hey|8|i", "b": "the", "c": "she|si", "d": "the|day|they", "e": "he|eat|8", "f": "if|of",
        "h": "8|age|page|hate|hitch|height", "i": "hi", "k": "okay|ok", "l": "oh|al|all|i'll|he'll|well",
        "m": "am|him|mic", "n": "and|an|in|+", "o": "0", "p": "pay|he", "q": "2|cute", "r": "oh|or|all|aw|ah",
        "s": "as|ask|yes|it's|that's", "u": "year", "v": "we", "x": "axe|ax", "y": "white", "z": "said|that|dead",
        "2": "do", "3": "tree|through", "4": "fall|full|or", "5": "v|fine", "6": "sex|sick", "8": "a|h|it|eat|hate",
        "bb": "baby", "ab": "baby", "le": "ellie", "sa": "essay", "ez": "easy",
    },
    rhymes=("bcdegptvz3", "bdp", "fsx", "mn", "ahjk8", "ae", "gj", "iy59", "qu2", "lor", "o0", "5v"),
    usual_errors={
        "b": "d|p|v", "c": "s|t", "d": "b|t", "e": "a", "f": "s", "g": "j|d", "j": "g", "l": "o", "m": "n", "n": "m",
        "p": "b|t", "r": "o|i|a", "s": "x|f", "t": "c|d|g|p", "u": "q", "v": "b|z",
    },
    repeats={2: "double", 3: "triple|treble"},
    example_marks="as in|for|4|like|as|as for|like in",
    one_letter_words="a|i",
    separators="dash|hyphen|space|slash|capital",
    asides="name|surname|first|last|second|then|apostrophe",
)  # fmt: skip
