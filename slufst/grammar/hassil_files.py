"""Reading hassil's YAML and JSON files: checking their shape, merging them, and finding where a template stands."""

import copy
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from slufst._plumbing.files import read_text
from slufst.errors import GrammarError, require
from slufst.languages.registry import language_code

EXTRA = "home"
SUFFIXES = (".yaml", ".yml", ".json")
_SECTIONS = ("intents", "lists", "expansion_rules", "skip_words")
_KIND_NAMES: dict[type, str] = {dict: "a mapping", list: "a list", str: "a text"}
_SOUGHT_LENGTH = 60  # of a template, since YAML may fold the rest onto another line


class TemplateFile(NamedTuple):
    """`text` is empty for templates that were given as a mapping."""

    path: Path
    text: str
    fields: Mapping[str, Any]


def holds_templates(grammar: object) -> bool:
    """Whether an item of `grammars` is a file of hassil's, or the mapping that one holds."""
    if isinstance(grammar, Mapping):
        return isinstance(grammar.get("intents"), Mapping)
    return Path(str(grammar)).suffix.lower() in SUFFIXES


class Templates:
    """Several files as one, merged as hassil merges them."""

    def __init__(self, grammars: Iterable[Any]) -> None:
        self.files = [_read(grammar) for grammar in grammars]
        self.fields: dict[str, Any] = {}
        self._cursors = [0] * len(self.files)
        for file in self.files:
            self._check(file)
            try:
                sections = {key: file.fields[key] for key in ("language", *_SECTIONS) if file.fields.get(key)}
                require("hassil.util", EXTRA).merge_dict(self.fields, copy.deepcopy(sections))
            except AssertionError as error:
                raise GrammarError(f"does not fit the files before it. {error}", file.path) from None

    def place(self, text: object) -> tuple[Path, int]:
        """The file and line of a template or a name. If it occurs again, each call finds the next occurrence."""
        head = str(text)[:_SOUGHT_LENGTH]
        spellings = dict.fromkeys([head, json.dumps(head)[1:-1], head.replace("'", "''")])
        for from_start in (False, True):
            for number, file in enumerate(self.files):
                for spelling in spellings:
                    if (found := file.text.find(spelling, 0 if from_start else self._cursors[number])) >= 0:
                        self._cursors[number] = found + 1
                        return file.path, file.text.count("\n", 0, found) + 1
        return self.files[0].path, 1

    def error(self, cause: str, text: object) -> GrammarError:
        return GrammarError(cause, *self.place(text))

    def expect(self, value: Any, kind: type, what: str, near: object) -> Any:
        """`value` if it is of `kind`; an empty one if it is missing. `near` is a text by which to find its line."""
        if value is None or isinstance(value, kind):
            return kind() if value is None else value
        hint = "; put it in quotes" if kind is str and not isinstance(value, dict) else ""
        raise self.error(f"{what} must be {_KIND_NAMES[kind]}, but it is {repr(value)[:60]}{hint}", near)

    def _check(self, file: TemplateFile) -> None:
        language, earlier = file.fields.get("language"), self.fields.get("language")
        if language is not None and not isinstance(language, str):
            raise GrammarError('the language is a code in quotes, such as "no"', file.path, 1)
        if language and earlier and language_code(language) != language_code(earlier):
            cause = f"it is in {language!r} but an earlier file is in {earlier!r}; a model has one language"
            raise GrammarError(cause, file.path, 1)
        for section in _SECTIONS:
            self.expect(file.fields.get(section), list if section == "skip_words" else dict, section, section)


def _read(grammar: Any) -> TemplateFile:
    if isinstance(grammar, Mapping):
        return TemplateFile(Path("templates"), "", grammar)
    path = Path(grammar)
    text = read_text(path)
    try:
        fields = _parse_json(text, path) if path.suffix.lower() == ".json" else _parse_yaml(text, path)
    except RecursionError:
        raise GrammarError("is nested too deeply", path) from None
    if not isinstance(fields, dict) or not any(key in fields for key in (*_SECTIONS, "responses")):
        raise GrammarError(f"holds no hassil templates: it has none of {', '.join(_SECTIONS)}", path, 1)
    return TemplateFile(path, text, fields)


def _parse_json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise GrammarError(f"not valid JSON: {error.msg}", path, error.lineno) from None


def _parse_yaml(text: str, path: Path) -> Any:
    yaml = require("yaml", EXTRA)
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = re.sub(r"\s+", " ", str(getattr(error, "problem", None) or error))
        hint = "; a template that opens with a bracket goes in quotes" * isinstance(error, yaml.parser.ParserError)
        raise GrammarError(f"not valid YAML: {cause}{hint}", path, mark and mark.line + 1) from None
