"""The two figures of a comparison, as SVG."""

import io
from typing import Any

from slufst.errors import require
from slufst.evaluation.comparison import Comparison
from slufst.evaluation.tables import LIST_NAMES, ORACLE_NOTE
from slufst.evaluation.trial import INTEGRATED, SEQUENTIAL

# Told apart by shape as well as by colour.
_ORANGE, _BLUE, _GREEN = ({"color": c, "marker": m} for c, m in [("#d55e00", "s"), ("#0072b2", "o"), ("#009e73", "^")])


def require_matplotlib() -> Any:
    return require("matplotlib", "plot")


def cer_against_wer(comparison: Comparison) -> str:
    """The paper's Figure 2: each mode's CER against the WER of the best word string, a point for each fusion factor."""
    sequential = comparison.rows[::2]
    places = [row.fusion if row.wer is None else row.wer for row in sequential]
    axes = _axes("Fusion factor" if sequential[0].wer is None else "WER of the best word string (%)", "CER (%)")
    for mode, style in ((SEQUENTIAL, _ORANGE), (INTEGRATED, _BLUE)):
        rows = [row for row in comparison.rows if row.mode == mode]
        axes.plot(places, [row.cer for row in rows], label=mode.capitalize(), **style)
        axes.vlines(places, *zip(*(row.cer_interval for row in rows)), color=style["color"], alpha=0.25, linewidth=5)
    labels: dict[float, list[str]] = {}
    for place, row in zip(places, sequential):
        labels.setdefault(place, []).append(f"{row.fusion:g}{'*' * row.oracle}")
    factors = axes.secondary_xaxis("top", xlabel="Fusion factor")
    factors.set_ticks(list(labels), [", ".join(shared) for shared in labels.values()])
    axes.margins(x=0.08, y=0.15)
    axes.legend(loc="upper center", ncols=2)
    return _svg(axes, comparison.rows[-1].oracle)


def oracle_against_size(comparison: Comparison) -> str:
    """The paper's Figure 3: the oracle CER of each kind of n-best list against the readings that it holds."""
    first = comparison.rows[0]
    axes = _axes("Mean readings in a list", f"Oracle CER (%), fusion {first.fusion:g}{'*' * first.oracle}")
    for (name, points), style in zip(comparison.lists.items(), (_ORANGE, _BLUE, _GREEN)):
        readings, rates = [point.readings for point in points], [point.cer for point in points]
        axes.plot(readings, rates, label=LIST_NAMES[name], markersize=3.5, **style)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend()
    return _svg(axes, first.oracle)


def _axes(across: str, up: str) -> Any:
    axes = require("matplotlib.figure", "plot").Figure(figsize=(6, 4.2), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.grid(alpha=0.3)
    return axes


def _svg(axes: Any, oracle: bool) -> str:
    if oracle:
        axes.figure.supxlabel(ORACLE_NOTE, fontsize="small")
    file = io.StringIO()
    with require_matplotlib().rc_context({"svg.fonttype": "none", "svg.hashsalt": "slufst"}):
        axes.figure.savefig(file, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return file.getvalue()
