"""Plain text, an utterance a line, and tables, transcripts and corpora read for their words."""

import re
from collections.abc import Iterable, Iterator, Sequence

from slufst._plumbing.source import Source, check_size, check_text
from slufst.corpus.formats.markup import unmarked_words
from slufst.corpus.formats.records import decode_json
from slufst.corpus.formats.spreadsheets import read_spreadsheet
from slufst.corpus.formats.tagged import read_conll
from slufst.corpus.formats.transcripts import read_transcripts
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError
from slufst.lattice.formats.common import Lattices, Settings, attempt
from slufst.lattice.lattice import Lattice
from slufst.lattice.spoken import spoken_words

_LATTICE_LINE = re.compile(r"\d++\t\d++\t\S|\d++ \d++ .*\d,-?\d[\d.]*+,|[IJ]=\d++\s++\w=|VERSION=\d")


def read_plain(source: Source, settings: Settings) -> Lattices:
    for line, text in source.lines():
        if text:
            yield attempt("", line, _lattice, text, text.split())


def read_text(source: Source, settings: Settings) -> Lattices:
    """Text less its markup. A pipe's format is chosen from its first line, so later lines may yet be something else."""
    for line, text in source.lines():
        if source.live and text.startswith('{"'):
            from slufst.lattice.formats.json_lines import read_values

            yield from read_values(decode_json(text, line), settings.scale(), source.path)
        elif source.live and _LATTICE_LINE.match(text):
            yield InputError("this line is part of a lattice that came in pieces; name its --format", line=line)
        elif text and (words := unmarked_words(text)) is not None:
            yield attempt("", line, _lattice, text, words)


def read_columns(source: Source, settings: Settings) -> Lattices:
    return _lattices(read_conll(source))


def read_table(source: Source, settings: Settings) -> Lattices:
    return _lattices(read_spreadsheet(source))


def read_kaldi_text(source: Source, settings: Settings) -> Lattices:
    return _lattices(read_transcripts(source, "kaldi-text", detected=settings.format is None))


def read_trn(source: Source, settings: Settings) -> Lattices:
    return _lattices(read_transcripts(source, "trn"))


def utterance_lattice(utterance: Utterance) -> Lattice:
    """The lattice of a corpus line's words."""
    lattice = Lattice.from_words(spoken_words(utterance.words), utterance.id, utterance.context)
    lattice.__dict__.update(expect=utterance.expect, now=utterance.now)  # quicker than a copy, and it is new
    return lattice


def typed_lattices(texts: Sequence[str]) -> Iterator[Lattice]:
    """Sentences from the command line, called as if they were the lines of a file named `text`."""
    for rank, text in enumerate(texts, 1):
        yield Lattice.from_text(check_text(text), "text" if len(texts) == 1 else f"text-{rank}")


def _lattices(utterances: Iterable[Utterance | InputError]) -> Lattices:
    return (item if isinstance(item, InputError) else utterance_lattice(item) for item in utterances)


def _lattice(text: str, words: list[str]) -> Lattice:
    check_text(text)
    check_size(len(words), "words")
    return Lattice.from_words(spoken_words(words))
