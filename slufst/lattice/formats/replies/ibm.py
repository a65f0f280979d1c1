"""IBM Watson Speech to Text, over HTTP or a WebSocket."""

import difflib
import itertools
import math

from slufst.lattice.formats.alternatives import Hypothesis
from slufst.lattice.formats.common import number
from slufst.lattice.formats.replies.phrase import Phrase, Phrases, Reply, TimedWord, first_object, ranked, timed

HESITATION = "%HESITATION"
LEAST_PROBABILITY = 1e-4  # confidences are rounded, and a listed word is never impossible


def recognises(reply: Reply) -> bool:
    return (
        "resultindex" in reply
        or ("speakerlabels" in reply and "text" not in reply and not isinstance(reply.get("results"), dict))
        or reply.get("state") == "listening"
        or not {"final", "results"}.isdisjoint(first_object(reply, "results"))
    )


def phrases(reply: Reply) -> Phrases:
    if reply.get("results") == []:
        yield Phrase([])
    for outer in reply.get("results", []):
        for result in outer.get("results", [outer]):  # an asynchronous job wraps the replies
            if not result.get("final", True):
                continue
            entries = result.get("alternatives", [])
            hypotheses = ranked((_text(entry), _words(entry), entry.get("confidence")) for entry in entries)
            if result.get("wordalternatives") and hypotheses:
                yield from map(Phrase, _slots(hypotheses[0], result["wordalternatives"]))
            else:
                yield Phrase(hypotheses)


def _text(entry: Reply) -> str:
    return str(entry["transcript"].replace(HESITATION, ""))


def _words(entry: Reply) -> list[TimedWord]:
    spans = [(word, start, end) for word, start, end in entry.get("timestamps", [])]
    scores = entry.get("wordconfidence", [])
    spans = spans or [(word, None, None) for word, _ in scores]
    confidences = itertools.chain((confidence for _, confidence in scores), itertools.repeat(None))
    return [timed(*span, confidence) for span, confidence in zip(spans, confidences) if span[0] != HESITATION]


def _slots(best: Hypothesis, network: list[Reply]) -> list[list[Hypothesis]]:
    """The confusion network, with the words of `best` that it omits for being under the caller's threshold."""
    listed = list(map(_slot, network))
    leaders = [" ".join(min(slot, key=lambda choice: choice.cost).words) for slot in listed]
    slots: list[list[Hypothesis]] = []
    for kind, start, end, first, stop in difflib.SequenceMatcher(None, best.words, leaders).get_opcodes():
        if kind == "insert":  # the recogniser chose no word here, which has the remaining probability
            rests = [1 - sum(math.exp(-choice.cost) for choice in slot) for slot in listed[first:stop]]
            slots += [[*slot, Hypothesis([], _cost(rest))] for slot, rest in zip(listed[first:stop], rests)]
        else:
            slots += listed[first:stop]
        if kind == "delete":
            slots.append([Hypothesis(best.words[start:end], 0.0, best.measures and best.measures[start:end])])
    return slots


def _slot(slot: Reply) -> list[Hypothesis]:
    choices = []
    for choice in slot["alternatives"]:
        words = choice["word"].replace(HESITATION, "").split()
        measures = timed("", slot.get("starttime"), slot.get("endtime"))[1]
        choices.append(Hypothesis(words, _cost(number(choice["confidence"], "a confidence")), [measures] * len(words)))
    return choices


def _cost(probability: float) -> float:
    return -math.log(max(probability, LEAST_PROBABILITY))
