"""Reading and writing whole files."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from slufst.errors import InputError

type StrPath = str | os.PathLike[str]


def read_text(path: StrPath) -> str:
    """The text of a UTF-8 file, less its byte-order mark, with `\\n` line ends."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("not UTF-8 text; save the file as UTF-8", path, line) from error


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is whole."""
    draft = Path(path).parent / f".{uuid.uuid4().hex}.tmp"
    try:
        with draft.open("xb") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", path) from error
    finally:
        if draft.exists():
            draft.unlink()
