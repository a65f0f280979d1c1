"""Vosk: results, n-best lists, whose `confidence` is a log score, and the files of vosk-transcriber."""

from slufst.lattice.formats.common import number
from slufst.lattice.formats.replies.phrase import (
    Phrase,
    Phrases,
    Reply,
    TimedWord,
    first_object,
    hypothesis,
    ranked,
    timed,
)


def recognises(reply: Reply) -> bool:
    entry = first_object(reply, "alternatives")
    return (
        ("confidence" in entry and "score" not in entry)
        or bool(first_object(reply, "result"))
        or "monologues" in reply
        or ("partial" in reply and "text" not in reply)
    )


def phrases(reply: Reply) -> Phrases:
    if "monologues" in reply:
        monologues = [_words(monologue["terms"]) for monologue in reply["monologues"]]
        yield Phrase([hypothesis(None if any(monologues) else "", [word for words in monologues for word in words])])
    elif "alternatives" in reply:
        entries = [
            (own.get("text"), _words(own.get("result", [])), number(own["confidence"])) for own in reply["alternatives"]
        ]
        if all(0 <= confidence <= 1 for _, _, confidence in entries):  # probabilities, so not written by Vosk itself
            yield Phrase(ranked(entries))
        else:
            yield Phrase([hypothesis(text, words, -score) for text, words, score in entries])
    elif "result" in reply:
        yield Phrase([hypothesis(reply.get("text"), _words(reply["result"]))])


def _words(words: list[Reply]) -> list[TimedWord]:
    return [
        timed(
            word.get("word") or word["text"],
            word.get("start"),
            word.get("end"),
            word.get("conf", word.get("confidence")),
        )
        for word in words
    ]
