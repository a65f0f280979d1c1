"""The letters and digits that tokens spell. Costs are negative natural logs, chosen on the EVI development calls."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from string import punctuation
from typing import Literal, NamedTuple

from slufst.languages.codes import Codes
from slufst.languages.normalise import pieces
from slufst.languages.registry import language_part
from slufst.lattice.lattice import Lattice
from slufst.near.respelling import Phrase

SOUND_ALIKE_COST = 0.5
MISHEARD_COST = 2.0
NUMBER_COST, DOUBTFUL_NUMBER_COST = 0.2, 2.0  # "eight hundred five" is as often 800 and then 5
MAX_TOKENS_KEPT = 1 << 14

_NOT_CHARACTERS = re.compile(r"[\W_]+")

type CharacterKind = Literal["name", "accented", "number", "sound-alike", "misheard"]


class Characters(NamedTuple):
    """One way to read a token or a phrase as lower-case letters and figures."""

    text: str
    cost: float
    kind: CharacterKind


class SpelledSpan(NamedTuple):
    """Consecutive lattice arcs that spell `characters` together."""

    arcs: tuple[int, ...]
    characters: Characters


def written(token: str) -> str:
    """The letters and figures of `token` as it is written, in lower case and without accents."""
    return _NOT_CHARACTERS.sub("", token.lower() if token.isascii() else "".join(pieces(token, "")))


class Successors:
    """For each arc of a lattice, the arcs with a token that may come next."""

    def __init__(self, lattice: Lattice) -> None:
        self.labels: list[int] = lattice.label.tolist()
        self._targets: list[int] = lattice.target.tolist()
        self._leaving: list[list[int]] = [[] for _ in range(self._targets[-1] + 1)]
        for arc, source in enumerate(lattice.source.tolist()):
            self._leaving[source].append(arc)

    def after(self, arc: int) -> list[int]:
        return [each for each in self._leaving[self._targets[arc]] if self.labels[each]]


class CharacterReader:
    """Reads the characters that are spoken in one language."""

    def __init__(self, codes: Codes, language: str) -> None:
        self.codes, self._language = codes, language
        self._phrases: dict[Phrase, list[Characters]] = {}
        self._add(codes.characters.items(), 0.0, "name")
        self._add(_by_phrase(codes.sound_alikes), SOUND_ALIKE_COST, "sound-alike")
        self._add(_by_phrase(codes.mishearings), MISHEARD_COST, "misheard")
        self.meant: dict[str, list[tuple[str, int]]] = {}  # by the character that was written, with the error's rank
        for character, errors in codes.usual_errors.items():
            for rank, heard in enumerate(errors.split("|")):
                self.meant.setdefault(heard, []).append((character, rank))
        rules = language_part(language, "rules")
        numbers = [(phrase, str(n)) for n in range(10, 1000) for phrase in rules.phrases(n)]
        numbers += [(" ".join(codes.spelling.cardinal(n)), str(n)) for n in range(1000, 10_000, 1000)]
        hundreds = codes.spelling.cardinal(200)[-1]
        numbers += [(" ".join([*codes.spelling.cardinal(n), hundreds]), f"{n}00") for n in range(11, 100) if n % 10]
        for phrase, text in dict.fromkeys(numbers):
            is_doubtful = len(text) == 3 and text[1] == "0" != text[2] and rules.conjunction not in phrase.split()
            self._add([(phrase, text)], DOUBTFUL_NUMBER_COST if is_doubtful else NUMBER_COST, "number")
        self._add(_by_phrase(codes.accented_names), 0.0, "accented")
        self._repeats = {tuple(phrase.split()): int(count) for phrase, count in _by_phrase(codes.repeats)}
        self._marks = {tuple(phrase.split()) for phrase in codes.example_marks.split("|")}
        every = (*self._phrases, *self._repeats, *self._marks)
        self._prefixes = {phrase[:length] for phrase in every for length in range(1, len(phrase))}
        inner = (*self._marks, *self._repeats, codes.separators.replace("|", " ").split(), (codes.plus,))
        self.inner_words = frozenset(chain(*inner, *(phrase for phrase in self._phrases if len(phrase) > 1)))
        self._mark_openers = {phrase[0] for phrase in self._marks}
        self.words_of = functools.lru_cache(MAX_TOKENS_KEPT)(self._words_of)

    def of_token(self, token: str) -> Sequence[Characters]:
        """What a token says as a whole. A token in figures is looked up as it is written."""
        accented = () if token.isascii() else self._phrases.get((token.lower().strip(punctuation),))
        return accented or self._phrases.get(self.words_of(token), ())

    def spans(self, lattice: Lattice) -> list[SpelledSpan]:
        """What takes several words: "x ray", "twenty two", "double four" and "b as in boy"."""
        words = [*map(self.words_of, lattice.words)]
        opens = [own in self._prefixes or own in self._repeats for own in words]
        has_marks = any(own[0] in self._mark_openers for own in words if own)
        if not (has_marks or any(opens)):
            return []
        successors, spans = Successors(lattice), list[SpelledSpan]()
        for arc, label in enumerate(successors.labels):
            if opens[label]:
                spans += self._phrases_from(arc, words, successors)
            if has_marks:
                spans += self._examples_from(arc, words, successors)
        return spans

    def _phrases_from(self, first: int, words: Sequence[Phrase], successors: Successors) -> Iterator[SpelledSpan]:
        for arcs, phrase in self._walk(first, words, successors):
            if len(arcs) > 1:
                yield from (SpelledSpan(arcs, each) for each in self._phrases.get(phrase, ()))
            for arc in successors.after(arcs[-1]) if phrase in self._repeats else ():
                following = words[successors.labels[arc]]
                # Of a written run, the first character is repeated: "double 7z".
                runs = [Characters(word, 0.0, "name") for word in following if word.isalnum() and not word.isalpha()]
                for text, cost, _ in self._single(following) or runs[: len(following) == 1]:
                    repeated = text[0] * self._repeats[phrase] + text[1:]
                    yield SpelledSpan((*arcs, arc), Characters(repeated, cost, "name"))

    def _examples_from(self, first: int, words: Sequence[Phrase], successors: Successors) -> Iterator[SpelledSpan]:
        """The example decides among the letters that were perhaps heard: "all for Roger" is R."""
        letters = {each.text: each.cost for each in self._single(words[successors.labels[first]], misheard=True)}
        for second in successors.after(first) if letters else ():
            for arcs, phrase in self._walk(second, words, successors):
                for last in successors.after(arcs[-1]) if phrase in self._marks else ():
                    example = "".join(words[successors.labels[last]])
                    if len(example) > 2 and example[0].isalpha() and example[0] in letters:
                        yield SpelledSpan((first, *arcs, last), Characters(example[0], letters[example[0]] / 3, "name"))

    def _walk(
        self, first: int, words: Sequence[Phrase], successors: Successors
    ) -> list[tuple[tuple[int, ...], Phrase]]:
        """The paths from arc `first` with their words, as far as a known phrase may go on."""
        paths: list[tuple[tuple[int, ...], Phrase]] = [((first,), words[successors.labels[first]])]
        for arcs, phrase in paths:
            if phrase in self._prefixes:
                onward = ((arc, words[successors.labels[arc]]) for arc in successors.after(arcs[-1]))
                paths += [((*arcs, arc), phrase + more) for arc, more in onward if more]
        return paths

    def _single(self, phrase: Phrase, misheard: bool = False) -> list[Characters]:
        """The readings of `phrase` as one character, the dearest first."""
        known = self._phrases.get(phrase, ())
        return [each for each in reversed(known) if len(each.text) == 1 and (misheard or each.kind != "misheard")]

    def _words_of(self, token: str) -> Phrase:
        """Figures stay as they are, so that "20 2" is not "twenty two"."""
        if any(map(str.isdigit, token)):
            return (written(token),)
        return pieces(token, self._language)

    def _add(self, readings: Iterable[tuple[str, str]], cost: float, kind: CharacterKind) -> None:
        for phrase, text in dict.fromkeys(readings):
            self._phrases.setdefault(tuple(phrase.split()), []).append(Characters(text, cost, kind))


@functools.cache
def character_reader(language: str) -> CharacterReader | None:
    """None for a language that does not say how it spells."""
    codes = language_part(language, "codes")
    return codes and CharacterReader(codes, language)


def _by_phrase[Key](phrases: Mapping[Key, str]) -> Iterator[tuple[str, str]]:
    return ((phrase, str(key)) for key, own in phrases.items() for phrase in own.split("|"))
