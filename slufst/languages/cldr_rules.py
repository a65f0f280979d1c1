"""The built-in rules for numbers, learned from the phrases that CLDR gives for a language."""

import functools
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise, product

from slufst.languages.algebra import Pattern, costly, maybe, one_of, repeated, say, table, write
from slufst.languages.cldr_numbers import CldrNumbers, Number
from slufst.languages.cldr_words import MAX_CARDINAL_FIGURES, number_words
from slufst.languages.normalise import NUMERAL_BREAK
from slufst.languages.number_rules import DOUBTFUL, RARE

type _Words = tuple[str, ...]

_SAMPLE_RESTS = (7, 47, 347, 5347, 35_347, 235_347)  # what follows a count of thousands may change the word before it


class CldrRules:
    """One method a built-in. Each writes figures, as the rules of English and French do."""

    def __init__(self, numbers: CldrNumbers, language: str) -> None:
        self._numbers, self._language = numbers, language
        self._forms = functools.cache(self._cardinal_forms)

    def cardinal(self) -> Pattern:
        return self._sign() + self._whole

    def quantity(self) -> Pattern:
        return self._table(range(1, 100)) | costly(self._table(range(100, 1000)), DOUBTFUL)

    def ordinal(self) -> Pattern:
        spoken = self._table(range(1, 1001), forms=self._ordinal_forms)
        if "3." not in self._numbers.ordinals_in_figures(3):
            return spoken
        # The point of "3." may as well end a sentence, so the normaliser has spelled it as a cardinal.
        usual = self._table(range(1, 1001), forms=lambda number: self._forms(number)[:1])
        return spoken | costly(usual, RARE)

    def decimal(self) -> Pattern:
        points = self._between(7, Decimal("7.3"), 3) - {()}
        fractions = {Decimal(thousandths) / 1000 for thousandths in range(1, 1000)}
        endings = {
            " ".join(ending): str(fraction)[1:]
            for fraction in sorted(fractions)
            for whole in (1, 2, 7)
            for ending in self._after(whole, whole + fraction)
            if ending and not any(ending[: len(point)] == point for point in points)
        }
        figures = repeated(self._table(range(10))) | maybe(repeated(self._table([0]))) + self._table(range(10, 1000))
        options = [table(endings), *(say(" ".join(point), ".") + figures for point in sorted(points))]
        small = {
            " ".join(form): str(fraction)
            for fraction in sorted(fractions)
            for form in self._forms(fraction)
            if form[:1] not in self._forms(0)  # Russian says "five tenths", with no zero
        }
        return self._sign() + (self._whole + maybe(one_of(*options)) | table(small))

    def digits(self) -> Pattern:
        """Digits and pairs of them, run together. A written numeral arrives as one cardinal, which comes first."""
        groups = {" ".join(form): str(number) for number in range(100) for form in self._forms(number)}
        chunk = self._whole | costly(table(groups, greedy=True), RARE)
        return chunk + maybe(repeated(NUMERAL_BREAK + chunk))

    @functools.cached_property
    def _whole(self) -> Pattern:
        """A number from zero up: a count of each scale, from the largest down, and then a rest under a thousand."""
        options, rest = [self._table(range(1000))], self._table(range(1, 1000), 3, self._closing_forms)
        for power, next_power in pairwise(self._scale_powers()):
            counts, width = range(1, 10 ** (next_power - power)), next_power - power
            alone = functools.partial(self._round_forms, power)
            leading = functools.partial(self._leading_forms, power)
            first, inner = (
                self._table(counts, size, alone, prefixes) + write("0" * power)
                | self._table(counts, size, leading, prefixes) + rest
                for size, prefixes in ((0, ("",)), (width, self._conjunctions()))
            )
            options.append(first)
            rest = inner | write("0" * width) + rest
        return one_of(*options)

    def _scale_powers(self) -> list[int]:
        """The powers of ten that have a word of their own, such as 3, 4 and 8 in Chinese, and then the limit."""
        powers, known = [3], self._numbers.parts([*range(1001), *range(2000, 10_000, 1000)])
        for power in range(4, MAX_CARDINAL_FIGURES):
            parts = self._numbers.parts(count * 10**power for count in range(1, 10))
            is_new = all(self._numbers.parts([count * 10**power]) - known for count in (1, 3, 7))
            if is_new and not self._after(3 * 10 ** (power - powers[-1]), 3 * 10**power):  # as "thirty thousand" is not
                powers.append(power)
            known |= parts
        return [*powers, MAX_CARDINAL_FIGURES]

    def _round_forms(self, power: int, count: int) -> list[_Words]:
        """The forms of `count` times a scale. One of it may also be the bare word: "tausend"."""
        forms = self._forms(count * 10**power)
        return forms + [bare for bare in self._after(1, 10**power) if bare] if count == 1 else forms

    def _leading_forms(self, power: int, count: int) -> list[_Words]:
        """The same before a smaller number, with whatever joins the two."""
        rests = [rest for rest in _SAMPLE_RESTS if rest < 10**power] if count < 1000 else _SAMPLE_RESTS[:1]
        joined = {form for rest in rests for form in self._before(count * 10**power + rest, rest)}
        return sorted(joined.union(self._round_forms(power, count)) - {()})

    def _closing_forms(self, number: int) -> list[_Words]:
        """The forms of a number under a thousand that ends a larger one."""
        return self._forms(number) + [form for form in self._after(2000, 2000 + number) if form]

    def _conjunctions(self) -> list[str]:
        """What may be joined to the front of a later group: nothing, or an "and" as in Arabic and Hebrew."""
        pairs = product(self._after(2000, 2007), self._forms(7))
        joined = {said[0].removesuffix(bare[0]) for said, bare in pairs if said and said[0].endswith(bare[0])}
        return sorted({"", *joined})

    def _sign(self) -> Pattern:
        words = {" ".join(sign): "-" for sign in sorted(self._before(-7, 7)) if sign}
        return maybe(costly(table(words), DOUBTFUL))

    def _before(self, number: Number, ending: int) -> set[_Words]:
        """What the forms of `number` say before a form of `ending`. The longest such form is taken."""
        endings = sorted(self._forms(ending), key=len, reverse=True)
        cuts = ((form, [len(end) for end in endings if form[-len(end) :] == end]) for form in self._forms(number))
        return {form[: -lengths[0]] for form, lengths in cuts if lengths}

    def _after(self, opening: int, number: Number) -> list[_Words]:
        starts = self._forms(opening)
        return [form[len(start) :] for form in self._forms(number) for start in starts if form[: len(start)] == start]

    def _between(self, opening: int, number: Number, ending: int) -> set[_Words]:
        heads = self._before(number, ending)
        return {head[len(start) :] for head in heads for start in self._forms(opening) if head[: len(start)] == start}

    def _cardinal_forms(self, number: Number) -> list[_Words]:
        """Finnish has thirty forms of each number, so only the whole numbers up to a thousand have them all."""
        inflected = isinstance(number, int) and number <= 1000
        return self._normalised(self._numbers.cardinals(number, inflected=inflected))

    def _ordinal_forms(self, number: int) -> list[_Words]:
        return self._normalised(self._numbers.ordinals(number))

    def _normalised(self, phrases: Iterable[str]) -> list[_Words]:
        return [words for words in dict.fromkeys(number_words(phrase, self._language) for phrase in phrases) if words]

    def _table(
        self, numbers: Iterable[int], width: int = 0, forms: Callable[[int], list[_Words]] | None = None,
        prefixes: Sequence[str] = ("",),
    ) -> Pattern:  # fmt: skip
        """Reads a form of one of `numbers`. A phrase that two of them share stands for the smaller."""
        texts: dict[str, str] = {}
        for number in numbers:
            for form, prefix in product((forms or self._forms)(number), prefixes):
                texts.setdefault(prefix + " ".join(form), f"{number:0{width}}")
        return table(texts)
