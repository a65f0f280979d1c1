"""FST operations that may otherwise never end, or fill the memory, with a bound on their work."""

from pathlib import Path
from typing import Any

import numpy as np

from slufst.errors import GrammarError, require
from slufst.fst.openfst_bytes import FlatFst, from_pynini

MAX_ARCS = 4_000_000
_SPARE_STATES = 2000
_GROWTH_STEP = 4
_FEW_EPSILONS = 500  # with more, equivalent paths are merged before epsilon removal
_EXACT = 1 / 1024
# For each try at determinisation: the quantisation of residual weights, and the factor by which states may grow.
_ATTEMPTS = ((_EXACT, 4), (1.0, 4), (4096.0, 16))


class TooLargeError(Exception):
    """An operation went past its bound. The caller turns this into a GrammarError that names the rule."""

    def about(self, name: str, path: Path | None, line: int | None) -> GrammarError:
        cause = f"<{name}> is too large or too ambiguous to compile; make separate concepts of its parts"
        return GrammarError(cause, path, line)


def count_arcs(fst: Any) -> int:
    return (len(fst.write_to_string()) - 12 * int(fst.num_states())) // 16


def determinise(acceptor: Any, exact: bool = False) -> Any:
    """The minimal deterministic acceptor with no epsilons, in which a string costs what its best path did.

    Loops that share a prefix and differ in cost have no such acceptor, and others only a huge one. Then, unless
    `exact`, costs are rounded, at worst until each arc costs the least of those merged into it; the strings stay the
    same. Raises TooLargeError if the states multiply even so.
    """
    flat = from_pynini(acceptor)
    if np.count_nonzero(flat.ilabel == 0) <= _FEW_EPSILONS:
        compact = acceptor.copy()
    else:
        flat = from_pynini(compact := shrink(acceptor))
    _check_closures(flat)
    compact.rmepsilon()
    for delta, max_growth in _ATTEMPTS[:1] if exact else _ATTEMPTS:
        if (result := _subsets(compact, delta, max_growth)) is not None:
            return result.minimize().rmepsilon()  # pushing costs puts an epsilon before a start that lies on a loop
    raise TooLargeError


def shrink(fst: Any) -> Any:
    """Determinise and minimise over encoded labels and weights, unless that makes the FST grow."""
    pynini = require("pynini")
    mapper = pynini.EncodeMapper("standard", encode_labels=True, encode_weights=True)
    merged = _subsets(fst.copy().connect().encode(mapper), _EXACT, 1)
    return fst.copy().connect() if merged is None else merged.minimize().decode(mapper)


def _subsets(acceptor: Any, delta: float, max_growth: int) -> Any:
    """The subset construction, tried with ever more room; None if `max_growth` times the states is not enough."""
    pynini, growth = require("pynini"), 1
    acceptor.properties(pynini.ACCEPTOR, True)  # unless it knows this, OpenFst determinises in full and then cuts
    while growth <= max_growth:
        limit = growth * (acceptor.num_states() + _SPARE_STATES)
        result = pynini.determinize(acceptor, delta=delta, nstate=limit)
        if result.num_states() < limit:
            return result
        if count_arcs(result) * _GROWTH_STEP > MAX_ARCS:
            break
        growth *= _GROWTH_STEP
    return None


def _check_closures(flat: FlatFst) -> None:
    """Removing epsilons gives a state the arcs of all that it reaches for free, which may square their number."""
    free = flat.ilabel == 0
    degrees = np.bincount(flat.source, minlength=len(flat.finals)).tolist()
    following: dict[int, list[int]] = {}
    for source, target in zip(flat.source[free].tolist(), flat.target[free].tolist()):
        following.setdefault(source, []).append(target)
    work = len(flat.source)
    for state in following.keys() & {flat.start, *flat.target[~free].tolist()}:
        reached, seen = [state], {state}
        for source in reached:
            reached += (fresh := set(following.get(source, ())) - seen)
            seen |= fresh
        work += sum(degrees[source] for source in reached)
        if work > MAX_ARCS:
            raise TooLargeError
