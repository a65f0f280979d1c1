"""The ARPA format of back-off language models, as SRILM, KenLM, Kaldi and the CMU tools write it."""

import codecs
import io
import math
import re
from array import array
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from slufst._plumbing.files import ARPA_FILE, StrPath, atomic_write
from slufst._plumbing.source import MEGABYTE, NOT_UTF8, Source
from slufst.errors import InputError, UsageError
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, UNKNOWN
from slufst.ngram.backoff import (
    BEGIN,
    END,
    IMPOSSIBLE_COST,
    LN_10,
    Ngram,
    Section,
    WordLabels,
    sections_acceptor,
    unknown_word_cost,
)
from slufst.progress import track

MAX_NGRAMS = 20_000_000
MAX_ORDER = 32
MAX_PREAMBLE_LINES = 10_000
LOG_ZERO = -100.0  # the least log10 that is kept

_MARKS = (BEGIN, END, RESERVED_WORDS[UNKNOWN])
_COUNT = re.compile(rb"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})")


def parse_arpa(source: Source) -> Acceptor:
    return _ArpaParser(source).parse()


class _ArpaParser:
    def __init__(self, source: Source) -> None:
        self.lines = self.filled_lines(io.BufferedReader(source))
        self.number = 0
        self.vocabulary = WordLabels()
        self.labels = {mark.encode(): self.vocabulary[mark] for mark in _MARKS}

    def filled_lines(self, file: BinaryIO) -> Iterator[bytes]:
        """The lines that are not blank. They stay bytes, so that only ASCII space parts words, as in other tools."""
        while line := file.readline(MEGABYTE):
            self.number += 1
            if line := line.strip():
                yield line

    def parse(self) -> Acceptor:
        self.skip_preamble()
        counts, heading = self.counts()
        sections = []
        for order, count in enumerate(counts, 1):
            if heading == b"\\%d-grams:" % order:
                section, heading = self.section(order, count)
                sections.append(section)
            elif count:
                raise self.unexpected(heading, f"\\{order}-grams:")
        if heading != b"\\end\\":
            raise self.unexpected(heading, "\\end\\")
        for _ in self.lines:  # a gzip file's checksum comes last
            pass
        if len(counts) == sections[-1].labels.shape[1]:
            sections[-1].backoffs[:] = 0  # the longest n-grams are no histories
        listed = sections[0].labels[:, 0] == UNKNOWN
        if not (sections[0].costs[listed] < IMPOSSIBLE_COST).any():
            cost = unknown_word_cost(sections[0].costs[sections[0].labels[:, 0] > UNKNOWN])
            sections.append(Section(np.array([[UNKNOWN]]), np.array([cost]), np.zeros(1)))
        return sections_acceptor(self.vocabulary.words, sections)

    def skip_preamble(self) -> None:
        for line in self.lines:
            if line.removeprefix(codecs.BOM_UTF8).strip().lower() == b"\\data\\":
                return
            if self.number == 1 and line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise InputError(NOT_UTF8)
            if self.number > MAX_PREAMBLE_LINES:
                break
        raise InputError("not an ARPA model or a KenLM binary: there is no \\data\\ line")

    def counts(self) -> tuple[list[int], bytes]:
        """The number of n-grams of each order, and the line after them."""
        counts: list[int] = []
        heading = b""
        for line in self.lines:
            if not (match := _COUNT.fullmatch(line.lower())) or int(match[1]) != len(counts) + 1:
                heading = line.lower()
                break
            counts.append(int(match[2]))
            if sum(counts) > MAX_NGRAMS or len(counts) > MAX_ORDER:
                limits = f"{MAX_NGRAMS:,} n-grams of at most {MAX_ORDER} words"
                raise self.error(f"past the limit of {limits}: prune the model, or make it a KenLM binary")
        if not counts:
            raise self.unexpected(heading, "ngram 1=COUNT")
        if not counts[0]:
            raise self.error("the model has no unigrams")
        return counts, heading

    def section(self, order: int, count: int) -> tuple[Section, bytes]:
        """The n-grams of one order, and the line after them."""
        labels, numbers = array("i"), array("d")
        label_of = self.new_label if order == 1 else self.labels.__getitem__
        heading, opening = b"", self.number
        for line in track(self.lines, f"Reading {order}-grams", count) if count > 100_000 else self.lines:
            if line.startswith(b"\\") or len(numbers) > 2 * count:
                heading = line.lower()
                break
            fields = line.split()
            if not 0 < len(fields) - order <= 2:
                raise self.error(f"expected a log probability, {order} word(s) and perhaps a back-off: {_show(line)}")
            try:
                labels.extend(map(label_of, fields[1 : order + 1]))
                weights = float(fields[0]), float(fields[-1]) if len(fields) > order + 1 else 0.0
            except KeyError as error:
                raise self.error(f"the word {_show(error.args[0])} is not among the unigrams") from None
            except UnicodeDecodeError:
                raise self.error(NOT_UTF8) from None
            except ValueError:
                raise self.error(f"a log probability or back-off is not a number: {_show(line)}") from None
            if not (weights[0] < -LOG_ZERO and weights[1] < -LOG_ZERO):
                raise self.error(f"a log probability or back-off is NaN or too large: {_show(line)}")
            numbers.extend(weights)
        if heading and len(numbers) != 2 * count:
            found = "more" if len(numbers) > 2 * count else f"{len(numbers) // 2:,}"
            raise InputError(f"the header announces {count:,} {order}-grams, and {found} follow", line=opening)
        costs = -LN_10 * np.maximum(np.array(numbers), LOG_ZERO)
        return Section(np.array(labels, np.int32).reshape(-1, order), costs[::2], costs[1::2]), heading

    def new_label(self, spelling: bytes) -> int:
        word = spelling.decode()
        label = self.labels[spelling] = self.vocabulary[word.lower() if word.lower() in _MARKS else word]
        return label

    def unexpected(self, line: bytes, expected: str) -> InputError:
        return self.error(f"expected {expected}, " + (f"found {_show(line)}" if line else "but the file is cut short"))

    def error(self, cause: str) -> InputError:
        return InputError(cause, line=self.number)


