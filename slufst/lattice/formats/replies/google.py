"""Google Cloud Speech-to-Text v1 and v2: whole replies, long-running operations, batches and streams."""

import itertools
from typing import Any

from slufst._plumbing.source import file_id
from slufst.errors import InputError
from slufst.lattice.formats.common import number
from slufst.lattice.formats.replies.phrase import (
    Phrase,
    Phrases,
    Reply,
    TimedWord,
    failure,
    first_object,
    letters,
    ranked,
    timed,
)  # fmt: skip

_OWN_FIELDS = {"totalbilledtime", "totalbilledduration", "speecheventtype", "response"}
_STREAMING_FIELDS = {"speecheventtype", "speecheventtime", "speecheventoffset"}


def recognises(reply: Reply) -> bool:
    results, metadata = reply.get("results"), reply.get("metadata")
    return (
        isinstance(results, list)
        or (isinstance(results, dict) and any("/" in key for key in results))
        or not _OWN_FIELDS.isdisjoint(reply.keys() - ({"response"} if "text" in reply else set()))
        or (isinstance(metadata, dict) and ("totalbilledduration" in metadata or "name" in reply))
        or "transcript" in first_object(reply, "alternatives")
    )


def phrases(reply: Reply) -> Phrases:
    if "name" in reply and "metadata" in reply and not reply.get("done"):
        raise InputError("Google's operation is not done; fetch it again later")
    reply = reply.get("response", reply)
    results = reply.get("results", [reply] if "alternatives" in reply else [])
    if isinstance(results, dict):
        for address, outcome in results.items():
            yield from (phrase._replace(recording=file_id(address)) for phrase in _batch_file(address, outcome))
        return
    if not results and _STREAMING_FIELDS.isdisjoint(reply):
        yield Phrase([])
    for result in results:
        if result.get("isfinal", "stability" not in result):  # REST leaves out what is false
            entries = ((entry, entry.get("transcript", "")) for entry in result.get("alternatives", []))
            hypotheses = ranked((text, _words(text, entry), entry.get("confidence")) for entry, text in entries)
            if any(found.words for found in hypotheses) or "channeltag" in result or len(results) == 1:
                yield Phrase(hypotheses, int(result.get("channeltag", 0)))


def _batch_file(address: str, outcome: Reply) -> Phrases:
    if any(outcome.get("error", {}).values()):
        raise failure("Google", address, outcome["error"])
    if (transcript := outcome.get("inlineresult", outcome).get("transcript")) is None:
        raise InputError(f"Google wrote the transcript of {address} to Cloud Storage; give that file instead")
    return phrases(transcript)


def _words(text: str, entry: Reply) -> list[TimedWord]:
    """With diarisation, `words` goes back to the start of the audio, so only its end belongs to `text`."""
    words = entry.get("words", [])
    if len(words) > len(tokens := text.split()):
        lengths = [0, *itertools.accumulate(len(letters(word["word"])) for word in reversed(words))]
        wanted = sum(len(letters(token)) for token in tokens)
        words = words[len(words) - lengths.index(wanted) :] if wanted in lengths else words
    return [_word(word) for word in words]


def _word(word: Reply) -> TimedWord:
    end = word.get("endtime", word.get("endoffset"))
    start = word.get("starttime", word.get("startoffset", None if end is None else 0))  # zeros are left out too
    return timed(word.get("word", ""), _seconds(start), _seconds(end), word.get("confidence") or None)


def _seconds(duration: Any) -> Any:
    if isinstance(duration, dict):
        return number(duration.get("seconds", 0), "a time") + number(duration.get("nanos", 0), "a time") / 1e9
    return duration.removesuffix("s") if isinstance(duration, str) else duration
