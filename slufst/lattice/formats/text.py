"""Plain text, an utterance a line, and corpora read for their words."""

from collections.abc import Iterator, Sequence

from slufst._plumbing.source import Source, check_size, check_text
from slufst.corpus.formats.markup import unmarked_words
from slufst.corpus.formats.tagged import read_conll
from slufst.lattice.formats.common import Lattices, Settings, attempt
from slufst.lattice.lattice import Lattice
from slufst.lattice.spoken import spoken_words


def read_text(source: Source, settings: Settings) -> Lattices:
    for line, text in source.lines():
        if text and (words := unmarked_words(text)) is not None:
            yield attempt("", line, _lattice, text, words)


def read_columns(source: Source, settings: Settings) -> Lattices:
    for utterance in read_conll(source):
        yield Lattice.from_words(spoken_words(utterance.words), utterance.id, utterance.context)


def typed_lattices(texts: Sequence[str]) -> Iterator[Lattice]:
    """Sentences from the command line, called as if they were the lines of a file named `text`."""
    for rank, text in enumerate(texts, 1):
        yield Lattice.from_text(check_text(text), "text" if len(texts) == 1 else f"text-{rank}")


def _lattice(text: str, words: list[str]) -> Lattice:
    check_text(text)
    check_size(len(words), "words")
    return Lattice.from_words(spoken_words(words))
