"""The one checked way from loose arcs to a `Lattice`."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from slufst.lattice.lattice import Lattice
from slufst.lattice.sorting import Finals, sorted_arcs
from slufst.result import Concept


def build_lattice(
    words: Sequence[str], source: ArrayLike, target: ArrayLike, label: ArrayLike, acoustic: ArrayLike,
    language: ArrayLike | None = None, *, start: int, finals: Finals, times: ArrayLike | None = None,
    has_lm: bool = True, id: str = "", context: tuple[Concept, ...] = (), cost_scale: float = 1.0,
) -> Lattice:  # fmt: skip
    """Check, trim and order a word graph, or raise `InputError`.

    `label` indexes `words`, in which marks and repeats may occur. `finals` lists the final states, or maps them to
    their (acoustic, language) costs. An arc of infinite cost is dropped. Cycles are unrolled a few times.
    """
    words, arcs = sorted_arcs(words, (source, target, label, acoustic, language, times), start, finals)
    return Lattice(words, *arcs[:5], has_lm, arcs.times, id, context, cost_scale)
