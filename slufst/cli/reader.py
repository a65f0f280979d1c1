"""From the inputs of `slufst decode` to lattices: files, standard input, and recordings."""

import select
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from slufst._plumbing.source import MEGABYTE, Source, file_id
from slufst.audio import AUDIO_SUFFIXES
from slufst.cli.terminal import warn
from slufst.ctc.array_files import InputReader
from slufst.ctc.emissions import Posteriors
from slufst.errors import InputError, SlufstError, UsageError
from slufst.lattice.formats.common import Lattices
from slufst.lattice.lattice import Lattice
from slufst.lattice.reading import scan_source

if TYPE_CHECKING:
    from slufst.model import Model
    from slufst.recogniser import CtcRecogniser, Recogniser

WORDS_NAMED = 5


def is_recording(path: str) -> bool:
    return path.lower().endswith(AUDIO_SUFFIXES)


@dataclass(frozen=True)
class Reader:
    """Gives each utterance's lattice or posteriors, or in its place the reason why it cannot be read.

    Recordings go to the CTC model `asr`, or else to Sphinx, which listens for the words of `model`.
    """

    inputs: InputReader
    asr: str | None = None
    model: Model | None = None
    acoustic_model: str | None = None
    dictionary: str | None = None
    _of_thread: threading.local = field(default_factory=threading.local)

    @classmethod
    def of(cls, reading: dict[str, Any], *sphinx: Any) -> Reader:
        """From the options that `options.reading` and `options.posteriors` gather, and the fields after `asr`."""
        return cls(InputReader(**{name: reading[name] for name in reading.keys() - {"asr"}}), reading["asr"], *sphinx)

    def scan(self, inputs: Sequence[str]) -> Iterator[Lattice | Posteriors | InputError]:
        files = self.inputs.files(inputs)
        if self.asr and any(map(is_recording, files)):
            self.prepare_recogniser()
        for path in files:
            yield from self.read(path)

    def read(self, path: str) -> Iterator[Lattice | Posteriors | InputError]:
        if not is_recording(path):
            yield from self.inputs.scan_file(path)
        elif isinstance(recogniser := self._recogniser(), SlufstError):
            yield InputError(str(recogniser), path, id=file_id(path))
        else:
            try:
                yield recogniser.recognise(path)
            except InputError as error:
                yield InputError(error.cause, path, id=file_id(path))

    def read_stdin(self, before_waiting: Callable[[], None]) -> Lattices:
        """Calls `before_waiting` before each blocking read, since the writer may be waiting for our answers."""
        try:
            source = Source(_stdin_pieces(before_waiting), "stdin", live=True)
        except InputError as error:
            return iter([InputError(error.cause, "stdin", id="stdin")])
        return scan_source(source, self.inputs.settings)

    def prepare_recogniser(self) -> None:
        """Fail at once if the model of `asr` cannot be loaded, and warn of words that Sphinx's dictionary lacks."""
        recogniser = self._recogniser()
        if self.asr and isinstance(recogniser, SlufstError):
            raise recogniser
        if words := getattr(recogniser, "missing_words", ()):
            examples = ", ".join(words[:WORDS_NAMED]) + ("..." if len(words) > WORDS_NAMED else "")
            warn(f"the dictionary lacks {len(words)} of the model's words, which cannot be heard: {examples}")

    def _recogniser(self) -> Recogniser | CtcRecogniser | SlufstError:
        """This thread's recogniser, or why there can be none."""
        from slufst.recogniser import CtcRecogniser, Recogniser

        if not hasattr(self._of_thread, "recogniser"):
            try:
                if self.asr:
                    self._of_thread.recogniser = CtcRecogniser(self.asr)
                elif self.model:
                    self._of_thread.recogniser = Recogniser(self.model, self.acoustic_model, self.dictionary)
                else:
                    raise UsageError("this is a recording: name a CTC model to hear it with --asr")
            except SlufstError as error:
                self._of_thread.recogniser = error
        recogniser: Recogniser | CtcRecogniser | SlufstError = self._of_thread.recogniser
        return recogniser


def _stdin_pieces(before_waiting: Callable[[], None]) -> Iterator[bytes]:
    while True:
        if not _stdin_is_ready():
            before_waiting()
        if not (piece := sys.stdin.buffer.read1(MEGABYTE)):  # type: ignore[union-attr]
            return
        yield piece


def _stdin_is_ready() -> bool:
    try:
        return bool(select.select([sys.stdin], [], [], 0)[0])
    except OSError, ValueError:  # Windows cannot tell
        return False
