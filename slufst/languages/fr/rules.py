"""The built-in rules in French, with the Belgian and Swiss tens."""

from typing import ClassVar

from slufst.languages.algebra import Pattern, costly, field, maybe, one_of, say, table, write
from slufst.languages.fr.calendar_words import HOLIDAYS, NEAR_DAYS, QUARTERS, UNITS, UNITS_FROM_NOW
from slufst.languages.fr.numerals import NUMERALS
from slufst.languages.normalise import NUMERAL_BREAK
from slufst.languages.number_rules import DOUBTFUL, RARE
from slufst.languages.shared_rules import APPROXIMATE, GUESSED, TAKES_DAY, Rules, fields

_REGIONAL_TENS = {7: ["septante"], 8: ["huitante", "octante"], 9: ["nonante"]}
_WHICH_YEAR = field(
    "years",
    table({"cette annee": "0", "l' annee prochaine|l' an prochain": "1", "l' annee derniere|l' an dernier": "-1"}),
)
_PERIODS = {
    "du matin|le matin|du mat|matin|am|a m": "am",
    "de l' apres midi|l' apres midi|de l' aprem|d' apres midi|apres midi|pm|p m": "pm",
    "du soir|le soir": "evening",
    "de la nuit": "night",
}


class FrenchRules(Rules):
    spelling = NUMERALS
    zero, minus, conjunction, article = "zero", "moins", "et", "un|une"
    of, half, and_a_quarter, over = "de|d'", "et demi|et demie", "et quart|et un quart", "sur"
    idioms: ClassVar = {
        "une demi douzaine|demi douzaine": "6", "une dizaine": "10", "une quinzaine": "15", "une vingtaine": "20",
        "une trentaine": "30", "une cinquantaine": "50", "une centaine": "100",
    }  # fmt: skip
    scale_counts: ClassVar = {article: "1"}
    dozen = "douzaine|douzaines"
    below_zero = "|".join(
        f"{unit}{below} zero" for unit in ("", "degres ") for below in ("sous", "en dessous de", "au dessous de")
    )
    multipliers: ClassVar = {"k|millier|milliers": 10**3, "md|mds": 10**9}
    letter_multipliers: ClassVar = {"m": 10**6}
    common_fractions: ClassVar = {"demi|un demi": "1/2", "quart|un quart": "1/4", "trois quarts": "3/4"}
    plural_scales = range(1, 8)
    spaced_groups = range(100, 1000)
    dollars = "dollar|dollars"
    currencies: ClassVar = {
        "euro|euros|eur|balles": "EUR",
        "dollars americains|dollars us|dollars usd|usd": "USD",
        "livre|livres|livre sterling|livres sterling|gbp": "GBP",
        "dollar canadien|dollars canadiens|dollars c|dollars ca|dollars cad": "CAD",
        "dollars australiens": "AUD",
        "dollars hk|dollars de hong kong": "HKD",
        "franc|francs|franc suisse|francs suisses|chf": "CHF",
        "yen|yens": "JPY",
        "yuan|yuans": "CNY",
        "won|wons": "KRW",
        "roupie|roupies": "INR",
    }
    cents: ClassVar = {"centime|centimes|centimes d' euro|cts": "EUR", "penny|pence": "GBP"}
    more_cents = "|cents"
    units: ClassVar = {
        "years": "an|ans|annee|annees",
        "months": "mois",
        "weeks": "semaine|semaines",
        "days": "jour|jours|journee|journees",
        "hours": "heure|heures|h",
        "minutes": "minute|minutes|min|mn",
        "seconds": "seconde|secondes|sec",
    }
    nights = "nuit|nuits|nuitee|nuitees"
    loose_counts: ClassVar = {
        "une demi|une demie|un demi|demi": "1/2", "un quart d'|un quart de": "1/4", "trois quarts d'": "3/4",
        "une dizaine de|une dizaine d'": "10", "une quinzaine de": "15", "une vingtaine de": "20",
    }  # fmt: skip
    few = "quelques|plusieurs"
    short_months: ClassVar = {
        "jan|janv": "1", "fev|fevr": "2", "avr": "4", "juil|juill": "7", "sep": "9", "oct": "10", "nov": "11",
        "dec": "12",
    }  # fmt: skip
    ordinal_days = range(1, 2)

    def phrases(self, number: int) -> list[str]:
        """Agreement is not checked: recognisers and typists get "cents" and "vingts" wrong, and "1" comes as "un"."""
        hundreds, rest = divmod(number, 100)
        if hundreds:
            heads = (
                [f"{self.spelling.units[hundreds]} {cent}" for cent in ("cent", "cents")] if hundreds > 1 else ["cent"]
            )
            tails = [*self.phrases(rest), *(["et un", "et une"] if rest == 1 else [])] if rest else [""]
            return [f"{head} {tail}".strip() for head in heads for tail in tails]
        tens, unit = divmod(number, 10)
        phrases = [" ".join(self.spelling.cardinal(number))]
        after = "" if unit == 0 else " et un" if unit == 1 else f" {self.spelling.units[unit]}"
        phrases += [word + after for word in _REGIONAL_TENS.get(tens, [])]
        if number >= 80:
            phrases += [phrases[0].replace("vingts", "vingt"), phrases[0].replace("vingt ", "vingts ")]
        return phrases + [phrase + "e" for phrase in phrases if phrase.endswith("un")]

    def ordinal_phrases(self, number: int) -> list[str]:
        phrases = (phrase.rpartition(" ") for phrase in self.phrases(number))
        forms = [f"{head} {self.spelling.ordinal_word(last)}" for head, _, last in phrases]
        forms += {1: ["premier", "premiere"], 2: ["second", "seconde"]}.get(number, [])
        return [form + plural for form in forms for plural in ("", "s")]

    def denominators(self, plural: bool) -> dict[str, str]:
        parts = {" ".join(self.spelling.ordinal(n)): str(n) for n in range(5, 100)}
        parts |= {self.spelling.ordinal(n)[-1]: str(n) for n in (100, 10**3, 10**6, 10**9, 10**12)}
        parts |= {"demi": "2", "quart": "4"}
        return {word + "s" * plural: n for word, n in parts.items()} | {"tiers": "3", "demie": "2"}

    def loose_amount(self) -> Pattern:
        return super().loose_amount() | table(self.idioms)

    def price_idioms(self) -> Pattern:
        """Cents, after a count that cannot be one of hundreds: "deux cents" is 200."""
        digit = self.numbers(range(10))
        decimals = say(self.spelling.point, ".") + (digit | self.numbers(range(10, 100)))
        count = self.numbers(range(20, 100)) | self.numbers(range(100)) + decimals
        return costly(field("amount", count) + say("cents", fields(currency="EUR", power=-2)), DOUBTFUL)

    def duration_idioms(self) -> Pattern:
        whole = say("tout le|toute la|toute l'|toute le", "1") + self.unit(["days", "weeks", "months", "years"])
        return one_of("une quinzaine" + field("days", 15), costly(whole, DOUBTFUL), self._hours_and_minutes())

    def _hours_and_minutes(self) -> Pattern:
        return field("hours", self.count(100) + self.units["hours"]) + field("minutes", self.padded(range(1, 60)))

    def year(self) -> Pattern:
        centuries = {
            "mille neuf cent|mille neuf cents|mil neuf cent|dix neuf cent": "19",
            "deux mille|deux milles": "20",
        }
        return field("year", table(centuries) + (write("00") | self.numbers(range(1, 100), 2)))

    def date(self, is_past: bool = False) -> Pattern:
        day = field("day", self.padded(range(1, 32)) | say("premier", "1"))
        month, weekday, full_year = self.month(), self.weekday(), self.year()
        months = {"de ce mois|de ce mois ci|du mois": "0", "du mois prochain": "1", "du mois dernier": "-1"}
        which_month = field("months", table(months))
        years = maybe(NUMERAL_BREAK) + (full_year | self.old_year() | self.short_year(is_past))
        year = maybe(years | maybe("de") + _WHICH_YEAR | "dernier|passe" + field("past", 1) | "prochain")
        no_number = self.numbers(day for day in range(2, 30) if day % 10)  # "vingt sept" is 27
        short_september = field("day", no_number) + "sept" + field("month", 9)
        numbered_month = "du" + field("month", self.padded(range(1, 13))) + maybe(NUMERAL_BREAK) + full_year
        dated = one_of(
            (day + month | short_september) + year,
            day + (which_month | numbered_month),
            self.date_in_figures(full_year),
        )
        rank = field("nth", self.ordinals(range(1, 6)) | say("dernier", "-1"))
        ranked = rank + weekday | "dernier jour" + field("day", -1) | "premier jour" + field("day", 1)
        one_day = one_of(
            maybe("le") + (dated | ranked + (which_month | "de|d'|du mois de|du mois d'" + month + year)),
            maybe("le|ce") + weekday + (maybe("prochain") + maybe("le") + dated | costly(maybe("le") + day, DOUBTFUL)),
            maybe("le|la|l'") + table(HOLIDAYS) + year,
            self._relative_day(),
        )
        span = self.calendar_span(self.count(1000) | GUESSED + say(self.few, "3"))
        return one_of(
            maybe(self._shift()) + one_day,
            costly("le" + day, DOUBTFUL),
            month + full_year,
            costly(full_year, RARE),
            ("il y a" + field("sign", -1) | "dans|d' ici") + span,
            costly(APPROXIMATE + self._loose_period(field("unit", "month") + month), 3 * RARE),
        )

    def _relative_day(self) -> Pattern:
        weekday, near = self.weekday(), field("days", table(NEAR_DAYS))
        week = field("week", table({"cette semaine": "0", "la semaine prochaine": "1", "la semaine derniere": "-1"}))
        counted = self.count(10) + self.units["weeks"] | table({"huit jours": "1", "quinze jours": "2"})
        week |= field("week", (say("il y a", "-") | "dans") + counted) + APPROXIMATE
        which = field("which", table({"prochain|suivant": "next", "dernier|passe|precedent": "last"}))
        return one_of(
            near,
            maybe("le") + weekday + maybe(which | "qui vient" | maybe("de") + week),
            "ce" + field("which", "this") + weekday,
            week + maybe("le") + weekday,
            (weekday | near) + field("weeks", table({"en huit": "1", "en quinze": "2"})),
        )

    def _shift(self) -> Pattern:
        """A distance from the day that follows: "deux jours avant", "la veille de"."""
        span = self.calendar_span(self.count(100), "shift_") | "le" + field(
            "shift_weekday", table(self.weekday_numbers())
        )
        direction = "avant" + field("shift_sign", -1) | "apres|a partir de|a partir du|a compter de|a compter du"
        neighbours = {"la veille": fields(shift_days=-1), "le lendemain": fields(shift_days=1)}
        return costly(span + direction | table(neighbours) + "de|du|d'", DOUBTFUL)

    def _loose_period(self, named: Pattern) -> Pattern:
        """A period counted from today, or a part of such a period or of one that is `named`."""
        article = maybe("le|la|l'")
        part = article + field("part", table({"debut": "start", "milieu|mi": "middle", "fin": "end"}))
        part += maybe("de|du|d'|de la|de l'")
        present = table({word: fields(unit=unit, offset=0) for word, unit in UNITS.items()})
        weekend = say("le week end|le weekend", fields(unit="weekend", offset=0))
        return (part | article) + table(UNITS_FROM_NOW) | part + (present | named) | weekend

    def period(self) -> Pattern:
        year = maybe("de") + (self.year() | _WHICH_YEAR)
        which = field("which", table({"prochain": "next", "dernier|passe": "last"}))
        month, season = self.month(), self.season(["printemps", "ete", "automne", "hiver"])
        named_month = maybe("mois de|mois d'") + field("unit", "month") + month
        named = (named_month | table(QUARTERS)) + maybe(year | which) | field("unit", "year") + self.year()
        direction = field("sign", table({"prochains|prochaines": "1", "derniers|dernieres": "-1"}))
        units = self.unit(["days", "weeks", "months", "years"])
        counted = self.numbers(range(2, 1000)) + (
            "prochains|prochaines" + units + field("sign", 1)
            | "derniers|dernieres" + units + field("sign", -1)
            | units + ("a venir" + field("sign", 1) | direction)
        )
        day = field("day", self.numbers(range(1, 32)) | say("premier", "1"))
        stretch = field("unit", table({"semaine": "week", "week end|weekend": "weekend"}))
        rank = field("nth", self.ordinals(range(1, 5)) | say("dernier|derniere", "-1"))
        return one_of(
            self._loose_period(named | season),
            maybe("le") + named,
            "cet|ce" + field("which", "this") + season | "l'|le|en|au" + season + maybe(year | which),
            maybe("les|ces") + counted,
            maybe("le|la") + (stretch + "du" + day + maybe(month) | rank + stretch + "de|d'" + month + maybe(year)),
            costly(field("unit", "day") + field("offset", table(NEAR_DAYS)), 3 * RARE),
        )

    def time(self) -> Pattern:
        number = field("hour", self.padded(range(25)))
        hour = number + self.units["hours"]
        noon = field("hour", table({"midi": "12", "minuit": "0"})) + field("period", "fixed")
        counted = maybe("et") + self.padded(range(60)) + maybe(self.units["minutes"])
        quarters = {"et quart|un quart|et un quart": "15", self.half: "30", "trois quarts": "45"}
        before = self.numbers(range(1, 30)) + maybe(self.units["minutes"]) | say("le quart|quart|un quart", "15")
        span = self.span(["hours", "minutes"], 100) | self._hours_and_minutes()
        minute = maybe(field("minute", counted | table(quarters)) | "moins" + field("before", before))
        today = table({"ce matin": "am", "cet apres midi": "pm", "ce soir": "evening"})
        period = field("period", table(_PERIODS) | costly(today, TAKES_DAY))
        fixed = one_of(hour + minute + self.seconds() + maybe(period), number + costly(period, DOUBTFUL), noon + minute)
        hours = (self.count(25) | say("une demi|une demie", "1/2")) + self.unit(["hours"], "shift_")
        shift = hours + ("avant" + field("shift_sign", -1) | "apres")
        return one_of(
            maybe(costly(shift, DOUBTFUL)) + fixed,
            field("period", costly(table({"matin": "am", "apres midi": "pm", "soir": "evening"}), TAKES_DAY))
            + "a|vers"
            + hour
            + minute,
            ("il y a" + field("sign", -1) | "dans|d' ici") + span,
            costly("maintenant|tout de suite" + field("minutes", 0), DOUBTFUL),
        )


RULES = FrenchRules()
