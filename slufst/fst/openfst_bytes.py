"""OpenFst's binary format as flat arrays, in both directions, with no OpenFst library."""

import re
import struct
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import lean_kernel
from slufst._plumbing.source import MAX_ARCS, Source, check_size
from slufst.errors import InputError, require

FST_MAGIC = struct.pack("<i", 2125659606)
TABLE_MAGIC = struct.pack("<i", 2125658996)
FAR_TABLE_MAGIC = struct.pack("<i", 2125656924)
FAR_LIST_MAGIC = struct.pack("<i", 5656924)
KALDI_ENTRY = re.compile(rb"\s{0,9}([^\0- ]{1,1000}) (?=" + re.escape(FST_MAGIC) + rb"|\0B)")

_HAS_INPUT_SYMBOLS, _HAS_OUTPUT_SYMBOLS, _ALIGNED = 1, 2, 4
_EXPANDED_AND_MUTABLE = 3
_TABLE_OF = "words of utterance "
_HEADER, _INT32, _INT64 = struct.Struct("<iiQqqq"), struct.Struct("<i"), struct.Struct("<q")
_WHOLE, _SHORT, _DAMAGED, _FULL = range(4)


class FlatFst(NamedTuple):
    """A transducer with one array entry an arc, int32 or float64. Label 0 is epsilon; a start of -1 means no states.

    `finals` holds each state's final cost, infinite if it is not final. Kaldi's weights are pairs: `cost` and `finals`
    are then the graph costs, and `frames` counts the transition ids on each arc of a compact lattice. The format has
    no field for an `id`, so that is kept in the name of the symbol table.
    """

    start: int
    finals: Floats
    source: Ints
    ilabel: Ints
    olabel: Ints
    cost: Floats
    target: Ints
    input_symbols: Mapping[int, str] | None = None
    output_symbols: Mapping[int, str] | None = None
    acoustic: Floats | None = None
    final_acoustic: Floats | None = None
    frames: Ints | None = None
    id: str = ""


class _Weight(NamedTuple):
    """The layout of a weight: so many `floats` of `size` four-byte cells, then perhaps a string of transition ids."""

    floats: int
    size: int
    has_string: bool = False


_WEIGHTS = {
    "standard": _Weight(1, 1),
    "log": _Weight(1, 1),
    "log64": _Weight(1, 2),
    "tropical64": _Weight(1, 2),
    "lattice4": _Weight(2, 1),
    "lattice8": _Weight(2, 2),
    "compactlattice44": _Weight(2, 1, True),
    "compactlattice84": _Weight(2, 2, True),
}


def parse_fst(data: bytes) -> FlatFst:
    """The arrays of a serialised vector or const FST, with arcs in order of source. State numbers are checked."""
    return read_fst(Source([data]))


def from_pynini(fst: Any) -> FlatFst:
    return parse_fst(fst.write_to_string())


def to_pynini(fst: FlatFst) -> Any:
    return require("pynini").Fst.read_from_string(serialise_fst(fst))


def serialise_fst(fst: FlatFst) -> bytes:
    """A vector FST over the tropical semiring. The arcs may come in any order."""
    states, order = len(fst.finals), np.argsort(fst.source, kind="stable")
    source = np.asarray(fst.source, np.int64)[order]
    counts = np.bincount(source, minlength=states)
    state_at = 3 * np.arange(states) + 4 * (np.cumsum(counts) - counts)
    arc_at = 3 * (source + 1) + 4 * np.arange(len(source))
    cells = np.zeros(3 * states + 4 * len(source), "<i4")
    cells.view("<f4")[state_at], cells[state_at + 1] = fst.finals, counts
    for offset, column in enumerate((fst.ilabel, fst.olabel, fst.cost, fst.target)):
        cells.view("<f4" if offset == 2 else "<i4")[arc_at + offset] = np.asarray(column)[order]
    tables = {_HAS_INPUT_SYMBOLS: fst.input_symbols, _HAS_OUTPUT_SYMBOLS: fst.output_symbols}
    packed = {flag: _pack_symbols(table, fst.id) for flag, table in tables.items() if table is not None}
    header = _HEADER.pack(2, sum(packed), _EXPANDED_AND_MUTABLE, fst.start, states, len(source))
    return b"".join([FST_MAGIC, _pack("vector"), _pack("standard"), header, *packed.values(), cells.tobytes()])


def serialise_far(entries: Mapping[str, bytes]) -> bytes:
    """An `sttable` archive of serialised FSTs, which that format wants in order of key."""
    records = [_pack(key) + entries[key] for key in sorted(entries)]
    offsets = np.cumsum([8, *map(len, records)])[:-1]
    index = np.array([len(records), *offsets, len(records)], "<i8")
    return b"".join([FAR_TABLE_MAGIC, _INT32.pack(1), *records, index.tobytes()])


