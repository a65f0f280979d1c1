"""HTK Standard Lattice Format: from bytes to a header and a table of fields. `slf_meaning` interprets them."""

import functools
import re
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst._plumbing.source import MEGABYTE, Source, check_size, check_text
from slufst.errors import InputError
from slufst.lattice.formats import slf_body as body
from slufst.lattice.formats.common import Lattices, Settings, located
from slufst.lattice.formats.slf_meaning import Fields, Producer, interpret
from slufst.lattice.formats.tokens import WordIndex
from slufst.lattice.lattice import Lattice

_TOKEN = re.compile(
    rb"""(?:\s++|\#[^\r\n]*+)*+(?:(\w+)=("(?:[^"\\\r\n]|\\.)*+"|'(?:[^'\\\r\n]|\\.)*+'(?!\S)|(?:\\.|\S)*+)|\S+|\Z)"""
)
_NEXT_HEADER = re.compile(rb"[\r\n][ \t]*+(?=(VERSION|V|UTTERANCE|U)=|\# Lattice)")
_ESCAPE = re.compile(rb"\\([0-3][0-7][0-7]|.)", re.DOTALL)
_KALDI_VARIANT = re.compile(rb"\sv=\d\.\d")
_ZERO = re.compile(r"[-+]?[0.]+(e[-+]?\d+)?", re.IGNORECASE)
_LONG_NAMES = {"V": "VERSION", "U": "UTTERANCE", "S": "SUBLAT", "NODES": "N", "LINKS": "L"}
_USUAL_LINE_BYTES = 64
_ERRORS = {
    body.BAD_FIELD: "expected name=value, found {}",
    body.BAD_NUMBER: "the value in {} is NaN or not a number",
    body.BAD_NODE: "{} names a node outside the header's count",
    body.TOO_MANY: "there are more nodes or links than the header counts",
    body.NO_ENDS: "a link lacks S= or E=; is the file truncated?",
    body.UNSUPPORTED: "{}: sub-lattices and binary values are not read; have HTK write the lattice expanded, as text",
}


class _Header(NamedTuple):
    """`fields` is empty only if there is nothing but comments. Anything else without a field has the key ""."""

    fields: dict[str, str]
    producer: Producer
    size: int


def read_slf(source: Source, settings: Settings) -> Lattices:
    """Every lattice in a file or stream. After a faulty one, reading resumes at the next header."""
    while not source.exhausted():
        header, start = _read_header(source), source.position()
        if start and not header.fields:
            return  # only comments follow the last lattice
        try:
            yield _read_lattice(source, header, settings)
        except InputError as error:
            yield located(error, header.fields.get("UTTERANCE", ""), source.line_at(source.offset))
            if source.position() == start:
                source.offset += max(header.size, 1)
                if found := source.search(_NEXT_HEADER, 100):
                    source.offset = found.end()


def _read_header(source: Source) -> _Header:
    """The header at `source.offset`, which is left where it is."""
    while True:
        fields: dict[str, str] = {}
        data, limit, end = source.data, min(len(source.data), source.offset + MEGABYTE), source.offset
        for token in _TOKEN.finditer(data, source.offset, limit):
            name = token[1].decode() if token[1] else ""
            name = _LONG_NAMES.get(name, name)
            if name in ("I", "J") or (name in ("VERSION", "UTTERANCE", "N") and "N" in fields and "L" in fields):
                comments = data[source.offset : token.start(1)]
                producer = Producer.POCKETSPHINX if b"by PocketSphinx" in comments else Producer.HTK
                return _Header(fields or {"": ""}, producer, end - source.offset)
            if name:
                fields[name], end = _unescape(token[2]), token.end()
            elif token[0].strip() and not token[0].lstrip().startswith(b"#") and not fields:
                fields[""] = ""
        if limit < len(data) or not source.extend():
            return _Header(fields, Producer.HTK, end - source.offset)


