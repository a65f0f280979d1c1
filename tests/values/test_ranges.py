from datetime import datetime, timedelta
from functools import cache
from itertools import product

import pytest

from slufst.corpus.formats.markup import parse_markup
from slufst.languages.normalise import normalise
from slufst.values.builtins import builtin_transducer
from slufst.values.ranges import relate_dates
from slufst.values.values import Values

NOW = datetime(2027, 4, 2)


@cache
def values(language):
    return Values(grammars={name: (builtin_transducer(name, language),) for name in ("date", "day", "time")})


def dates(marked, language, now=NOW):
    words, spans = parse_markup(marked)
    concepts = []
    for span in spans:
        tokens = words[span.start : span.end]
        value = values(language).resolve(span.name, normalise(tokens, language)[0], tokens, now)[0]
        concepts.append(span._replace(value=value.text, parsed=value.parsed))
    related = relate_dates(values(language), language, concepts, words)
    assert all(concept.value == str(concept.parsed).removesuffix(":00") for concept in related)
    return " ".join(concept.value.removeprefix("2027-") for concept in related)


@pytest.mark.parametrize(
    ("language", "marked", "expected"),
    [
        ("en", "from [the 3rd](date) to [the 6th of May](date)", "05-03 05-06"),
        ("en", "[May 3rd](date) uh until [6](day)", "05-03 05-06"),
        ("en", "between [the 30th](date) and [June 2nd](date)", "05-30 06-02"),
        ("en", "[December 30](date) and leaving on [the 2nd](date)", "12-30 2028-01-02"),
        ("en", "[the 9th](date) or [the 6th of May](date)", "05-09 05-06"),
        ("en", "move it from [May 5th](date) to [the 3rd](date)", "05-05 05-03"),
        ("en", "[June 5th](date) or [the 31st](date)", "06-05 05-31"),
        ("en", "on [the 3rd](date) I booked for [the 6th of May](date)", "04-03 05-06"),
        ("en", "from [tomorrow](date) to [the 6th of May](date)", "04-03 05-06"),
        ("en", "from [March 3](date) to [June 6 2030](date)", "2030-03-03 2030-06-06"),
        ("fr", "du [3](day) au [6 mai](date)", "05-03 05-06"),
        ("fr", "du [31](day) jusqu'au [2 mars 2030](date)", "2030-01-31 2030-03-02"),
        ("fr", "j'arrive [le 30 mai](date) et je repars [le 8](date)", "05-30 06-08"),
    ],
)
def test_a_day_takes_the_month_of_the_date_beside_it(language, marked, expected):
    assert dates(marked, language) == expected


@pytest.mark.parametrize(
    ("language", "marked", "expected"),
    [
        ("en", "from [Thursday](date) to [Sunday](date)", "04-08 04-11"),
        ("en", "from [Sunday](date) to [Thursday](date)", "04-04 04-08"),
        ("en", "[Thursday](date) or [Sunday](date)", "04-08 04-04"),
        ("en", "move it from [Thursday](date) to [Sunday](date)", "04-08 04-04"),
        ("fr", "de [jeudi](date) à [dimanche](date)", "04-08 04-11"),
    ],
)
def test_a_range_of_weekdays_runs_forwards(language, marked, expected):
    assert dates(marked, language) == expected


@pytest.mark.parametrize(
    ("language", "marked", "expected"),
    [
        ("en", "from [the 1st](date) to [the 5th](date)", "05-01 05-05"),
        ("en", "from [May 3rd](date) to [Sunday](date)", "05-03 05-09"),
        ("en", "from [March 30](date) to [April 5](date)", "2028-03-30 2028-04-05"),
        ("en", "from [Friday](date) to [the 3rd](date)", "04-09 05-03"),
        ("en", "from [Friday](date) to [April 5](date)", "04-02 04-05"),
        ("en", "from [Friday](date) to [May 6](date)", "04-09 05-06"),
        ("en", "from [the 1st](date) until [tomorrow](date)", "04-01 04-03"),
        ("en", "from [May 3](date) to [May 3](date)", "05-03 05-03"),
        ("en", "from [December 30](date) to [January 2 2030](date)", "2029-12-30 2030-01-02"),
        ("en", "[June 10](date) to [12, 2030](day)", "2030-06-10 2030-06-12"),
        ("en", "[March 30](date) - [April 5](date)", "2028-03-30 2028-04-05"),
        ("en", "[March 30,](date) [April 5](date)", "2028-03-30 04-05"),
        ("en", "[May 9](date) or [May 6](date)", "05-09 05-06"),
        ("en", "leaving [May 9](date) or leaving [May 6](date)", "05-09 05-06"),
        ("en", "[May 30](date) [2](day)", "05-30 06-02"),
        ("en", "move it from [May 9](date) to [May 6](date)", "05-09 05-06"),
        ("en", "move it to [Thursday](date) to [Sunday](date)", "04-08 04-11"),
        ("en", "change it: arriving [Thursday](date) and leaving [Sunday](date)", "04-08 04-11"),
        ("en", "until [May 9](date) but change the checkout to [the 6th](date)", "05-09 05-06"),
        ("fr", "du [1er](day) au [5](day)", "05-01 05-05"),
        ("fr", "du [30 mars](date) au [5 avril](date)", "2028-03-30 2028-04-05"),
        ("fr", "reporter du [9 mai](date) au [6 mai](date)", "05-09 05-06"),
    ],
)
def test_the_end_that_says_less_follows_the_other(language, marked, expected):
    assert dates(marked, language) == expected


def test_a_range_with_an_open_end_runs_forwards_whenever_it_is_said():
    ends = ["Friday", "next Monday", "the 31st", "the 2nd", "January 2", "February 29"]
    for start, end, week in product([*ends, "tomorrow", "December 30"], ends, range(0, 52, 5)):
        found = dates(f"from [{start}](date) to [{end}](date)", "en", datetime(2030, 1, 1) + timedelta(8 * week))
        assert found.split() == sorted(found.split()), (start, end, week)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("from [2](time) to [4 pm](time)", "14:00 16:00"),
        ("between [9](time) and [5 pm](time)", "09:00 17:00"),
        ("from [9](time) to [5](time)", "09:00 17:00"),
        ("from [9](time) to [23:00](time)", "09:00 23:00"),
        ("from [10 pm](time) to [2](time)", "22:00 02:00"),
        ("from [2 am](time) to [4 pm](time)", "02:00 16:00"),
        ("move it from [9](time) to [8](time)", "09:00 08:00"),
    ],
)
def test_an_hour_takes_its_half_of_the_day_from_the_range(marked, expected):
    assert dates(marked, "en") == expected
