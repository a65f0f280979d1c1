"""From a sequence of replies to utterances: one for each turn of each channel."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from slufst.errors import InputError
from slufst.lattice.formats.alternatives import Hypothesis
from slufst.lattice.formats.replies import assemblyai, aws, azure, deepgram, google, ibm, vosk, whisper
from slufst.lattice.formats.replies.phrase import Phrase, failure, folded

type Turn = tuple[str, list[Sequence[Hypothesis]]]  # the id of its recording, if known, and consecutive n-best lists

# The first that recognises a reply reads it, so those with the most telling fields come first.
SERVICES = (deepgram, ibm, assemblyai, azure, google, aws, vosk, whisper)


def reply_phrases(record: Mapping[str, Any]) -> list[Phrase] | None:
    """What is final in a reply, or None if no service that we know wrote it."""
    try:
        reply = folded(record)
        error = reply.get("error")
        if any(error.values()) if isinstance(error, dict) else error:
            raise failure("the recogniser", error)
        service = next((service for service in SERVICES if service.recognises(reply)), None)
        return None if service is None else list(service.phrases(reply))
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the recogniser's reply lacks the field {error}") from None
    except AttributeError, IndexError, TypeError, ValueError, OverflowError, RecursionError:
        raise InputError("a field of the recogniser's reply holds the wrong kind of value") from None


def as_one_reply(items: list[Any]) -> dict[str, Any] | None:
    """A list of Azure's phrases or of Whisper's segments, as the reply for their recording. None for any other list."""
    if items and all(map(whisper.is_segment, items)):
        return {"segments": items}
    fields = ("NBest", "RecognitionStatus", "DisplayText")
    if items and all(isinstance(item, dict) and any(field in item for field in fields) for item in items):
        return {"recognizedPhrases": items}
    return None


class OpenTurns:
    """The phrases of a stream whose turns have not ended yet."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, int], list[Sequence[Hypothesis]]] = {}
        self._last_turn: Hashable = None

    def add(self, phrases: Sequence[Phrase]) -> Iterator[Turn]:
        """The turns that one reply ends, in order of channel."""
        ended: set[tuple[str, int]] = set()
        for phrase in phrases:
            if phrase.turn is not None and phrase.turn == self._last_turn:
                continue
            self._last_turn = phrase.turn
            if phrase.channel is None:
                ended |= self._open.keys()
                continue
            if phrase.hypotheses is not None:
                self._open.setdefault((phrase.recording, phrase.channel), []).append(phrase.hypotheses)
            if phrase.ends_turn:
                ended.add((phrase.recording, phrase.channel))
        for recording, channel in sorted(ended & self._open.keys()):
            yield recording, self._open.pop((recording, channel))
