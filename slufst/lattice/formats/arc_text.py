"""One arc a line: OpenFst's AT&T text, and Kaldi's text archives, which add keys and pairs of costs."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from slufst.arrays import Ints
from slufst.corpus.source import Source, at_line, check_text
from slufst.errors import InputError
from slufst.lattice.building import MAX_ARCS, build_lattice, check_size
from slufst.lattice.formats.common import KALDI_ACOUSTIC_SCALE, Lattices, Settings, attempt
from slufst.lattice.formats.frames import frame_durations, with_frame_times
from slufst.lattice.formats.openfst import scaled
from slufst.lattice.lattice import Lattice

_COST = r"[-+]?+(?:\d++\.?+\d*+(?:e[-+]?+\d++)?+|\.\d++|inf(?:inity)?+|nan|badnumber)"
_PAIR = rf"{_COST},{_COST}(?:,[\d_]*+)?+"
_IS_COST, _IS_PAIR = re.compile(_COST, re.IGNORECASE).fullmatch, re.compile(_PAIR, re.IGNORECASE).fullmatch
_IS_ARC = re.compile(rf"\d+\s+\d+\s+\S+(\s+\S+)?(\s+({_PAIR}|{_COST}))?", re.IGNORECASE).fullmatch
_IS_STATE = re.compile(rf"\d+(\s+({_PAIR}|{_COST}))?", re.IGNORECASE).fullmatch


@dataclass
class _Entry:
    """The lines of one lattice. They are kept unsplit, which takes a fifth of the memory."""

    key: str
    line: int
    texts: list[str] = field(default_factory=list)
    closed: bool = False

    def rows(self) -> Iterator[list[str]]:
        return filter(None, map(str.split, self.texts))

    def has_final(self) -> bool:
        return any(len(text.split()) in (1, 2) for text in reversed(self.texts))


def is_arc_text(lines: list[str], expected: bool) -> bool:
    """Whether these non-blank lines are mostly arcs, final states and keys. Text may well be a list of numbers."""
    arcs = [line for line in lines if _IS_ARC(line)]
    states = [line for line in lines if _IS_STATE(line)]
    keys = [line for line in lines if len(line.split()) == 1 and not line.isdecimal()]
    if 2 * (len(arcs) + len(states)) < max(len(lines) - len(keys), 1):
        return False
    connected = {arc.split()[1] for arc in arcs} & {line.split()[0] for line in arcs + states}
    return expected or bool(connected) or any("\t" in line or _IS_PAIR(line.split()[-1]) for line in arcs + states)


def read_arc_text(source: Source, settings: Settings) -> Lattices:
    for entry in _entries(source):
        yield attempt(entry.key, entry.line, _lattice, entry, settings)


def _entries(source: Source) -> Iterator[_Entry]:
    """Split at keys. A key may be a number, so it is known by its place: first, or after a blank line."""
    head = source.head()
    first = head.split("\n", 1)[0].split()
    keyed = not first[0].isdecimal() or (len(first) == 1 and ("," in head or "\n\n" in head.replace("\r", "").strip()))
    entry, after_blank = None, True
    for line, text in source.lines():
        if entry is not None and not (
            keyed and text and (after_blank or not text[0].isdecimal()) and _is_key(text, entry)
        ):
            entry.texts.append(text)
            if line - entry.line > MAX_ARCS:
                check_size(line - entry.line, "lines")
        elif text:
            if entry is not None:
                entry.closed = True
                yield entry
            entry = _Entry(text, line + 1) if keyed else _Entry("", line, [text])
        after_blank = not text
    if entry is not None:
        entry.closed = after_blank or not keyed
        yield entry


def _is_key(text: str, entry: _Entry) -> bool:
    fields, after_blank = text.split(), not entry.texts or not entry.texts[-1]
    if not fields[0].isdecimal():
        return after_blank or (len(fields) == 1 and entry.has_final())
    return len(fields) == 1 and bool(entry.texts) and (entry.has_final() or not any(entry.texts))


def _lattice(entry: _Entry, settings: Settings) -> Lattice:
    if not any(entry.texts):
        if not entry.closed:
            raise InputError("the key has no lattice after it; is the file truncated?")
        return Lattice.from_words([], check_text(entry.key))
    word_column = None if _has_pairs(entry) else _word_column(entry)
    arcs, finals = _parse(entry, word_column)
    source, target, tokens, language, acoustic, frames = zip(*arcs) if arcs else [()] * 6
    if not entry.closed and not set(target) <= {*source, *finals}:
        raise InputError("the lattice stops short of some of its states; is the file truncated?")
    words, label = _words(tokens, entry, settings)
    scale = settings.scale(KALDI_ACOUSTIC_SCALE if word_column is None else 1.0)
    lattice = build_lattice(
        words,
        source,
        target,
        label,
        scaled(np.array(acoustic), scale),
        language,
        start=int(next(entry.rows())[0]),
        finals={state: (scale * cost, graph) for state, (graph, cost) in finals.items() if graph + cost != math.inf},
        times=frame_durations(frames if any(frames) else None),
        id=check_text(entry.key),
    )
    return with_frame_times(lattice)


def _has_pairs(entry: _Entry) -> bool:
    return any("," in row[-1] and len(row) > 1 and row[-1] != row[-2] and _IS_PAIR(row[-1]) for row in entry.rows())


def _word_column(entry: _Entry) -> int:
    """2 for an acceptor, 3 for a transducer. Four columns could be either, so other lines or the values must tell."""
    for row in entry.rows():
        if len(row) in (3, 5):
            return 2 if len(row) == 3 else 3
    pairs = {(row[2], row[3]) for row in entry.rows() if len(row) == 4}
    if not all(_IS_COST(last) for _, last in pairs) or all(first == last for first, last in pairs):
        return 3
    if not all(first.isdecimal() and last.isdecimal() for first, last in pairs):
        return 2
    if entry.key:
        return 3
    raise InputError(
        "ambiguous: the fourth column may be a cost or an output label; write one cost as 7.0, or add a fifth column"
    )


def _parse(
    entry: _Entry, word_column: int | None
) -> tuple[list[tuple[int, int, str, float, float, int]], dict[int, tuple[float, float]]]:
    """Arcs as (source, target, token, graph cost, other cost, frames), and the two costs of each final state."""
    arcs, finals = [], {}
    for line, text in enumerate(entry.texts, entry.line):
        if not (row := text.split()):
            continue
        graph, cost, frames = 0.0, 0.0, 0
        try:
            if word_column is None:
                if len(row) == 2 or len(row) == 5 or (len(row) == 4 and "," in row[3]):
                    first, second, *ids = row.pop().split(",", 2)
                    graph, cost, frames = float(first), float(second), ids[0].count("_") + 1 if ids and ids[0] else 0
            elif len(row) == 2 or len(row) == word_column + 2:
                cost = float(row.pop())
            if graph != graph or cost != cost:
                raise InputError("a score is NaN", line=line)
            if len(row) == 1:
                finals[int(row[0])] = graph, cost
            elif len(row) <= 4 if word_column is None else len(row) == word_column + 1:
                arcs.append((int(row[0]), int(row[1]), row[-1], graph, cost, frames))
            else:
                raise ValueError
        except ValueError:
            raise InputError(f"expected an arc or a final state, found {text[:60]!r}", line=line) from None
    return arcs, finals


def _words(tokens: tuple[str, ...], entry: _Entry, settings: Settings) -> tuple[list[str], Ints]:
    """The tokens are ids if they are all numbers."""
    index = {token: rank for rank, token in enumerate(dict.fromkeys(tokens))}
    label = np.fromiter(map(index.__getitem__, tokens), np.int32, len(tokens))
    if "-1" in index and all(token.removeprefix("-").isdecimal() for token in index):
        raise InputError("the label -1 marks k2's text form, which is not read; convert the lattice to OpenFst")
    are_ids = all(token.isdecimal() and len(token) < 19 for token in index)
    words = []
    for token in index:
        try:
            words.append(settings.symbols.word(int(token)) if are_ids else check_text(token))
        except InputError:
            rows = enumerate(map(str.split, entry.texts), entry.line)
            with at_line(next(line for line, row in rows if token in row[2:4])):
                raise
    return words, label
