"""One arc a line: OpenFst's AT&T text, and Kaldi's text archives, which add keys and pairs of costs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Bytes, Floats, Ints
from slufst._plumbing.jit import lean_kernel
from slufst._plumbing.source import Source, check_bytes, check_size, check_text
from slufst.errors import InputError
from slufst.lattice.arcs import KALDI_ACOUSTIC_SCALE, scaled
from slufst.lattice.building import build_lattice
from slufst.lattice.formats.common import Lattices, Settings, attempt
from slufst.lattice.formats.tokens import COMMA, SPACE, WordIndex, ends_line, intern, number_at
from slufst.lattice.frame_times import frame_durations, set_frame_times
from slufst.lattice.lattice import Lattice
from slufst.lattice.symbol_tables import symbol_word

# Rows of the table that `_scan` fills, a column a line. The last four describe the last field, read as a weight.
_POSITION, _WIDTH, _SOURCE, _TARGET, _THIRD, _FOURTH, _PARTS, _FIRST_COST, _SECOND_COST, _FRAMES = range(10)
_BLOCK_OVERHEAD = 50  # what Python needs to hold one, in bytes
_UNDERSCORE = ord("_")
_BLANK_LINES = re.compile(rb"\n(?:[ \t\r]*+\n)++|\r\r++")
_FINAL_LINE = re.compile(rb"(?<![^\r\n])[ \t]*+\d++(?:[ \t]++\S++)?+[ \t]*+(?![^\r\n])")
_COST = r"[-+]?+(?:\d++\.?+\d*+(?:e[-+]?+\d++)?+|\.\d++|inf(?:inity)?+|nan|badnumber)"
_PAIR = rf"{_COST},{_COST}(?:,[\d_]*+)?+"
_IS_COST, _IS_PAIR = re.compile(_COST, re.IGNORECASE).fullmatch, re.compile(_PAIR, re.IGNORECASE).fullmatch
_IS_ARC = re.compile(rf"\d+\s+\d+\s+\S+(\s+\S+)?(\s+({_PAIR}|{_COST}))?", re.IGNORECASE).fullmatch
_IS_STATE = re.compile(rf"\d+(\s+({_PAIR}|{_COST}))?", re.IGNORECASE).fullmatch


class _Entry(NamedTuple):
    """One lattice's text, from line `line`. It is `closed` unless it may have been cut short."""

    key: str
    line: int
    text: bytes
    closed: bool

    def error_at(self, cause: str, position: float) -> InputError:
        """An error on the line at `position`, which is quoted where `cause` has a placeholder."""
        found = self.text[int(position) : int(position) + 60].splitlines()[0].decode(errors="replace")
        return InputError(cause.replace("{}", repr(found)), line=self.line + self.text.count(b"\n", 0, int(position)))


def is_arc_text(lines: list[str], expected: bool) -> bool:
    """Whether these non-blank lines are mostly arcs, final states and keys.

    Text may well be a list of numbers, so the arcs must also have tabs or weights, or be a graph from state 0.
    """
    arcs = [line for line in lines if _IS_ARC(line)]
    states = [line for line in lines if _IS_STATE(line)]
    keys = [line for line in lines if len(line.split()) == 1 and not line.isdecimal()]
    if 2 * (len(arcs) + len(states)) < max(len(lines) - len(keys), 1):
        return False
    connected = {arc.split()[1] for arc in arcs} & {line.split()[0] for line in arcs + states}
    is_graph = bool(connected) and (
        arcs[0].split()[0] == "0" or all(len(arc.split()) > 3 and _IS_COST(arc.split()[-1]) for arc in arcs)
    )
    return expected or is_graph or any("\t" in line or _IS_PAIR(line.split()[-1]) for line in arcs + states)


def read_arc_text(source: Source, settings: Settings) -> Lattices:
    for entry in _entries(source):
        yield attempt(entry.key, entry.line, _lattice, entry, settings)


