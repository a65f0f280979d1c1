"""The concepts of a model and their phrase classes, from a corpus, grammars and lexicons together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from slufst._plumbing.arrays import Bytes
from slufst.concepts.induction import SHARED_FRACTION, Phrase, count_phrases, find_kinds, induce_class, phrases_of_kind
from slufst.concepts.union import ConceptUnion
from slufst.corpus.utterance import Utterance
from slufst.fst.acceptor import Acceptor
from slufst.fst.trie import build_trie
from slufst.grammar.compiled import Grammar
from slufst.languages.normalise import word_categories
from slufst.review.knowledge import UNLISTED

MATCH_FOLDS = 10
COVERED_SHARE = 0.9  # of a concept's mentions; the rest allows for labelling errors


class Inventory:
    """Match columns come in this order: the corpus's kinds of concept, the grammar's concepts, the word categories.

    Attributes:
        kinds: groups of the corpus's concepts that share their phrases.
        categories: for each lexicon that lists a kind of the corpus under another name, that kind's concepts.
        closed: the corpus's concepts whose values a grammar or lexicon covers, so that they take no others.
    """

    def __init__(self, corpus: Sequence[Utterance], grammar: Grammar) -> None:
        self._corpus, self._grammar, self._phrases = corpus, grammar, count_phrases(corpus)
        self.kinds = find_kinds(self._phrases)
        self.categories = {
            name: tuple(kind)
            for name, lexicon in grammar.lexicons.items()
            if name not in self._phrases and (kind := self._kind_listed({entry.pieces for entry in lexicon.entries}))
        }
        self.names = tuple(dict.fromkeys([*self._phrases, *(n for n in grammar.phrases if n not in self.categories)]))
        self.closed = tuple(sorted(self._closed()))
        columns = {name: column for column, name in enumerate(grammar.phrases, len(self.kinds))}
        columns |= {name: column for column, kind in enumerate(self.kinds) for name in kind}
        self.columns = tuple(columns[name] for name in self.names)
        written = self._written_classes()
        column_count = max([len(self.kinds) - 1, *(column for _, _, column in written)]) + 1
        self._written = ConceptUnion(self.names, self.columns, column_count).with_classes(written)

    def union(self) -> ConceptUnion:
        induced = [
            (induce_class(self._phrases[name], shared, name in self.closed), self.names.index(name), -1)
            for kind in self.kinds
            for shared in [phrases_of_kind(self._phrases, kind)]
            for name in kind
        ]
        return self._written.with_classes(induced + self._seen_phrases(self._corpus))

    def held_out_matches(self, utterances: Sequence[Utterance]) -> list[Bytes]:
        """The matches of `utterances`, which open with the corpus. None of them sees the phrases of its own fold."""
        found: list[Bytes] = [np.empty(0, np.uint8)] * len(utterances)
        for fold in range(min(MATCH_FOLDS, len(utterances))):
            others = [utterance for index, utterance in enumerate(self._corpus) if index % MATCH_FOLDS != fold]
            found[fold::MATCH_FOLDS] = matches_in(
                utterances[fold::MATCH_FOLDS], self._written.with_classes(self._seen_phrases(others))
            )
        return found

    def renamed(self, sample: Utterance) -> Utterance:
        """A sentence drawn from the grammar, with each lexicon that is a category read as its commonest concept."""
        concepts = [c._replace(name=self.categories.get(c.name, (c.name,))[0]) for c in sample.concepts]
        return replace(sample, concepts=tuple(concepts))

    def _closed(self) -> Iterator[str]:
        """A grammar covers a value if it reads any of its phrases. `<VOID>` stands for a list that is yet to come."""
        mentions: dict[str, list[tuple[str, Phrase]]] = defaultdict(list)
        for utterance in self._corpus:
            for concept in utterance.concepts:
                mentions[concept.name].append((concept.value, utterance.words[concept.start : concept.end]))
        for written, definitions in self._grammar.definitions.items():
            is_void = not any(len(self._grammar.exact[each].automaton.arcs) for each in definitions)
            for name in set(self.categories.get(written, (written,))) & set(mentions):
                listed = {value for value, phrase in set(mentions[name]) if self._is_listed(written, phrase)}
                covered = sum(value in listed for value, _ in mentions[name])
                if is_void or covered >= COVERED_SHARE * len(mentions[name]):
                    yield name

    def _is_listed(self, written: str, phrase: Phrase) -> bool:
        """The corpus may put a word or two before the listed phrase, as in "the landlord"."""
        ends = (phrase[start:] for start in range(min(3, len(phrase))))
        return any(self._grammar.values.resolve(written, end, end)[0].source not in UNLISTED for end in ends)

    def _kind_listed(self, listed: set[tuple[str, ...]]) -> list[str]:
        shares = []
        for kind in self.kinds:
            seen = phrases_of_kind(self._phrases, kind)
            common = len(listed.intersection(seen))
            if common >= SHARED_FRACTION * min(len(listed), len(seen)):
                shares.append((common, kind))
        return max(shares, default=(0, []))[1]

    def _seen_phrases(self, utterances: Sequence[Utterance]) -> list[tuple[Acceptor, int, int]]:
        phrases = count_phrases(utterances)
        return [(build_trie(phrases_of_kind(phrases, kind)), -1, column) for column, kind in enumerate(self.kinds)]

    def _written_classes(self) -> list[tuple[Acceptor, int, int]]:
        classes = [
            (phrases, self.names.index(concept), column)
            for column, (name, phrases) in enumerate(self._grammar.phrases.items(), len(self.kinds))
            for concept in self.categories.get(name, (name,))
        ]
        members = defaultdict(list)
        for word, category in word_categories(self._grammar.language).items():
            members[category].append((word,))
        first = len(self.kinds) + len(self._grammar.phrases)
        return classes + [(build_trie(words), -1, column) for column, words in enumerate(members.values(), first)]


def matches_in(utterances: Sequence[Utterance], concepts: ConceptUnion) -> list[Bytes]:
    vocabulary: dict[str, int] = {}
    words = [vocabulary.setdefault(word, len(vocabulary)) for utterance in utterances for word in utterance.words]
    offsets = np.cumsum([0, *(len(utterance.words) for utterance in utterances)], dtype=np.int32)
    matches = concepts.matches(concepts.labels(vocabulary), np.array(words, np.int32), offsets)
    return np.split(matches, offsets[1:-1])[: len(utterances)]
