"""Language tags, and finding what a language has: each part is a module in its folder, imported on first use."""

import functools
import importlib
import importlib.util
import pkgutil
import re
from pathlib import Path
from typing import Any

from slufst.errors import UsageError

FORMAT_1_MARK = "-x-v1"  # ends the tag of a model that must normalise words as format 1 did

_LOCALE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?(?:[-_.@][\w.-]+)?", re.I | re.A)


def language_tag(locale: str) -> str:
    """The usual spelling of a language with its script and region: "en-GB" for "en_gb.UTF-8"."""
    if not (found := _LOCALE.fullmatch(str(locale))):
        raise UsageError(f"the language is a code such as 'en', 'fr' or 'en-GB', not {locale!r}")
    code, script, region = found.groups("")
    return "-".join(filter(None, (code.lower(), script.title(), region.upper())))


def language_code(language: str) -> str:
    """The ISO 639 code that opens a tag such as "en-GB"."""
    return language.partition("-")[0]


def language_region(language: str) -> str:
    """The region of a tag such as "en-GB", or "" if it has none."""
    return next((part for part in language.split("-")[1:] if part.isupper() or part.isdigit()), "")


def is_format_1(language: str) -> bool:
    """Whether words are normalised as in format 1, which they also are with no language ("")."""
    return not language or language.endswith(FORMAT_1_MARK)


@functools.cache
def language_part(language: str, part: str) -> Any:
    """The object named `PART` in the module `part` of the language's folder, else what CLDR gives, else None."""
    if (own := _own_part(language_code(language), part)) is not None or is_format_1(language):
        return own
    cldr = f"{__package__}.cldr"
    return importlib.import_module(cldr).cldr_part(language, part) if _is_from_cldr(language, cldr) else None


@functools.cache
def languages_with(part: str) -> tuple[str, ...]:
    """The codes of the languages whose folder has `part`."""
    folders = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.ispkg]
    return tuple(code for code in folders if _own_part(code, part))


def _is_from_cldr(language: str, module: str) -> bool:
    """A language that spells its own numerals takes nothing from CLDR, and never pays for importing it."""
    return _own_part(language_code(language), "numerals") is None and importlib.util.find_spec(module) is not None


def _own_part(code: str, part: str) -> Any:
    folder = f"{__package__}.{code}"
    found = code.isalpha() and len(code) <= 3 and importlib.util.find_spec(folder)
    if not found or not importlib.util.find_spec(f"{folder}.{part}"):
        return None
    return getattr(importlib.import_module(f"{folder}.{part}"), part.upper())
