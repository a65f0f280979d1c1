"""The JSON of Vosk, Whisper, Google, AWS, Azure, Deepgram, IBM and AssemblyAI, as consecutive n-best lists."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from slufst.errors import InputError
from slufst.lattice.formats.alternatives import NO_SPAN, RANK_COST, Hypothesis, Span
from slufst.lattice.formats.common import number
from slufst.lattice.spoken import MARKS

type Reply = Mapping[str, Any]
type Segments = Iterator[list[Hypothesis]]

# Services list their own choice first, whatever the confidences say, so each entry costs a little more than the last.
LEAST_RANK_COST = 0.05

# The fields of a word's start and length, and how many of their units make a second.
_AZURE_TIMES = (
    ("offsetinticks", "durationinticks", 1e7),
    ("offsetmilliseconds", "durationmilliseconds", 1e3),
    ("offset", "duration", 1e7),
)


def service_segments(reply: Reply) -> list[list[Hypothesis]] | None:
    """One list for each stretch of audio, or None if no service that we know wrote `reply`."""
    service = _recognise(reply)
    if service is None:
        return None
    try:
        return list(service(reply))
    except KeyError as error:
        raise InputError(f"the recogniser's reply lacks the field {error}") from None
    except AttributeError, IndexError, TypeError, ValueError:
        raise InputError("a field of the recogniser's reply holds the wrong kind of value") from None


def is_interim(reply: Any) -> bool:
    """Whether this is what Vosk, Deepgram or AWS send in mid-phrase, which a later reply replaces."""
    if not isinstance(reply, dict):
        return False
    if isinstance(reply.get("Transcript"), dict) and _holds_objects(reply["Transcript"], "Results"):
        return bool(reply["Transcript"]["Results"][0].get("IsPartial"))
    return ("partial" in reply and "text" not in reply) or ("channel" in reply and reply.get("is_final") is False)


def is_azure_phrase(value: Any) -> bool:
    return isinstance(value, Mapping) and any(key in value for key in ("NBest", "RecognitionStatus", "DisplayText"))


def _recognise(reply: Reply) -> Callable[[Reply], Segments] | None:
    results = reply.get("results")
    if isinstance(results, Mapping):
        return _deepgram if "channels" in results else _aws
    if results is not None or _is_billed(reply) or isinstance(reply.get("response"), Mapping):
        return _google_or_ibm
    if isinstance(reply.get("channel"), Mapping):
        return _deepgram_live
    if isinstance(reply.get("Transcript"), Mapping):
        return _aws_live
    if "monologues" in reply:
        return _vosk_transcriber
    if "recognizedPhrases" in reply or "combinedPhrases" in reply or is_azure_phrase(reply):
        return _azure
    if isinstance(reply.get("segments", reply.get("transcription")), list):
        return _whisper
    if _holds_objects(reply, "words") or _holds_objects(reply, "chunks"):
        return _assembly_ai if "audio_url" in reply else _whisper
    if _holds_objects(reply, "alternatives"):
        first = reply["alternatives"][0]
        if "transcript" in first:
            return _google_or_ibm
        return _vosk if "confidence" in first and "score" not in first else None
    return _vosk if _holds_objects(reply, "result") else None


def _is_billed(reply: Reply) -> bool:
    """The bill is all that Google sends for silence."""
    metadata = reply.get("metadata")
    return "totalBilledTime" in reply or (isinstance(metadata, Mapping) and "totalBilledDuration" in metadata)


def _holds_objects(reply: Reply, field: str) -> bool:
    value = reply.get(field)
    return isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)


def _vosk(reply: Reply) -> Segments:
    """In an n-best list, `confidence` is a log score."""
    yield [
        _hypothesis(entry.get("text"), entry.get("result"), -number(entry["confidence"]) if entry is not reply else 0.0)
        for entry in reply.get("alternatives") or [reply]
    ]


def _vosk_transcriber(reply: Reply) -> Segments:
    return ([_hypothesis(None, monologue["terms"])] for monologue in reply["monologues"] if monologue["terms"])


def _whisper(reply: Reply) -> Segments:
    segments = reply.get("segments", reply.get("transcription"))
    for segment in segments if segments and not reply.get("words") else [reply]:
        yield [_hypothesis(segment.get("text"), segment.get("words", segment.get("chunks")))]


def _assembly_ai(reply: Reply) -> Segments:
    """It looks like Whisper's, but counts in milliseconds."""
    words = [[word["text"], _seconds(word["start"]) / 1e3, _seconds(word["end"]) / 1e3] for word in reply["words"]]
    yield [_hypothesis(reply.get("text"), words)]


def _google_or_ibm(reply: Reply) -> Segments:
    reply = reply.get("response", reply)
    for outer in reply.get("results", [reply]):
        for result in outer.get("results", [outer]):
            if all(result.get(flag, True) for flag in ("final", "isFinal", "is_final")):
                yield _ranked(
                    (entry.get("transcript", ""), entry.get("words", entry.get("timestamps")), entry.get("confidence"))
                    for entry in result.get("alternatives", [])
                )


def _deepgram(reply: Reply) -> Segments:
    return _google_or_ibm({"results": reply["results"]["channels"]})


