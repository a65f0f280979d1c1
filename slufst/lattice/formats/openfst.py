"""OpenFst binaries and archives, and `pynini.Fst` objects, as lattices."""

from typing import Any

import numpy as np

from slufst._plumbing.source import Source
from slufst.errors import UsageError
from slufst.fst.openfst_bytes import FlatFst, from_pynini, read_far, read_fst
from slufst.lattice.building import build_lattice
from slufst.lattice.formats.common import KALDI_ACOUSTIC_SCALE, Lattices, Settings, attempt, scaled
from slufst.lattice.formats.frame_times import frame_durations, with_frame_times
from slufst.lattice.lattice import Lattice
from slufst.lattice.symbol_tables import Symbols, SymbolSource


def read_binary(source: Source, settings: Settings) -> Lattices:
    while not source.exhausted():
        yield attempt("", None, lattice_from_flat, read_fst(source), settings)


def read_archive(source: Source, settings: Settings) -> Lattices:
    for key, fst in read_far(source):
        yield attempt(key, None, lattice_from_flat, fst, settings, key)


def lattice_from_pynini(fst: Any, symbols: SymbolSource | None, id: str) -> Lattice:
    if not hasattr(fst, "write_to_string"):
        raise UsageError(f"expected a pynini.Fst, not {type(fst).__name__}")
    return lattice_from_flat(from_pynini(fst), Settings.checked(symbols), id)


def lattice_from_flat(fst: FlatFst, settings: Settings, id: str = "") -> Lattice:
    """The lattice of the output labels. The FST's own symbols come before any other table."""
    if fst.start < 0:
        return Lattice.from_words([], id)
    own = fst.output_symbols
    if own is None and fst.input_symbols is not None and np.array_equal(fst.ilabel, fst.olabel):
        own = fst.input_symbols
    words, label = (settings.symbols if own is None else Symbols(own, "the lattice's own symbols")).resolve(fst.olabel)
    final = np.flatnonzero(fst.finals != np.inf)
    if fst.acoustic is None or fst.final_acoustic is None:
        scale, acoustic, language = settings.scale(), fst.cost, None
        final_costs = [(scale * cost, 0.0) for cost in fst.finals[final].tolist()]
    else:
        scale, acoustic, language = settings.scale(KALDI_ACOUSTIC_SCALE), fst.acoustic, fst.cost
        final_costs = list(
            zip([scale * cost for cost in fst.final_acoustic[final].tolist()], fst.finals[final].tolist())
        )
    arcs = fst.source, fst.target, label, scaled(acoustic, scale), language
    times = frame_durations(fst.frames)
    lattice = build_lattice(
        words, *arcs, start=fst.start, finals=dict(zip(final.tolist(), final_costs)), times=times, id=id
    )
    return with_frame_times(lattice)


def flatten(lattice: Lattice) -> FlatFst:
    finals = np.full(lattice.num_states, np.inf)
    finals[-1] = 0.0
    symbols = dict(enumerate(lattice.words)) | {0: "<eps>"}
    label = lattice.label
    return FlatFst(0, finals, lattice.source, label, label, lattice.cost, lattice.target, symbols, symbols)
