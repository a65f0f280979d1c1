"""Reading lattices from files, folders, standard input and memory, whatever their format."""

import contextlib
import itertools
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from slufst._plumbing.files import StrPath
from slufst._plumbing.source import NOT_UTF8, Source, file_id, memory_source, open_source, warn_unread
from slufst.corpus.formats.tagged import WORDS_FILE
from slufst.errors import InputError
from slufst.lattice.formats.common import FstText, Lattices, Settings
from slufst.lattice.formats.detection import detect
from slufst.lattice.formats.in_memory import as_json, is_json_text
from slufst.lattice.lattice import Lattice
from slufst.lattice.symbol_tables import SymbolSource

type Inputs = StrPath | bytes | IO[Any] | Mapping[str, Any] | Iterable[Any]

_NOT_AN_INPUT = re.compile(r".*\.(md|log|scp)|(readme|license)(\.txt)?", re.IGNORECASE)
# What systems and editors leave in a folder, and the companions of lattices. Nobody expects these to be decoded.
_NOT_WORTH_A_WARNING = re.compile(
    r"\..*|~\$.*|.*~|(.*\.)?words\.txt|.*\.[io]?syms|num_jobs|thumbs\.db|desktop\.ini|__pycache__", re.IGNORECASE
)
_NAMES_SHOWN = 5


def read_lattice(
    path: Inputs, *, symbols: SymbolSource | None = None, acoustic_scale: float | None = None, fst_text: FstText = (),
    format: str | None = None,
) -> Lattice:  # fmt: skip
    """The lattice in a file, bytes or a reply that hold exactly one. The options are those of `scan_lattices`."""
    lattices = read_lattices(path, symbols=symbols, acoustic_scale=acoustic_scale, fst_text=fst_text, format=format)
    found = list(itertools.islice(lattices, 2))
    if len(found) != 1:
        cause = "holds several lattices; use read_lattices" if found else "holds no lattice"
        raise InputError(cause, path if isinstance(path, str | os.PathLike) else "input")
    return found[0]


def read_lattices(
    inputs: Inputs, *, symbols: SymbolSource | None = None, acoustic_scale: float | None = None, fst_text: FstText = (),
    format: str | None = None,
) -> Iterator[Lattice]:  # fmt: skip
    """Like `scan_lattices`, but raise the first `InputError`."""
    for item in scan_lattices(inputs, symbols=symbols, acoustic_scale=acoustic_scale, fst_text=fst_text, format=format):
        if isinstance(item, InputError):
            raise item
        yield item


def scan_lattices(
    inputs: Inputs, *, symbols: SymbolSource | None = None, acoustic_scale: float | None = None, fst_text: FstText = (),
    format: str | None = None,
) -> Lattices:  # fmt: skip
    """Each lattice of some inputs, as it is read; in the place of one that cannot be, its error.

    An input is a path, a folder, `-`, bytes, an open file or a recogniser's reply. Consecutive replies are one stream.
    `symbols` names the word ids of lattices that carry no table; by default a `words.txt` beside the file does.
    `acoustic_scale` replaces the format's usual weight of acoustic scores against the language model's.
    `fst_text` settles what AT&T text leaves open: "acceptor" or "transducer", and "words" if numbers are no ids.
    `format` names the format of text files, where their content leaves a doubt.
    """
    settings = Settings.checked(symbols, acoustic_scale, fst_text, format)
    is_one = _kind(inputs) != "reply" or isinstance(inputs, str | Mapping) or not isinstance(inputs, Iterable)
    items: Iterable[Any] = [inputs] if is_one or hasattr(inputs, "model_dump") else inputs  # type: ignore[assignment]
    for kind, group in itertools.groupby(items, _kind):
        if kind == "reply":
            from slufst.lattice.formats.json_lines import read_replies

            yield from read_replies(map(as_json, group), settings.scale())
        elif kind == "path":
            for path in input_files(group, symbols):
                yield from scan_file(path, settings)
        else:
            for content in group:
                yield from _scan_content(content, settings)


