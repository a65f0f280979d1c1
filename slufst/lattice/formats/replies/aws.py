"""Amazon Transcribe: batch transcripts and streaming events."""

from slufst.errors import InputError
from slufst.lattice.formats.replies.phrase import Phrase, Phrases, Reply, TimedWord, failure, hypothesis, ranked, timed


def recognises(reply: Reply) -> bool:
    return any(isinstance(reply.get(field), dict) for field in ("results", "transcript", "transcriptevent")) or any(
        field in ("jobname", "transcriptionjob") or field.endswith("exception") for field in reply
    )


def phrases(reply: Reply) -> Phrases:
    reply = reply.get("transcriptevent") or reply.get("transcriptionjob") or reply
    if exception := next((field for field in reply if field.endswith("exception")), None):
        raise failure("AWS", reply[exception] or exception)
    if "FAILED" in (reply.get("status"), reply.get("transcriptionjobstatus")):
        raise failure("AWS", reply.get("failurereason"))
    if "transcriptionjobstatus" in reply:
        raise InputError("this describes an AWS job; give the transcript at its TranscriptFileUri instead")
    return _batch(reply["results"]) if "results" in reply else _streamed(reply["transcript"].get("results", []))


def _streamed(results: list[Reply]) -> Phrases:
    for result in results:
        if not result.get("ispartial"):
            yield _alternatives(result, result.get("channelid", "ch_0"))


def _batch(results: Reply) -> Phrases:
    channels = results.get("channellabels", {}).get("channels", [])
    if len(channels) > 1:
        for channel in channels:
            words = _words(channel["items"])
            spaces = ["" if item.get("type") == "punctuation" else " " for item in channel["items"]]
            text = "".join(space + word for space, (word, _) in zip(spaces, words))
            yield Phrase([hypothesis(text, words)], _channel_number(channel["channellabel"]))
    elif results.get("segments"):
        yield from (_alternatives(segment, "ch_0") for segment in results["segments"])
    else:
        text = " ".join(entry["transcript"] for entry in results["transcripts"])
        yield Phrase([hypothesis(text, _words(results.get("items", [])))])


def _alternatives(segment: Reply, channel: str) -> Phrase:
    entries = ((entry["transcript"], _words(entry.get("items", [])), None) for entry in segment["alternatives"])
    return Phrase(ranked(entries), _channel_number(channel))


def _words(items: list[Reply]) -> list[TimedWord]:
    merged = [item | item.get("alternatives", [{}])[0] for item in items]
    return [timed(item["content"], *map(item.get, ("starttime", "endtime", "confidence"))) for item in merged]


def _channel_number(label: str) -> int:
    return int(label.removeprefix("ch_"))
