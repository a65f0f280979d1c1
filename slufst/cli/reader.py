"""From the inputs of `slufst decode` to lattices: files, standard input, and recordings."""

import select
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from slufst._plumbing.source import MEGABYTE, Source, file_id
from slufst.audio import AUDIO_SUFFIXES
from slufst.cli.terminal import warn
from slufst.errors import InputError, SlufstError
from slufst.lattice.formats.common import Lattices, Settings
from slufst.lattice.reading import scan_file, scan_source
from slufst.model import Model

if TYPE_CHECKING:
    from slufst.recogniser import Recogniser

WORDS_NAMED = 5


def is_recording(path: str) -> bool:
    return path.lower().endswith(AUDIO_SUFFIXES)


@dataclass(frozen=True)
class Reader:
    """Gives each utterance's lattice, or in its place the reason why it cannot be read."""

    model: Model
    settings: Settings
    acoustic_model: str | None = None
    dictionary: str | None = None
    _of_thread: threading.local = field(default_factory=threading.local)

    def read(self, path: str) -> Lattices:
        if not is_recording(path):
            yield from scan_file(path, self.settings)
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
        return scan_source(source, self.settings)

    def warn_of_unheard_words(self) -> None:
        recogniser = self._recogniser()
        if not isinstance(recogniser, SlufstError) and (words := recogniser.missing_words):
            examples = ", ".join(words[:WORDS_NAMED]) + ("..." if len(words) > WORDS_NAMED else "")
            warn(f"the dictionary lacks {len(words)} of the model's words, which cannot be heard: {examples}")

    def _recogniser(self) -> Recogniser | SlufstError:
        """This thread's recogniser, or why there can be none."""
        from slufst.recogniser import Recogniser

        if not hasattr(self._of_thread, "recogniser"):
            try:
                self._of_thread.recogniser = Recogniser(self.model, self.acoustic_model, self.dictionary)
            except SlufstError as error:
                self._of_thread.recogniser = error
        recogniser: Recogniser | SlufstError = self._of_thread.recogniser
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
