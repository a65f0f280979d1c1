"""Other ways to read an input's tokens: split where a template joins a slot, less skip words, or with their accents."""

import functools
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator

import numpy as np

from slufst.decoding.parts import Parts
from slufst.grammar.hassil_data import Affixes, TemplateData
from slufst.languages.cldr_words import unaccented
from slufst.languages.normalise import pieces
from slufst.languages.registry import language_part
from slufst.lattice.lattice import Lattice
from slufst.near.respelling import Phrase, Respelling, respell_tokens

# Each costs more than reading the token as it stands, which therefore wins where a pattern allows both.
JOIN_COST, ACCENT_COST, SKIP_COST = 0.5, 0.5, 0.5
MAX_JOINED_LETTERS = 100
_LEAST_TEXT_LETTERS = 2  # of free text that is cut from a word
_MAX_SPLITS = 8
_MAX_TOKENS_KEPT = 1 << 14

type _Readings = list[tuple[Phrase, float]]


class _WordByWord(ABC):
    """Respells a token by reading one of its words in another way, at `cost`."""

    def __init__(self, language: str, cost: float) -> None:
        self._language, self._cost = language, cost
        self._readings = functools.lru_cache(_MAX_TOKENS_KEPT)(self._read)

    def __call__(self, lattice: Lattice) -> list[Respelling]:
        return respell_tokens(lattice, self._readings)

    @abstractmethod
    def _others(self, word: str) -> Iterable[Phrase]: ...

    def _read(self, token: str) -> _Readings:
        words = pieces(token, self._language)
        return [
            ((*words[:place], *other, *words[place + 1 :]), self._cost)
            for place, word in enumerate(words)
            for other in self._others(word)
        ]


class Joins(_WordByWord):
    """Splits a word into a slot's word and what a template joins to it: "Küchenlicht" for `{area}licht`.

    `slot_words` are those of all lists, and `known` adds those of the patterns.
    """

    def __init__(self, data: TemplateData, language: str, slot_words: Container[str], known: Container[str]) -> None:
        super().__init__(language, JOIN_COST)
        self._slot_words, self._known = slot_words, known
        self._of_lists, self._of_text = data.list_affixes, data.text_affixes

    def _others(self, word: str) -> Iterable[Phrase]:
        return list(dict.fromkeys(self._splits(word)))[:_MAX_SPLITS] if 1 < len(word) <= MAX_JOINED_LETTERS else ()

    def _splits(self, word: str) -> Iterator[Phrase]:
        yield from (parts for parts in self._around_slots(word, self._of_lists, 2) if len(parts) > 1)
        if word not in self._known:
            yield from _around_text(word, self._of_text)
            yield from self._text_and_slot(word)
            # hassil takes the space after a list as optional, and its users' sentences rely on that.
            cuts = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 2))
            yield from ((stem, rest) for stem, rest in cuts if stem in self._slot_words and rest in self._known)

    def _text_and_slot(self, word: str) -> Iterator[Phrase]:
        """Free text joined to a list's word, on either side: "Sommerplaylist" for `{query}{kind}`."""
        for infix in self._of_text.infixes:
            for cut in range(_LEAST_TEXT_LETTERS, len(word) - len(infix) - _LEAST_TEXT_LETTERS + 1):
                head, tail = word[:cut], word[cut + len(infix) :]
                if word.startswith(infix, cut) and (head in self._slot_words or tail in self._slot_words):
                    yield (head, infix, tail) if infix else (head, tail)

    def _around_slots(self, word: str, affixes: Affixes, slots: int) -> Iterator[Phrase]:
        """The ways to read `word` as the words of up to `slots` slots, with affixes."""
        for prefix in ("", *filter(word.startswith, affixes.prefixes)):
            for cut in range(len(prefix) + 1, len(word) + 1):
                if (stem := word[len(prefix) : cut]) not in self._slot_words:
                    continue
                head, rest = (prefix, stem) if prefix else (stem,), word[cut:].lstrip("'")
                if not rest or rest in affixes.suffixes:
                    yield (*head, rest) if rest else head
                for infix in filter(rest.startswith, affixes.infixes if slots > 1 else ()):
                    tails = self._around_slots(rest.removeprefix(infix), affixes, slots - 1)
                    yield from ((*head, *filter(None, [infix]), *tail) for tail in tails)