def _kind(item: Any) -> str:
    if isinstance(item, os.PathLike) or (isinstance(item, str) and not is_json_text(item)):
        return "path"
    return "content" if isinstance(item, bytes | bytearray | memoryview) or hasattr(item, "read") else "reply"


def _scan_content(content: Any, settings: Settings) -> Lattices:
    try:
        source = memory_source(content)
        yield from scan_source(source, replace(settings, path=source.path if Path(source.path).is_file() else None))
    except (InputError, UnicodeError) as error:
        yield InputError(error.cause if isinstance(error, InputError) else NOT_UTF8, "input", id="input")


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


def input_files(inputs: StrPath | Iterable[StrPath], symbols: SymbolSource | None = None) -> list[str]:
    """The inputs, each folder replaced by its files in natural order. A warning names the files passed over.

    A folder with nothing to read stays, so that `scan_lattices` reports it.
    """
    files = []
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        path = os.fspath(given)
        files += _folder_files(path, symbols) if path != "-" and os.path.isdir(path) else [path]  # noqa: PTH112
    outputs = _own_outputs()
    if not outputs:
        return files
    kept = {path: path == "-" or _identity(path) not in outputs for path in files}
    for path in (path for path, is_kept in kept.items() if not is_kept):
        warn_unread("passed over, since this program's own output is going to it", path)
    return [path for path in files if kept[path]]


def _own_outputs() -> set[tuple[int, int]]:
    """The files to which standard output and error are redirected. To read one would be to read for ever."""
    statuses = []
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            statuses.append(os.fstat(descriptor))
    return {(status.st_dev, status.st_ino) for status in statuses if stat.S_ISREG(status.st_mode)}


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs as much as a small lattice)
    except OSError, ValueError:
        return None
    return status.st_dev, status.st_ino


def scan_source(source: Source, settings: Settings) -> Lattices:
    """The lattices and errors of one open file, each with an id."""
    for item, id in source.with_default_ids(_until_error(source, settings)):
        if isinstance(item, InputError):
            item.path, item.id = item.path or source.path, _printable(item.id or id)
            item.cause = _printable(item.cause)
            yield item
        else:
            if not item.id:  # set in place: the lattice is new, and a copy takes as long as reading a short one
                object.__setattr__(item, "id", _printable(id))
            yield item


def _until_error(source: Source, settings: Settings) -> Lattices:
    try:
        yield from detect(source, settings)(source, settings)
    except InputError as error:
        yield error


def _printable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def _folder_files(folder: str, symbols: SymbolSource | None) -> list[str]:
    try:
        with os.scandir(folder) as scanned:
            entries = {entry.name: entry for entry in scanned if not _NOT_WORTH_A_WARNING.fullmatch(entry.name)}
    except OSError:
        return [folder]
    if WORDS_FILE in entries:
        return [entries[WORDS_FILE].path]
    if isinstance(symbols, str | os.PathLike) and Path(symbols).parent.resolve() == Path(folder).resolve():
        entries.pop(Path(symbols).name, None)
    skipped = sorted(name for name, entry in entries.items() if entry.is_dir() or _NOT_AN_INPUT.fullmatch(name))
    names = sorted(entries.keys() - skipped, key=_natural_order)
    if skipped and names:
        more = f" and {len(skipped) - _NAMES_SHOWN} more" if len(skipped) > _NAMES_SHOWN else ""
        warn_unread(f"passed over subfolders, notes or logs: {', '.join(skipped[:_NAMES_SHOWN])}{more}", folder)
    return [entries[name].path for name in names] or [folder]


def _natural_order(name: str) -> list[str | int]:
    """`lat.2.gz` before `lat.10.gz`. Digits inside a word, as in a UUID, keep their plain order."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(?<=[._-])(\d+)(?=[._]|$)", name))]
