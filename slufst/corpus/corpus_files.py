"""Reading a corpus, whatever its format."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from slufst._plumbing.files import StrPath
from slufst._plumbing.signatures import refuse_container, refuse_document
from slufst._plumbing.source import Source, at_line, check_text, open_source
from slufst.corpus.formats.markup import is_marked, read_markup
from slufst.corpus.formats.records import is_json, parse_context, parse_record, read_records
from slufst.corpus.formats.spreadsheets import is_spreadsheet, read_spreadsheet
from slufst.corpus.formats.tagged import WORDS_FILE, is_conll, read_conll, read_sequence_folder, sequence_folder
from slufst.corpus.formats.transcripts import read_transcripts, transcript_format
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError, UsageError
from slufst.result import Result

__all__ = ["Corpus", "parse_context", "parse_corpus", "read_corpus"]

type Corpus = StrPath | Iterable[StrPath | Mapping[str, Any] | Utterance | Result]


def read_corpus(source: Corpus, format: str | None = None) -> list[Utterance]:
    """The utterances of a file or `seq.in` folder, or of any mix of paths, corpus lines, utterances and results.

    A result gives its answer, and an `{"id", "error"}` line gives nothing. An utterance with no id is called after
    its file and its rank there, `dev-1`, or after its rank alone if it comes from no file. `format` names the format of
    the files, where their content leaves a doubt.
    """
    if format is not None and format not in _READERS:
        raise UsageError(f"the format of a corpus is one of {', '.join(_READERS)}, not {format!r}")
    items = [source] if isinstance(source, str | os.PathLike | Mapping | Utterance | Result) else source
    utterances: list[Utterance] = []
    for count, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            utterances += _read_path(item, format)
        elif utterance := _convert(item, count):
            utterances.append(utterance if utterance.id else replace(utterance, id=str(count)))
    return utterances


def parse_corpus(source: Source, format: str | None = None) -> list[Utterance]:
    """The utterances of an open file, whose format is recognised by its content unless it is given."""
    refuse_container(source.data)
    if not is_json(source.head()):
        source.to_utf8()
    utterances = []
    for item, id in source.with_default_ids(_READERS[format or _detect(source)](source)):
        if isinstance(item, InputError):
            raise item
        if item:
            utterances.append(item if item.id else replace(item, id=id))
    return utterances


def _detect(source: Source) -> str:
    if is_json(head := source.head()):
        return "json"
    refuse_document(head, "a corpus")
    if is_conll(head):
        return "conll"
    if is_spreadsheet(head, source.path):
        return "csv"
    if is_marked(head):  # then a number at the start of a line may well be a word
        with contextlib.suppress(InputError):
            return transcript_format(head, source.path) or "markup"
        return "markup"
    return transcript_format(head, source.path, must_have_ids=True) or "markup"


def _read_plain(source: Source) -> Iterator[Utterance]:
    for line, text in source.lines():
        with at_line(line):
            if text:
                yield Utterance("", tuple(check_text(text).split()))


_READERS: dict[str, Callable[[Source], Iterator[Utterance | InputError | None]]] = {
    "text": _read_plain,
    "json": read_records,
    "csv": read_spreadsheet,
    "tsv": read_spreadsheet,
    "kaldi-text": functools.partial(read_transcripts, format="kaldi-text"),
    "trn": functools.partial(read_transcripts, format="trn"),
    "conll": read_conll,
    "markup": read_markup,
}


def _convert(item: Any, count: int) -> Utterance | None:
    if isinstance(item, Utterance):
        return item
    if isinstance(item, Result):
        return Utterance(item.id, item.words, item.concepts, item.intent, item.context)
    if isinstance(item, InputError):
        return None
    try:
        return parse_record(item)
    except InputError as error:
        raise InputError(f"utterance {count}: {error.cause}") from None


def _read_path(path: StrPath, format: str | None) -> list[Utterance]:
    if folder := sequence_folder(Path(path)):
        return read_sequence_folder(folder)
    if Path(path).is_dir():
        splits = ", ".join(sorted(str(found.parent) for found in Path(path).glob(f"*/{WORDS_FILE}")))
        raise InputError(f"name one of {splits}" if splits else f"a corpus folder holds {WORDS_FILE} and seq.out", path)
    with open_source(path) as source:
        return parse_corpus(source, format)
