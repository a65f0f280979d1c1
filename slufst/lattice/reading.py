"""Reading lattices from files, folders and standard input, whatever their format."""

import io
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from slufst._plumbing.files import StrPath
from slufst._plumbing.source import Source, file_id, open_source
from slufst.corpus.formats.tagged import WORDS_FILE
from slufst.errors import InputError, UsageError
from slufst.lattice.formats.common import FstText, Lattices, Settings
from slufst.lattice.formats.detection import detect
from slufst.lattice.lattice import Lattice
from slufst.lattice.symbol_tables import SymbolSource

type Inputs = StrPath | Iterable[StrPath]

_NOT_AN_INPUT = re.compile(
    r"\..*|~\$.*|.*~|(.*\.)?words\.txt|.*\.([io]?syms|md|log)|(readme|license)(\.txt)?|num_jobs|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)


def read_lattice(
    path: StrPath, *, symbols: SymbolSource | None = None, acoustic_scale: float | None = None, fst_text: FstText = ()
) -> Lattice:
    """The lattice in a file that holds exactly one. The options are those of `scan_lattices`."""
    lattices = read_lattices(path, symbols=symbols, acoustic_scale=acoustic_scale, fst_text=fst_text)
    found = list(itertools.islice(lattices, 2))
    if len(found) != 1:
        raise InputError("holds several lattices; use read_lattices" if found else "holds no lattice", path)
    return found[0]


def read_lattices(
    inputs: Inputs, *, symbols: SymbolSource | None = None, acoustic_scale: float | None = None, fst_text: FstText = ()
) -> Iterator[Lattice]:
    """Like `scan_lattices`, but raise the first `InputError`."""
    for item in scan_lattices(inputs, symbols=symbols, acoustic_scale=acoustic_scale, fst_text=fst_text):
        if isinstance(item, InputError):
            raise item
        yield item


def scan_lattices(
    inputs: Inputs, *, symbols: SymbolSource | None = None, acoustic_scale: float | None = None, fst_text: FstText = ()
) -> Lattices:
    """Each lattice of some files, folders or `-`, as it is read; in the place of one that cannot be, its error.

    `symbols` names the word ids of lattices that carry no table; by default a `words.txt` beside the file does.
    `acoustic_scale` replaces the format's usual weight of acoustic scores against the language model's.
    `fst_text` settles what AT&T text leaves open: "acceptor" or "transducer", and "words" if numbers are no ids.
    """
    settings = Settings.checked(symbols, acoustic_scale, fst_text)
    for path in input_files(inputs, symbols):
        yield from scan_file(path, settings)


def scan_file(path: str, settings: Settings) -> Lattices:
    """The lattices and errors of one of `input_files`."""
    try:
        with open_source(path) as source:
            yield from scan_source(source, replace(settings, path=None if path == "-" else path))
    except InputError as error:
        if isinstance(error.__cause__, IsADirectoryError):
            error.cause = "the folder holds no input file; its subfolders are not searched"
        error.id = _printable(file_id(Path(path)))
        yield error


def input_files(inputs: Inputs, symbols: SymbolSource | None = None) -> list[str]:
    """The inputs, each folder replaced by its files in natural order, less symbol tables, hidden files and notes.

    A folder with nothing to read stays, so that `scan_lattices` reports it.
    """
    if isinstance(inputs, bytes | io.IOBase):
        raise UsageError(
            "lattices are read from a path, or from - for standard input, and not from bytes or an open file"
        )
    files = []
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        path = os.fspath(given)
        files += _folder_files(path, symbols) if path != "-" and os.path.isdir(path) else [path]  # noqa: PTH112
    return files


def scan_source(source: Source, settings: Settings) -> Lattices:
    """The lattices and errors of one open file, each with an id."""
    for item, id in source.with_default_ids(_until_fault(source, settings)):
        if isinstance(item, InputError):
            item.path, item.id = item.path or source.path, _printable(item.id or id)
            item.cause = _printable(item.cause)
            yield item
        else:
            if not item.id:  # set in place: the lattice is new, and a copy takes as long as reading a short one
                object.__setattr__(item, "id", _printable(id))
            yield item


def _until_fault(source: Source, settings: Settings) -> Lattices:
    try:
        yield from detect(source, bool(settings.fst_text))(source, settings)
    except InputError as error:
        yield error


def _printable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def _folder_files(folder: str, symbols: SymbolSource | None) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            files = {entry.name: entry.path for entry in entries if not entry.is_dir()}
    except OSError:
        return [folder]
    if WORDS_FILE in files:
        return [files[WORDS_FILE]]
    if isinstance(symbols, str | os.PathLike) and Path(symbols).parent.resolve() == Path(folder).resolve():
        files.pop(Path(symbols).name, None)
    names = sorted((name for name in files if not _NOT_AN_INPUT.fullmatch(name)), key=_natural_order)
    return [files[name] for name in names] or [folder]


def _natural_order(name: str) -> list[str | int]:
    """`lat.2.gz` before `lat.10.gz`. Digits inside a word, as in a UUID, keep their plain order."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(?<=[._-])(\d+)(?=[._]|$)", name))]
