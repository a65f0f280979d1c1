"""Corpus lines: JSON objects, one an utterance."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from slufst._plumbing.source import Source, at_line, check_text, composed, warn_unread
from slufst.corpus.formats.markup import parse_markup
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError
from slufst.result import Concept

OBJECT = (dict, Mapping)  # naming dict first spares the slow test for an abstract class

MAX_GROUP_DEPTH = 20
MAX_WARNINGS = 20  # of unknown fields, for one file
_READ_FIELDS = (
    "id", "text", "words", "alternatives", "confusion", "context", "expect", "now", "intent", "concepts", "audio",
)  # fmt: skip
_OWN_OUTPUT_FIELDS = ("intents", "confidence", "nbest", "matched", "unexplained", "explanation")
_MASSIVE_FIELDS = ("annot_utt", "utt", "locale", "partition", "scenario", "worker_id", "slot_method", "judgments")
LINE_FIELDS = frozenset(_READ_FIELDS + _OWN_OUTPUT_FIELDS + _MASSIVE_FIELDS)

_OPENING = re.compile(r'\{\s*("|\}|\'|\w+\s*:|$)|\[\s*(\{|\]\s*$|$)')
_OBJECT_LINE = re.compile(r'\n[ \t]*+\{?"\w+" ?: ?["{\[\d]')
_KNOWN_FIELDS = ("words", "text", "annot_utt", "concepts", "audio", "intent")
_OTHER_TOOLS_FIELDS = ("concept", "entities", "slots", "tags")
_UNINDENTED_CLOSING, _NOTHING = re.compile(rb"\n(?:[]}]|\{[^\n]*\}(?=\r?\n))"), re.compile(rb"\Zx")
_DECODER = json.JSONDecoder()
_VALUE_START = re.compile(r"[^\s,\ufeff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def is_json(head: str) -> bool:
    """By its opening, or by a later line that opens with a field, so that a stray first line is reported as such."""
    return bool(_OPENING.match(head) or _OBJECT_LINE.search(head))


def read_records(source: Source) -> Iterator[Utterance | None]:
    """The utterances of a JSON file, with None for each `{"id", "error"}` line."""
    reported: set[str] = set()
    for line, record in json_values(source):
        with at_line(line):
            if isinstance(record, InputError):
                raise record
            for item in record if isinstance(record, list) else [record]:
                if utterance := parse_record(item, Path(source.path).parent):
                    warn_of_unknown_fields(item, reported, source.path, line)
                yield utterance


def json_values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line: one a line, or else indented documents. A broken one is an `InputError`."""
    if (ending := _document_ending(source.head(), source.live)) is None:
        for line, text in source.lines():
            if text:
                yield from decode_json(text, line)
        return
    line = 1
    for block in source.blocks(ending):
        yield from decode_json(block.decode(errors="surrogateescape"), line)
        line += block.count(b"\n")


def parse_record(record: Any, folder: Path | None = None) -> Utterance | None:
    """The utterance of a corpus line, or None if it only reports an error. `audio` is relative to `folder`."""
    if not isinstance(record, OBJECT):
        raise InputError(f"expected an object with words and concepts, found {describe(record)}")
    if not any(record.get(field) is not None for field in _KNOWN_FIELDS):
        if "error" in record:
            return None
        raise InputError('a corpus line needs "words", "text", "audio" or "concepts"')
    words = record_words(record) or ()
    if record.get("concepts") is None and "annot_utt" in record:
        words, concepts = parse_markup(as_text(record["annot_utt"], "annot_utt"))
    elif "concepts" not in record and (field := next(filter(record.get, _OTHER_TOOLS_FIELDS), None)):
        raise InputError(f'"{field}" is not read: a corpus line lists its labels under "concepts"')
    else:
        concepts = _parse_concepts(as_list(record.get("concepts"), "concepts"), words)
    audio = as_text(record.get("audio"), "audio")
    return Utterance(
        as_text(record.get("id"), "id"),
        words,
        concepts,
        composed(as_text(record.get("intent"), "intent")) or None,
        parse_context(record.get("context")),
        str(folder / audio) if audio and folder else audio or None,
        parse_expect(record.get("expect")),
        parse_now(record.get("now")),
    )


def warn_of_unknown_fields(record: Mapping[str, Any], reported: set[str], path: str, line: int | None) -> None:
    """Name each field that is not read and is not yet in `reported`, with the field that was perhaps meant."""
    for field in () if record.keys() <= LINE_FIELDS else sorted(map(str, record.keys() - LINE_FIELDS - reported)):
        if len(reported) < MAX_WARNINGS:
            reported.add(field)
            meant = difflib.get_close_matches(field[:40].lower(), _READ_FIELDS, 1)
            warn_unread(
                f"the field {describe(field)} is not read" + "".join(f"; did you mean {name!r}?" for name in meant),
                path,
                line,
            )


def record_words(record: Mapping[str, Any]) -> tuple[str, ...] | None:
    """The tokens of a line's `words`, or else its `text`; None if it has neither."""
    words = record.get("words")
    if isinstance(words, list | tuple):
        return tuple([word.strip() if type(word) is str else as_text(word, "words") for word in words])
    field, text = ("text", record.get("text")) if words is None else ("words", words)
    return None if text is None else tuple(as_text(text, field).split())


def parse_context(items: Any) -> tuple[Concept, ...]:
    """What the system had just said, from a list of `Concept`s, corpus-line objects, (name, value) pairs or names."""
    if items is None:
        return ()
    if isinstance(items, str | Concept) or (isinstance(items, Mapping) and "concept" in items):
        items = [items]
    elif isinstance(items, Mapping):
        items = list(items.items())
    return tuple(map(_parse_context_item, as_list(items, "context")))


