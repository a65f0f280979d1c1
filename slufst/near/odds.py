"""How likely it is that the best match is an entry at all, and not a name that the list lacks or some other word."""

import math
from typing import NamedTuple

# A logistic model for an expected answer. It was fitted on the EVI development calls, with and without the caller's
# own entry, on lists of 5 to 9,412 entries.
OFFSET = 6.6
PER_EDIT_COST, PER_EDIT_COST_OF_CHARACTER = -0.2, -0.8
PER_LOG_SIZE = -0.43  # a long list has something near to any name
PER_UNEXPLAINED_COST, MOST_UNEXPLAINED_COST = -0.3, 15.0
SPELLED_BONUS = 1.2

# Those entries are long. A short one is often near by chance, as "Boston" is to "Lisbon", so the odds are also held
# under what its characters are worth, in nats, less its edits.
CHARACTER_WORTH, SPELLED_CHARACTER_WORTH, WORTH_PER_LOG_SIZE = 2.0, 3.4, -0.6

# Where no list is expected, most words are no entry, so the matching characters must outweigh the edits. These were
# chosen on model-written misspellings and on off-topic text.
CHANCE_PER_CHARACTER, MOST_CHARACTERS, CHANCE_PER_LOG_SIZE = 1.0, 11, -0.35
REWRITTEN_BONUS, MOST_REWRITTEN_COST = 2.0, 1.0  # for the same characters, spelled out
SUREST_UNEXPECTED, PER_UNEXPECTED_EDIT_COST = 4.0, -0.5


class Match(NamedTuple):
    """`edits` is the cost of the edits, `unexplained` that of the other words, and `spelled` a share of the tokens."""

    edits: float
    unexplained: float
    characters: int
    list_size: int
    spelled: float


def expected_log_odds(match: Match) -> float:
    odds = OFFSET + match.edits * (PER_EDIT_COST + PER_EDIT_COST_OF_CHARACTER / match.characters)
    odds += PER_LOG_SIZE * math.log(match.list_size) + SPELLED_BONUS * match.spelled
    return odds + PER_UNEXPLAINED_COST * min(match.unexplained, MOST_UNEXPLAINED_COST)


def log_odds_against_chance(match: Match) -> float:
    worth = CHARACTER_WORTH + match.spelled * (SPELLED_CHARACTER_WORTH - CHARACTER_WORTH)
    return worth * match.characters - match.edits + WORTH_PER_LOG_SIZE * math.log(match.list_size)


def unexpected_log_odds(match: Match) -> float:
    odds = CHANCE_PER_CHARACTER * min(match.characters, MOST_CHARACTERS) - match.edits
    odds += CHANCE_PER_LOG_SIZE * math.log(match.list_size) + REWRITTEN_BONUS * (match.edits < MOST_REWRITTEN_COST)
    return min(odds, SUREST_UNEXPECTED + PER_UNEXPECTED_EDIT_COST * match.edits)


def probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(700.0, -log_odds)))
