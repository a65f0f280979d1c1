"""The work of `slufst decode`: from inputs to printed answers, in order, on one core or several."""

import json
import os
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from slufst._plumbing.batch import Batch, spread
from slufst._plumbing.source import MEGABYTE
from slufst._plumbing.workers import Task
from slufst.cli.failures import failure_line
from slufst.cli.layout import describe
from slufst.cli.reader import Reader, is_recording
from slufst.cli.terminal import print_error, warn
from slufst.ctc.emissions import Posteriors
from slufst.errors import InputError, UsageError
from slufst.lattice.formats.text import typed_lattices
from slufst.lattice.lattice import Lattice
from slufst.model import Model
from slufst.progress import track
from slufst.result import Result

type Input = Lattice | Posteriors | InputError
type Item = str | Input
"""A file that a worker reads for itself, or one utterance already read."""

WHOLE_FILE_BYTES = MEGABYTE
FILES_A_JOB = 4
CHUNK_ITEMS, CHUNK_ARCS = 64, 100_000
CHUNK_SECONDS = 0.2  # about the longest that a finished answer waits, and so the most that Ctrl-C loses
WORKER_CHUNK_ARCS = 500  # many sentences or one lattice, so that even a few lattices are shared out

_encode = json.JSONEncoder(check_circular=False).encode


class Answer(NamedTuple):
    """What to print for one utterance, and why it failed if it did."""

    text: str
    error: str | None = None


@dataclass(frozen=True, eq=False)
class Answerer:
    """Reads, decodes and formats. `decoding` holds the options of `Model.decode`."""

    model: Model
    decoding: dict[str, Any]
    reader: Reader
    as_json: bool
    explain: bool = False

    def answers(self, items: list[Item]) -> list[Answer]:
        inputs = [each for item in items for each in (self.reader.read(item) if isinstance(item, str) else [item])]
        results = [self._decoded(each) for each in inputs]
        return list(map(self._answer, results, inputs))

    def _decoded(self, lattice: Input) -> Result | InputError:
        if isinstance(lattice, InputError):
            return lattice
        try:
            return self.model.decode(lattice, **self.decoding)
        except (InputError, UsageError) as error:  # the options were checked, so the fault is the input's own
            return InputError(f"{lattice.id}: {error}", id=lattice.id)

    def _answer(self, result: Result | InputError, lattice: Input) -> Answer:
        if isinstance(result, InputError):
            return Answer(failure_line(result.id, result) + "\n" if self.as_json else "", str(result))
        if self.explain and not isinstance(lattice, InputError):
            return Answer(self._explained(result, lattice))
        return Answer(_encode(result.to_json()) + "\n" if self.as_json else self._described(result))

    def _described(self, result: Result, explanation: Sequence[str] = ()) -> str:
        return describe(result, self.decoding["nbest"] * self.decoding["values"] > 1, explanation) + "\n\n"

    def _explained(self, result: Result, lattice: Lattice | Posteriors) -> str:
        """The runner-up comes from a second search, so that explaining cannot change the answer."""
        from slufst.cli.explanation import explanation_json, explanation_lines, runner_up

        longer: dict[str, Any] = self.decoding | {"nbest": 3, "values": 2}
        second = runner_up(result, self.model.decode(lattice, **longer))
        if self.as_json:
            return _encode(result.to_json() | {"explanation": explanation_json(result, second)}) + "\n"
        return self._described(result, explanation_lines(result, second, self.model))


class _Printer:
    def __init__(self) -> None:
        self.answered = self.failed = 0
        self.first_error: str | None = None

    def print(self, answers: list[Answer]) -> None:
        for text, error in answers:
            self.answered += 1
            if error is not None:
                self.failed += 1
                self.first_error = self.first_error or error
            if text:
                sys.stdout.write(text)
            else:
                sys.stdout.flush()
                print_error(str(error))
        sys.stdout.flush()


class _Chunks:
    """Gathers items, since reading, decoding and formatting many in turn keeps each one's code in the CPU's cache."""

    def __init__(self, batch: Batch, most_arcs: int) -> None:
        self._batch, self._most_arcs = batch, most_arcs
        self._items: list[Item] = []
        self._arcs, self._size = 0, 1

    def put(self, item: Item) -> None:
        self._items.append(item)
        self._arcs += item.num_arcs if isinstance(item, Lattice) else self._most_arcs
        if self._arcs >= self._most_arcs or len(self._items) >= self._size:
            self.send()

    def send(self) -> None:
        items, self._items, self._arcs = self._items, [], 0
        if items:
            began = time.perf_counter()
            self._batch.put(items)
            fitting = len(items) * CHUNK_SECONDS / max(time.perf_counter() - began, 1e-6)
            self._size = max(1, min(int(fitting), 2 * self._size, CHUNK_ITEMS))

    def drain(self) -> None:
        self.send()
        self._batch.drain()


def answer_all(answerer: Answerer, files: Sequence[str], texts: Sequence[str], jobs: int) -> bool:
    """Print an answer or an error for each of `texts` and each utterance of `files`. True if there was no error."""
    printer = _Printer()
    with spread(Task(answerer.answers), printer.print, jobs) as batch:
        chunks = _Chunks(batch, CHUNK_ARCS if jobs == 1 else WORKER_CHUNK_ARCS)
        for lattice in typed_lattices(texts):
            chunks.put(lattice)
        _put_files(chunks, answerer.reader, files, jobs)
        chunks.send()
    if printer.failed and answerer.as_json:
        count = f"{printer.failed} of {printer.answered} inputs failed, first " if printer.answered > 1 else ""
        print_error(f"{count}{printer.first_error}")
    if not printer.answered:
        warn("the input holds no utterance")
    return not printer.failed


def _put_files(chunks: _Chunks, reader: Reader, files: Sequence[str], jobs: int) -> None:
    """Workers get paths when there are enough small files to keep them busy. Other files are read here."""
    by_file = jobs > 1 and len(files) >= FILES_A_JOB * jobs
    item: Item
    for path in _tracked(files, "Decoding files", len(files) > 1):
        if path == "-":
            for item in reader.read_stdin(chunks.drain):
                chunks.put(item)
        elif not os.path.isfile(path):  # noqa: PTH113 (a Path is slow)
            chunks.send()  # a named pipe may keep us waiting
            for item in [path] if is_recording(path) else reader.read(path):
                chunks.put(item)
                chunks.send()
        elif is_recording(path) or (by_file and _is_small(path)):
            chunks.put(path)
        else:
            for item in _tracked(reader.read(path), "Decoding", len(files) == 1):
                chunks.put(item)


def _is_small(path: str) -> bool:
    try:
        return Path(path).stat().st_size <= WHOLE_FILE_BYTES
    except OSError:  # reading it will say why
        return True


def _tracked(items: Iterable[Any], description: str, wanted: bool) -> Iterable[Any]:
    """Answers on a terminal show the progress themselves, and a bar would garble them."""
    return track(items, description) if wanted and not sys.stdout.isatty() else items
