"""What the readers share."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from slufst._plumbing.source import Source
from slufst.errors import InputError, UsageError
from slufst.lattice.formats.names import FORMATS
from slufst.lattice.lattice import Lattice
from slufst.lattice.symbol_tables import SymbolSource, SymbolTable, load_symbols, symbols_beside

type Lattices = Iterator[Lattice | InputError]
type FstText = str | Iterable[str]


@dataclass
class Settings:
    """What the user said about reading one file, which is at `path` unless it is a pipe."""

    path: str | None = None
    given_symbols: SymbolTable | None = None
    acoustic_scale: float | None = None
    fst_text: frozenset[str] = frozenset()
    format: str | None = None

    @classmethod
    def checked(
        cls, symbols: SymbolSource | None = None, acoustic_scale: float | None = None, fst_text: FstText = (),
        format: str | None = None,
    ) -> Settings:  # fmt: skip
        """The settings for the options of `scan_lattices`."""
        if acoustic_scale is not None and not 0 <= acoustic_scale < math.inf:
            raise UsageError(f"the acoustic scale must be a number of 0 or more, not {acoustic_scale}")
        told = frozenset([fst_text] if isinstance(fst_text, str) else fst_text)
        if len(told - {"words"}) > 1 or told - {"acceptor", "transducer", "words"}:
            raise UsageError(f"FST text is an acceptor or a transducer, perhaps of words; got {sorted(told)}")
        if format is not None and format not in FORMATS:
            raise UsageError(f"the format is one of {', '.join(FORMATS)}, not {format!r}")
        return cls(None, None if symbols is None else load_symbols(symbols), acoustic_scale, told, format)

    @functools.cached_property
    def symbols(self) -> SymbolTable:
        return self.given_symbols or (symbols_beside(self.path) if self.path else SymbolTable(None))

    def scale(self, usual: float = 1.0) -> float:
        return usual if self.acoustic_scale is None else self.acoustic_scale


type Reader = Callable[[Source, Settings], Lattices]


def attempt(id: str, line: int | None, build: Callable[..., Lattice], *arguments: Any) -> Lattice | InputError:
    """The lattice that `build` makes, or its error, placed at `line` and `id`, so that the next one is still read."""
    try:
        return build(*arguments)
    except InputError as error:
        return located(error, id, line)


def located(error: InputError, id: str, line: int | None) -> InputError:
    """`error` with the utterance and line that it concerns."""
    if error.path is not None:  # an error in another file, the symbol table
        return InputError(error.cause, error.path, error.line, id or None)
    return InputError(f"{id}: {error.cause}" if id else error.cause, None, error.line or line, id or None)


def number(text: Any, what: str = "a score") -> float:
    """A number, which may be infinite but not NaN."""
    try:
        value = float(text)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"expected {what}, found {str(text)[:40]!r}") from None
    if math.isnan(value):
        raise InputError(f"expected {what}, found NaN")
    return value
