"""Every error that slufst raises on purpose. Each message is one line: where, what, and what helps."""

import importlib
from os import PathLike
from typing import Any


class SlufstError(Exception):
    """Base of all slufst errors."""


class InputError(SlufstError):
    """A file, or one utterance in it, cannot be read."""

    def __init__(
        self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None, id: str | None = None
    ) -> None:
        super().__init__(cause, path, line, id)
        self.cause, self.path, self.line, self.id = cause, path, line, id

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class GrammarError(InputError):
    """A grammar or lexicon is wrong."""


class GrammarWarning(UserWarning):
    """A rule of a grammar can never fire."""


class ModelError(InputError):
    """A model file is missing, damaged or too new."""


class UsageError(SlufstError, ValueError):
    """An argument makes no sense."""


class MissingDependencyError(SlufstError, ImportError):
    """An optional package is needed and not installed."""


def require(module: str, extra: str | None = None) -> Any:
    """Import an optional module, or say how to get it: through `extra`, else from conda-forge."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        command = f"pip install '.[{extra}]' in slufst's folder" if extra else f"conda install -c conda-forge {package}"
        raise MissingDependencyError(f"this needs {package}, which is not installed: run {command}") from error
