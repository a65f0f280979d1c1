"""The work of `slufst decode`: from inputs to printed answers, in order, on one core or several."""

import itertools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from slufst._plumbing.batch import spread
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

type Item = str | Lattice | Posteriors | InputError
"""A file that a worker reads for itself, or one utterance already read."""

WHOLE_FILE_BYTES = MEGABYTE
FILES_A_JOB = 4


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

    def answers(self, item: Item) -> list[Answer]:
        return [self._answer(each) for each in (self.reader.read(item) if isinstance(item, str) else [item])]

    def _answer(self, lattice: Lattice | Posteriors | InputError) -> Answer:
        if isinstance(lattice, InputError):
            return self._failure(lattice.id, str(lattice))
        try:
            result = self.model.decode(lattice, **self.decoding)
        except (InputError, UsageError) as error:  # the options were checked, so the fault is the input's own
            return self._failure(lattice.id, f"{lattice.id}: {error}")
        if self.explain:
            return Answer(self._explained(result, lattice))
        return Answer(json.dumps(result.to_json()) + "\n" if self.as_json else self._described(result))

    def _described(self, result: Result, explanation: Sequence[str] = ()) -> str:
        return describe(result, self.decoding["nbest"] * self.decoding["values"] > 1, explanation) + "\n\n"

    def _explained(self, result: Result, lattice: Lattice | Posteriors) -> str:
        """The runner-up comes from a second search, so that explaining cannot change the answer."""
        from slufst.cli.explanation import explanation_json, explanation_lines, runner_up

        longer: dict[str, Any] = self.decoding | {"nbest": 3, "values": 2}
        second = runner_up(result, self.model.decode(lattice, **longer))
        if self.as_json:
            return json.dumps(result.to_json() | {"explanation": explanation_json(result, second)}) + "\n"
        return self._described(result, explanation_lines(result, second, self.model))

    def _failure(self, id: str | None, error: str) -> Answer:
        return Answer(failure_line(id, error) + "\n" if self.as_json else "", error)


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


def answer_all(answerer: Answerer, files: Sequence[str], texts: Sequence[str], jobs: int) -> bool:
    """Print an answer or an error for each of `texts` and each utterance of `files`. True if there was no error."""
    printer = _Printer()
    with spread(Task(answerer.answers), printer.print, jobs) as batch:
        for item in itertools.chain(typed_lattices(texts), _items(answerer.reader, files, jobs, batch.drain)):
            batch.put(item)
    if printer.failed and answerer.as_json:
        count = f"{printer.failed} of {printer.answered} inputs failed, first " if printer.answered > 1 else ""
        print_error(f"{count}{printer.first_error}")
    if not printer.answered:
        warn("the input holds no utterance")
    return not printer.failed


def _items(reader: Reader, files: Sequence[str], jobs: int, drain: Callable[[], None]) -> Iterator[Item]:
    """Yields paths when there are enough small files to keep the workers busy, and otherwise reads lattices here."""
    by_file = jobs > 1 and len(files) >= FILES_A_JOB * jobs
    for path in _tracked(files, "Decoding files", len(files) > 1):
        if path == "-":
            yield from reader.read_stdin(drain)
        elif is_recording(path) or (by_file and _is_small(Path(path))):
            yield path
        else:
            yield from _tracked(reader.read(path), "Decoding", len(files) == 1)


def _is_small(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size <= WHOLE_FILE_BYTES
    except OSError:  # reading it will say why
        return True


def _tracked(items: Iterable[Any], description: str, wanted: bool) -> Iterable[Any]:
    """Answers on a terminal show the progress themselves, and a bar would garble them."""
    return track(items, description) if wanted and not sys.stdout.isatty() else items
