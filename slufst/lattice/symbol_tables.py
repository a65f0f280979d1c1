"""Symbol tables: finding them, reading them, and turning word ids into words."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slufst._plumbing.arrays import Ints
from slufst._plumbing.files import StrPath
from slufst._plumbing.source import at_line, check_size, check_text, file_id, open_source
from slufst.errors import InputError, UsageError
from slufst.fst.openfst_bytes import TABLE_MAGIC, read_symbols

type SymbolSource = StrPath | Mapping[int, str] | list[str] | tuple[str, ...]

TABLE_NAMES = ("{}.words.txt", "{}.syms", "{}.osyms", "words.txt", "words.syms")


class SymbolTable(NamedTuple):
    """The word for each id, and where the table came from. `words` is None if there is no table."""

    words: Mapping[int, str] | None
    origin: str = "the symbol table"

    def word(self, id: int) -> str:
        """Id 0 is no word, whatever the table calls it."""
        if id == 0:
            return ""
        if self.words is None:
            raise InputError(
                "the words are ids, and there is no symbol table: use --symbols or put words.txt beside it"
            )
        if id not in self.words:
            raise InputError(f"word id {id} is not in {self.origin}")
        return symbol_word(self.words[id])

    def resolve(self, ids: ArrayLike) -> tuple[list[str], Ints]:
        """The words that occur among `ids`, and for each id the index of its word."""
        ids = np.asarray(ids)
        used = np.unique(ids)
        return [self.word(id) for id in used.tolist()], used.searchsorted(ids).astype(np.int32)


def symbol_word(symbol: str) -> str:
    """Kaldi's back-off label is no word."""
    return "" if symbol == "#0" else check_text(symbol)


def load_symbols(symbols: SymbolSource) -> SymbolTable:
    """A table from a mapping or list, a `pynini.SymbolTable`, or a file of OpenFst's, as text or binary."""
    if not isinstance(symbols, str | os.PathLike):
        words = dict(enumerate(symbols) if isinstance(symbols, list | tuple) else symbols)
        if not all(isinstance(word, str) for word in words.values()):
            raise UsageError("symbols maps each id to its word, not the other way round")
        return SymbolTable(words)
    try:
        status = Path(symbols).stat()
    except OSError as error:
        raise InputError(f"cannot read the symbol table: {error.strerror}", symbols) from error
    return _read_table(os.fspath(symbols), status.st_ino, status.st_mtime_ns, status.st_size)


def symbols_beside(path: str) -> SymbolTable:
    """The table in a lattice's folder, named like the lattice or else `words.txt`."""
    for name in TABLE_NAMES:
        if (candidate := Path(path).parent / name.format(file_id(path))).is_file():
            return load_symbols(candidate)
    return SymbolTable(None)


@functools.lru_cache(maxsize=4)
def _read_table(path: str, *version: int) -> SymbolTable:
    with open_source(path) as source:
        if source.data.startswith(TABLE_MAGIC):
            return SymbolTable(read_symbols(source)[1], path)
        words: dict[int, str] = {}
        for line, text in source.lines():
            if not text:
                continue
            *word, id = text.rsplit(None, 1)
            if not (word and id.isdecimal() and len(id) < 19) or words.setdefault(int(id), word[0]) != word[0]:
                with at_line(line):
                    raise InputError(f"expected a word and an id of its own, found {check_text(text)[:60]!r}")
            check_size(len(words), "symbols")
        return SymbolTable(words, path)
