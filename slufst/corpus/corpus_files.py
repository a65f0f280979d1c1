"""Reading a corpus, whatever its format."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from slufst._plumbing.files import StrPath
from slufst._plumbing.source import Source, open_source
from slufst.corpus.formats.markup import read_markup
from slufst.corpus.formats.records import is_json, parse_context, parse_record, read_records
from slufst.corpus.formats.tagged import WORDS_FILE, is_conll, read_conll, read_sequence_folder, sequence_folder
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError
from slufst.result import Result

__all__ = ["Corpus", "parse_context", "parse_corpus", "read_corpus"]

type Corpus = StrPath | Iterable[StrPath | Mapping[str, Any] | Utterance | Result]


def read_corpus(source: Corpus) -> list[Utterance]:
    """The utterances of a file or `seq.in` folder, or of any mix of paths, corpus lines, utterances and results.

    A result gives its answer, and an `{"id", "error"}` line gives nothing. An utterance with no id is called after
    its file and its rank there, `dev-1`, or after its rank alone if it comes from no file.
    """
    items = [source] if isinstance(source, str | os.PathLike | Mapping | Utterance | Result) else source
    utterances: list[Utterance] = []
    for count, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            utterances += _read_path(item)
        elif utterance := _convert(item, count):
            utterances.append(utterance if utterance.id else replace(utterance, id=str(count)))
    return utterances


def parse_corpus(source: Source) -> list[Utterance]:
    """The utterances of an open file, whose format is recognised by its content."""
    head = source.head()
    found: Iterator[Utterance | None]
    found = read_records(source) if is_json(head) else read_conll(source) if is_conll(head) else read_markup(source)
    return [item if item.id else replace(item, id=id) for item, id in source.with_default_ids(found) if item]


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


def _read_path(path: StrPath) -> list[Utterance]:
    if folder := sequence_folder(Path(path)):
        return read_sequence_folder(folder)
    if Path(path).is_dir():
        splits = ", ".join(sorted(str(found.parent) for found in Path(path).glob(f"*/{WORDS_FILE}")))
        raise InputError(f"name one of {splits}" if splits else f"a corpus folder holds {WORDS_FILE} and seq.out", path)
    with open_source(path) as source:
        return parse_corpus(source)