def _deepgram_live(reply: Reply) -> Segments:
    return _google_or_ibm({"results": [reply["channel"]]})


def _aws_live(reply: Reply) -> Segments:
    for result in reply["Transcript"]["Results"]:
        if not result.get("IsPartial"):
            yield _ranked((entry["Transcript"], entry.get("Items"), None) for entry in result["Alternatives"])


def _aws(reply: Reply) -> Segments:
    results = reply["results"]
    for segment in results.get("segments", []):
        yield _ranked((entry["transcript"], entry.get("items"), None) for entry in segment["alternatives"])
    if not results.get("segments"):
        items = [{**item, **item["alternatives"][0]} for item in results.get("items", [])]
        yield [_hypothesis(" ".join(entry["transcript"] for entry in results["transcripts"]), items)]


def _azure(reply: Reply) -> Segments:
    """Real-time replies capitalise their field names and batch ones do not. `Lexical` is the spoken form."""
    for phrase in map(_lower_keys, reply.get("recognizedPhrases", reply.get("phrases", [reply]))):
        if (status := phrase.get("recognitionstatus")) in ("Error", "BadRequest", "Forbidden", "TooManyRequests"):
            raise InputError(f"the recogniser reports the status {status}")
        entries = [*map(_lower_keys, phrase.get("nbest") or [phrase])]
        texts = (_first(entry, "lexical", "display", "displaytext", "text") or "" for entry in entries)
        yield _ranked((text, entry.get("words"), entry.get("confidence")) for text, entry in zip(texts, entries))


def _ranked(entries: Iterable[tuple[str, Any, Any]]) -> list[Hypothesis]:
    """A list in the service's order, from (text, timed words, confidence). A confidence of 0 or None is unset."""
    hypotheses: dict[tuple[str, ...], Hypothesis] = {}
    last: float | None = None
    for text, timed, confidence in entries:
        confidence = number(confidence or 0, "a confidence")
        cost = -math.log(confidence) if 0 < confidence < math.inf else 0.0 if last is None else last + RANK_COST
        last = cost if last is None else max(cost, last + LEAST_RANK_COST)
        hypothesis = _hypothesis(text, timed, last)
        hypotheses.setdefault(tuple(hypothesis.words), hypothesis)
    return list(hypotheses.values())


def _hypothesis(text: str | None, timed: Any, cost: float = 0.0) -> Hypothesis:
    pieces = [_timed_word(word) for word in timed or []]
    if text is None and not pieces:
        raise KeyError("text")
    tokens = (" ".join(word for word, _ in pieces) if text is None else text).split()
    kept = [(token, span) for token, span in zip(tokens, _spans(tokens, pieces)) if token not in MARKS]
    return Hypothesis([token for token, _ in kept], cost, [span for _, span in kept])


def _spans(tokens: list[str], pieces: list[tuple[str, Span]]) -> list[Span]:
    """Each token's times. The timed words may be split or punctuated otherwise, so match them letter by letter."""
    if not pieces or tokens == [word for word, _ in pieces]:
        return [span for _, span in pieces] or [NO_SPAN] * len(tokens)
    letters = [_letters(token) for token in tokens]
    timed = [(_letters(word), span) for word, span in pieces]
    if "".join(letters) != "".join(word for word, _ in timed):
        spans = [span for word, span in timed if word]
        return spans if len(spans) == len(tokens) else [NO_SPAN] * len(tokens)
    by_letter = [span for word, span in timed for _ in word]
    spans, position = [], 0
    for word in letters:
        spans.append((by_letter[position][0], by_letter[position + len(word) - 1][1]) if word else NO_SPAN)
        position += len(word)
    return spans


def _letters(token: str) -> str:
    return token.lower() if token.isalnum() else "".join(filter(str.isalnum, token.lower()))


def _timed_word(entry: Any) -> tuple[str, Span]:
    if isinstance(entry, list):
        return entry[0], (_seconds(entry[1]), _seconds(entry[2]))
    entry = _lower_keys(entry)
    word = _first(entry, "punctuated_word", "word", "text", "content") or ""
    if "timestamp" in entry:
        return _timed_word([word, *entry["timestamp"]])
    for offset, duration, per_second in _AZURE_TIMES:
        if duration in entry and offset in entry:
            start, length = number(entry[offset], "a time"), number(entry[duration], "a time")
            return word, (start / per_second, (start + length) / per_second)
    end = _seconds(_first(entry, "end", "end_time", "endtime", "endoffset"))
    start = _first(entry, "start", "start_time", "starttime", "startoffset")
    return word, (0.0 if start is None and "endoffset" in entry else _seconds(start), end)  # Google leaves zeros out


def _seconds(time: Any) -> float:
    if isinstance(time, dict):
        return number(time.get("seconds", 0), "a time") + number(time.get("nanos", 0), "a time") / 1e9
    return math.nan if time is None else number(time.removesuffix("s") if isinstance(time, str) else time, "a time")


def _lower_keys(entry: Reply) -> Reply:
    return {key.lower(): value for key, value in entry.items()}


def _first(entry: Reply, *fields: str) -> Any:
    for field in fields:
        if entry.get(field) is not None:
            return entry[field]
    return None