def read_far(source: Source) -> Iterator[tuple[str, FlatFst]]:
    """The keys and FSTs of an archive, in the order stored."""
    is_table, count = take(source, 8).startswith(FAR_TABLE_MAGIC), 0
    while not _far_ends(source, is_table, count):
        key = _string(source)
        try:
            yield key, read_fst(source)
        except InputError as error:
            raise InputError(f"{key}: {error.cause}", id=key) from None
        count += 1


def read_fst(source: Source) -> FlatFst:
    """The FST at `source.offset`, which is moved past it."""
    if take(source, 4) != FST_MAGIC:
        raise InputError("expected an OpenFst binary here; the file is damaged")
    kind, arc_type = _string(source), _string(source)
    version, flags, _, start, states, arcs = _HEADER.unpack(take(source, _HEADER.size))
    if kind not in ("vector", "const") or arc_type not in _WEIGHTS:
        raise InputError(f"cannot read a {kind[:30]!r} FST of {arc_type[:30]!r} arcs; fstconvert it to a vector FST")
    _, input_symbols = read_symbols(source) if flags & _HAS_INPUT_SYMBOLS else ("", None)
    name, output_symbols = read_symbols(source) if flags & _HAS_OUTPUT_SYMBOLS else ("", None)
    id = name.removeprefix(_TABLE_OF) if name.startswith(_TABLE_OF) else ""
    weight = _WEIGHTS[arc_type]
    if kind == "vector":
        cells, state_at, arc_at, origin = _vector_body(source, weight, states)
    else:
        cells, state_at, arc_at, origin = _const_body(source, weight, states, arcs, version == 1 or flags & _ALIGNED)
    after_costs = cells[2 + weight.floats * weight.size :].take(arc_at)
    target = cells[3 + weight.floats * weight.size :].take(arc_at + after_costs) if weight.has_string else after_costs
    if not -1 <= start < max(len(state_at), 1) or (target.view(np.uint32) >= len(state_at)).any():
        raise InputError(f"the start or an arc's target is not one of the {len(state_at)} states")
    finals, final_acoustic = _costs(cells, state_at, weight)
    cost, acoustic = _costs(cells[2:], arc_at, weight)
    labels = cells.take(arc_at), cells[1:].take(arc_at)
    frames = after_costs if weight.has_string else None
    tables = input_symbols, output_symbols
    start = start if len(finals) else -1
    return FlatFst(start, finals, origin, *labels, cost, target, *tables, acoustic, final_acoustic, frames, id)


def read_symbols(source: Source) -> tuple[str, dict[int, str]]:
    """The name and entries of the binary symbol table at `source.offset`."""
    if take(source, 4) != TABLE_MAGIC:
        raise InputError("the symbol table is damaged")
    name, symbols = _string(source), {}
    for _ in range(check_size(_INT64.unpack(take(source, 16)[8:])[0], "symbols")):
        entry = take(source, _INT32.unpack(take(source, 4))[0], 8)
        symbols[int.from_bytes(entry[-8:], "little", signed=True)] = entry[:-8].decode(errors="surrogateescape")
    return name, symbols


def take(source: Source, size: int, extra: int = 0) -> bytes:
    """The next `size` bytes, a number which may come from the file, and `extra` more."""
    start, end = source.offset, source.offset + size + extra
    if size < 0 or end > len(source.data):
        if size < 0 or not _holds(source, size + extra):
            raise InputError("the file is truncated or damaged")
        start, end = source.offset, source.offset + size + extra
    source.offset = end
    return source.data[start:end]


def _holds(source: Source, size: int) -> bool:
    if (missing := source.offset + size - len(source.data)) > 0:
        source.extend(missing)
    return source.offset + size <= len(source.data)


def _far_ends(source: Source, is_table: bool, count: int) -> bool:
    """Whether the entries are over: a list closes with an empty key, a table with their count and the offset 8."""
    closing = _INT32.pack(0) if not is_table else _INT64.pack(count) + _INT64.pack(8 if count else 0)
    return _holds(source, len(closing)) and source.data.startswith(closing, source.offset)


def _string(source: Source) -> str:
    return take(source, _INT32.unpack(take(source, 4))[0]).decode(errors="replace")


def _pack(text: str) -> bytes:
    encoded = text.encode(errors="surrogateescape")
    return _INT32.pack(len(encoded)) + encoded


