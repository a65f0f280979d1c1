"""From tokens to the normalised words by which they match, for training, grammars, lexicons and decoding alike.

Case, the accents of Latin letters, the spellings of apostrophes and punctuation fold away; hyphens and elisions
split; figures and currency signs are spelled out, so that a grammar only ever sees spoken forms. A language with no
`numerals` part keeps its figures. Normalising a normalised word leaves it as it is.

Normalisation is part of the model format, so later additions are left out for a language tag that `is_format_1`.
"""

import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from slufst.languages.registry import is_format_1, language_part
from slufst.languages.spelling import Spelling, spelling_of
from slufst.languages.word_classes import word_classes, word_set

# The markers are punctuation, which no token can give.
NUMERAL_BREAK = ","  # between two written numerals: "20 2" is not "twenty two"
CLOCK_COLON = ":"  # before seconds, and where a time would read as a year: "20:30" is not "twenty thirty"
DATE_SLASH = "/"  # between the fields of a date in figures
UNKNOWN_WORD = "<unk>"
DASH = re.compile("[-‐‑–—−]")

_FORMAT_1_HESITATIONS = word_set("uh uhh uhm um umm er erm ehm hm hmm mmm euh heu heum")  # in every language
_KEYS = word_set("# * + = @")  # skipped like hesitations, unless a concept lists them
_CURRENCIES = "$€£¥"
_FOLDED = str.maketrans(
    dict.fromkeys("’‘ʼ`´′‛", "'") | dict.fromkeys("‐‑–−", "-") | {"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "ı": "i"}
)
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_NOISE = re.compile(r"\[[^\[\]\s]+\]|<[^<>\s]+>|\+\+[^+\s]+\+\+")
_SIMPLE = re.compile(r"((?:[a-z]++(?:'[a-z]++)?| )*+)([0-9]{0,9})")
_ODD = "#+<=>@[\\]^"  # part of the word that they touch, and nothing on their own
_LETTER = rf"""[^\s0-9!"%&'()*,\-./:;?_{{|}}~{_CURRENCIES}]"""
_DOTTED_PAIRS = re.compile(r"[0-9]{2}(?:\.[0-9]{2}){3,}")  # a telephone number, not a decimal
_OPENING = re.compile(r"\W*[0-9]")
_ENDING = re.compile(rf"[0-9][^\w%{_CURRENCIES}]*$")
_PRICE = re.compile(rf"(?<![0-9])[{_CURRENCIES}][0-9.,]+\W*$")
_GRADE = re.compile(r"[\"'(]*([a-z]{1,2}-)[.,;:!?\"')]*")  # "AB-" is not "AB"
_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")
_DOLLARS = {"a": "aud", "au": "aud", "c": "cad", "ca": "cad", "can": "cad", "hk": "hkd", "mex": "mxn", "mx": "mxn"}
_DOLLARS |= {"nt": "twd", "nz": "nzd", "r": "brl", "s": "sgd", "us": "$"}
_MARKED_DOLLARS = re.compile(rf"(?<![a-z0-9])({'|'.join(_DOLLARS)})\$((?:[0-9.,]*[0-9])?)")
_SIGNED_PRICE = re.compile(rf"^([{_CURRENCIES}])-(?=[0-9])")


def pieces(token: str, language: str) -> tuple[str, ...]:
    """The words by which `token` matches: none for pure punctuation, several for `d'une`, `110€` or `radio-1`."""
    if own := language_part(language, "normaliser"):
        return tuple(own(token))
    return split_token(token, language)


def split_token(token: str, language: str) -> tuple[str, ...]:
    """What `pieces` gives in a language that has no `normaliser` part of its own."""
    if token.isalpha():
        word = token.lower() if token.isascii() else token.lower().translate(_unaccented())
        if word.isascii():
            return (word,)
    return _split(token, language)


def normalise(tokens: Iterable[str], language: str) -> tuple[list[str], list[int]]:
    """The normalised words, and for each the index of its token. A NUMERAL_BREAK belongs to the second numeral."""
    words: list[str] = []
    owners: list[int] = []
    previous = ""
    for index, token in enumerate(tokens):
        own = pieces(token, language)
        if not token.isalpha() and opens_with_numeral(token) and ends_with_numeral(previous):
            own = (NUMERAL_BREAK, *own)
        for word in own:
            words.append(word)
            owners.append(index)
        if own and not (is_hesitation(own[0], language) and is_hesitation(own[-1], language)):
            previous = token
    return words, owners


def matching_words(tokens: Sequence[str], language: str) -> list[str]:
    """The normalised words that the search reads: all but the hesitations."""
    words = pieces(tokens[0], language) if len(tokens) == 1 else normalise(tokens, language)[0]
    return [word for word in words if not is_hesitation(word, language)]


def phrase_words(phrase: str, language: str) -> tuple[str, ...]:
    """The words of a phrase that a grammar lists. A hesitation in capitals ("ER") and a sign alone ("#") are kept."""
    # The full normaliser would double the time of `with_entries`, so ordinary names take a shorter way.
    text, spelling = phrase.lower().replace("-", " "), spelling_of(language)
    simple = _SIMPLE.fullmatch(text if text.isascii() else text.translate(_unaccented()))
    if simple and "- " not in phrase + " " and not language_part(language, "normaliser"):
        words, number = simple[1].split(), simple[2]
        if _hesitations(language).isdisjoint(words) and not ("'" in simple[1] and spelling and spelling.elision):
            if not number:
                return tuple(words)
            if spelling and "-" not in phrase:
                return (*words, *spelling.integer(number))
    tokens = phrase.split()
    return tuple(
        word
        for word, owner in zip(*normalise(tokens, language))
        if not is_hesitation(word, language) or word == phrase in _KEYS or _is_initials(word, tokens[owner], language)
    )


def entry_words(phrase: str, language: str) -> tuple[str, ...]:
    """The words of an entry in a list. If it has nothing but hesitations, it means them."""
    return phrase_words(phrase, language) or phrase_words(phrase.strip().upper(), language)


def _is_initials(word: str, token: str, language: str) -> bool:
    return word.isalpha() and token.isupper() and not is_format_1(language)


def opens_with_numeral(token: str) -> bool:
    """Whether the first word of `token` is spelled from figures."""
    return _OPENING.match(token) is not None


def ends_with_numeral(token: str) -> bool:
    """Whether the last word of `token` is a cardinal spelled from figures, as it is not for `$5` or `2nd`."""
    return _ENDING.search(token) is not None and not _PRICE.search(token)


def is_hesitation(word: str, language: str = "") -> bool:
    """Whether the search skips a normalised word that no concept lists: a filled pause, a noise or a lone sign."""
    if word.isalpha():
        return word in _hesitations(language)
    return word in _KEYS or (word != UNKNOWN_WORD and _NOISE.fullmatch(word) is not None)


@functools.cache
def _hesitations(language: str) -> frozenset[str]:
    return _FORMAT_1_HESITATIONS if is_format_1(language) else word_classes(language).hesitations


@functools.cache
def word_categories(language: str) -> Mapping[str, str]:
    """The category, "number", "ordinal", "month" or "weekday", of each word that has one."""
    if (spelling := spelling_of(language)) is None:
        return dict(language_part(language, "categories") or {})
    samples = [*range(101), 200, *(count * 1000**power for count in (1, 2) for power in (1, 2, 3))]
    numbers = {word for number in samples for word in spelling.cardinal(number)} - {spelling.signs["&"]}
    ordinals = {spelling.ordinal(number, suffix)[-1] for number in samples for suffix in ("", "e")}
    groups = {"number": numbers, "ordinal": ordinals, "month": spelling.months, "weekday": spelling.weekdays}
    return {word: category for category, words in groups.items() for word in sorted(words)}


@functools.lru_cache(maxsize=1 << 14)
def _split(token: str, language: str) -> tuple[str, ...]:
    is_current = not is_format_1(language)
    text = _fold(_VULGAR_FRACTION.sub(_with_slash, token) if is_current else token)
    if _NOISE.fullmatch(text):
        return (UNKNOWN_WORD,) if text[1:-1] == "unk" else (text,)
    spelling = spelling_of(language)
    if is_current and (grade := _GRADE.fullmatch(text)):
        return (grade[1],)
    if is_current and spelling:
        text = _MARKED_DOLLARS.sub(lambda price: f"{price[2]}{_DOLLARS[price[1]]} ", spelling.regrouped(text))
        text = _SIGNED_PRICE.sub(r"-\1", text)
    words: list[str] = []
    previous = ""
    text = _DOTTED_PAIRS.sub(lambda pairs: pairs[0].replace(".", " "), spelling.rewritten(text) if spelling else text)
    for match in _scanner(language).finditer(text):
        if match["initials"]:
            own = [match[0].replace(".", "")]
        elif match["word"]:
            own = [match[0]] if is_current and match[0] in _KEYS else _split_word(match[0], spelling)
        else:
            own = _spell(match, spelling) if spelling else [match[0]]
            if opens_with_numeral(match[0]) and ends_with_numeral(previous):
                words.append(NUMERAL_BREAK)
        words += own
        previous = match[0] if own else previous
    return tuple(words)


def _with_slash(fraction: re.Match[str]) -> str:
    return " " + unicodedata.normalize("NFKD", fraction[0]).replace("⁄", "/")


def _fold(token: str) -> str:
    text = token.casefold().translate(_FOLDED)
    if text.isascii():
        return text
    text = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", "".join(map(_plain, text)))


@functools.cache
def _unaccented() -> dict[int, str]:
    """The accented Latin letters, each with the plain letters that it folds to."""
    return {code: bare for code in range(0xC0, 0x180) if (bare := _fold(chr(code))).isascii() and bare.isalpha()}


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if character.isascii():
        return character
    if category == "Nd":
        return str(unicodedata.digit(character))
    return " " if category[0] == "P" else "" if category == "Cf" else character


@functools.cache
def _scanner(language: str) -> re.Pattern[str]:
    spelling = spelling_of(language) or Spelling
    clock_marks = spelling.clock_marks
    key, ratio = ("", "") if is_format_1(language) else (r"\*|", "|[1-9][0-9]{0,5}/[1-9][0-9]{0,5}(?![0-9/])")
    return re.compile(
        rf"""(?P<initials>(?:[a-z]\.)+[a-z](?!{_LETTER}))
        | (?P<word>{key}{_LETTER}+(?:'{_LETTER}+)*'?)
        | (?<![0-9][./])(?:(?<![0-9]-)|(?=[0-9]+/))(?P<date>(?:[0-9]{{4}}|[0-9]{{1,2}})
              (?P<mark>[-./])[0-9]{{1,2}}(?P=mark)(?:[0-9]{{4}}|[0-9]{{1,2}})(?!(?:[./]|(?P=mark))?[0-9])
            | [0-9]{{1,2}}/(?:[0-9]{{4}}|[0-9]{{1,2}})(?![0-9]){ratio})
        | (?P<hour>[01]?[0-9]|2[0-4])
            (?:[{clock_marks}](?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9]))?|(?=h)[{clock_marks}](?![a-z]))(?![0-9])
        | (?P<rank>[1-9][0-9]{{0,8}})(?P<suffix>{spelling.ordinal_suffixes})(?![a-z])
        | (?P<minus>(?<!\S)-)?(?P<currency>[{_CURRENCIES}])?(?=[0-9]|(?<![\w.])\.[0-9])
            (?P<whole>[1-9][0-9]{{0,2}}(?:[{spelling.group_mark}][0-9]{{3}})+(?![0-9])|[0-9]*)
            (?:[{spelling.decimal_marks}](?P<fraction>[0-9]+))?(?P<unit>[{_CURRENCIES}])?
        | (?P<sign>[%&{_CURRENCIES}])""",
        re.VERBOSE,
    )


def _split_word(word: str, spelling: Spelling | None) -> list[str]:
    words = []
    while spelling and spelling.elision and (elision := spelling.elision.match(word)):
        words.append(elision[0])
        word = word[elision.end() :]
    return [*words, word.rstrip("'")] if word.strip(_ODD + "'") else words


def _spell(match: re.Match[str], spelling: Spelling) -> list[str]:
    if match["sign"]:
        return spelling.signs[match["sign"]].split()
    if match["rank"]:
        return spelling.ordinal(int(match["rank"]), match["suffix"])
    if match["hour"]:
        hour, minute, second = (int(match[name] or 0) for name in ("hour", "minute", "second"))
        return spelling.clock(hour, minute, CLOCK_COLON) + ([CLOCK_COLON, *spelling.cardinal(second)] if second else [])
    if match["date"]:
        fields = re.findall("[0-9]+", match[0])
        return [word for field in fields for word in (DATE_SLASH, *spelling.cardinal(int(field)))][1:]
    words = [spelling.signs["-"]] if match["minus"] else []
    words += spelling.integer(re.sub("[^0-9]", "", match["whole"]))
    if match["fraction"]:
        words += [spelling.point, *spelling.fraction(match["fraction"])]
    if sign := match["currency"] or match["unit"]:
        singular = match["whole"] == "1" and not match["fraction"]
        words.append(spelling.signs[sign].removesuffix("s" * singular))
    return words
