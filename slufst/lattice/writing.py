"""Writing lattices as OpenFst, FAR or SLF. None of it needs pynini."""

import gzip
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from slufst._plumbing.files import LATTICE_FILE, StrPath, atomic_write
from slufst._plumbing.source import warn_unread
from slufst.errors import InputError, UsageError
from slufst.fst.openfst_bytes import serialise_far, serialise_fst
from slufst.lattice.formats.slf_writing import format_slf
from slufst.lattice.lattice import Lattice

FORMATS = ("fst", "far", "slf")

_SUFFIX = re.compile(r"\.(fst|far|slf|lat)(\.gz)?$", re.IGNORECASE)


def write_lattices(lattices: Iterable[Lattice], path: StrPath, format: str | None = None) -> dict[str, Path]:
    """Write to one file, whose suffix gives the format, or to a folder, a file each. Return where each id went.

    A path is a folder if it is one already, or if it has no suffix and `format` is "fst" or "slf".
    """
    suffix = _SUFFIX.search(Path(path).name)
    format = format or (suffix and suffix[1].lower().replace("lat", "slf"))
    if format not in FORMATS:
        raise UsageError(f"{path}: name the file .fst, .far or .slf, or give the format with --to")
    to_folder = format != "far" and (Path(path).is_dir() or not Path(path).suffix)
    places: dict[str, Path] = {}
    entries: dict[str, bytes] = {}
    warned = False
    for count, lattice in enumerate(lattices, 1):
        id = lattice.id or str(count)
        if not warned and (warned := bool(lattice.context or lattice.expect or lattice.now)):
            warn_unread(f"{format.upper()} has no place for the context, expect or now of {id!r} and others", path)
        if id in places:
            raise UsageError(f"two lattices have the id {id!r}; convert their files one at a time")
        places[id] = Path(path, f"{_file_name(id)}.{format}") if to_folder else Path(path)
        if to_folder:
            _make_folder(Path(path))
            _write(places[id], serialise(lattice, format))
        elif format == "fst" and entries:
            raise UsageError(f"{path}: an FST file holds one lattice; write a .far, or a folder with --to fst")
        else:
            entries[id] = serialise(lattice, format)
    if entries:
        _write(Path(path), serialise_far(entries) if format == "far" else b"".join(entries.values()))
    return places


def serialise(lattice: Lattice, format: str) -> bytes:
    """SLF text, or else a tropical acceptor that embeds its symbols and is weighted by `Lattice.cost`."""
    return format_slf(lattice).encode() if format == "slf" else serialise_fst(lattice.to_flat_fst())


def _file_name(id: str) -> str:
    """An id as a file name that stays inside its folder, is not hidden, and is no other id's."""
    return re.sub(r"^\.|[^\w .,+=@#()-]", lambda found: "%2E" if found[0] == "." else quote(found[0], safe=""), id)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", folder) from error


def _write(path: Path, data: bytes) -> None:
    with atomic_write(path, LATTICE_FILE) as file:
        file.write(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
