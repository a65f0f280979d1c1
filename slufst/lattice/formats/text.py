"""Plain text, an utterance a line, and corpora read for their words."""

from collections.abc import Iterable

from slufst.corpus.formats.markup import unmarked_words
from slufst.corpus.formats.tagged import read_conll
from slufst.corpus.source import Source, check_text
from slufst.corpus.utterance import Utterance
from slufst.lattice.building import check_size
from slufst.lattice.formats.common import Lattices, Settings, attempt
from slufst.lattice.lattice import Lattice
from slufst.lattice.words import spoken_words


def read_text(source: Source, settings: Settings) -> Lattices:
    for line, text in source.lines():
        if text and (words := unmarked_words(text)) is not None:
            yield attempt("", line, _lattice, text, words)


def read_columns(source: Source, settings: Settings) -> Lattices:
    return corpus_lattices(read_conll(source))


def corpus_lattices(utterances: Iterable[Utterance]) -> Lattices:
    for utterance in utterances:
        yield Lattice.from_words(spoken_words(utterance.words), utterance.id, utterance.context)


def _lattice(text: str, words: list[str]) -> Lattice:
    check_text(text)
    check_size(len(words), "words")
    return Lattice.from_words(spoken_words(words))
