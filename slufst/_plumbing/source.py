"""One input file, read piece by piece within the size limits, gzipped or not."""

import codecs
import functools
import io
import itertools
import os
import re
import stat
import sys
import unicodedata
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from slufst._plumbing.files import StrPath, text_encoding
from slufst.errors import InputError

MEGABYTE = 1 << 20
MAX_RECORD_BYTES = 128 * MEGABYTE
MAX_LINE_CHARACTERS = 32 * MEGABYTE
MAX_ARCS = 5_000_000
MAX_GZIP_RATIO = 100
NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"

_GZIP_PIECE = 1 << 16
_GZIP_FORMAT = 16 + zlib.MAX_WBITS
_SUFFIXES = re.compile(r"(?<=.)(\.(ark|fst|lat|slf|htk|json|wav|flac))*(\.(?!gz$)[a-z]\w*)?(\.gz)?$", re.IGNORECASE)


def file_id(path: StrPath) -> str:
    """A file's name less its suffixes: `turn.fst.txt.gz` gives `turn`, and `call.001.slf` gives `call.001`."""
    return _SUFFIXES.sub("", os.path.basename(path), count=1)  # noqa: PTH119 (ten times as fast)


def check_text(text: str) -> str:
    """`text`, unless it stands for bytes that were not UTF-8."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(NOT_UTF8) from None
    return text


def composed(name: str) -> str:
    """A label in Unicode's NFC form, since editors differ in how they write accents."""
    return unicodedata.normalize("NFC", name)


def check_size(count: int, what: str) -> int:
    """`count`, unless it is negative or past the limit for one lattice."""
    if not 0 <= count <= MAX_ARCS:
        raise InputError(f"a count of {count:,} {what} is outside the limit of 0 to {MAX_ARCS:,}")
    return count


def warn_unread(cause: str, path: StrPath = "", line: int | None = None) -> None:
    """Warn that part of an input is skipped, naming its file and line as an error would."""
    warnings.warn(str(InputError(cause, path or None, line)), skip_file_prefixes=(str(Path(__file__).parents[1]),))


def check_bytes(size: int) -> int:
    if size > MAX_RECORD_BYTES:
        raise InputError(f"one lattice or document is over the limit of {MAX_RECORD_BYTES // MEGABYTE} MB")
    return size