def _entries(source: Source) -> Iterator[_Entry]:
    """Split at keys. A key may be a number, so it is known by its place: first, or after a whole lattice and a gap."""
    if not (head := source.head()):
        raise InputError("the file is empty")
    first = head.splitlines()[0].split()
    keyed = not first[0].isdecimal() or (len(first) == 1 and "," in head)
    key, line, size, is_empty, has_final = None if keyed else "", 1, 0, True, False
    held: list[bytes] = []
    for block in source.blocks(_BLANK_LINES):
        opening = (block.lstrip()[:1000].splitlines() or [b""])[0].strip()
        fields = opening.split()
        if keyed and fields and (not fields[0].isdigit() or ((is_empty or has_final) and len(fields) == 1)):
            text = b"".join(held)
            if key is not None:
                yield _Entry(key, line, text, True)
            cut = block.index(opening) + len(opening)
            line += text.count(b"\n") + block.count(b"\n", 0, cut)
            key, block = opening.decode(errors="surrogateescape"), block[cut:]
            held, size, is_empty, has_final = [], 0, True, False
        if keyed and block.strip():
            is_empty, has_final = False, has_final or _has_final(block)
        held.append(block)
        size = check_bytes(size + len(block) + _BLOCK_OVERHEAD)
    text = b"".join(held)
    yield _Entry(key or "", line, text, not keyed or bool(_BLANK_LINES.search(text, len(text.rstrip()))))


def _has_final(block: bytes) -> bool:
    """It is usually on the last line, so look there first."""
    return _FINAL_LINE.search(block, max(block.rstrip().rfind(b"\n"), 0)) is not None or bool(_FINAL_LINE.search(block))


def _lattice(entry: _Entry, settings: Settings) -> Lattice:
    table, tokens = _table(entry)
    if not table.shape[1]:
        return Lattice.from_words([], check_text(entry.key))
    width, parts = table[_WIDTH], table[_PARTS]
    is_arc = width > 2
    is_kaldi = _has_pairs(width, parts > 1)
    if is_kaldi:
        weighted = parts >= 2
        columns = width - weighted
        valid = (columns == 1) | (columns == 3) | (columns == 4)
    else:
        arc_columns = _arc_columns(table, tokens, entry, settings)
        weighted = (width == 2) | (width == arc_columns + 1)
        columns = width - weighted
        valid = ((columns == 1) | (columns == arc_columns)) & ~(weighted & (parts > 1))
    costs = np.where(weighted, table[_FIRST_COST : _SECOND_COST + 1], 0.0)
    _check_lines(entry, table, valid, costs)
    scale = settings.scale(KALDI_ACOUSTIC_SCALE if is_kaldi else 1.0)
    language, acoustic = costs if is_kaldi else costs[::-1]
    acoustic = scaled(acoustic, scale)
    arcs, final = table[:, is_arc], ~is_arc & (costs.max(axis=0) < np.inf)
    if not entry.closed and not np.isin(arcs[_TARGET], table[_SOURCE]).all():
        raise InputError("the lattice stops short of some of its states; is the file truncated?")
    token = np.where(columns[is_arc] == 3, arcs[_THIRD], arcs[_FOURTH]).astype(np.int32)
    lattice = build_lattice(
        _words(tokens, token, arcs[_POSITION], entry, settings),
        *(arcs[_SOURCE], arcs[_TARGET], token, acoustic[is_arc], language[is_arc]),
        start=int(table[_SOURCE, 0]),
        finals=dict(zip(map(int, table[_SOURCE, final]), zip(acoustic[final].tolist(), language[final].tolist()))),
        times=frame_durations(arcs[_FRAMES]),
        id=check_text(entry.key),
    )
    set_frame_times(lattice, lattice.times)
    return lattice


def _table(entry: _Entry) -> tuple[Floats, list[str]]:
    """The fields of each line, and the tokens that the third and fourth fields index."""
    text = entry.text + b"\n"
    lines = check_size(max(text.count(b"\n"), text.count(b"\r")), "lines") + 1
    table, words = np.zeros((_FRAMES + 1, lines)), WordIndex.empty(2 * lines, len(text))
    count = _scan(np.frombuffer(text, np.uint8), table, words)
    if count < 0:
        raise InputError("the line ends are of mixed kinds")
    if not count and not entry.closed:
        raise InputError("the key has no lattice after it; is the file truncated?")
    return table[:, :count], ["", *words.lines().decode(errors="surrogateescape").split("\n")[:-1]]


def _has_pairs(width: Floats, is_pair: Bools) -> bool:
    """Whether the weights are Kaldi's. A fourth field with a comma may also be a word such as 1,000."""
    if (is_pair & ((width == 2) | (width == 5))).any():
        return True
    return bool(2 * np.count_nonzero(is_pair & (width == 4)) > np.count_nonzero(width == 4))


