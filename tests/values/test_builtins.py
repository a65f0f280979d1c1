import functools
import random
from collections import defaultdict
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.errors import UsageError
from slufst.languages.normalise import normalise
from slufst.values.builtins import BUILTIN_NAMES, builtin, builtin_transducer
from slufst.values.canonical import Money
from slufst.values.periods import Period
from slufst.values.symbols import Symbols
from slufst.values.values import Values

SPOKEN_RULES = [name for name in BUILTIN_NAMES if name not in ("letter", "digit", "code", "phone", "text")]
NOW = datetime(2022, 3, 15, 9, 0)  # a Tuesday
languages = st.sampled_from(["en", "fr"])

# Each line is the readings, best first, and the phrases that have them.
EXAMPLES = {
    ("en", "cardinal"): """
        4300 = four thousand and three hundred; 4.3k; 4 thousand 3 hundred
        200 = a couple hundred; a couple of hundred
        48 = four dozen
        7500000 = seven and a half million; seven million and a half; 7.5 million; 7 500 000; 75 lakh
        250000 = a quarter of a million; quarter million; 250k; 250 000; 2,50,000
        0 = zero; 0
        110 = 110; a hundred and ten; one hundred ten; hundred ten
        2111 = twenty-one hundred and eleven; 2,111
        2000003 = two million and three
        -60 = minus sixty; -60
        12 = a dozen""",
    ("fr", "cardinal"): """
        48 = quatre douzaines
        7500000 = sept millions et demi; 7,5 millions; 7 500 000
        500000 = un demi-million; 500k
        0 = zéro
        1 = un; une
        71 = soixante et onze; soixante-et-onze; septante et un
        97 = quatre-vingt-dix-sept; nonante sept
        280 = deux cents quatre vingt; deux-cent-quatre-vingts
        1500 = mille cinq cents; quinze cents; 1 500; 1.500
        20050 = 20 050
        1001000 = un million mille""",
    ("en", "ordinal"): """
        2 = second; 2nd
        101 = one hundred and first
        1000 = one thousandth
        1121 = eleven hundred twenty first""",
    ("fr", "ordinal"): """
        1 = premier; premières; 1ère
        2 = seconde; deuxième; 2nd
        21 = vingt-et-unième; 21e""",
    ("en", "decimal"): """
        0.875 = seven eighths; 7/8; seven over eight; ⅞
        4.75 = four and three quarters; 4 3/4; 4¾
        0.333333333333333 = a third; one out of three
        6250000 = six million and a quarter; six and a quarter million; 6.25M
        2000500000 = two billion and a half million
        98.6 = nine eight point six
        18.05 = eighteen point oh five; 18.050
        0.5 = point five; .5
        2.5 = two and a half
        5200000 = five point two million""",
    ("fr", "decimal"): """
        0.875 = sept huitièmes; 7/8; sept sur huit
        4.75 = quatre et trois quarts
        3.25 = trois virgule vingt-cinq; trois virgule deux cinq; 3,25; 3.25""",
    ("en", "digits"): """
        6615 = double six one five; double 615
        007 = oh oh seven; double oh seven; 007
        645 = six forty five; six four five; 645; 6 45
        1505 = fifteen oh five
        5551234 = 555-1234; five five five twelve thirty four""",
    ("fr", "digits"): """
        0680219407 = zéro six quatre-vingts vingt et un quatre-vingt-quatorze zéro sept; 06.80.21.94.07""",
    ("en", "money"): """
        3000 USD = $3k; 3k dollars; three grand; $ 3 thousand; US$3,000
        750000 GBP = three quarters of a million pounds; £0.75M
        -45 USD = -$45; $-45; minus forty five dollars
        60 AUD = A$60; sixty australian dollars
        2.40 GBP = 240 pence; 240p
        7.80 EUR = 7,80 €
        110 EUR = a hundred and ten euros; 110 €; 110€; €110; EUR 110
        29.50 USD = twenty nine dollars and fifty cents; twenty nine dollars fifty; $29.5
        0.05 GBP = five pence
        5000000 USD = $5 million
        0 USD = zero dollars""",
    ("fr", "money"): """
        8000 EUR = 8 k€; huit mille balles
        2500000 EUR = 2,5 M€; deux millions et demi d'euros
        0.75 EUR = 75 cents; 75 centimes
        20.05 EUR = vingt euros cinq; 20,05 €
        2.50 EUR = 2€50; deux euros et cinquante centimes
        2000000 USD = deux millions de dollars""",
    ("en", "date"): """
        2022-04-14 = the second Thursday in April; the Thursday before Easter; three days before Easter Sunday
        2022-03-31 = the last day of the month; the end of the month; the last Thursday of this month
        2022-03-25 = Friday after next; a week from Friday; the following Friday
        2022-03-10 = previous Thursday; the day after last Wednesday
        2022-03-19 = this weekend
        2022-04 = next month
        2022-06-09 = Monday June 9
        2022-11-24 = Thanksgiving
        1984-06-17 = 17th of the 6th 1984; 17/6 1984; 17 06 1984; 17 June 84; 1984-jun-17; 6/17/84
        2012-07-25 = july twenty fifth twenty twelve; the 25th of July 2012; July 25, 2012; 25/07/12; 2012-07-25
        2022-03-15 = today; march 15; this tuesday; the 15th
        2022-03-17 = the day after tomorrow; thursday; in two days; in a couple of days
        2022-03-22 = tuesday; next tuesday; a week today; tuesday next week; in a week's time
        2022-03-18 2022-03-25 = next friday
        2022-03-23 2022-03-16 = next wednesday
        2022-03-08 = last tuesday; a week ago
        2022-04-10 = the tenth; 10th of next month; Apr 10; Sun 10 April
        2023-01-12 = jan the 12th; january 12 next year
        2024-02-29 = february 29th
        2022-06-17 2022-03-17 = friday the 17th; next Friday the 17th; friday 17
        2024-01-02 2024-02-01 = 01/02/2024
        2025-12-31 = new year's eve 2025
        1776-07-04 = 4 July 1776
        1905-10 = october nineteen oh five
        1994 = nineteen ninety four""",
    ("en", "quantity"): """
        36 = thirty six; 36
        120 = a hundred and twenty""",
    ("fr", "quantity"): """
        21 = vingt et une; 21""",
    ("en", "day"): """
        2022-04-03 = 3; 03; third
        2022-03-15 = fifteen""",
    ("fr", "day"): """
        2022-04-01 = 1er; 1
        2022-03-21 = vingt et un""",
    ("fr", "date"): """
        2022-04-14 = le deuxième jeudi d'avril; trois jours avant Pâques
        2022-07-13 = la veille du 14 juillet
        1984-06-17 = 17 06 1984; le 17 juin 84; 17 du 6 1984
        2013-07-24 = le vingt-quatre juillet deux-mille-treize; 24/07/2013
        2024-02-01 = 01/02/2024; 1er février 2024; premier fevrier 2024
        2022-03-17 = après-demain; jeudi; dans deux jours; ce jeudi 17; jeudi prochain 17 mars
        2022-03-21 = lundi prochain; lundi de la semaine prochaine
        2022-03-27 = le vingt-sept
        2022-09-12 = 12 sept.
        2022-03-01 = il y a deux semaines
        2022-03-24 = jeudi en huit""",
    ("en", "time"): """
        20:15 = 815pm; 2015 hours; an hour after 7:15 pm; half an hour before 8:45 pm
        04:09 = four nine am; 0409 am
        19:30 = 7:30 pm; 7.30pm; half past seven in the evening; seven thirty p m; 19:30; nineteen thirty; 19 30
        07:00 19:00 = seven; seven o'clock; 7:00
        11:45 23:45 = eleven forty five
        11:45 = quarter to twelve; quarter to noon; quarter to twelve in the morning
        00:59 = one minute to one am
        00:00 = midnight; 12 am; twelve midnight
        12:00 = noon; 12 pm; twelve noon
        02:10 = 2:10 at night
        22:00 = ten at night; ten tonight; twenty two hundred hours
        10:30 = in an hour and a half; in 90 minutes; ninety minutes from now
        08:30 = half an hour ago
        20:00 = tonight at eight; evening at 8:00
        19:31:02 = 07:31:02 pm; 19:31:02""",
    ("fr", "time"): """
        19:30 = 19h30; 19 h 30; 19:30; sept heures et demie du soir
        08:07 20:07 = huit heures sept; 8 h 07
        14:00 = deux heures de l'après-midi
        11:45 = midi moins le quart
        00:15 = minuit et quart
        21:00 = vingt et une heures; 21h; soir à neuf heures; 9h p.m.
        07:00 = il y a deux heures
        09:30 = dans une demi-heure""",
    ("en", "duration"): """
        PT45M = three quarters of an hour; 3/4 hour
        PT1H15M = an hour and a quarter; 1¼ hours
        PT1.5S = 1.5 seconds
        P2Y3D = two years and three days
        P14D = two weeks; a fortnight; 14 nights; one week and seven days
        PT1H30M = an hour and a half; one and a half hours; 1.5 hours; ninety minutes; 1 hour 30 minutes
        P1Y6M = eighteen months; a year and a half
        P0D = zero days""",
    ("fr", "duration"): """
        P3D = trois nuits; 3 jours
        PT1H30M = une heure et demie; 1h30
        PT15M = un quart d'heure""",
    ("en-CA", "money"): """
        9 CAD = $9; nine dollars""",
    ("en-GB", "date"): """
        1984-02-01 = 01/02/1984; 0102 1984; oh one oh two nineteen eighty four
        1984-12-25 = 12/25/1984; 2512 1984""",
    ("en-GB", "past_date"): """
        1941-06-17 = 17 June 41; 17061941; 170641; 17061 941; 17 6 41
        2021-03-16 = March 16; 16/3
        2022-03-08 = Tuesday""",
    ("en", "period"): """
        2022-03-19/2022-03-20 = this weekend; the weekend of the 19th; the third weekend in March
        2022-03-21/2022-03-27 = next week; the week of March 23
        2022-02-01/2022-02-28 = last month; last February; February 2022
        2022-03-21/2022-03-31 = the end of the month; late March
        2022-03-05/2022-03-15 = the past ten days
        2022-04-01/2022-06-30 = next quarter; Q2; the second quarter of 2022
        2021-12-01/2022-02-28 = last winter""",
    ("en-AU", "period"): """
        2022-12-01/2023-02-28 = next summer""",
    ("fr", "period"): """
        2022-03-19/2022-03-20 = ce week-end; le week-end du 19 mars
        2022-04-01/2022-04-10 = début avril; le début du mois prochain
        2021-12-15/2022-03-15 = les trois derniers mois
        2022-06-01/2022-08-31 = cet été""",
}
CASES = [
    (language, name, phrase.strip(), readings.strip())
    for (language, name), lines in EXAMPLES.items()
    for readings, phrases in (line.split("=") for line in lines.strip().splitlines())
    for phrase in phrases.split(";")
]


