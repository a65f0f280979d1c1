from datetime import datetime
from functools import cache

import pytest

from slufst.corpus.formats.markup import parse_markup
from slufst.corpus.normalise import normalise
from slufst.values.builtins import builtin_transducer
from slufst.values.ranges import relate_dates
from slufst.values.values import Values

NOW = datetime(2027, 4, 2)


@cache
def values(language):
    return Values(grammars={name: (builtin_transducer(name, language),) for name in ("date", "day")})


def dates(marked, language):
    words, spans = parse_markup(marked)
    concepts = []
    for span in spans:
        tokens = words[span.start : span.end]
        value = values(language).resolve(span.name, normalise(tokens, language)[0], tokens, NOW)[0]
        concepts.append(span._replace(value=value.text, parsed=value.parsed))
    related = relate_dates(values(language), language, concepts, words)
    assert all(concept.value == str(concept.parsed) for concept in related)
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
        ("en", "from [March 3](date) to [June 6 2030](date)", "2028-03-03 2030-06-06"),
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
