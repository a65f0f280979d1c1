"""Kaldi's binary archives, of lattices or of sausages. Its text archives are in `arc_text` and `confusion`."""

import re
import struct

from slufst._plumbing.source import Source, check_size
from slufst.errors import InputError
from slufst.fst.openfst_bytes import FST_MAGIC, KALDI_ENTRY, read_fst, take
from slufst.lattice.formats.common import Lattices, Settings, located
from slufst.lattice.formats.confusion import lattice_from_sausage
from slufst.lattice.formats.openfst import lattice_from_flat
from slufst.lattice.lattice import Lattice

_LONGEST_OPENING = 1020
_KEY_END = re.compile(rb" (?:" + re.escape(FST_MAGIC) + rb"|\0B\x04)")
_KEY = re.compile(rb"[!-~]*")
_CHOICE = struct.Struct("<bibf")  # each number follows its size


def read_archive(source: Source, settings: Settings) -> Lattices:
    """Entries have no length, so after a damaged one the next is found by its magic number."""
    while not source.exhausted():
        while not (entry := KALDI_ENTRY.match(source.data, source.offset)):
            if len(source.data) - source.offset > _LONGEST_OPENING or not source.extend():
                break
        if not entry and not source.data[source.offset : source.offset + _LONGEST_OPENING].strip():
            source.offset = min(source.offset + _LONGEST_OPENING, len(source.data))
            continue
        key = entry[1].decode(errors="replace") if entry else ""
        try:
            if not entry:
                raise InputError(f"the archive is truncated or damaged at byte {source.position()}")
            source.offset = entry.end()
            is_sausage = source.data[source.offset] == 0
            yield _sausage(source, settings, key) if is_sausage else lattice_from_flat(read_fst(source), settings, key)
        except InputError as error:
            yield located(error, key, None)
            _skip_to_entry(source)


def _sausage(source: Source, settings: Settings, key: str) -> Lattice:
    take(source, 2)
    slots, total = [], 0
    for _ in range(_count(source)):
        choices = list(_CHOICE.iter_unpack(take(source, _CHOICE.size * _count(source))))
        total = check_size(total + len(choices), "arcs")
        if any(id_size != 4 or posterior_size != 4 for id_size, _, posterior_size, _ in choices):
            raise InputError("the entry is not a lattice or a sausage")
        slots.append([(id, posterior) for _, id, _, posterior in choices])
    return lattice_from_sausage(slots, settings, key)


def _count(source: Source) -> int:
    field = take(source, 5)
    if field[0] != 4:
        raise InputError("the entry is not a lattice or a sausage")
    return check_size(int.from_bytes(field[1:], "little", signed=True), "slots or choices")


def _skip_to_entry(source: Source) -> None:
    while found := source.search(_KEY_END, _LONGEST_OPENING):
        backwards = source.data[max(source.offset, found.start() - 1000) : found.start()][::-1]
        key_length = _KEY.match(backwards).end()  # type: ignore[union-attr]
        source.offset = found.start() - key_length if key_length else found.end()
        if key_length:
            return
