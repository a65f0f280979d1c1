"""Deepgram: pre-recorded audio, live streams and Flux."""

from slufst.lattice.formats.alternatives import Hypothesis
from slufst.lattice.formats.replies.phrase import Phrase, Phrases, Reply, failure, ranked, timed

_FLUSHING_EVENTS = ("UtteranceEnd", "Metadata")
_OTHER_EVENTS = ("SpeechStarted", "Connected", "TurnInfo", "Error", "FatalError")


def recognises(reply: Reply) -> bool:
    return (
        (isinstance(reply.get("results"), dict) and "channels" in reply["results"])
        or isinstance(reply.get("channel"), dict)
        or (reply.get("type") in _FLUSHING_EVENTS + _OTHER_EVENTS and "text" not in reply)
        or "errcode" in reply
        or "errmsg" in reply
    )


def phrases(reply: Reply) -> Phrases:
    kind = reply.get("type")
    if kind in ("Error", "FatalError") or "errcode" in reply or "errmsg" in reply:
        raise failure("Deepgram", *map(reply.get, ("errcode", "errmsg", "code", "description", "message")))
    if "results" in reply:
        for index, channel in enumerate(reply["results"]["channels"]):
            yield Phrase(_hypotheses(channel["alternatives"]), index)
    elif kind in _FLUSHING_EVENTS:
        yield Phrase(None, int(reply["channel"][0]) if "channel" in reply else None)
    elif kind == "TurnInfo" and reply["event"] == "EndOfTurn":
        yield Phrase(_hypotheses([reply]))
    elif kind not in _OTHER_EVENTS and reply.get("isfinal", True):
        hypotheses, index = _hypotheses(reply["channel"]["alternatives"]), int(reply.get("channelindex", [0])[0])
        ends_turn = bool(reply.get("speechfinal", True) or reply.get("fromfinalize"))
        if any(found.words for found in hypotheses):
            yield Phrase(hypotheses, index, ends_turn)
        elif ends_turn:  # silence in a stream is no utterance
            yield Phrase(None, index)


def _hypotheses(alternatives: list[Reply]) -> list[Hypothesis]:
    return ranked(
        (
            entry["transcript"],
            [
                timed(word.get("punctuatedword") or word["word"], *map(word.get, ("start", "end", "confidence")))
                for word in entry.get("words", [])
            ],
            entry.get("confidence"),
        )
        for entry in alternatives
    )