def _around_text(word: str, affixes: Affixes) -> Iterator[Phrase]:
    for prefix in ("", *filter(word.startswith, affixes.prefixes)):
        for suffix in ("", *filter(word.endswith, affixes.suffixes)):
            stem = word[len(prefix) : len(word) - len(suffix)].rstrip("'")
            if (prefix or suffix) and len(stem) >= _LEAST_TEXT_LETTERS:
                yield tuple(filter(None, (prefix, stem, suffix)))


class Accents(_WordByWord):
    """Reads a word that the model does not know as the known ones that differ from it only by accents."""

    def __init__(self, language: str, vocabulary: Collection[str]) -> None:
        super().__init__(language, ACCENT_COST)
        self._known = frozenset(vocabulary)
        self._accented: dict[str, list[str]] = defaultdict(list)
        for word in vocabulary:
            if not word.isascii():
                self._accented[unaccented(word)].append(word)

    def _others(self, word: str) -> Iterable[Phrase]:
        if word in self._known:
            return ()
        bare = unaccented(word)
        return [(other,) for other in [bare] * (bare in self._known) + self._accented.get(bare, [])]


class SkipWords:
    """Lets the search pass over phrases such as "please", which may span tokens or be part of one."""

    def __init__(self, phrases: Iterable[str], language: str) -> None:
        self._language = language
        self._phrases = {tuple(phrase.split()) for phrase in phrases}
        self._openings = {phrase[:length] for phrase in self._phrases for length in range(1, len(phrase) + 1)}
        self._longest = max(map(len, self._phrases), default=0)
        self._readings = functools.lru_cache(_MAX_TOKENS_KEPT)(self._read)
        self._words = functools.lru_cache(_MAX_TOKENS_KEPT)(functools.partial(pieces, language=language))

    def __call__(self, lattice: Lattice) -> list[Respelling]:
        words = [*map(self._words, lattice.words)]
        inside = respell_tokens(lattice, self._readings) if max(map(len, words)) > 1 else []
        return inside if self._openings.isdisjoint(words) else inside + self._spans(lattice, words)

    def _spans(self, lattice: Lattice, words: list[Phrase]) -> list[Respelling]:
        """The cheapest way to say a whole phrase between each pair of states."""
        begun: dict[int, dict[tuple[int, Phrase], tuple[float, tuple[int, ...]]]] = defaultdict(dict)
        arcs = zip(lattice.source.tolist(), lattice.target.tolist(), lattice.label.tolist(), lattice.cost.tolist())
        for arc, (source, target, label, cost) in enumerate(arcs):
            if not (words[label] in self._openings or source in begun):
                continue
            for (first, said), (total, path) in [((source, ()), (0.0, ())), *begun.get(source, {}).items()]:
                if (phrase := said + words[label]) in self._openings and (label or said not in self._phrases):
                    onward = total + cost, (*path, arc)
                    begun[target][first, phrase] = min(onward, begun[target].get((first, phrase), onward))
        ends = (item for paths in begun.values() for item in paths.items())
        return [Respelling(path, (), SKIP_COST) for (_, phrase), (_, path) in ends if phrase in self._phrases]

    def _read(self, token: str) -> _Readings:
        """The token less a phrase that opens or closes it, as a hyphen may join one."""
        words = self._words(token)
        cuts = range(1, min(len(words), self._longest + 1))
        rests = [words[cut:] for cut in cuts if words[:cut] in self._phrases]
        rests += [words[:-cut] for cut in cuts if words[-cut:] in self._phrases]
        return [(rest, SKIP_COST) for rest in rests]


def template_sources(parts: Parts) -> list[Callable[[Lattice], list[Respelling]]]:
    """The sources of respellings that a model's templates and language call for."""
    sources: list[Callable[[Lattice], list[Respelling]]] = []
    language, data = parts.matching_language, parts.templates
    if language_part(language, "normaliser"):
        sources.append(Accents(language, parts.vocabulary))
    if data:
        known = frozenset(parts.concepts.words)
        labels = np.unique(parts.concepts.phrases.arcs["label"]).tolist()
        sources.append(Joins(data, language, {parts.concepts.words[label] for label in labels}, known))
        sources += [SkipWords(data.skip_phrases, language)] if data.skip_phrases else []
    return sources
