"""OpenFst binaries and archives as lattices."""

from slufst._plumbing.source import Source
from slufst.fst.openfst_bytes import FlatFst, read_far, read_fst
from slufst.lattice.formats.common import Lattices, Settings, attempt
from slufst.lattice.lattice import Lattice
from slufst.lattice.projection import output_arcs


def read_binary(source: Source, settings: Settings) -> Lattices:
    while not source.exhausted():
        yield attempt("", None, lattice_from_flat, read_fst(source), settings)


def read_archive(source: Source, settings: Settings) -> Lattices:
    for key, fst in read_far(source):
        yield attempt(key, None, lattice_from_flat, fst, settings, key)


def lattice_from_flat(fst: FlatFst, settings: Settings, id: str = "") -> Lattice:
    words, arcs = output_arcs(fst, lambda: settings.symbols, settings.acoustic_scale)
    return Lattice(words, *arcs[:5], times=arcs.times, id=id or fst.id)
