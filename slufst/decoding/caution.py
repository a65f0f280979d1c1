"""The confidence of a command. Acting on a wrong one does harm, so it must answer for the intent too."""

from slufst.result import Result

# The share of its confidence that a command keeps. These were chosen on half of the spoken commands of
# benchmarks/home.py, and on its off-topic requests.
EACH_EDIT = 0.85  # templates list their own variants, so even a small word more may be another request
EACH_EDIT_WITH_TEXT = 0.45  # free text fits anything, which leaves the few words around it as the only evidence
RECOGNISED_TEXT = 0.85  # no list is there to put right a word of free text that was misheard


def with_caution(result: Result) -> Result:
    """`result`, from a model of templates, with its confidence no higher than the probability of its intent."""
    reading = result.nbest[0].readings[0]
    if result.intent is None or reading.parse is None:
        return result
    has_text = any(concept.source == "words" for concept in reading.concepts)
    share = (EACH_EDIT_WITH_TEXT if has_text else EACH_EDIT) ** len(reading.parse.edits)
    confidence = share * min(result.confidence, result.intents.get(result.intent, 0.0))
    if has_text and reading.scores["acoustic"]:
        confidence *= RECOGNISED_TEXT
    return result._replace(confidence=confidence, intents={name: share * own for name, own in result.intents.items()})