@functools.cache
def values(name, language):
    return Values(grammars={name: (builtin_transducer(name, language),)})


def read(name, text, language="en", now=NOW):
    return values(name, language).resolve(name, normalise(text.split(), language)[0], text.split(), now)


def accepts(name, text, language="en"):
    return bool(builtin_transducer(name, language).walker.exact(normalise(text.split(), language)[0]))


@pytest.mark.parametrize(("language", "name", "phrase", "readings"), CASES)
def test_examples(language, name, phrase, readings):
    assert accepts(name, phrase, language)
    found = read(name, phrase, language)
    assert " ".join(value.text for value in found) == readings
    assert all(value.parsed is not None for value in found)


@pytest.mark.parametrize(
    ("name", "phrase", "parsed"),
    [
        ("cardinal", "zero", 0),
        ("ordinal", "third", 3),
        ("decimal", "one point five", Decimal("1.5")),
        ("digits", "oh seven", "07"),
        ("money", "$4.69", Money(Decimal("4.69"), "USD")),
        ("date", "tomorrow", date(2022, 3, 16)),
        ("period", "next week", Period(date(2022, 3, 21), date(2022, 3, 27))),
        ("time", "midnight", time(0, 0)),
        ("duration", "two days and three hours", timedelta(2, hours=3)),
    ],
)
def test_typed_values(name, phrase, parsed):
    (value,) = read(name, phrase)
    assert (type(value.parsed), value.parsed) == (type(parsed), parsed)


