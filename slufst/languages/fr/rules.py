"""The built-in rules in French, with the Belgian and Swiss tens."""

from typing import ClassVar

from slufst.languages.algebra import Pattern, costly, field, maybe, one_of, say, table, write
from slufst.languages.fr.numerals import NUMERALS
from slufst.languages.normalise import NUMERAL_BREAK
from slufst.languages.shared_rules import DOUBTFUL, RARE, Rules

_REGIONAL_TENS = {7: ["septante"], 8: ["huitante", "octante"], 9: ["nonante"]}
_HOLIDAYS = {
    "jour de l' an|nouvel an": (1, 1),
    "saint valentin": (2, 14),
    "fete du travail": (5, 1),
    "toussaint": (11, 1),
    "veille de noel|reveillon de noel": (12, 24),
    "noel|jour de noel": (12, 25),
    "saint sylvestre|reveillon du nouvel an": (12, 31),
}
_NEAR_DAYS = {
    "avant hier": "-2",
    "hier|la nuit derniere": "-1",
    "aujourd'hui|aujourd hui|aujourdhui|ce soir|cette nuit": "0",
    "demain": "1",
    "apres demain": "2",
}
_PERIODS = {
    "du matin|le matin|ce matin|du mat|matin|am|a m": "am",
    "de l' apres midi|l' apres midi|cet apres midi|de l' aprem|d' apres midi|apres midi|pm|p m": "pm",
    "du soir|le soir|ce soir": "evening",
    "de la nuit": "night",
}


class FrenchRules(Rules):
    spelling = NUMERALS
    zero, minus, conjunction, article, of, half = "zero", "moins", "et", "un|une", "de|d'", "et demi|et demie"
    idioms: ClassVar = {"une demi douzaine": "6", "une douzaine": "12"}
    currencies: ClassVar = {
        "euro|euros|eur": "EUR",
        "dollar|dollars|dollars americains|usd": "USD",
        "livre|livres|livre sterling|livres sterling|gbp": "GBP",
        "dollar canadien|dollars canadiens|cad": "CAD",
        "franc|francs|franc suisse|francs suisses|chf": "CHF",
        "yen|yens": "JPY",
        "yuan|yuans": "CNY",
        "won|wons": "KRW",
        "roupie|roupies": "INR",
    }
    cents: ClassVar = {"centime|centimes|centimes d' euro": "EUR"}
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

    def whole(self, scales: int) -> Pattern:
        """Also thousands written with a space, which arrive as two numerals: "1 500", "20 000"."""
        zero = say(self.zero, "0")
        digit = zero | self.numbers(range(1, 10))
        group = NUMERAL_BREAK + (self.numbers(range(100, 1000)) | zero + digit + digit)
        return super().whole(scales) | self.numbers(range(1, 1000)) + group + maybe(group)

    def duration_idioms(self) -> Pattern:
        return one_of(
            "une quinzaine|une quinzaine de jours" + field("days", 15),
            "une demi journee" + field("hours", 12),
            self._clock_idioms(),
        )

    def _clock_idioms(self) -> Pattern:
        minutes = {"un quart d' heure": "15", "une demi heure|une demie heure": "30", "trois quarts d' heure": "45"}
        hours = field("hours", self.count(100) + self.units["hours"])
        return field("minutes", table(minutes)) | hours + field(
            "minutes", self.padded(range(1, 60)) | say("et quart", "15")
        )

    def year(self) -> Pattern:
        centuries = {
            "mille neuf cent|mille neuf cents|mil neuf cent|dix neuf cent": "19",
            "deux mille|deux milles": "20",
        }
        return field("year", table(centuries) + (write("00") | self.numbers(range(1, 100), 2)))

    def date(self) -> Pattern:
        day = field("day", self.padded(range(1, 32)) | say("premier", "1"))
        month, weekday = self.month(), self.weekday()
        months = {"de ce mois|de ce mois ci": "0", "du mois prochain": "1", "du mois dernier": "-1"}
        years = {"cette annee": "0", "l' annee prochaine|l' an prochain": "1", "l' annee derniere|l' an dernier": "-1"}
        year = self.year() | self.old_year() | maybe("de") + field("years", table(years)) | "prochain"
        no_number = self.numbers(day for day in range(2, 30) if day % 10)  # "vingt sept" is 27
        short_september = field("day", no_number) + "sept" + field("month", 9)
        dated = one_of(
            (day + month | short_september) + maybe(year),
            day + (field("months", table(months)) | "du mois"),
            self.date_in_figures(),
        )
        return one_of(
            maybe("le") + dated,
            maybe("le|ce") + weekday + (maybe("prochain") + maybe("le") + dated | costly(maybe("le") + day, DOUBTFUL)),
            costly("le" + day, DOUBTFUL),
            maybe("le|la") + self.holiday(_HOLIDAYS) + maybe(year),
            month + self.year(),
            costly(self.year(), RARE),
            self._relative_date(),
        )

    def _relative_date(self) -> Pattern:
        weekday, near = self.weekday(), field("days", table(_NEAR_DAYS))
        weeks = {"cette semaine": "0", "la semaine prochaine": "1", "la semaine derniere": "-1"}
        week = field("week", table(weeks))
        which = field("which", table({"prochain": "next", "dernier|passe": "last"}))
        span = self.calendar_span(self.count(1000))
        return one_of(
            near,
            maybe("le") + weekday + maybe(which | "qui vient" | maybe("de") + week),
            "ce" + field("which", "this") + weekday,
            week + maybe("le") + weekday,
            (weekday | near) + field("weeks", table({"en huit": "1", "en quinze": "2"})),
            ("il y a" + field("sign", -1) | "dans|d' ici") + span,
        )

    def time(self) -> Pattern:
        hour = field("hour", self.padded(range(25))) + self.units["hours"]
        noon = field("hour", table({"midi": "12", "minuit": "0"})) + field("period", "fixed")
        counted = self.padded(range(60)) + maybe(self.units["minutes"])
        quarters = {"et quart|un quart|et un quart": "15", self.half: "30", "trois quarts": "45"}
        before = self.numbers(range(1, 30)) + maybe(self.units["minutes"]) | say("le quart|quart|un quart", "15")
        span = one_of(*self.spans(["hours", "minutes"], 100), self._clock_idioms())
        minute = maybe(field("minute", counted | table(quarters)) | "moins" + field("before", before))
        return one_of(
            hour + minute + self.seconds() + maybe(field("period", table(_PERIODS))),
            field("period", table({"matin": "am", "apres midi": "pm", "soir": "evening"})) + "a" + hour + minute,
            noon + minute,
            ("il y a" + field("sign", -1) | "dans|d' ici") + span,
            costly("maintenant|tout de suite" + field("minutes", 0), DOUBTFUL),
        )


RULES = FrenchRules()
