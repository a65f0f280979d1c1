"""Whisper: its own command, OpenAI's API and events, whisper.cpp, faster-whisper, WhisperX and Transformers."""

from typing import Any

from slufst.lattice.formats.replies.phrase import Phrase, Phrases, Reply, TimedWord, first_object, hypothesis, timed

_EVENTS = ("transcript.", "conversation.", "input_audio_buffer.", "transcription_session.", "session.")
_FINAL_EVENTS = ("transcript.text.done", "conversation.item.input_audio_transcription.completed")


def recognises(reply: Reply) -> bool:
    return (
        isinstance(reply.get("segments", reply.get("transcription")), list)
        or bool(first_object(reply, "words") or first_object(reply, "chunks"))
        or ("text" in reply and (reply.get("words") == [] or not {"usage", "task", "avglogprob"}.isdisjoint(reply)))
        or str(reply.get("type")).startswith(_EVENTS)
    )


def is_segment(value: Any) -> bool:
    """Whether this is one of the segments of a recording, which faster-whisper gives without a reply around them."""
    return isinstance(value, dict) and {"text", "start", "end"} <= value.keys() and not isinstance(value.get("id"), str)


def phrases(reply: Reply) -> Phrases:
    if str(reply.get("type")).startswith(_EVENTS):
        if reply["type"] in _FINAL_EVENTS:
            yield Phrase([hypothesis(reply.get("transcript", reply.get("text")))])
    elif isinstance(reply.get("transcription"), list):
        yield _whisper_cpp(reply["transcription"])
    else:
        segments = reply.get("segments")
        for segment in segments if segments and not reply.get("words") else [reply]:
            words = [_word(word) for word in segment.get("words", segment.get("chunks", []))]
            yield Phrase([hypothesis(segment.get("text", "" if segments == [] else None), words)])


def _word(word: Reply) -> TimedWord:
    start, end = word.get("timestamp") or (word.get("start"), word.get("end"))
    confidence = word.get("probability", word.get("score", word.get("confidence")))
    return timed(word["word"] if "word" in word else word["text"], start, end, confidence)


def _whisper_cpp(segments: list[Reply]) -> Phrase:
    """A segment may be a piece of a word. A new word opens with a space, unless every segment has been stripped."""
    texts = [segment["text"] for segment in segments]
    text = ("" if any(text.startswith(" ") for text in texts) else " ").join(texts)
    pieces = [token for segment in segments for token in segment.get("tokens", []) if token["text"][:2] != "[_"]
    if not pieces and all(len(text.split()) <= 1 for text in texts):
        pieces = segments
    spans = [piece.get("offsets", {}) for piece in pieces]
    words = [timed(own["text"], at.get("from"), at.get("to"), own.get("p"), 1e3) for own, at in zip(pieces, spans)]
    return Phrase([hypothesis(text, words)])
