"""The cues that a corpus treats in its own way. Many never mark a negation, and their models must not start to."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from slufst.corpus.utterance import Utterance
from slufst.result import Concept, Reading
from slufst.review.correction import correct
from slufst.review.draft import Draft
from slufst.review.knowledge import Knowledge
from slufst.review.negators import negate
from slufst.review.phrasebook import CUES, Role, phrasebook
from slufst.values.values import Values

LEAST_CASES = 2  # one line may be a slip in labelling


def learned_cues(corpus: Iterable[Utterance], language: str, values: Values) -> tuple[str, ...]:
    """Each cue whose rule the labels mostly contradict, and each negator with each verb that it governs there."""
    book, contradicted, confirmed, governing = phrasebook(language), Counter[str](), Counter[str](), set[str]()
    for line in corpus:
        if not any(book[token].is_cue for token in line.words):
            continue
        reading = Reading(line.words, line.concepts, 1.0)
        phrases = {book.longest(line.words[start:]) for start in range(len(line.words))}
        for cue in (" ".join(own) for own in phrases if book.roles.get(own, Role.NONE) & CUES):
            draft = Draft(reading, Knowledge(language, values, _all_but(cue)), None)
            correct(draft)
            negate(draft)
            governing |= {draft.refused} - {""}
            if _meaning(draft.concepts()) != _meaning(line.concepts):
                contradicted[cue] += 1
            elif any(concept.mode == "-" for concept in line.concepts):
                confirmed[cue] += 1
    plain = {cue for cue, count in contradicted.items() if count >= LEAST_CASES and count > confirmed[cue]}
    return tuple(sorted(plain | governing))


def _all_but(cue: str) -> Callable[[str], bool]:
    """As `Knowledge.is_learned`, leaves only `cue` to the rules, with any verb."""
    return lambda other: not f"{other} ".startswith(f"{cue} ")


def _meaning(concepts: Sequence[Concept]) -> list[tuple[str, str, str]]:
    return [(concept.name, concept.value, concept.mode) for concept in concepts]
