"""The tokens that name the columns of a CTC model's output, and the files in which toolkits keep them."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, overload

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst._plumbing.files import StrPath, read_text
from slufst.errors import InputError, UsageError

type Tokens = StrPath | Sequence[str] | Mapping[str, int]

TABLE_FILES = ("vocab.json", "tokens.txt", "tokenizer.json", "tokenizer.vocab", "vocab.txt")
BLANK = "<blank>"
# Transformers uses its padding token as the blank, and fairseq `<s>`.
_BLANK_NAMES = frozenset({BLANK, "<blk>", "<b>", "<ctc_blank>", "<eps>", "<pad>", "[pad]", "<s>", "_", "ε", ""})
_SPACE_NAMES = frozenset({"|", "<space>"})
_MARK = re.compile(r"<[^<>]+>|\[[^\[\]]+\]|#\d+|ε")
_NUMBERED_LINE = re.compile(r"(.*?)[ \t](\d+)")


@dataclass(frozen=True, eq=False, repr=False)
class TokenTable(Sequence[str]):
    """A model's tokens in the order of its columns. Make one with `read_tokens`."""

    names: tuple[str, ...]

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """What each token writes, with a space for a word boundary. The blank and other marks write nothing."""
        continued = any(name.startswith("##") and name.strip("#") for name in self.names)
        texts = [_text(name, continued) for name in self.names]
        texts = [text if column != self.blank else "" for column, text in enumerate(texts)]
        # A model that only has capitals says nothing about case.
        return tuple(texts if any(map(str.islower, texts)) else map(str.lower, texts))

    @cached_property
    def blank(self) -> int | None:
        """The first column with a blank's name, if any has one."""
        named = (column for column, name in enumerate(self.names) if name.lower() in _BLANK_NAMES)
        return next(named, 0 if self.names[0] == "-" else None)  # the hyphen is torchaudio's blank

    @cached_property
    def silent(self) -> Ints:
        """The columns that write nothing. The search treats them all as the blank."""
        return np.array([column for column, text in enumerate(self.texts) if not text], np.int32)

    def fitted(self, columns: int, blank_first: bool) -> TokenTable | None:
        """The table of an array with so many `columns`, if this is that table as some toolkit saves it."""
        return self if columns == len(self.names) and self.blank is not None else _fitted(self, columns, blank_first)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> str | Sequence[str]:
        return self.names[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process gets one table however many arrays it is sent, and so builds one lexical tree."""
        return _table, (self.names,)

    def __repr__(self) -> str:
        return f"<TokenTable: {len(self.names):,} tokens>"


def read_tokens(tokens: Tokens) -> TokenTable:
    """The token table in a file or a model's folder, a list of strings, or a mapping from tokens to columns.

    Files may be `vocab.json`, `tokenizer.json`, a JSON list, or text with one token a line and perhaps its number.
    """
    if isinstance(tokens, TokenTable):
        return tokens
    if isinstance(tokens, str | os.PathLike):
        path = Path(tokens)
        if path.is_dir() and not (path := table_in(path)):  # type: ignore[assignment]
            raise InputError(f"the folder holds no token table: expected one of {', '.join(TABLE_FILES)}", tokens)
        try:
            return _table(_file_names(path))
        except InputError as error:
            error.path = error.path or path
            raise
    try:
        return _table(_in_order(list(tokens.items())) if isinstance(tokens, Mapping) else tuple(tokens))
    except TypeError:
        raise UsageError(f"tokens is a path or a list of strings, not this {type(tokens).__name__}") from None


def table_in(folder: Path) -> Path | None:
    """The token table that a folder holds under a usual name, if any."""
    return next((folder / name for name in TABLE_FILES if (folder / name).is_file()), None)


@lru_cache(maxsize=16)
def _table(names: tuple[str, ...]) -> TokenTable:
    """Equal tables are one object, under which a model keeps its lexical tree."""
    if wrong := [name for name in names if not isinstance(name, str)]:
        raise InputError(f"a token is a string, not {wrong[0]!r:.40}")
    if len(names) < 2:
        raise InputError(f"a token table has at least two tokens, and this has {len(names)}")
    return TokenTable(tuple(map(str, names)))


@lru_cache(maxsize=16)
def _fitted(table: TokenTable, columns: int, blank_first: bool) -> TokenTable | None:
    names, spare = table.names, columns - len(table)
    if spare < 0:  # a tokenizer may add marks that its model has no column for
        fits = table.blank is not None and table.blank < columns and not any(table.texts[columns:])
        return _table(names[:columns]) if fits else None
    if table.blank is not None:
        return None
    if spare == 1:  # NeMo leaves the blank out
        return _table((BLANK, *names) if blank_first else (*names, BLANK))
    if spare == 2 and not len(table.silent) and any(name.startswith("##") for name in names):
        return _table(("<unk>", *names, BLANK))  # NeMo's vocab.txt leaves `<unk>` out as well
    return None


def _text(name: str, continued: bool) -> str:
    """If the table marks `continued` pieces with `##`, every other piece opens a word."""
    if name.lower() in _SPACE_NAMES or name.isspace():
        return " "
    if name.lower() in _BLANK_NAMES or _MARK.fullmatch(name):
        return ""
    if continued:
        name = name[2:] if name.startswith("##") else " " + name.removeprefix("▁")
    return name.replace("▁", " ")


def _file_names(path: Path) -> tuple[str, ...]:
    if path.suffix == ".model":
        raise InputError("a SentencePiece model is not read: give the .vocab file beside it, or a list of its pieces")
    text = read_text(path)
    if path.suffix.lower() != ".json" and not re.match(r'\s*[{\[]\s*"', text):
        return _text_names(text)
    pairs = _json_pairs(_parsed(text, path))
    if path.name == "vocab.json" and (added := path.with_name("added_tokens.json")).is_file():
        pairs += _json_pairs(_parsed(read_text(added), added))
    return _in_order(pairs)


def _parsed(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}", path) from None


def _json_pairs(document: Any) -> list[tuple[Any, Any]]:
    """Each token with its column."""
    match document:
        case {"model": {"vocab": vocabulary}, "added_tokens": list(added)}:
            extra = [(each.get("content"), each.get("id")) for each in added if isinstance(each, dict)]
            return _json_pairs(vocabulary) + extra
        case {"model": {"vocab": vocabulary}}:
            return _json_pairs(vocabulary)
        case list():  # a unigram tokenizer lists [piece, score]
            return [(each[0] if isinstance(each, list) and each else each, at) for at, each in enumerate(document)]
        case dict():
            return list(document.items())
    raise InputError("not a token table: expected a list of tokens, or an object from tokens to their numbers")


def _text_names(text: str) -> tuple[str, ...]:
    """Lines are `token number` (sherpa-onnx), `token<TAB>score` (SentencePiece) or a bare token."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line]
    # A last line of spaces is the word boundary only in a bare list that has no other mark for one.
    is_marked = any(line.startswith(("##", "▁")) or line.strip().lower() in _SPACE_NAMES for _, line in lines)
    while len(lines) > 1 and lines[-1][1].isspace() and (is_marked or _NUMBERED_LINE.fullmatch(lines[0][1].rstrip())):
        lines.pop()
    numbered = [_NUMBERED_LINE.fullmatch(line.rstrip()) for _, line in lines]
    if not all(numbered) and sum(map(bool, numbered)) > len(lines) / 2 and "\t-" not in text:
        number, line = lines[numbered.index(None)]
        raise InputError(f"expected a token and its number, not {line!r:.40}", line=number)
    if all(numbered) and len({match[2] for match in numbered if match}) > 1:
        return _in_order([(match[1].strip(" \t") or " ", int(match[2])) for match in numbered if match])
    names = tuple(line.partition("\t")[0].strip(" ") or " " for _, line in lines)
    if spaced := [(number, name) for (number, _), name in zip(lines, names) if " " in name.strip()]:
        raise InputError(f"not a token table: expected one token a line, not {spaced[0][1]!r:.40}", line=spaced[0][0])
    return names


def _in_order(pairs: Sequence[tuple[Any, Any]]) -> tuple[str, ...]:
    names: dict[int, str] = {}
    for name, column in pairs:
        if not isinstance(column, int | np.integer):
            hint = "; if the file has a table for each language, save one alone" * isinstance(column, dict)
            raise InputError(f"not a token table: {name!r:.40} has {column!r:.40} where its number should be{hint}")
        if not isinstance(name, str):
            raise InputError(f"a token is a string, not {name!r:.40}")
        if names.setdefault(int(column), name) != name:
            raise InputError(f"the tokens {names[int(column)]!r} and {name!r} both have the number {column}")
    if missing := [column for column in range(len(names)) if column not in names]:
        raise InputError(f"no token has the number {missing[0]}: tokens are numbered from 0, without gaps")
    return tuple(names[column] for column in range(len(names)))
