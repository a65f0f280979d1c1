"""Reading and writing whole files."""

import gzip
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from slufst.errors import InputError

type StrPath = str | os.PathLike[str]

_OPENING_BYTES = 4096


class FileKind(NamedTuple):
    """A kind of file that slufst writes: its name in messages, and a pattern for its first bytes."""

    name: str
    opening: bytes


MODEL_FILE = FileKind("a slufst model", rb"PK\x03\x04.{26}manifest\.json")
LATTICE_FILE = FileKind("a lattice file", rb"\xd6\xfd\xb2~|\\\xf3\xb2~|\\QV\0|(#[^\n]*\n|\s)*(VERSION|UTTERANCE|N)=")
ARPA_FILE = FileKind("an ARPA model", rb"(.*\n)?\\data\\")
DRAWING_FILE = FileKind("a drawing", rb"\s*(strict )?digraph\b|(<\?xml.*)?<svg\b|\x89PNG|%PDF")


def text_encoding(data: bytes, legacy: str = "cp1252") -> str | None:
    """Which of UTF-8, UTF-16 and `legacy` the bytes are in, preferred in that order. None if they fit none."""
    from charset_normalizer import from_bytes

    candidates = ["utf_8", "utf_16", legacy]
    # Lists of codes and signs look like noise to the library, so its limit on noise is lifted.
    matches = from_bytes(data, cp_isolation=candidates, threshold=float("inf"), preemptive_behaviour=False)
    return min(
        (match.encoding for match in matches), key=lambda name: (name != "utf_8", name != "utf_16"), default=None
    )


def decode_text(data: bytes, path: StrPath, legacy: str = "cp1252") -> str:
    """The text of a file's bytes, less its byte-order mark, with `\\n` line ends."""
    if (encoding := text_encoding(data, legacy)) is None or "\0" in (text := data.decode(encoding)):
        raise InputError("not text in UTF-8, UTF-16 or Windows-1252; save the file as UTF-8", path)
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def read_bytes(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from error


def read_text(path: StrPath) -> str:
    return decode_text(read_bytes(path), path)


def check_replaceable(path: StrPath, kind: FileKind) -> None:
    """Refuse to go on if `path` is a file that holds something other than `kind`, gzipped or not."""
    if not os.path.isfile(path):  # noqa: PTH113
        return
    try:
        with Path(path).open("rb") as file:
            opening = file.read(_OPENING_BYTES)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", path) from error
    with suppress(OSError, EOFError, zlib.error), gzip.open(path) as unpacked:
        opening = unpacked.read(_OPENING_BYTES)
    if opening and not re.match(kind.opening, opening, re.DOTALL):
        raise InputError(f"this file is not {kind.name}, so it is not overwritten; choose another name", path)


@contextmanager
def atomic_write(path: StrPath, kind: FileKind | None = None) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is whole, and only if that is of the same `kind`.

    The permissions are kept, a link is followed, and a device or pipe is written to directly.
    """
    if kind:
        check_replaceable(path, kind)
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        if Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as device:
                yield device
            return
        with draft.open("xb") as file:
            if target.exists():
                _copy_permissions(target, draft)
            yield file
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", path) from error
    finally:
        if draft.exists():
            draft.unlink()


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    for owner, group in (-1, status.st_gid), (status.st_uid, -1):
        with suppress(OSError, AttributeError):  # only root may give a file away, and Windows has no chown
            os.chown(new, owner, group)
    shutil.copymode(old, new)
