"""What each service's reply is turned into: phrases, each an n-best list with the times of its words."""

import functools
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from slufst.errors import InputError
from slufst.lattice.formats.alternatives import RANK_COST, UNMEASURED, Hypothesis, Measures
from slufst.lattice.formats.common import number
from slufst.lattice.spoken import MARKS

type Reply = dict[str, Any]
type Phrases = Iterator[Phrase]
type TimedWord = tuple[str, Measures]

# Services list their own choice first, whatever the confidences say, so each entry costs a little more than the last.
LEAST_RANK_COST = 0.05
_SCALARS = frozenset({str, float, int, bool})


class Phrase(NamedTuple):
    """The final result for one stretch of one channel.

    Attributes:
        hypotheses: None if the service only says that the turn is over. With no `channel`, that holds for them all.
        ends_turn: false if later replies continue the utterance.
        turn: tells apart the turns of a service that sends each twice.
        recording: the id of the recording, where one reply covers several.
    """

    hypotheses: Sequence[Hypothesis] | None
    channel: int | None = 0
    ends_turn: bool = True
    turn: Hashable = None
    recording: str = ""


def folded(value: Any) -> Any:
    """JSON without its nulls, and with one spelling of each field: `is_final` and `isFinal` are `isfinal`."""
    if isinstance(value, (list, tuple)):
        return [item if type(item) in _SCALARS else folded(item) for item in value]
    if not isinstance(value, (dict, Mapping)):
        return value
    return {
        _field_name(key): item if type(item) in _SCALARS else folded(item)
        for key, item in value.items()
        if item is not None
    }


@functools.lru_cache(maxsize=1024)
def _field_name(key: Any) -> str:
    return key if "/" in str(key) else str(key).lower().replace("_", "")  # Google uses addresses as keys


def first_object(reply: Reply, field: str) -> Reply:
    """The first item of a list of objects, or an empty object if the field holds anything else."""
    items = reply.get(field)
    return items[0] if isinstance(items, list) and items and isinstance(items[0], dict) else {}


def failure(service: str, *details: Any) -> InputError:
    """The service's own error, from its code, its message, or an object that holds them."""
    parts = [
        part
        for detail in details
        for part in ([detail.get("code"), detail.get("message")] if isinstance(detail, dict) else [detail])
    ]
    said = ": ".join(" ".join(str(part).split()) for part in parts if part not in (None, ""))
    return InputError(f"{service} reports a failure: {said[:300] or 'it gives no reason'}")


def timed(word: str, start: Any, end: Any, confidence: Any = None, per_second: float = 1.0) -> TimedWord:
    """A word whose times, in any unit, and confidence may each be None."""
    first, last = (math.nan if time is None else number(time, "a time") / per_second for time in (start, end))
    probability = math.nan if confidence is None or confidence != confidence else number(confidence, "a confidence")
    return word.strip(), (first, last, probability if 0 <= probability <= 1 else math.nan)


def hypothesis(text: str | None, words: Sequence[TimedWord] = (), cost: float = 0.0) -> Hypothesis:
    """The tokens of `text`, or else of `words`, with the measures of `words`."""
    if text is None and not words:
        raise KeyError("text")
    tokens = (" ".join(word for word, _ in words) if text is None else text).split()
    kept = [(token, measures) for token, measures in zip(tokens, _aligned(tokens, words)) if token not in MARKS]
    return Hypothesis([token for token, _ in kept], cost, [measures for _, measures in kept])


def ranked(entries: Iterable[tuple[str, Sequence[TimedWord], Any]]) -> list[Hypothesis]:
    """A list in the service's order, from (text, words, confidence). A confidence of 0 or None is unset."""
    hypotheses: dict[tuple[str, ...], Hypothesis] = {}
    last: float | None = None
    for text, words, confidence in entries:
        confidence = number(confidence or 0, "a confidence")
        cost = -math.log(confidence) if 0 < confidence < math.inf else 0.0 if last is None else last + RANK_COST
        last = cost if last is None else max(cost, last + LEAST_RANK_COST)
        found = hypothesis(text, words, last)
        hypotheses.setdefault(tuple(found.words), found)
    return list(hypotheses.values())


def letters(token: str) -> str:
    return token.lower() if token.isalnum() else "".join(filter(str.isalnum, token.lower()))


def _aligned(tokens: list[str], words: Sequence[TimedWord]) -> list[Measures]:
    """Each token's measures. The timed words may be split or punctuated otherwise, so match them letter by letter."""
    if not words or tokens == [word for word, _ in words]:
        return [measures for _, measures in words] or [UNMEASURED] * len(tokens)
    wanted = [letters(token) for token in tokens]
    given = [(own, measures) for word, measures in words if (own := letters(word))]
    if "".join(wanted) != "".join(word for word, _ in given):
        return [measures for _, measures in given] if len(given) == len(tokens) else [UNMEASURED] * len(tokens)
    by_letter = [measures for word, measures in given for _ in word]
    aligned, position = [], 0
    for word in wanted:
        own_letters = by_letter[position : position + len(word)] or [UNMEASURED]
        aligned.append((own_letters[0][0], own_letters[-1][1], min(confidence for _, _, confidence in own_letters)))
        position += len(word)
    return aligned
