"""The confidence of a command. Acting on a wrong one does harm, so it must answer for the intent too."""

from slufst.languages.normalise import matching_words
from slufst.languages.word_classes import word_classes
from slufst.result import Parse, Reading, Result
from slufst.review.draft import UNCLEAR

# The share of its confidence that a command keeps. These were chosen on half of the spoken commands of
# benchmarks/home.py, and on its off-topic requests.
EACH_EDIT = 0.85  # templates list their own variants, so even a small word more may be another request
EACH_EDIT_WITH_TEXT = 0.45  # free text fits anything, which leaves the few words around it as the only evidence
RECOGNISED_TEXT = 0.85  # no list is there to put right a word of free text that was misheard


def with_caution(result: Result, language: str = "") -> Result:
    """`result`, from a model of templates, with its confidence no higher than the probability of its intent."""
    reading = result.nbest[0].readings[0]
    if result.intent is None or reading.parse is None:
        return result
    if reading.parse.edits and _is_negated(reading, reading.parse, language):
        return result._replace(intent=None, intents={}, confidence=min(result.confidence, UNCLEAR))
    has_text = any(concept.source == "words" for concept in reading.concepts)
    share = (EACH_EDIT_WITH_TEXT if has_text else EACH_EDIT) ** len(reading.parse.edits)
    confidence = share * min(result.confidence, result.intents.get(result.intent, 0.0))
    if has_text and reading.scores["acoustic"]:
        confidence *= RECOGNISED_TEXT
    return result._replace(confidence=confidence, intents={name: share * own for name, own in result.intents.items()})


def _is_negated(reading: Reading, parse: Parse, language: str) -> bool:
    """Whether a negation is among the edits. A command has no way to say "not" or "except"."""
    edited = [token for edit in parse.edits for token in reading.words[edit.start : edit.end]]
    has_negator = not word_classes(language).negators.isdisjoint(matching_words(edited, language))
    return has_negator or any(concept.mode == "-" for concept in reading.concepts)
