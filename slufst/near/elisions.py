"""Elided words in full, so that "d'Orléans" matches a grammar's `de <city>`."""

from collections.abc import Container

from slufst.languages.normalise import pieces
from slufst.languages.word_classes import word_classes
from slufst.lattice.lattice import Lattice
from slufst.near.respelling import Phrase, Respelling, respell_tokens

ELISION_COST = 0.1  # where a grammar has both forms, the one that was said wins


class Elisions:
    """Restores the words of `language` that are in `vocabulary`."""

    def __init__(self, language: str, vocabulary: Container[str]) -> None:
        self._language = language
        self._in_full: dict[str, list[str]] = {}
        for word, elided in word_classes(language).elisions.items():
            if word in vocabulary:
                self._in_full.setdefault(elided, []).append(word)

    def __call__(self, lattice: Lattice) -> list[Respelling]:
        return respell_tokens(lattice, self._readings)

    def _readings(self, token: str) -> list[tuple[Phrase, float]]:
        if token.isalpha() or not (words := pieces(token, self._language)):
            return []
        return [((word, *words[1:]), ELISION_COST) for word in self._in_full.get(words[0], ())]
