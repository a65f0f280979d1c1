"""Reading posteriors from NumPy's files, alone or among lattices."""

import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from slufst._plumbing.files import StrPath
from slufst.ctc.emissions import Posteriors, check_frame_seconds
from slufst.ctc.token_table import TABLE_FILES, Tokens, TokenTable, read_tokens, table_in
from slufst.errors import InputError
from slufst.lattice.formats.common import Settings
from slufst.lattice.lattice import Lattice
from slufst.lattice.reading import input_files, scan_file

type InputPaths = StrPath | Iterable[StrPath]

MAX_ARRAY_BYTES = 1 << 30  # of one array in an .npz file, unpacked
_MAGIC_NUMBERS = (b"\x93NUMPY", b"PK\x03\x04")
_DAMAGE = (ValueError, EOFError, MemoryError, OverflowError, RuntimeError, TokenError, zipfile.BadZipFile, zlib.error)


def is_array_file(path: str) -> bool:
    return path.lower().endswith((".npy", ".npz"))


class InputReader:
    """Reads files of posteriors and of lattices alike. `reading` holds the options of `scan_lattices`.

    `tokens` names the columns of the arrays. By default, a table under a usual name beside each file does.
    """

    def __init__(self, tokens: Tokens | None = None, frame_seconds: float | None = None, **reading: Any) -> None:
        check_frame_seconds(frame_seconds)
        self.settings, self._symbols = Settings.checked(**reading), reading.get("symbols")
        self._table, self._frame_seconds = None if tokens is None else read_tokens(tokens), frame_seconds
        self._tables_beside: dict[Path, TokenTable] = {}

    def files(self, inputs: InputPaths) -> list[str]:
        """Like `input_files`, but a folder that holds arrays stands for those alone."""
        if isinstance(inputs, str | os.PathLike):
            found = input_files(inputs, self._symbols)
            return [*filter(is_array_file, found)] or found
        return [path for given in inputs for path in self.files(given)]

    def scan(self, inputs: InputPaths) -> Iterator[Lattice | Posteriors | InputError]:
        """Each utterance of some files and folders; in the place of one that cannot be read, its error."""
        for path in self.files(inputs):
            yield from self.scan_file(path)

    def read(self, inputs: InputPaths) -> Iterator[Lattice | Posteriors]:
        """Like `scan`, but raise the first `InputError`."""
        for item in self.scan(inputs):
            if isinstance(item, InputError):
                raise item
            yield item

    def scan_file(self, path: str) -> Iterator[Lattice | Posteriors | InputError]:
        if not is_array_file(path):
            yield from scan_file(path, self.settings)
            return
        try:
            table = self._table or self._table_beside(Path(path))
            for id, array in _arrays(Path(path)):
                yield self._posteriors(array, table, path, id)
        except InputError as error:
            yield InputError(error.cause, error.path or path, error.line, Path(path).stem)

    def _posteriors(self, array: Any, table: TokenTable, path: str, id: str) -> Posteriors | InputError:
        try:
            return Posteriors(array, table, self._frame_seconds, id)
        except InputError as error:
            return InputError(error.cause if id == Path(path).stem else f"{id}: {error.cause}", path, id=id)

    def _table_beside(self, path: Path) -> TokenTable:
        if path.parent not in self._tables_beside:
            if not (found := table_in(path.parent)):
                names = " or ".join(TABLE_FILES[:2])
                raise InputError(
                    f"posteriors need their model's token table: give --tokens, or put {names} beside them"
                )
            self._tables_beside[path.parent] = read_tokens(found)
        return self._tables_beside[path.parent]


def read_posteriors(
    inputs: InputPaths, tokens: Tokens | None = None, frame_seconds: float | None = None
) -> Iterator[Posteriors]:
    """The posteriors in some `.npy` and `.npz` files and folders of them.

    An utterance's id is its file's name or, in an `.npz` file of several arrays, its key. By default `tokens` is the
    table that lies beside the file under a usual name, such as `vocab.json`.
    """
    reader = InputReader(tokens, frame_seconds)
    for path in reader.files(inputs):
        if not is_array_file(path):
            raise InputError("expected a .npy or .npz file of posteriors, or a folder that holds some", path)
        yield from (item for item in reader.read(path) if isinstance(item, Posteriors))


def _arrays(path: Path) -> Iterator[tuple[str, Any]]:
    """Each array of a file, with its id. Nothing is unpickled."""
    try:
        with path.open("rb") as file:
            if not file.read(6).startswith(_MAGIC_NUMBERS):
                raise InputError("not a NumPy file: save posteriors with numpy.save or numpy.savez")
            file.seek(0)
            loaded = np.load(file, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                yield path.stem, loaded
            else:
                yield from _members(loaded, path)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error
    except _DAMAGE as error:
        if "allow_pickle" in str(error):
            raise InputError("holds Python objects, which are not loaded: save plain arrays of numbers") from error
        raise InputError(f"the NumPy file is damaged or truncated: {' '.join(str(error).split())}") from error


def _members(archive: Any, path: StrPath) -> Iterator[tuple[str, Any]]:
    if any(member.file_size > MAX_ARRAY_BYTES for member in archive.zip.infolist()):
        raise InputError(f"an array is over the limit of {MAX_ARRAY_BYTES >> 30} GB; cut it into utterances")
    if not all(name.endswith(".npy") for name in archive.zip.namelist()):
        raise InputError("a zip file, but not NumPy's: save posteriors with numpy.save or numpy.savez")
    for key in archive.files:
        yield key if len(archive.files) > 1 else Path(path).stem, archive[key]