def _check_lines(entry: _Entry, table: Floats, valid: Bools, costs: Floats) -> None:
    states = table[_SOURCE : _TARGET + 1]
    valid = valid & ((states == np.floor(states)) & (states >= 0) & (states < 2**31 - 2)).all(axis=0)
    if not valid.all():
        raise entry.error_at("expected an arc or a final state, found {}", table[_POSITION, valid.argmin()])
    if (unscored := np.isnan(costs).any(axis=0)).any():
        raise entry.error_at("a score is NaN or not a number in {}", table[_POSITION, unscored.argmax()])


def _arc_columns(table: Floats, tokens: list[str], entry: _Entry, settings: Settings) -> int:
    """3 for an acceptor, 4 for a transducer. Four fields could be either, so other lines or the values must tell."""
    if settings.fst_text & {"acceptor", "transducer"}:
        return 3 if "acceptor" in settings.fst_text else 4
    threes, fives = np.count_nonzero(table[_WIDTH] == 3), np.count_nonzero(table[_WIDTH] == 5)
    if threes or fives:
        return 3 if threes > fives else 4
    third, fourth = table[_THIRD : _FOURTH + 1, table[_WIDTH] == 4].astype(np.int32)
    if (third == fourth).all() or not all(_IS_COST(tokens[token]) for token in np.unique(fourth).tolist()):
        return 4
    if not all(map(str.isdecimal, tokens[1:])):
        return 3
    if entry.key:
        return 4
    raise InputError("ambiguous: the fourth column may be a cost or a label; give --fst-text acceptor or transducer")


def _words(tokens: list[str], used: Ints, positions: Floats, entry: _Entry, settings: Settings) -> list[str]:
    """The word for each token in `used`. The tokens are ids if those are all numbers, unless told otherwise."""
    chosen = {index: tokens[index] for index in np.flatnonzero(np.bincount(used)).tolist()}
    are_numbers = all(token.removeprefix("-").isdecimal() and len(token) < 19 for token in chosen.values())
    are_ids = are_numbers and "words" not in settings.fst_text
    if are_ids and "-1" in chosen.values():
        raise InputError("the label -1 marks k2's text form, which is not read; convert the lattice to OpenFst")
    words = [""] * (max(chosen, default=0) + 1)
    for index, token in chosen.items():
        try:
            words[index] = settings.symbols.word(int(token)) if are_ids else symbol_word(token)
        except InputError as error:
            raise (error if error.path else entry.error_at(error.cause, positions[(used == index).argmax()])) from None
    return words


@lean_kernel
def _scan(data: Bytes, table: Floats, words: WordIndex) -> int:
    """Fill a column of `table` for each line that is not blank. Return their count, or -1 if they do not fit."""
    at = line = width = last = 0
    while at < len(data):
        if data[at] <= SPACE:
            if width and ends_line(data[at]):
                table[_WIDTH, line] = width
                if width > 1:
                    _scan_weight(data, last, table, line)
                line, width = line + 1, 0
            at += 1
            continue
        if line == table.shape[1]:
            return -1
        if width < 3:  # the second field is the target only if a third follows
            if width == 0:
                table[_POSITION, line] = at
            if width != 1:
                state, after = number_at(data, last if width else at)
                table[_TARGET if width else _SOURCE, line] = state if data[after] <= SPACE else np.nan
        last, commas = at, 0
        while data[at] > SPACE:
            commas += data[at] == COMMA
            at += 1
        if width == 2 or (width == 3 and commas < 2):
            table[_THIRD + width - 2, line] = intern(data, last, at, words)
        width += 1
    return line


@lean_kernel
def _scan_weight(data: Bytes, at: int, table: Floats, line: int) -> None:
    """Read `cost`, `graph,acoustic` or `graph,acoustic,ids`, and count the parts."""
    table[_FIRST_COST, line], at = number_at(data, at)
    table[_PARTS, line] = 1
    if data[at] == COMMA and data[at + 1] > SPACE:
        table[_SECOND_COST, line], at = number_at(data, at + 1)
        table[_PARTS, line] = 2 + (data[at] == COMMA)
        frames = 0
        while data[at] > SPACE:
            frames += (data[at] == _UNDERSCORE) | (data[at - 1] == COMMA)
            at += 1
        table[_FRAMES, line] = frames
