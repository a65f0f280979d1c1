"""A lattice's best word strings as a Graphviz graph, with the answer and its concepts marked."""

import heapq
import html
import itertools
import math
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from slufst._plumbing.files import DRAWING_FILE, StrPath, atomic_write
from slufst.errors import SlufstError, UsageError
from slufst.lattice.lattice import BestPath, Lattice
from slufst.lattice.operations import distances
from slufst.result import Concept

MAX_STEPS = 300_000
DOT_SUFFIXES = (".dot", ".gv")
IMAGE_SUFFIXES = (".svg", ".png", ".pdf")

_COLOURS = ("#dbeafe", "#dcfce7", "#fef3c7", "#fce7f3", "#ede9fe", "#cffafe")
_FRAME = 'style="rounded,dashed"; color=gray40;'
_STYLE = (
    'rankdir=LR; newrank=true; ranksep=0.3; nodesep=0.2; labelloc=t; fontname="Helvetica";',
    'node [shape=box, style="rounded,filled", fillcolor=white, color=gray60, fontcolor=gray30, fontname="Helvetica"];',
    "edge [color=gray60, arrowsize=0.5];",
)


@dataclass(eq=False)
class _WordNode:
    """A word, with the share of the drawn strings that go through it. `position` is its place in the answer."""

    word: str
    share: float = 0.0
    position: int | None = None
    children: dict[str, _WordNode] = field(default_factory=dict)


def best_strings(lattice: Lattice, count: int, beam: float = math.inf) -> list[BestPath]:
    """Up to `count` distinct word strings within `beam` of the best, each with the cost of its own best path.

    The search runs backwards from the end, with exact forward costs as its A* heuristic.
    """
    forward, costs = distances(lattice, lattice.cost).tolist(), lattice.cost.tolist()
    source, label = lattice.source.tolist(), lattice.label.tolist()
    first_into = np.searchsorted(lattice.target, np.arange(lattice.num_states + 1)).tolist()
    suffixes: dict[tuple[int, int], int] = {}  # (word, the rest) -> number, from 1
    seen: set[tuple[int, int]] = set()
    found: list[tuple[int, float]] = []
    queue = [(0.0, lattice.num_states - 1, 0, 0.0)]
    while queue and len(found) < count and len(seen) < MAX_STEPS + lattice.num_states:
        _, state, suffix, cost = heapq.heappop(queue)
        if (state, suffix) in seen:
            continue
        seen.add((state, suffix))
        found += [(suffix, cost)] if state == 0 else []
        for arc in range(first_into[state], first_into[state + 1]):
            # Rounding makes equal costs tie, and ties are then explored depth first.
            excess = round(cost + costs[arc] + forward[source[arc]] - forward[-1], 6)
            if excess <= beam:
                longer = suffixes.setdefault((label[arc], suffix), len(suffixes) + 1) if label[arc] else suffix
                heapq.heappush(queue, (excess, source[arc], longer, cost + costs[arc]))
    suffix_arcs = list(suffixes)
    return [
        BestPath(tuple(lattice.words[word] for word in _spell(suffix, suffix_arcs)), cost) for suffix, cost in found
    ]


def draw(
    lattice: Lattice,
    answer: Sequence[str] | None = None,
    concepts: Sequence[Concept] = (),
    paths: int = 12,
    beam: float = 8.0,
) -> str:
    """DOT text for the `paths` best word strings within `beam`, and `answer`, which `concepts` index.

    The strings share their common beginnings and endings. Under a word stands its share of their probability.
    """
    strings = best_strings(lattice, paths, beam)
    answer = strings[0].words if answer is None else answer
    weights = np.exp([strings[0].cost - string.cost for string in strings])
    root = _WordNode("")
    for string, weight in zip(strings, (weights / weights.sum()).tolist()):
        for node in _walk(root, string.words):
            node.share += weight
    for position, node in enumerate([root, *_walk(root, answer)], -1):
        node.position = position
    nodes = {node: f"n{index}" for index, node in enumerate(_merge_endings(root))}
    lines = [*_STYLE, f"label=<{_text(lattice.id) or ' '}>;"]
    lines += [f"{name} [{_attributes(node)}];" for node, name in nodes.items()]
    lines += _clusters(concepts, {node.position: name for node, name in nodes.items()}, itertools.count())
    for node, name in nodes.items():
        for child in node.children.values():
            on_answer = node.position is not None and child.position == node.position + 1
            lines.append(f"{name} -> {nodes[child]}" + (" [color=black, penwidth=2, weight=20];" if on_answer else ";"))
    return "digraph lattice {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _spell(suffix: int, suffix_arcs: list[tuple[int, int]]) -> Iterator[int]:
    while suffix:
        word, suffix = suffix_arcs[suffix - 1]
        yield word


