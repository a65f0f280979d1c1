"""A negation that reaches past "or": "not in Paris or Lyon" rules out both."""

import re
from collections.abc import Sequence

from slufst.languages.normalise import matching_words
from slufst.result import Concept
from slufst.values.values import Values

_OR = {"en": re.compile(r"or( (in|on|at))?( (a|an|any|the))?"), "fr": re.compile(r"ou( (a|en|au|de|d'|une?|l[ea']))?")}


def extend_negations(values: Values, language: str, concepts: list[Concept], tokens: Sequence[str]) -> None:
    """Negate each concept that "or" joins to a negated one before it, if its grammar can negate it at all."""
    for place in range(1, len(concepts)):
        before, concept = concepts[place - 1], concepts[place]
        if before.mode == "-" and language in _OR and values.can_negate(concept.name):
            gap = matching_words(tokens[before.end : concept.start], language)
            if _OR[language].fullmatch(" ".join(gap)):
                concepts[place] = concept._replace(mode="-")
