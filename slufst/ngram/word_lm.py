"""The word LM, and how a word that only a list brings gets a score in it: as a typical word of the list's concept."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from slufst.corpus.utterance import Utterance
from slufst.fst.automaton import RESERVED_WORDS
from slufst.ngram.classes import ClassNgram
from slufst.ngram.kneser_ney import estimate


def train_word_lm(utterances: Sequence[Utterance]) -> ClassNgram:
    """A word trigram, with a class token for the list words of each concept.

    A token has the probability of the concept's commonest word, divided by that word's share of the concept.
    One-word phrases are preferred, since the first word of a longer phrase predicts only the rest of that phrase.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    alone: dict[str, Counter[str]] = defaultdict(Counter)
    for utterance in utterances:
        for concept in utterance.concepts:
            phrase = utterance.words[concept.start : concept.end]
            counts[concept.name].update(phrase)
            alone[concept.name].update(phrase if len(phrase) == 1 else ())
    class_tokens = {
        _class_token(name): (word, math.log(words[word] / words.total()))
        for name, words in counts.items()
        for word, _ in (alone[name] or words).most_common(1)
    }
    return ClassNgram(estimate(utterance.words for utterance in utterances), class_tokens)


def with_list_words(word_lm: ClassNgram, concept: str, words: Sequence[str]) -> ClassNgram:
    """A copy in which those of `words` that it does not know share the probability of `concept`'s words."""
    if _class_token(concept) not in word_lm.members:
        return word_lm
    token, cost = word_lm.members[_class_token(concept)]
    own = words[len(RESERVED_WORDS) :]
    return word_lm.with_members(dict.fromkeys(own, (token, max(0.0, cost + math.log(2 * len(own) + 1)))))


def _class_token(concept: str) -> str:
    return f"<word of {concept}>"
