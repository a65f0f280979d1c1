"""Moses' PLF: one lattice a line, as nested tuples of (word, score, jump)."""

import functools
import itertools
import operator
import re

import numpy as np

from slufst._plumbing.source import Source, check_size, check_text
from slufst.errors import InputError
from slufst.lattice.arcs import scaled
from slufst.lattice.building import build_lattice
from slufst.lattice.formats.common import Lattices, Settings, attempt
from slufst.lattice.lattice import Lattice

_WORD = r"""u?('[^'\\]*+(?:\\.[^'\\]*+)*+'|"[^"\\]*+(?:\\.[^"\\]*+)*+")"""
_ARC = re.compile(rf"\(\s*+{_WORD}\s*+,([^,()]++),(?:[^,()]++,)*?\s*+(\d{{1,9}}+)[\s,]*+\)")
_NEGATIVE_SCORE = re.compile(r"""['"]\s*,\s*-[\d.]""")
_ESCAPE = re.compile(r"\\(.)")


def read_plf(source: Source, settings: Settings) -> Lattices:
    """Scores are logs once a negative one has been seen, and else probabilities. Only an arc's first score is used."""
    logs = _NEGATIVE_SCORE.search(source.head(1 << 18)) is not None
    answered = 0
    for line, text in source.lines():
        if text or source.live:  # an empty line is an empty lattice, except at the end of a file
            yield from (Lattice.from_words([]) for _ in range(answered + 1, line))
            logs, answered = logs or _NEGATIVE_SCORE.search(text) is not None, line
            yield attempt("", line, _lattice, text, logs, settings.scale())


def _lattice(text: str, logs: bool, scale: float) -> Lattice:
    parts = _ARC.split(check_text(text))
    gaps, tokens = parts[::4], parts[1::4]
    check_size(len(tokens), "arcs")
    if not tokens and _brackets(text) in ("", "()"):
        return Lattice.from_words([])
    steps = list(map(_nodes_closed, gaps[1:-1]))
    if not tokens or -1 in steps or (_brackets(gaps[0]), _brackets(gaps[-1])) != ("((", "))"):
        raise InputError("expected PLF such as ((('word', 0.5, 1),),); is the line truncated?")
    try:
        scores = np.fromiter(map(float, parts[2::4]), np.float64, len(tokens))
    except ValueError as error:
        raise InputError(f"a score is not a number: {str(error).rpartition(': ')[2][:40]}") from None
    source, jumps = list(itertools.accumulate(steps, initial=0)), list(map(int, parts[3::4]))
    target, end = list(map(operator.add, source, jumps)), source[-1] + 1
    if max(target) > end or 0 in jumps:
        raise InputError(f"a jump is 0, or leads past the last of the {end} nodes")
    if not logs and scores.any():
        with np.errstate(all="ignore"):
            scores = np.log(scores)
    words = [_ESCAPE.sub(r"\1", token[1:-1]) if "\\" in token else token[1:-1] for token in tokens]
    label = np.arange(len(words), dtype=np.int32)
    return build_lattice(words, source, target, label, scaled(-scores, scale), start=0, finals={end: (0.0, 0.0)})


@functools.lru_cache(maxsize=64)
def _brackets(gap: str) -> str:
    return "".join(gap.split()).replace(",", "")


@functools.lru_cache(maxsize=64)
def _nodes_closed(gap: str) -> int:
    """How many nodes end between two arcs, or -1 if what stands there is not PLF."""
    brackets = _brackets(gap)
    return len(brackets) // 2 if brackets == ")(" * (len(brackets) // 2) else -1