def _read_lattice(source: Source, header: _Header, settings: Settings) -> Lattice:
    if "SUBLAT" in header.fields:
        raise InputError("sub-lattices are not read; have HTK write the lattice expanded")
    nodes, links = _count(header, "N", "nodes"), _count(header, "L", "links")
    if not source.live and (missing := _USUAL_LINE_BYTES * (nodes + links) + source.offset - len(source.data)) > 0:
        source.extend(min(missing, 32 * MEGABYTE))
    table, spellings, counts, end = _scan(source, header, nodes, links)
    data, producer = source.data, header.producer
    if producer is Producer.HTK and _KALDI_VARIANT.search(data, max(end - 200, source.offset), end):
        producer = Producer.KALDI
    if producer is Producer.POCKETSPHINX:  # it escapes nothing
        words = ["!NULL", *spellings.decode(errors="surrogateescape").split("\n")[:-1]]
    else:
        words = ["!NULL", *map(_unescape, spellings.split(b"\n")[:-1])]
    check_text("".join(words) + header.fields.get("UTTERANCE", ""))
    present = counts[body.NODE_FIELDS], counts[body.LINK_FIELDS]
    lattice = interpret(Fields(header.fields, producer, words, table[:, :nodes], table[:, nodes:], *present), settings)
    source.offset = min(end + 1, len(data))
    return lattice


def _scan(source: Source, header: _Header, nodes: int, links: int) -> tuple[Floats, bytes, list[int], int]:
    """Run the byte parser, reading more of the stream until it has seen the whole lattice."""
    data = source.data
    while True:
        usable = len(data) if data.endswith(b"\n") else max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        room = min(nodes + links, len(data))
        table, counts = np.zeros((body.ROWS, nodes + min(links, room))), np.zeros(4, np.int64)
        if _ZERO.fullmatch(header.fields.get("base", "e")):  # plain probabilities, so an absent field stands for 1
            table[body.ACOUSTIC : body.PRONUNCIATION + 1] = 1.0
        words = WordIndex.empty(room, len(data) - source.offset)
        text = np.frombuffer(data, np.uint8, usable)
        status, end = body.scan_body(text, source.offset + header.size, nodes, table, words, counts)
        found = counts.tolist()
        whole = found[body.LINKS] == links and found[body.NODES] in (nodes, 0)
        if status != body.DONE or (whole and source.live):
            break
        if source.double():
            data = source.data
        elif usable < len(data):
            data += b"\n"
        else:
            break
    if status not in (body.DONE, body.NEXT_HEADER):
        token = repr(b"".join(data[end : end + 40].split()[:1]).decode(errors="replace"))
        raise InputError(_ERRORS[status].format(token), line=source.line_at(end))
    if not whole or (end == len(source.data) and _ends_short(source.data)):
        tally = f"{found[body.NODES]} of {nodes} nodes and {found[body.LINKS]} of {links} links"
        raise InputError(f"the lattice is truncated or damaged: it stops after {tally}", line=source.line_at(end))
    return table, words.lines(), found, end


def _ends_short(data: bytes) -> bool:
    """Whether a last line with no line end lacks fields that the lines before it all have."""
    *others, last = [line.count(b"=") for line in data[-1000:].splitlines()[1:] if line.startswith(b"J=")] or [0]
    return len(others) >= 3 and last < min(others)


def _count(header: _Header, name: str, what: str) -> int:
    text = header.fields.get(name, "")
    if not text.isdecimal():
        raise InputError(f"the header does not give the number of {what} as {name}=; is the file truncated?")
    return check_size(int(text[:30]), what)


@functools.lru_cache(maxsize=1 << 14)
def _unescape(value: bytes) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in b"\"'":
        value = value[1:-1]
    value = _ESCAPE.sub(lambda found: bytes([int(found[1], 8)]) if len(found[1]) == 3 else found[1], value)
    return value.decode(errors="surrogateescape")
