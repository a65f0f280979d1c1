"""The cues that a corpus treats in its own way. Many never mark a negation, and their models must not start to."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from slufst.corpus.utterance import Utterance
from slufst.result import Concept, Reading
from slufst.review.correction import correct
from slufst.review.draft import Draft
from slufst.review.knowledge import Knowledge
from slufst.review.negators import negate
from slufst.review.phrasebook import CUES, NEGATING, Role, phrasebook
from slufst.values.values import Values

LEAST_CONTRADICTIONS = 2  # one line may be a labelling error
COMMON = 10  # a negator in this many lines, none of which has a negated concept, negates nothing in that corpus


def learned_cues(corpus: Iterable[Utterance], language: str, values: Values) -> tuple[str, ...]:
    """The cues whose rules the labels mostly contradict, and the other negators' pairs with verbs in the corpus."""
    book, governing = phrasebook(language), set[tuple[str, str]]()
    negating, contradicted, confirmed = Counter[str](), Counter[str](), Counter[str]()
    for line in corpus:
        if not book.has_cue(line.words):
            continue
        for phrase in {book.longest(line.words[start:]) for start in range(len(line.words))}:
            if (roles := book.roles.get(phrase, Role.NONE)) & CUES:
                cue = " ".join(phrase)
                draft = Draft(Reading(line.words, line.concepts, 1.0), Knowledge(language, values, _all_but(cue)), None)
                correct(draft)
                negate(draft)
                governing.add((cue, draft.refused))
                is_contradicted = _meaning(draft.concepts()) != _meaning(line.concepts)
                negating[cue] += bool(roles & NEGATING)
                contradicted[cue] += is_contradicted
                confirmed[cue] += not is_contradicted and any(concept.mode == "-" for concept in line.concepts)
    plain = {cue for cue, count in contradicted.items() if count >= LEAST_CONTRADICTIONS and count > confirmed[cue]}
    plain |= {cue for cue, count in negating.items() if count >= COMMON and not confirmed[cue]}
    return tuple(sorted(plain | {pair for cue, pair in governing if pair and cue not in plain}))


def _all_but(cue: str) -> Callable[[str], bool]:
    """A `Knowledge.is_learned` under which the rules apply only to `cue`, with any verb."""
    return lambda other: not f"{other} ".startswith(f"{cue} ")


def _meaning(concepts: Sequence[Concept]) -> list[tuple[str, str, str]]:
    return [(concept.name, concept.value, concept.mode) for concept in concepts]