def _walk(node: _WordNode, words: Sequence[str]) -> Iterator[_WordNode]:
    """The nodes of a string in a prefix tree, made as needed. The last has the empty word, and marks the end."""
    for word in [*words, ""]:
        node = node.children.setdefault(word, _WordNode(word))
        yield node


def _merge_endings(root: _WordNode) -> list[_WordNode]:
    """Join the nodes that have the same word and the same successors, and list those that remain, parents first."""
    tree = [root]
    for node in tree:
        tree += node.children.values()
    by_successors: dict[tuple[str, frozenset[_WordNode]], _WordNode] = {}
    survivor: dict[_WordNode, _WordNode] = {}
    for node in reversed(tree):
        node.children = {word: survivor[child] for word, child in node.children.items()}
        kept = survivor[node] = by_successors.setdefault((node.word, frozenset(node.children.values())), node)
        if kept is not node:
            kept.share += node.share
            kept.position = kept.position if node.position is None else node.position
    return list(reversed(by_successors.values()))


def _attributes(node: _WordNode) -> str:
    if not node.word:
        return "shape=point, width=0.12, color=black, fillcolor=black"
    share = f'<br/><font point-size="9">{node.share:.2f}</font>' if 0.005 <= node.share < 0.995 else ""
    emphasis = "" if node.position is None else ", color=black, fontcolor=black, penwidth=2"
    return f"label=<{_text(node.word)}{share}>{emphasis}"


def _clusters(concepts: Sequence[Concept], names: dict[int | None, str], numbers: Iterator[int]) -> Iterator[str]:
    """A box around each concept's words, and a frame around each group. Those that overlap, as in "110€", share one."""
    boxes: dict[int, list[Concept]] = defaultdict(list)
    opening = reach = 0
    for concept in sorted(concepts, key=lambda concept: concept.start or 0):
        if concept.start is not None and concept.end is not None:
            opening = concept.start if concept.start >= reach else opening
            reach = max(reach, concept.end)
            boxes[opening].append(concept)
    for start, held in boxes.items():
        number, children = next(numbers), [child for concept in held for child in concept.children]
        unspoken = [child for child in children if child.start is None]
        label = "<br/>".join(_text(_caption(concept)) for concept in [*held, *unspoken])
        members = " ".join(names[position] + ";" for position in range(start, max(c.end or 0 for c in held)))
        style = f'style="rounded,filled"; color="{_COLOURS[number % len(_COLOURS)]}";'
        inside = " ".join([members, *_clusters(children, names, numbers)])
        yield f"subgraph cluster{number} {{ label=<{label}>; {_FRAME if children else style} fontsize=11; {inside} }}"


def _caption(concept: Concept) -> str:
    if concept.children:
        return "not " * (concept.mode == "-") + concept.name
    return f"{concept.name} {'≠' if concept.mode == '-' else '='} {concept.value}"


def _text(text: str) -> str:
    """Users' text for an HTML-like label, in which Graphviz would still expand `\\N`."""
    return html.escape("".join(c if c.isprintable() else "\ufffd" for c in text)).replace("\\", "\\\\")


def save(graph: str, path: StrPath) -> None:
    """Write what `draw` gave, as it is or through Graphviz, by the suffix of `path`."""
    data, suffix = graph.encode(), Path(path).suffix.lower()
    if suffix in IMAGE_SUFFIXES:
        if not (program := shutil.which("dot")):
            raise SlufstError(f"writing {suffix} needs Graphviz's dot program; install it, or write a .dot file")
        done = subprocess.run([program, f"-T{suffix[1:]}"], input=data, capture_output=True, check=False)
        if done.returncode:
            raise SlufstError(f"Graphviz failed: {' '.join(done.stderr.decode(errors='replace').split())}")
        data = done.stdout
    elif suffix not in DOT_SUFFIXES:
        raise UsageError(f"{path}: name the drawing .dot, .svg, .png or .pdf")
    with atomic_write(path, DRAWING_FILE) as file:
        file.write(data)