class Source(io.RawIOBase):
    """A stream of bytes. Parsers look at `data` from `offset` on, move `offset`, and call `extend` for more.

    Attributes:
        path: where the bytes come from, for messages.
        name: the id of an utterance that has none of its own.
        live: whether reading ahead may block, as on a pipe.
    """

    def __init__(self, pieces: Iterable[bytes], path: str = "", live: bool = False) -> None:
        self.path, self.name, self.live = path, file_id(path), live
        if self.name == "seq":  # seq.in is called after its folder
            self.name = Path(path).resolve().parent.name if path.endswith(".in") else self.name
        self._pieces = iter(pieces)
        self.data, self.offset = next(self._pieces, b""), 0
        if self.data.startswith(b"\x1f\x8b"):
            self._pieces = _inflate(itertools.chain([self.data], self._pieces))
            self.data = next(self._pieces, b"")
        self.data = self.data.removeprefix(codecs.BOM_UTF8)
        self._lines_dropped = self._bytes_dropped = 0

    def extend(self, size: int = 1) -> bool:
        """Append at least `size` bytes, or all that is left, and drop those before `offset`. False at the end."""
        pieces, held = [], len(self.data) - self.offset
        try:
            for piece in self._pieces:
                pieces.append(piece)
                held, size = held + len(piece), size - len(piece)
                if size <= 0 or held > MAX_RECORD_BYTES:
                    break
        except InputError as error:
            if not pieces:
                raise
            self._pieces = _failing(error)  # what came before the damage is still read
        if held > MAX_RECORD_BYTES:
            self._pieces, self.offset = iter(()), len(self.data)
        check_bytes(held)
        if pieces:
            self._bytes_dropped += self.offset
            self._lines_dropped += self.data.count(b"\n", 0, self.offset)
            self.data, self.offset = b"".join([memoryview(self.data)[self.offset :], *pieces]), 0
        return bool(pieces)

    def double(self) -> bool:
        """Extend by as much as is held, so that parsing again from `offset` stays linear. On a pipe, wait for less."""
        held = len(self.data) - self.offset
        return self.extend(1 if self.live and held < MEGABYTE else held)

    def exhausted(self) -> bool:
        return self.offset >= len(self.data) and not self.extend()

    def position(self) -> int:
        """How far into the stream `offset` is."""
        return self._bytes_dropped + self.offset

    def line_at(self, position: int) -> int:
        """The number of the line that holds `data[position]`."""
        return self._lines_dropped + self.data.count(b"\n", 0, position) + 1

    def head(self, size: int = 1 << 14) -> str:
        """The start of the text, for recognising its format: one line at least, but never a wait for a second."""
        while True:
            text = self.data[:size].decode("utf-8", "replace").lstrip()
            if len(self.data) >= size or (self.live and ("\n" in text or "\0" in text)) or not self.extend():
                return text

    def to_utf8(self) -> None:
        """Convert text that is in UTF-16 or Windows-1252, as judged from its first piece. Call it before reading."""
        end = self.data.rfind(b"\n") if self.live or len(self.data) >= _GZIP_PIECE else -1
        sample = self.data[: end + end % 2] if end > 0 else self.data  # a piece may end inside a character
        if not sample.isascii() and (encoding := text_encoding(sample)) not in (None, "utf_8"):
            texts = codecs.iterdecode(itertools.chain([self.data], self._pieces), str(encoding), "replace")
            self._pieces = (text.encode() for text in texts)
            self.data = next(self._pieces, b"")

    def blocks(self, separator: re.Pattern[bytes]) -> Iterator[bytes]:
        """What is left, cut after each `separator`."""
        while not self.exhausted():
            found = separator.search(self.data, self.offset)
            if found or not self.double():
                start, self.offset = self.offset, found.end() if found else len(self.data)
                yield self.data[start : self.offset]

    def search(self, pattern: re.Pattern[bytes], longest: int) -> re.Match[bytes] | None:
        """Read on to the next match, keeping at least `longest` bytes before its end. With none, skip to the end."""
        while not (found := pattern.search(self.data, self.offset)):
            self.offset = max(self.offset, len(self.data) - longest)
            if not self.extend():
                self.offset = len(self.data)
                break
        return found

    def lines(self, stripped: bool = True) -> Iterator[tuple[int, str]]:
        """Numbered lines. Bytes that are not UTF-8 are left for `check_text`, to spoil one line only."""
        reader = io.TextIOWrapper(io.BufferedReader(self), encoding="utf-8", errors="surrogateescape")
        for number, line in enumerate(iter(functools.partial(reader.readline, MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(f"the line is over the limit of {MAX_LINE_CHARACTERS // MEGABYTE} MB", line=number)
            yield number, line.strip() if stripped else line

    def with_default_ids[Item](self, items: Iterable[Item]) -> Iterator[tuple[Item, str]]:
        """Pair each utterance with the id to use if it has none: `name` if it is alone, else `name-1`, `name-2`..."""
        remaining = iter(items)
        first = [] if self.live else list(itertools.islice(remaining, 2))
        if len(first) == 1:
            yield first[0], self.name
            return
        for count, item in enumerate(itertools.chain(first, remaining), 1):
            yield item, f"{self.name}-{count}"

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.exhausted():
            return 0
        piece = self.data[self.offset : self.offset + len(buffer)]
        buffer[: len(piece)] = piece
        self.offset += len(piece)
        return len(piece)


@contextmanager
def open_source(path: StrPath) -> Iterator[Source]:
    """Open a file, or standard input for `-`. An `InputError` raised inside is made to name the file."""
    name = "stdin" if path == "-" else str(path)
    try:
        if path == "-":
            yield Source(_pieces(sys.stdin.buffer.read1, MEGABYTE), name, live=True)  # type: ignore[union-attr]
        else:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as a small lattice)
                status = os.fstat(file.fileno())
                size = min(status.st_size, 4 * MEGABYTE) or MEGABYTE  # asking for too much costs a large allocation
                yield Source(_pieces(file.read, size), name, live=not stat.S_ISREG(status.st_mode))
    except OSError as error:
        raise InputError(error.strerror or str(error), name) from error
    except InputError as error:
        error.path = error.path or name
        raise


def memory_source(content: Any) -> Source:
    """The source of some bytes, or of a file that is open for reading as bytes or as text."""
    if not hasattr(content, "read"):
        return Source([bytes(content)], "input")
    name, live = getattr(content, "name", None), not (hasattr(content, "seekable") and content.seekable())
    read: Any = getattr(
        content, "read1", content.readline if live and isinstance(content, io.TextIOBase) else content.read
    )
    pieces = (
        piece.encode(errors="surrogateescape") if isinstance(piece, str) else piece for piece in _pieces(read, MEGABYTE)
    )
    return Source(pieces, name if isinstance(name, str) else "input", live)


@contextmanager
def at_line(line: int | None) -> Iterator[None]:
    """Make an `InputError` raised inside name `line`, unless it names one already."""
    try:
        yield
    except InputError as error:
        error.line = error.line or line
        raise


def _pieces(read: Callable[[int], bytes], size: int) -> Iterator[bytes]:
    while piece := read(size):
        yield piece


def _failing(error: InputError) -> Iterator[bytes]:
    yield from ()
    raise error


def _inflate(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Unpack gzip members. The `gzip` module would hide the ratio, and lose what precedes a truncation."""
    inflater = zlib.decompressobj(_GZIP_FORMAT)
    for packed in (piece[at : at + _GZIP_PIECE] for piece in pieces for at in range(0, len(piece), _GZIP_PIECE)):
        allowance, parts = MAX_GZIP_RATIO * _GZIP_PIECE, []
        while packed := packed.lstrip(b"\0") if inflater.eof else packed:
            inflater = zlib.decompressobj(_GZIP_FORMAT) if inflater.eof else inflater
            try:
                parts.append(inflater.decompress(packed, allowance))
            except zlib.error as error:
                yield from filter(None, parts)
                raise InputError("the gzip data is damaged") from error
            packed, allowance = inflater.unused_data, allowance - len(parts[-1])
            if allowance <= 0:
                raise InputError(f"the gzip data expands past the limit of {MAX_GZIP_RATIO} times; unpack it first")
        yield from filter(None, parts)
    if not inflater.eof:
        raise InputError("the gzip data is truncated")
