"""AssemblyAI: transcripts, and versions 2 and 3 of its streams. Times are in milliseconds."""

from collections import defaultdict

from slufst.errors import InputError
from slufst.lattice.formats.replies.phrase import Phrase, Phrases, Reply, TimedWord, first_object, hypothesis, timed

_EVENTS = ("Begin", "Turn", "Termination", "SessionBegins", "PartialTranscript", "FinalTranscript", "SessionTerminated")


def recognises(reply: Reply) -> bool:
    return (
        reply.get("type", reply.get("messagetype")) in _EVENTS
        or ("audiourl" in reply and "status" in reply)
        or ("words" in reply and not {"audiourl", "audiodurationms"}.isdisjoint(reply))
        or ({"text", "confidence"} <= (word := first_object(reply, "words")).keys() and type(word.get("end")) is int)
    )


def phrases(reply: Reply) -> Phrases:
    if reply.get("status") in ("queued", "processing"):
        raise InputError(f"AssemblyAI's transcript is still {reply['status']}; fetch it again later")
    kind = reply.get("type", reply.get("messagetype"))
    if kind in ("Begin", "Termination"):
        yield Phrase(None, None)
    elif kind == "Turn" and reply["endofturn"]:  # sent twice if the caller asked for formatted text
        yield Phrase([hypothesis(reply["transcript"], _words(reply.get("words", [])))], turn=reply.get("turnorder"))
    elif kind is None or kind == "FinalTranscript":
        channels = defaultdict(list)
        for word in reply.get("words", []):
            channels[int(word.get("channel", 0))].append(word)
        if len(channels) > 1:
            yield from (Phrase([hypothesis(None, _words(words))], index) for index, words in channels.items())
        else:
            yield Phrase([hypothesis(reply.get("text"), _words(reply.get("words", [])))])


def _words(words: list[Reply]) -> list[TimedWord]:
    return [timed(word["text"], word.get("start"), word.get("end"), word.get("confidence"), 1e3) for word in words]