def _pack_symbols(table: Mapping[int, str], id: str) -> bytes:
    entries = [_pack(symbol) + _INT64.pack(key) for key, symbol in table.items()]
    sizes = struct.pack("<qq", max(table, default=-1) + 1, len(table))
    return b"".join([TABLE_MAGIC, _pack(_TABLE_OF + id if id else "words"), sizes, *entries])


def _costs(cells: Ints, at: Ints, weight: _Weight) -> tuple[Floats, Floats | None]:
    if weight.size == 1:
        with np.errstate(invalid="ignore"):  # a signalling NaN; `build_lattice` reports it
            columns = [cells[index:].take(at).view("<f4").astype(np.float64) for index in range(weight.floats)]
    else:
        columns = [
            cells[np.add.outer(at + 2 * index, np.arange(2))].view("<f8")[:, 0] for index in range(weight.floats)
        ]
    return columns[0], columns[1] if weight.floats > 1 else None


def _vector_body(source: Source, weight: _Weight, states: int) -> tuple[Ints, Ints, Ints, Ints]:
    """The body as four-byte cells, the cell at which each state and each arc starts, and each arc's source."""
    room = 4 * (check_size(states, "states") if states != -1 else 0) + 4096
    while True:
        state_at, arc_at, origin = np.empty((3, room), np.int32)
        data = np.frombuffer(source.data, np.uint8)[source.offset :]
        layout = weight.floats * weight.size, weight.has_string
        status, size, found, arcs = _walk_vector(data, states, *layout, state_at, arc_at, origin)
        if status == _FULL:
            room = 4 * check_size(room, "states or arcs")
        elif status == _DAMAGED:
            raise InputError(f"state {found} has a count that is negative or past the limit of {MAX_ARCS:,}")
        elif (status == _WHOLE and states >= 0) or not source.double():
            break
    if status == _SHORT:
        raise InputError(f"the file is truncated in state {found}")
    return np.frombuffer(take(source, 4 * size), "<i4"), state_at[:found], arc_at[:arcs], origin[:arcs]


def _const_body(source: Source, weight: _Weight, states: int, arcs: int, aligned: int) -> tuple[Ints, Ints, Ints, Ints]:
    if weight.has_string or weight.size > 1:
        raise InputError("cannot read a const FST with such weights; fstconvert it to a vector FST")
    state_cells, arc_cells, tables = 4 + weight.floats, 3 + weight.floats, []
    for size in check_size(states, "states") * state_cells, check_size(arcs, "arcs") * arc_cells:
        take(source, -source.position() % 16 if aligned else 0)
        tables.append(take(source, 4 * size))
    cells = np.frombuffer(b"".join(tables), "<i4")
    state_at = state_cells * np.arange(states)
    first, counts = cells[state_at + weight.floats], cells[state_at + weight.floats + 1]
    if (counts < 0).any() or counts.sum() != arcs or (first != np.cumsum(counts) - counts).any():
        raise InputError("the states' arc counts do not add up; the file is damaged")
    origin = np.repeat(np.arange(states, dtype=np.int32), counts)
    return cells, state_at, state_cells * states + arc_cells * np.arange(arcs), origin


@lean_kernel
def _cell(data: Any, cell: int) -> int:
    """The unsigned number in a cell, or 0 past the end, which the caller then notices."""
    at = 4 * cell
    if at + 4 > len(data):
        return 0
    return int(data[at] + 256 * (data[at + 1] + 256 * (data[at + 2] + 256 * np.int64(data[at + 3]))))


@lean_kernel
def _walk_vector(
    data: Any, states: int, cost_cells: int, has_string: bool, state_at: Ints, arc_at: Ints, origin: Ints
) -> tuple[int, int, int, int]:
    """A status and the numbers of cells, states and arcs read. With `states` -1, read to the end of `data`."""
    at = state = arcs = 0
    while state < states or (states < 0 and 4 * at < len(data)):
        if state == len(state_at):
            return _FULL, at, state, arcs
        state_at[state] = at
        at += cost_cells + (1 + _cell(data, at + cost_cells) if has_string else 0)
        count = _cell(data, at)
        if count > MAX_ARCS or _cell(data, at + 1):
            return _DAMAGED, at, state, arcs
        at += 2
        for _ in range(count):
            if 4 * at > len(data):
                break
            if arcs == len(arc_at):
                return _FULL, at, state, arcs
            arc_at[arcs], origin[arcs] = at, state
            arcs += 1
            at += 3 + cost_cells + (1 + _cell(data, at + 2 + cost_cells) if has_string else 0)
        if 4 * at > len(data):
            return _SHORT, at, state, arcs
        state += 1
    return _WHOLE, at, state, arcs
