"""Azure AI Speech: short audio, continuous recognition, batch and fast transcription."""

from typing import Any

from slufst.lattice.formats.common import number
from slufst.lattice.formats.replies.phrase import Phrase, Phrases, Reply, TimedWord, failure, ranked, timed

_OWN_FIELDS = {"recognizedphrases", "combinedphrases", "nbest", "recognitionstatus", "displaytext"}
_PARTIAL_FIELDS = {"id", "text", "offset", "duration", "channel", "speakerid", "primarylanguage"}
_HEARD = ("Success", "NoMatch", "InitialSilenceTimeout", "BabbleTimeout")
# The fields of a word's start and length, and how many of their units make a second.
_TIMES = (
    ("offsetinticks", "durationinticks", 1e7),
    ("offsetmilliseconds", "durationmilliseconds", 1e3),
    ("offset", "duration", 1e7),
)


def recognises(reply: Reply) -> bool:
    return (not _OWN_FIELDS.isdisjoint(reply) and "concepts" not in reply) or _is_partial(reply)


def phrases(reply: Reply) -> Phrases:
    listed: Any = reply.get("recognizedphrases", reply.get("phrases", [] if "combinedphrases" in reply else [reply]))
    if not listed:
        yield Phrase([])
    for phrase in listed:
        status = phrase.get("recognitionstatus", "Success")
        if status == "EndOfDictation" or _is_partial(phrase):
            continue
        if isinstance(status, str) and status not in _HEARD:
            raise failure("Azure", f"its status is {status}")
        entries = phrase.get("nbest") or [phrase]
        hypotheses = ranked((_text(entry), _words(entry), entry.get("confidence")) for entry in entries)
        yield Phrase(hypotheses, int(phrase.get("channel", 0)))


def _is_partial(reply: Reply) -> bool:
    """What `recognizing` events carry. A manifest may have the same fields, but counts in seconds and not ticks."""
    in_ticks = isinstance(reply.get("duration"), int) and reply["duration"] >= 100_000
    return in_ticks and {"text", "offset"} <= reply.keys() <= _PARTIAL_FIELDS


def _text(entry: Reply) -> str:
    """`Lexical` is the spoken form."""
    return next((entry[field] for field in ("lexical", "display", "displaytext", "text") if field in entry), "")


def _words(entry: Reply) -> list[TimedWord]:
    return [_word(word) for word in entry.get("words") or entry.get("displaywords", [])]


def _word(word: Reply) -> TimedWord:
    text, confidence = word.get("word", _text(word)), word.get("confidence") or None
    for offset, duration, per_second in _TIMES:
        if offset in word and duration in word:
            start = number(word[offset], "a time")
            return timed(text, start, start + number(word[duration], "a time"), confidence, per_second)
    return timed(text, None, None, confidence)