@pytest.mark.parametrize(
    ("language", "name", "phrase"),
    [
        ("en", "cardinal", "20 2"),
        ("en", "cardinal", "two thousand million thousand"),
        ("en", "date", "may 5 20:30"),
        ("en", "date", "may fifth twelve thirty"),
        ("en", "date", "saturday 3"),
        ("en", "time", "two to four"),
        ("en", "time", "one night"),
        ("en", "money", "twenty dollars two"),
        ("fr", "date", "vingt sept"),
    ],
)
def test_what_is_something_else_is_refused(language, name, phrase):
    assert not accepts(name, phrase, language)


@pytest.mark.parametrize("phrase", ["31 February", "february 29 2023", "31/04/2022"])
def test_an_impossible_date_stays_as_said(phrase):
    assert read("date", phrase) == ((phrase, None, "+", 1.0, "words"),)


def test_months_are_added_within_the_calendar():
    assert read("date", "in a month", now=datetime(2023, 1, 31))[0].text == "2023-02-28"
    assert read("date", "tomorrow", now=datetime.max)[0].text == "tomorrow"


@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_small_number(language):
    suffix = {"en": "th", "fr": "e"}[language]
    for number in range(1, 1300):
        assert [value.parsed for value in read("cardinal", str(number), language)] == [number]
        assert [value.parsed for value in read("ordinal", f"{number}{suffix}", language)] == [number]