def _show(text: bytes) -> str:
    return repr(text[:60].decode(errors="replace")).replace("\\\\", "\\")


def write_arpa(model: Acceptor, path: StrPath) -> None:
    """Write a back-off n-gram model, from `read_lm` or `kneser_ney.estimate`, in a form that KenLM reads."""
    if spaced := next((word for word in model.words[1:] if len(word.encode().split()) != 1), None):
        raise UsageError(f"an ARPA file cannot hold the word {spaced!r}")
    lines: dict[int, list[str]] = {1: [], 2: []}  # KenLM and PocketSphinx refuse a model of unigrams alone
    entries = list(_entries(model))
    order = max(2, *(len(ngram) for ngram, _, _ in entries), *(len(n) + 1 for n, _, backoff in entries if backoff))
    for ngram, cost, backoff in entries:
        tail = f"\t{_log10(backoff)}" if len(ngram) < order else ""
        lines.setdefault(len(ngram), []).append(f"{_log10(cost)}\t{' '.join(ngram)}{tail}\n")
    orders = range(1, order + 1)
    text = ["\\data\\\n", *(f"ngram {length}={len(lines.get(length, []))}\n" for length in orders)]
    for length in orders:
        text += [f"\n\\{length}-grams:\n", *lines.get(length, [])]
    with atomic_write(path, ARPA_FILE) as file:
        file.write("".join([*text, "\n\\end\\\n"]).encode())


def _entries(model: Acceptor) -> Iterator[tuple[Ngram, float, float]]:
    """Each n-gram with its cost and back-off cost. A state's history is the shortest word string that reaches it."""
    states, arcs = model.automaton.states.tolist(), model.automaton.arcs.tolist()
    if any(backoff_state < 0 for _, _, backoff_state, _, _ in states[1:]):
        raise UsageError("only a back-off n-gram model can be written as ARPA")
    histories: dict[int, Ngram] = {model.start: (BEGIN,)} | {0: ()}
    yield (BEGIN,), math.inf, states[model.start][3] if model.start else 0.0
    queue = sorted(histories)
    for state in queue:
        first, stop, backoff_state, backoff_cost, final = states[state]
        if backoff_state < 0 or not math.isclose(final, backoff_cost + states[backoff_state][4], abs_tol=1e-5):
            yield (*histories[state], END), final, 0.0
        for label, target, cost in arcs[first:stop]:
            ngram = (*histories[state], model.words[label])
            yield ngram, cost, 0.0 if target in histories else states[target][3]
            if target not in histories:
                histories[target] = ngram
                queue.append(target)


def _log10(cost: float) -> str:
    return f"{max(-cost / LN_10, LOG_ZERO) + 0.0:.7g}"
