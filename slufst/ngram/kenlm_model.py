"""Language models too large for our own automaton, through KenLM's binary files."""

import functools
import importlib
import mmap
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst._plumbing.files import StrPath
from slufst.errors import InputError, MissingDependencyError
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, UNKNOWN, Automaton
from slufst.ngram.backoff import BEGIN, END, IMPOSSIBLE_COST, LN_10, unknown_word_cost
from slufst.ngram.spellings import likeliest_spellings

MAGIC = b"mmap lm http://kheafield.com/code"


class KenlmModel:
    """A KenLM binary, mapped from disk. Costs are negative natural logs."""

    def __init__(self, path: StrPath) -> None:
        try:
            self._kenlm = importlib.import_module("kenlm")
        except ImportError as error:
            raise MissingDependencyError(
                "a KenLM binary needs kenlm, which is not installed, and which pip alone cannot build on Python 3.14: "
                "give the ARPA file instead, or build it as docs/language-models.md shows"
            ) from error
        config = self._kenlm.Config()
        config.show_progress = False
        try:
            self._model = self._kenlm.Model(os.fspath(path), config)
        except OSError as error:
            raise InputError(
                f"KenLM cannot read it: {' '.join(str(error.__cause__ or error).split())}", path
            ) from error
        self._path, self._words = Path(path).resolve(), _stored_words(path)
        self._spellings: dict[str, dict[str, str]] = {}

    def __reduce__(self) -> tuple[type[KenlmModel], tuple[Path]]:
        """Another process maps the file again."""
        return KenlmModel, (self._path,)

    def cost(self, words: Iterable[str]) -> float:
        """The cost of the sentence `words`, spelled as the model spells them, its end included."""
        scores = self._model.full_scores(" ".join(words))
        return sum(-LN_10 * float(score) - is_unknown * self._unknown_discount for score, _, is_unknown in scores)

    @functools.cached_property
    def _unknown_discount(self) -> float:
        """KenLM makes an unknown word impossible if the model has no <unk>. This brings it to `unknown_word_cost`."""
        if (cost := self._unigram_cost(RESERVED_WORDS[UNKNOWN])) < IMPOSSIBLE_COST:
            return 0.0
        words = [word for word in self._words if word not in (BEGIN, END)]
        return cost - unknown_word_cost(np.array([self._unigram_cost(word) for word in words]))

    def _unigram_cost(self, word: str) -> float:
        return -LN_10 * float(self._model.score(word, bos=False, eos=False))

    def acceptor_for(
        self, words: Sequence[str], source: Ints, target: Ints, label: Ints, language: str = "en"
    ) -> Acceptor:
        """The part of the model that a lattice can reach: an acceptor that gives each of its paths KenLM's cost.

        The arcs are sorted by target; state 0 is the start and label 0 epsilon. `words` are normalised words of
        `language`, and each stands for the model's likeliest spelling of it: `hotel` may be `HÔTEL` there.
        """
        spellings = self._spellings_in(language)
        walk = _Walk(self._kenlm, self._model, self._unknown_discount)
        vocabulary = {word: own for own, word in enumerate(RESERVED_WORDS)}
        relabelled = [vocabulary.setdefault(word, len(vocabulary)) for word in words]
        reached: dict[int, set[int]] = defaultdict(set, {0: {0}})
        followers: dict[tuple[int, int], set[int]] = {}
        for begin, end, word in zip(source.tolist(), target.tolist(), label.tolist()):
            if word and (begin, word) not in followers:
                spelling = spellings.get(words[word], words[word])
                followers[begin, word] = {walk.step(state, relabelled[word], spelling) for state in reached[begin]}
            reached[end] |= followers[begin, word] if word else reached[begin]
        return Acceptor(tuple(vocabulary), walk.automaton())

    def _spellings_in(self, language: str) -> dict[str, str]:
        if language not in self._spellings:
            ranked = sorted(self._words, key=self._unigram_cost)
            self._spellings[language] = likeliest_spellings(ranked, language)
        return self._spellings[language]


class _Walk:
    """The KenLM states met so far, numbered from the sentence's start, and the arcs taken between them."""

    def __init__(self, kenlm: Any, model: Any, unknown_discount: float) -> None:
        self._new_state, self._score, self._unknown_discount = kenlm.State, model.BaseScore, unknown_discount
        self._states = [kenlm.State()]
        model.BeginSentenceWrite(self._states[0])
        self._numbers = {self._states[0]: 0}
        self._targets: dict[tuple[int, int], int] = {}
        self._costs: list[float] = []

    def step(self, state: int, label: int, spelling: str) -> int:
        if (target := self._targets.get((state, label))) is None:
            following = self._new_state()
            cost = -LN_10 * self._score(self._states[state], spelling, following)
            self._costs.append(cost - self._unknown_discount * (cost >= IMPOSSIBLE_COST))
            target = self._targets[state, label] = self._numbers.setdefault(following, len(self._states))
            if target == len(self._states):
                self._states.append(following)
        return target

    def automaton(self) -> Automaton:
        spare = self._new_state()
        return Automaton.from_arcs(
            source=[state for state, _ in self._targets],
            label=[label for _, label in self._targets],
            target=list(self._targets.values()),
            cost=self._costs,
            final=[-LN_10 * self._score(state, END, spare) for state in self._states],
        )


def _stored_words(path: StrPath) -> list[str]:
    """The vocabulary, which KenLM appends to a binary and does not offer to Python."""
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.rfind(RESERVED_WORDS[UNKNOWN].encode() + b"\0")
        return data[start:].decode(errors="replace").split("\0")[1:-1] if start >= 0 else []
