"""Finding what a language has: each part is a module in the language's folder, imported on first use."""

import functools
import importlib
import importlib.util
import pkgutil
from pathlib import Path
from typing import Any


def language_code(language: str) -> str:
    """The ISO 639 code that opens a tag such as "en-GB"."""
    return language.partition("-")[0]


@functools.cache
def language_part(language: str, part: str) -> Any:
    """The object named `PART` in the module `part` of the language's folder, or None if there is no such module."""
    code = language_code(language)
    folder = f"{__package__}.{code}"
    found = code.isalpha() and len(code) <= 3 and importlib.util.find_spec(folder)
    if not found or not importlib.util.find_spec(f"{folder}.{part}"):
        return None
    return getattr(importlib.import_module(f"{folder}.{part}"), part.upper())


@functools.cache
def languages_with(part: str) -> tuple[str, ...]:
    """The codes of the languages that have `part`."""
    folders = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.ispkg]
    return tuple(code for code in folders if language_part(code, part))
