"""Writing a lattice as HTK SLF, with words on links."""

import re

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst.lattice.formats.slf_meaning import LM_NAMES
from slufst.lattice.lattice import Lattice

_NEEDS_ESCAPE = re.compile(r"""[\\\x00- ]|^['"]""")


def format_slf(lattice: Lattice) -> str:
    """Text that reads back to the same words, costs and times. `lmname` records whether `l=` is a language model's.

    SLF has one time a node, so a word whose own times differ from its states' gets nodes of its own.
    """
    times = None if lattice.times is None else _state_times(lattice, lattice.times)
    words = [_escape(word) or "!NULL" for word in lattice.words]
    spans = lattice.times.tolist() if lattice.times is not None else [None] * lattice.num_arcs
    acoustic, language = (0.0 - lattice.acoustic * lattice.cost_scale).tolist(), (0.0 - lattice.language).tolist()
    links: list[tuple[int, int, str, float, float]] = []
    openings: dict[tuple[int, int, float, float], int] = {}
    for arc, (source, target, label) in enumerate(np.c_[lattice.source, lattice.target, lattice.label].tolist()):
        start, end = spans[arc] or (0.0, 0.0)
        if times is None or not label or not start <= end or (start, end) == (times[source], times[target]):
            links.append((source, target, words[label], acoustic[arc], language[arc]))
            continue
        if (key := (target, label, start, end)) not in openings:
            opening = openings[key] = len(times)
            times += [start] if end == times[target] else [start, end]
            links.append((opening, target if end == times[target] else opening + 1, words[label], 0.0, 0.0))
            links += [] if end == times[target] else [(opening + 1, target, "!NULL", 0.0, 0.0)]
        links.append((source, openings[key], "!NULL", acoustic[arc], language[arc]))
    nodes = [f"\tt={time}" for time in times] if times else [""] * lattice.num_states
    lines = [
        "VERSION=1.0",
        *([f"UTTERANCE={_escape(lattice.id)}"] if lattice.id else []),
        f"lmname={LM_NAMES[lattice.has_lm]}\tlmscale={lattice.cost_scale}",
        f"start=0\tend={lattice.num_states - 1}",
        f"N={len(nodes)}\tL={len(links)}",
        *(f"I={index}{time}" for index, time in enumerate(nodes)),
        *("J={}\tS={}\tE={}\tW={}\ta={:.12g}\tl={:.12g}".format(index, *link) for index, link in enumerate(links)),
    ]
    return "\n".join(lines) + "\n"


def _state_times(lattice: Lattice, spans: Floats) -> list[float]:
    """The latest end of a word into each state, or failing that the time of a state before it."""
    times = np.full(lattice.num_states, np.nan)
    times[0] = 0.0
    np.fmax.at(times, lattice.target, spans[:, 1])
    for arc in np.flatnonzero(np.isnan(times[lattice.target])).tolist():
        times[lattice.target[arc]] = times[lattice.source[arc]]
    result: list[float] = times.tolist()
    return result


def _escape(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\{ord(found[0]):03o}" if found[0] <= " " else "\\" + found[0], text)
