"""FSTs made elsewhere, over words or over letters, as transducers from normalised words to value symbols."""

import codecs
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from slufst._plumbing.source import file_id, open_source
from slufst.errors import GrammarError, UsageError, require
from slufst.fst.openfst_bytes import (
    FAR_LIST_MAGIC,
    FAR_TABLE_MAGIC,
    FST_MAGIC,
    FlatFst,
    from_pynini,
    read_far,
    read_fst,
    to_pynini,
)
from slufst.grammar.phrase_classes import fst_from_arcs
from slufst.languages.normalise import phrase_words
from slufst.values import symbols
from slufst.values.symbols import Symbols

MAX_WORD_BYTES = 200
MAX_STEPS = 2_000_000
_FIRST_GENERATED_LABEL = 0xF0000  # pynini's labels for bracketed strings, such as [noise]
_STRAY_BYTES = {0xDC00 + byte: byte for byte in range(128, 256)}  # not UTF-8, so they were code points

_Move = tuple[bytes, bytes, float, int]
_Place = tuple[int, bytes]  # a state between two words, and output that is not yet written


@dataclass(frozen=True, eq=False)
class Foreign:
    """A side with a symbol table is over words, and one without is over bytes or code points."""

    name: str
    fst: FlatFst
    path: Path | None = None

    def transducer(self, language: str, words: Symbols, outputs: Symbols) -> Any:
        """As a `pynini.Fst` over the two tables. A phrase's value is its output string."""
        try:
            return _convert(self.fst, language, words, outputs)
        except GrammarError as error:
            raise GrammarError(f"the FST {self.name!r} cannot be a concept: {error.cause}", self.path) from None


def foreign_from_pynini(name: str, fst: Any) -> Foreign:
    if not isinstance(name, str) or not name or not hasattr(fst, "write_to_string"):
        raise UsageError(
            f"a mapping of grammars takes concept names to pynini.Fst, not {name!r} to {type(fst).__name__}"
        )
    return Foreign(name, from_pynini(fst))


def read_foreign(path: Path) -> list[Foreign] | None:
    """The FST of a binary file under the file's name, or those of a FAR under their keys. None if it is neither."""
    with open_source(path) as source:
        if source.data.startswith(FST_MAGIC):
            return [Foreign(file_id(path), read_fst(source), path)]
        if source.data.startswith((FAR_TABLE_MAGIC, FAR_LIST_MAGIC)):
            return [Foreign(key, fst, path) for key, fst in read_far(source)]
    return None


def _convert(fst: FlatFst, language: str, words: Symbols, outputs: Symbols) -> Any:
    _check(fst)
    moves, end = _moves(fst), 1
    arcs = [(0, 0, outputs.add(symbols.OPEN_TEXT), 0.0, 2)]
    places: list[_Place] = [(fst.start, b"")]
    states, state_count, budget = {places[0]: 2}, 3, iter(range(MAX_STEPS))
    for place in places:
        for spoken, written, cost, reached in _next_words(moves, place, budget):
            text, rest = _decode(written if reached >= 0 else written.rstrip() + b" ")
            if not rest and text.endswith(" "):  # held back, since it may be the last
                text, rest = text[:-1], b" "
            if (reached, rest) not in states and reached >= 0:
                states[reached, rest], state_count = state_count, state_count + 1
                places.append((reached, rest))
            labels = [words.add(word) for word in phrase_words(_decode(spoken + b" ")[0], language)]
            steps = [(label, 0) for label in labels] + [(0, outputs.add(symbols.fragment(text)))] * bool(text)
            source = states[place]
            for label, output in steps:
                arcs.append((source, label, output, 0.0, state_count))
                source, state_count = state_count, state_count + 1
            closing = outputs.add(symbols.CLOSE) if reached < 0 else 0
            arcs.append((source, 0, closing, cost, end if reached < 0 else states[reached, rest]))
    return fst_from_arcs(arcs, 0, [end]).connect()


def _check(fst: FlatFst) -> None:
    connected = to_pynini(fst).connect()
    if connected.num_states() == 0:
        raise GrammarError("it accepts nothing")
    if not (np.append(fst.cost, fst.finals) > -np.inf).all():
        raise GrammarError("it has a weight that is not a number")
    cyclic = require("pynini").CYCLIC
    if (fst.cost < 0).any() and connected.properties(cyclic, True) == cyclic:
        raise GrammarError("it has both loops and negative weights, so it may have no best path")


def _moves(fst: FlatFst) -> list[list[_Move]]:
    """Each state's arcs, with their labels spelled out. Ending is a space that leads to state -1."""
    same_sides = fst.output_symbols is None and np.array_equal(fst.ilabel, fst.olabel)
    spoken = _spellings(fst.ilabel.tolist(), fst.input_symbols)
    written = spoken if same_sides else _spellings(fst.olabel.tolist(), fst.output_symbols)
    moves: list[list[_Move]] = [[(b" ", b"", cost, -1)] if cost < np.inf else [] for cost in fst.finals.tolist()]
    for source, move in zip(fst.source.tolist(), zip(spoken, written, fst.cost.tolist(), fst.target.tolist())):
        if move[2] < np.inf:
            moves[source].append(move)
    return moves


def _spellings(labels: list[int], table: Mapping[int, str] | None) -> list[bytes]:
    spellings = {0: b""}
    for label in set(labels) - {0}:
        if table is not None and label in table:
            spellings[label] = f"{table[label]} ".encode()
        elif table is not None:
            raise GrammarError(f"its label {label} is not in its symbol table")
        elif 32 <= label < 256 or label in (9, 10):
            spellings[label] = bytes([label])
        elif 256 <= label < _FIRST_GENERATED_LABEL and chr(label).isprintable():
            spellings[label] = chr(label).encode()
        else:
            raise GrammarError(f"its label {label} is not a letter; attach symbol tables, or escape square brackets")
    return [spellings[label] for label in labels]


def _next_words(moves: list[list[_Move]], place: _Place, budget: Iterator[int]) -> Iterator[_Move]:
    """Every path from `place` that reads one word and the space after it, or that takes an epsilon before the word."""
    stack = [(b"", place[1], 0.0, place[0])]
    while stack:
        spoken, written, cost, state = stack.pop()
        for letters, output, step, target in moves[state]:
            if next(budget, None) is None or len(spoken) > MAX_WORD_BYTES or len(written) > 100 * MAX_WORD_BYTES:
                raise GrammarError("it spells endless or too many different words; build it over a table of words")
            move = spoken + letters, written + output, cost + step, target
            if move[0][-1:].isspace() or not move[0]:
                yield move
            else:
                stack.append(move)


def _decode(data: bytes) -> tuple[str, bytes]:
    """The whole characters of `data`, and the bytes left over."""
    text, used = codecs.utf_8_decode(data, "surrogateescape", False)
    return text.translate(_STRAY_BYTES), data[used:]
