"""Lists of phrases, from files or given at run time."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from slufst._plumbing.files import StrPath, decode_text, read_bytes
from slufst._plumbing.signatures import refuse_container, refuse_document
from slufst.corpus.formats.records import decode_json
from slufst.errors import GrammarError, InputError, UsageError
from slufst.fst.acceptor import Acceptor
from slufst.fst.trie import build_trie
from slufst.grammar.lexicon_table import COLUMNS, table_entries
from slufst.languages.normalise import entry_words

type Items = Iterable[str | Sequence[Any] | Mapping[str, Any]] | Mapping[str, Any]

MAX_PHRASE_WORDS = 100
LEXICON_SUFFIXES = (".csv", ".tsv", ".txt", ".json")
_ENTRY_KEYS = (*COLUMNS, "context")
_JSON_OPENING = re.compile(r'\s*(\{\s*"|\[\s*["{[]|\[\s*\]\s*$)')


class Entry(NamedTuple):
    """One phrase as normalised words. `context` has (key, value) pairs that a template may require of it."""

    pieces: tuple[str, ...]
    value: str
    weight: float = 1.0
    context: tuple[tuple[str, Any], ...] = ()


@dataclass(frozen=True, eq=False)
class Lexicon:
    name: str
    entries: tuple[Entry, ...]

    def acceptor(self) -> Acceptor:
        return build_trie([entry.pieces for entry in self.entries], [entry.weight for entry in self.entries])


def make_entries(items: Items, language: str) -> tuple[Entry, ...]:
    """Entries from a mapping of phrase to value, or from phrases, (phrase, value[, weight]) tuples and dicts."""
    if isinstance(items, str | bytes):
        raise UsageError(f"entries must be a list of phrases, such as [{items!r}]")
    if not isinstance(items, Iterable):
        raise UsageError(f"entries must be a list of phrases, not a {type(items).__name__}")
    entries = []
    for item in items.items() if isinstance(items, Mapping) else items:
        try:
            entries.append(item if isinstance(item, Entry) else _entry(language, *_fields(item)))
        except (TypeError, ValueError) as error:
            raise UsageError(f"entry {item!r}: {error}") from error
    return tuple(entries)


def _fields(item: Any) -> Sequence[Any]:
    if isinstance(item, str):
        return (item,)
    if isinstance(item, tuple | list) and 1 <= len(item) <= 3 and isinstance(item[0], str):
        return item
    if isinstance(item, Mapping) and isinstance(item.get("phrase"), str) and item.keys() <= set(_ENTRY_KEYS):
        return [item.get(key) for key in _ENTRY_KEYS]
    raise ValueError(
        f"expected a phrase, (phrase, value), (phrase, value, weight) or a dict of {', '.join(_ENTRY_KEYS)}"
    )


def lexicon_files(path: StrPath) -> list[Path]:
    """The lexicons in a folder, without hidden files and editors' lock files; or the one file that `path` names."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError("a lexicon is the path of a file or a folder; give phrases in memory to `with_entries`")
    if not (path := Path(path)).is_dir():
        return [path]
    if not (files := [each for each in sorted(path.glob("[!.~]*")) if each.suffix.lower() in LEXICON_SUFFIXES]):
        raise GrammarError(f"holds no file named {', '.join(LEXICON_SUFFIXES)}", path)
    return files


def read_lexicon(path: StrPath, language: str, *, may_be_empty: bool = False) -> Lexicon:
    """Read a table of `phrase`, `value` and `weight`, or JSON that `make_entries` takes. It is named after the file."""
    path = Path(path)
    try:
        data = read_bytes(path)
        refuse_container(data)
        text = decode_text(data, path)
        refuse_document(text, "a lexicon")
        read = _json_entries if _JSON_OPENING.match(text) else _table_entries
        entries = tuple(read(text, path, language))
    except InputError as error:
        raise GrammarError(error.cause, path, error.line) from error
    if not entries and not may_be_empty:
        raise GrammarError("the lexicon has no entries", path)
    return Lexicon(path.stem, entries)


def _table_entries(text: str, path: Path, language: str) -> Iterator[Entry]:
    for line, phrase, value, weight, context in table_entries(text, path):
        try:
            yield _entry(language, phrase, value, weight, context)
        except ValueError as error:
            raise InputError(str(error), line=line) from error


def _json_entries(text: str, path: Path, language: str) -> Iterator[Entry]:
    for line, value in decode_json(text, 1):
        if isinstance(value, InputError):
            raise InputError(value.cause, line=line)
        try:
            is_list = isinstance(value, list) or (isinstance(value, dict) and "phrase" not in value)
            yield from make_entries(value if is_list else [value], language)
        except UsageError as error:
            raise InputError(str(error)[:300], line=line) from error


def _entry(language: str, phrase: str, value: Any = None, weight: Any = None, context: Any = None) -> Entry:
    words = entry_words(phrase, language)
    if not 0 < len(words) <= MAX_PHRASE_WORDS:
        raise ValueError(f"a phrase has 1 to {MAX_PHRASE_WORDS} words, but {phrase[:60]!r} has {len(words)}")
    weight = 1.0 if weight is None else float(weight)
    if not 1e-100 < weight < 1e100:
        raise ValueError(f"the weight {weight} is not a positive number between 1e-100 and 1e100")
    if isinstance(value, dict | list):
        raise ValueError("a value is a text or a number")
    if context is not None and not isinstance(context, Mapping):
        raise ValueError("its context is a dict, such as {'domain': 'light'}")
    value = " ".join(phrase.split()) if value is None or value == "" else str(value)
    return Entry(words, value, weight, tuple(context.items()) if context else ())