def parse_expect(names: Any) -> tuple[str, ...]:
    """The concepts that the system had just asked for, from a list or from a comma-separated string."""
    if names is None:
        return ()
    items = names.split(",") if isinstance(names, str) else as_list(names, "expect")
    return tuple(name for item in items if (name := composed(as_text(item, "expect"))))


def parse_now(time: Any) -> datetime | None:
    if time is None or isinstance(time, datetime):
        return time
    try:
        return datetime.fromisoformat(text) if (text := as_text(time, "now")) else None
    except ValueError:
        raise InputError(f'"now" is a time such as 2027-04-02 or 2027-04-02T09:30, not {describe(time)}') from None


def as_text(value: Any, field: str) -> str:
    """A string field, stripped. A number becomes its digits, and null is empty."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float):
        return json.dumps(value)
    if value is None:
        return ""
    raise InputError(f'"{field}" must hold text, not {describe(value)}')


def as_list(value: Any, field: str) -> list[Any]:
    if isinstance(value, (list, tuple, set, frozenset, Iterator)):
        return list(value)
    if value is None:
        return []
    raise InputError(f'"{field}" must be a list, not {describe(value)}')


def describe(value: Any) -> str:
    """A value, short enough for a message."""
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "an object"
    text = repr(value)
    return text if len(text) <= 40 else text[:37] + "..."


def _document_ending(head: str, live: bool) -> re.Pattern[bytes] | None:
    """What ends a value if the first runs over several lines; None if that is one line, whole or damaged."""
    first, _, rest = head.replace("\r", "\n").partition("\n")
    first, second = first.strip(), next(filter(str.strip, rest.split("\n")), "")
    if live and not second:  # nothing more has come yet, and a cut line must not wait for it
        runs_on = first in ("{", "[")
    elif first.startswith("["):
        runs_on = not first.endswith("]")
    else:
        is_open = first.endswith((",", "[", "{")) and first.count("{") > first.count("}") and len(first) < len(head)
        runs_on = first == "{" or (is_open and not second.startswith("{"))
    return None if not runs_on else _UNINDENTED_CLOSING if second[:1].isspace() else _NOTHING


def decode_json(text: str, line: int) -> Iterator[tuple[int, Any]]:
    """The values in `text`, which starts on `line`, up to the first broken one."""
    position = 0
    while opening := _VALUE_START.search(text, position):
        start = opening.start()
        line += text.count("\n", position, start)
        try:
            value, position = _DECODER.raw_decode(text, start)
            if _ESCAPED_SURROGATE.search(check_text(text[start:position])):
                check_text(json.dumps(value, ensure_ascii=False))
        except json.JSONDecodeError as error:
            line += text.count("\n", start, error.pos)
            yield line, InputError(f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}")
            return
        except RecursionError, ValueError:
            yield line, InputError("the JSON is nested too deeply, or holds an enormous number")
            return
        except InputError as error:
            value = error
        yield line, value
        line += text.count("\n", start, position)


def _parse_context_item(item: Any) -> Concept:
    if isinstance(item, Concept):
        return item
    if isinstance(item, str):
        item = {"concept": item}
    elif isinstance(item, list | tuple) and len(item) == 2:
        item = {"concept": item[0], "value": item[1]}
    name, mode = _name_and_mode(item)  # a span would index the system's words, which we do not have
    return Concept(name, as_text(item.get("value"), "value"), mode=mode)


def _name_and_mode(item: Any) -> tuple[str, str]:
    name = as_text(item.get("concept"), "concept") if isinstance(item, OBJECT) else ""
    if not name:
        example = '{"concept": "city", "value": "paris"}'
        raise InputError(f'a concept is an object such as {example}, with a name under "concept"')
    mode = as_text(item.get("mode"), "mode") or "+"
    if mode not in ("+", "-"):
        raise InputError(f'"mode" is "+" or "-", not {describe(mode)}')
    return composed(name), mode


def _parse_concepts(items: list[Any], words: tuple[str, ...], depth: int = 0) -> tuple[Concept, ...]:
    """The concepts of a line or a group, in spoken order if they all have spans."""
    if depth > MAX_GROUP_DEPTH:
        raise InputError(f"groups are nested more than {MAX_GROUP_DEPTH} deep")
    concepts = [_parse_concept(item, words, depth) for item in items]
    if all(concept.start is not None for concept in concepts):
        concepts.sort(key=lambda concept: concept.start or 0)
    return tuple(concepts)


def _parse_concept(item: Any, words: tuple[str, ...], depth: int) -> Concept:
    name, mode = _name_and_mode(item)
    start, end, value = _index(item.get("start")), _index(item.get("end")), item.get("value")
    children = _parse_concepts(as_list(item["children"], "children"), words, depth + 1) if "children" in item else ()
    if start is not None or end is not None:
        if not (type(start) is int and type(end) is int and 0 <= start < end <= len(words)):
            span = f"{describe(start)} to {describe(end)}"
            raise InputError(f"concept {name!r} spans {span}, but spans index the {len(words)} words, end excluded")
        value = " ".join(words[start:end]) if value is None and not children else value
    confidence, start_time, end_time = (_measure(item.get(key)) for key in ("confidence", "start_time", "end_time"))
    source = as_text(item.get("source"), "source") or None
    value = as_text(value, "value")
    return Concept(name, value, start, end, mode, confidence, None, start_time, end_time, children, source)


def _index(value: Any) -> Any:
    """A whole number as data frames and spreadsheets export it, 5.0 or "5", made an int."""
    if value is None or type(value) is int:
        return value
    if isinstance(value, str):
        return int(value) if value.isdecimal() and len(value) < 10 else value
    return int(value) if isinstance(value, float | np.integer) and value % 1 == 0 else value


def _measure(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e18 else None
