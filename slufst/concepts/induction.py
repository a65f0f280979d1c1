"""Phrase classes induced from an annotated corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from slufst.corpus.utterance import Utterance
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, UNKNOWN
from slufst.ngram.backoff import backoff_acceptor
from slufst.ngram.kneser_ney import kneser_ney_table

type Phrase = tuple[str, ...]

PHRASE_ORDER = 3
SHARED_FRACTION = 0.5


def count_phrases(utterances: Iterable[Utterance]) -> dict[str, Counter[Phrase]]:
    """How often each phrase says each concept, commonest concept first."""
    counts: dict[str, Counter[Phrase]] = defaultdict(Counter)
    for utterance in utterances:
        for concept in utterance.concepts:
            counts[concept.name][utterance.words[concept.start : concept.end]] += 1
    return dict(sorted(counts.items(), key=lambda item: (-item[1].total(), item[0])))


def find_kinds(phrases: Mapping[str, Counter[Phrase]]) -> list[list[str]]:
    """Group the concepts that hold the same kind of thing, judging by their phrases alone.

    From the richest concept down, each joins the group that already has the most of its phrases, if that is enough.
    """
    kinds: list[tuple[list[str], set[Phrase]]] = []
    for name in sorted(phrases, key=lambda name: -len(phrases[name])):
        own = phrases[name].keys()
        names, known = max(kinds, key=lambda kind: len(own & kind[1]), default=([], set()))
        if len(own & known) < SHARED_FRACTION * len(own):
            names, known = [], set()
            kinds.append((names, known))
        names.append(name)
        known.update(own)
    return [names for names, _ in kinds]


def phrases_of_kind(phrases: Mapping[str, Counter[Phrase]], kind: Iterable[str]) -> list[Phrase]:
    return list(dict.fromkeys(phrase for name in kind for phrase in phrases.get(name, ())))


def induce_class(own: Counter[Phrase], shared: Iterable[Phrase], is_closed: bool = False) -> Acceptor:
    """An n-gram model of a concept's phrases, so that it takes new ones too. Those of its kind count once each.

    A closed class takes no word that those phrases lack.
    """
    borrowed = [phrase for phrase in shared if phrase not in own]
    lengths = [len(phrase) for phrase in (*own, *borrowed)]
    ending = (len(lengths) + 0.5) / (sum(lengths) + 1)
    costs, backoffs = kneser_ney_table([*own.elements(), *borrowed], PHRASE_ORDER, ending)
    if is_closed:
        del costs[RESERVED_WORDS[UNKNOWN],]
    return backoff_acceptor(costs, backoffs)
