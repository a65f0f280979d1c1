"""The generative tagger: a Kneser-Ney n-gram over (word or category, tag) pairs.

A background word is the token (word, O), or (category, O) if it is rare and has a category. A concept is one token,
(phrase class, B); its class prices the words and the I tags, so the history reaches across the whole phrase.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from slufst._plumbing.arrays import Records
from slufst.corpus.utterance import Utterance
from slufst.fst.automaton import UNKNOWN
from slufst.ngram.classes import ClassNgram
from slufst.ngram.kneser_ney import estimate
from slufst.search.class_lm import ENTRY

ORDER = 3
OWN_TOKEN_COUNT = 5  # a category's word that is this common in the background, such as "may", keeps a token of its own


def train_hmm(utterances: Sequence[Utterance], categories: Mapping[str, str], order: int = ORDER) -> ClassNgram:
    """Estimate the tagger from normalised utterances. `categories` gives the category of each word that has one."""
    sentences = [list(_tokens(utterance)) for utterance in utterances]
    counts = Counter(token for sentence in sentences for token in sentence)
    grouped: dict[str, dict[str, float]] = defaultdict(dict)
    for word, category in categories.items():
        if counts[word] < OWN_TOKEN_COUNT:
            grouped[f"<O {category}>"][word] = counts[word] + 0.5
    members = {
        word: (token, math.log(total / mass))
        for token, masses in grouped.items()
        if (total := sum(masses.values())) > 0.5 * len(masses)
        for word, mass in masses.items()
    }
    classed = ([members[token][0] if token in members else token for token in sentence] for sentence in sentences)
    return ClassNgram(estimate(classed, order), members)


def concept_token(name: str) -> str:
    """The HMM token of a concept. No word can equal it, since it holds a space."""
    return f"<B {name}>"


def concept_entries(hmm: ClassNgram, names: Sequence[str], classes: Records) -> Records:
    """An entry arc for each phrase class of each concept. A concept never seen has the prior of `<unk>`."""
    classes = classes[classes["concept"] >= 0]
    tokens = np.array([hmm.tokens.labels.get(concept_token(name), UNKNOWN) for name in names], np.int32)
    entries = np.zeros(len(classes), ENTRY)
    entries["concept"], entries["start"] = classes["concept"], classes["start"]
    entries["token"] = tokens[classes["concept"]]
    entries["cost"] = np.log(np.bincount(classes["concept"])[classes["concept"]])
    states, arcs = hmm.tokens.automaton
    unigrams = arcs[: states["stop"][0]]
    entries["prior"] = unigrams["cost"][np.searchsorted(unigrams["label"], entries["token"])]
    return entries


def _tokens(utterance: Utterance) -> Iterator[str]:
    position: int | None = 0
    for concept in utterance.concepts:
        yield from utterance.words[position : concept.start]
        yield concept_token(concept.name)
        position = concept.end
    yield from utterance.words[position:]