@given(st.lists(st.sampled_from([0, 1, 21, 80, 100]) | st.integers(0, 999), min_size=1, max_size=8), languages)
def test_large_cardinals(groups, language):
    number = sum(group * 1000**power for power, group in enumerate(groups))
    assert [value.parsed for value in read("cardinal", str(number), language)] == [number]


@given(st.lists(st.text("0123456789", min_size=1, max_size=12), min_size=1, max_size=4), languages)
def test_written_digit_groups(groups, language):
    assert read("digits", " ".join(groups), language)[0].text == "".join(groups)


@given(st.decimals(-(10**9), 10**9, places=2), languages)
def test_written_decimals_and_prices(number, language):
    assert read("decimal", str(number), language)[0].parsed == number
    assert read("money", f"{abs(number)}€", language)[0].parsed == (abs(number), "EUR")


@given(st.datetimes(datetime(1900, 1, 1), datetime(2099, 12, 31)), languages)
def test_written_dates_and_times(moment, language):
    assert read("date", f"{moment:%Y-%m-%d}", language)[0].parsed == moment.date()
    assert read("time", f"{moment:%H:%M}", language)[0].text == f"{moment:%H:%M}"
    assert read("time", f"{moment:%I:%M}{'pm' if moment.hour > 11 else 'am'}")[0].text == f"{moment:%H:%M}"


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("name", SPOKEN_RULES)
def test_the_fst_reads_alike_and_determinises_small(name, language):
    pynini = pytest.importorskip("pynini")
    words, outputs = Symbols(), Symbols()
    fst = builtin(name, language, words, outputs)
    compiled = Values.from_transducer(name, fst, words, outputs)
    for phrase in (case[2] for case in CASES if case[:2] == (language, name)):
        found = compiled.resolve(name, normalise(phrase.split(), language)[0], phrase.split(), NOW)
        assert [value.text for value in found] == [value.text for value in read(name, phrase, language)]
    acceptor = pynini.determinize(fst.project("input").rmepsilon()).minimize()
    assert sum(map(acceptor.num_arcs, acceptor.states())) < (13_000 if name == "past_date" else 7600)


def test_unknown_names_and_languages():
    with pytest.raises(UsageError, match="'de'"):
        builtin_transducer("date", "de")
    with pytest.raises(UsageError, match="'colour'"):
        builtin_transducer("colour", "en")


def may_not_exist(name, words):
    """The 30th of February, a fifth Monday, or figures that are no date."""
    late = {"thirty", "thirtieth", "trente", "ninth", "nine", "neuf", "fifth", "cinquieme", "cinquiemes"}
    return name == "past_date" or (name in ("date", "period") and not late.isdisjoint(words))


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("name", SPOKEN_RULES)
def test_every_accepted_phrase_has_a_canonical_value(name, language):
    transducer, rng = builtin_transducer(name, language), random.Random(0)
    leaving = defaultdict(list)
    for source, label, _, target, _ in transducer.arcs.tolist():
        leaving[source].append((transducer.words[label], target))
    for _ in range(300):
        state, words = transducer.start, []
        while leaving[state]:
            word, state = rng.choice(leaving[state])
            words += word.split()
        found = values(name, language).resolve(name, words, ["impossible"], NOW)
        if found[0].text != "impossible" or not may_not_exist(name, words):
            assert words and all(value.parsed is not None for value in found), words


def test_easter_agrees_with_dateutil():
    easter = pytest.importorskip("dateutil.easter").easter
    assert all(read("date", f"easter {year}")[0].parsed == easter(year) for year in range(1900, 2100))


@given(st.integers(1, 99), st.integers(3, 99))
def test_written_fractions(numerator, denominator):
    assert float(read("decimal", f"{numerator}/{denominator}")[0].parsed) == pytest.approx(numerator / denominator)


def test_a_long_phrase_is_read_whole():
    assert read("digits", "one two " * 300)[0].text == "12" * 300
