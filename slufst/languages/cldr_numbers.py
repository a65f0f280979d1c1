"""Numbers in words, in any language that CLDR has spell-out rules for."""

import contextlib
import functools
import re
from collections.abc import Iterable
from decimal import Decimal
from os.path import commonprefix
from typing import TYPE_CHECKING

from slufst.languages.registry import language_code

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

type Number = int | Decimal

# CLDR files the rules of these tags under another name.
_ALIASES = {"zh_tw": "zh_hant", "zh_hk": "zh_hant", "zh_mo": "zh_hant", "nb": "no", "tl": "fil"}
_PLAIN_FORMS = re.compile(r"spellout-(numbering|(cardinal|ordinal)(-(masculine|feminine|neuter|common|sinokorean))?)")
_USUAL_FORMS = ("cardinal-sinokorean", "spellout-numbering", "spellout-ordinal", "masculine")  # in order of preference
_SPOKEN_MARKS = str.maketrans({"・": "点"})  # the rules for Japanese write the decimal point as a dot
_PART_BREAK = re.compile(r"[\s\xad-]+")


class CldrNumbers:
    """The phrases of numbers as CLDR writes them, before normalisation.

    A language has a rule set for each form of its numbers: gender, case, or another series altogether.
    """

    def __init__(self, engine: RbnfEngine) -> None:
        self._engine = engine
        public = [name for name, rules in engine.rulesets.items() if not rules.is_private and "year" not in name]
        public.sort(key=lambda name: (*(not name.endswith(usual) for usual in _USUAL_FORMS), len(name)))
        self._cardinals = [name for name in public if name.startswith(("spellout-numbering", "spellout-cardinal"))]
        self._ordinals = [name for name in public if name.startswith("spellout-ordinal")]
        self._figures = [name for name in public if name.startswith("digits-ordinal")]

    def usual(self, number: Number, *, ordinal: bool = False) -> str | None:
        """The form that is used in counting, or None if no rule covers the number."""
        return next(iter(self._phrases(number, self._ordinals if ordinal else self._cardinals)), None)

    def cardinals(self, number: Number, *, inflected: bool = True) -> list[str]:
        """Every form of a number. Without `inflected`, only those of the nominative."""
        phrases = list(self._phrases(number, self._forms(self._cardinals, inflected)))
        if 100 <= number < 200 and self._hundred:
            one, hundred = self._hundred
            phrases += [phrase.removeprefix(one) for phrase in phrases if phrase.startswith(one + hundred)]
        return list(dict.fromkeys(phrases))

    def ordinals(self, number: int, *, inflected: bool = True) -> list[str]:
        return list(dict.fromkeys(self._phrases(number, self._forms(self._ordinals, inflected))))

    def ordinals_in_figures(self, number: int) -> list[str]:
        """Such as "3e". CLDR's default is "3."."""
        return list(self._phrases(number, self._figures)) or [f"{number}."]

    def parts(self, numbers: Iterable[int], *, ordinal: bool = False) -> set[str]:
        """The pieces of text that the rules join to say `numbers`: "zwei", "tausend", "und"."""
        from unicode_rbnf.engine import RbnfError

        found: set[str] = set()
        for number in numbers:
            for name in self._forms(self._ordinals if ordinal else self._cardinals, False):
                with contextlib.suppress(RbnfError):
                    found.update(_PART_BREAK.split(" ".join(self._engine.iter_format_number(number, name))))
        return found - {""}

    @functools.cached_property
    def _hundred(self) -> tuple[str, str] | None:
        """The two halves of a word such as "einhundert", whose first half speakers leave out and CLDR does not."""
        first, third = self.usual(100) or "", self.usual(300) or ""
        hundred = commonprefix([first[::-1], third[::-1]])[::-1]  # noqa: RUF071 (these are not paths)
        one = first.removesuffix(hundred)
        return (one, hundred) if hundred and one in self.cardinals(1) else None

    def _forms(self, names: list[str], inflected: bool) -> list[str]:
        return names if inflected else [name for name in names if _PLAIN_FORMS.fullmatch(name)] or names[:1]

    def _phrases(self, number: Number, names: Iterable[str]) -> Iterable[str]:
        from unicode_rbnf.engine import RbnfError

        for name in names:
            with contextlib.suppress(RbnfError):
                yield self._engine.format_number(number, ruleset_names=[name]).text.translate(_SPOKEN_MARKS)


@functools.cache
def cldr_numbers(language: str) -> CldrNumbers | None:
    """The numbers of a language tag, from its most specific rules. None if CLDR has none."""
    from unicode_rbnf import RbnfEngine

    known = {name.lower(): name for name in RbnfEngine.get_supported_languages()}
    subtags = language.lower().split("-")
    for length in range(len(subtags), 0, -1):
        name = "_".join(subtags[:length])
        if (name := _ALIASES.get(name, name)) in known:
            return CldrNumbers(RbnfEngine.for_language(known[name]))
    return None


@functools.cache
def decimal_mark(language: str) -> str:
    """The mark before a fraction in figures. It is a point where CLDR does not know the language."""
    from babel import Locale, UnknownLocaleError

    for tag in (language, language_code(language)):
        with contextlib.suppress(UnknownLocaleError, ValueError):
            return str(Locale.parse(tag, sep="-").number_symbols["latn"]["decimal"])
    return "."
