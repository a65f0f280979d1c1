"""The output side of an OpenFst transducer, as the arcs of a lattice."""

from collections.abc import Callable

import numpy as np

from slufst.fst.openfst_bytes import FlatFst
from slufst.lattice.arcs import KALDI_ACOUSTIC_SCALE, Arcs, scaled
from slufst.lattice.frame_times import frame_durations, set_frame_times
from slufst.lattice.sorting import sorted_arcs
from slufst.lattice.symbol_tables import SymbolTable


def output_arcs(
    fst: FlatFst, other_table: Callable[[], SymbolTable], scale: float | None = None
) -> tuple[tuple[str, ...], Arcs]:
    """The words and sorted arcs of the output labels. `other_table` is called only if the FST has no symbols."""
    if fst.start < 0:
        return sorted_arcs([""], ([0], [1], [0], [0.0], None, None), 0, [1])
    own = fst.output_symbols
    if own is None and fst.input_symbols is not None and np.array_equal(fst.ilabel, fst.olabel):
        own = fst.input_symbols
    words, label = (other_table() if own is None else SymbolTable(own, "the lattice's own symbols")).resolve(fst.olabel)
    final = np.flatnonzero(fst.finals != np.inf)
    if fst.acoustic is None or fst.final_acoustic is None:
        scale, acoustic, language = 1.0 if scale is None else scale, fst.cost, None
        final_acoustic, final_language = fst.finals[final].tolist(), [0.0] * len(final)
    else:
        scale, acoustic, language = KALDI_ACOUSTIC_SCALE if scale is None else scale, fst.acoustic, fst.cost
        final_acoustic, final_language = fst.final_acoustic[final].tolist(), fst.finals[final].tolist()
    finals = dict(zip(final.tolist(), zip([scale * cost for cost in final_acoustic], final_language)))
    columns = fst.source, fst.target, label, scaled(acoustic, scale), language, frame_durations(fst.frames)
    distinct, arcs = sorted_arcs(words, columns, fst.start, finals)
    set_frame_times(arcs, arcs.times)
    return distinct, arcs
