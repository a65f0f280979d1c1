"""Corpus lines: JSON objects, one an utterance."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from slufst.corpus.formats.markup import parse_markup
from slufst.corpus.source import Source, at_line, check_bytes, check_text
from slufst.corpus.utterance import Concept, Utterance
from slufst.errors import InputError

_OPENING = re.compile(r'\{\s*("|\}|\'|\w+\s*:|$)|\[\s*(\{|\]\s*$|$)')
_KNOWN_FIELDS = ("words", "text", "annot_utt", "concepts", "audio", "intent")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_LINE_OVERHEAD = 50  # what Python needs to hold a line, in bytes
_DECODER = json.JSONDecoder()
_VALUE_START = re.compile(r"[^\s,\ufeff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def is_json(head: str) -> bool:
    return _OPENING.match(head) is not None


def read_records(source: Source) -> Iterator[Utterance | None]:
    """The utterances of a JSON file, with None for each `{"id", "error"}` line."""
    for line, record in json_values(source):
        with at_line(line):
            if isinstance(record, InputError):
                raise record
            for item in record if isinstance(record, list) else [record]:
                yield parse_record(item, Path(source.path).parent)


def json_values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line: one a line, or else indented documents. A broken one is an `InputError`."""
    indented = _is_indented(source.head())
    held: list[str] = []
    depth = size = 0
    for line, text in source.lines():
        if not (text or held):
            continue
        held.append(text)
        if indented:
            bare = _STRING.sub("", text)
            depth += bare.count("{") + bare.count("[") - bare.count("}") - bare.count("]")
            size = check_bytes(size + len(text) + _LINE_OVERHEAD)
        if depth <= 0:
            yield from _decode("\n".join(held), line + 1 - len(held))
            held, depth, size = [], 0, 0
    if held:
        yield from _decode("\n".join(held), line + 1 - len(held))


def parse_record(record: Any, folder: Path | None = None) -> Utterance | None:
    """The utterance of a corpus line, or None if it only reports an error. `audio` is relative to `folder`."""
    if not isinstance(record, Mapping):
        raise InputError(f"expected an object with words and concepts, found {describe(record)}")
    if not any(record.get(field) is not None for field in _KNOWN_FIELDS):
        if "error" in record:
            return None
        raise InputError('a corpus line needs "words", "text", "audio" or "concepts"')
    words = record_words(record) or ()
    if record.get("concepts") is None and "annot_utt" in record:
        words, concepts = parse_markup(as_text(record["annot_utt"], "annot_utt"))
    else:
        concepts = tuple(_parse_concept(item, words) for item in as_list(record.get("concepts"), "concepts"))
    if all(concept.start is not None for concept in concepts):
        concepts = tuple(sorted(concepts, key=lambda concept: concept.start or 0))
    audio = as_text(record.get("audio"), "audio")
    return Utterance(
        as_text(record.get("id"), "id"),
        words,
        concepts,
        as_text(record.get("intent"), "intent") or None,
        parse_context(record.get("context")),
        str(folder / audio) if audio and folder else audio or None,
    )


def record_words(record: Mapping[str, Any]) -> tuple[str, ...] | None:
    """The tokens of a line's `words`, or else its `text`; None if it has neither."""
    words = record.get("words")
    if isinstance(words, list | tuple):
        return tuple([as_text(word, "words") for word in words])
    for field in ("words", "text"):
        if record.get(field) is not None:
            return tuple(as_text(record[field], field).split())
    return None


def parse_context(items: Any) -> tuple[Concept, ...]:
    """What the system had just said, from a list of `Concept`s, corpus-line objects, (name, value) pairs or names."""
    if isinstance(items, str | Concept) or (isinstance(items, Mapping) and "concept" in items):
        items = [items]
    elif isinstance(items, Mapping):
        items = list(items.items())
    return tuple(_parse_context_item(item) for item in as_list(items, "context"))


def as_text(value: Any, field: str) -> str:
    """A string field, stripped. A number is spelt out, and null is empty."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float):
        return json.dumps(value)
    if value is None:
        return ""
    raise InputError(f'"{field}" must hold text, not {describe(value)}')


def as_list(value: Any, field: str) -> list[Any]:
    if isinstance(value, list | tuple | set | frozenset | Iterator):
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


def _is_indented(head: str) -> bool:
    """Whether the first value runs over several lines, as opposed to being one line, whole or damaged."""
    first, second, *_ = [*filter(None, map(str.strip, head.splitlines())), "", ""]
    if first.startswith("["):
        return True
    return first == "{" or (first.endswith((",", "[", "{")) and not first.endswith("},") and not second.startswith("{"))


def _decode(text: str, line: int) -> Iterator[tuple[int, Any]]:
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
        except (RecursionError, ValueError):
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
    elif isinstance(item, Mapping):
        item = {**item, "start": None, "end": None}  # a span would index the system's words, which we do not have
    return _parse_concept(item, ())


def _parse_concept(item: Any, words: tuple[str, ...]) -> Concept:
    name = as_text(item.get("concept"), "concept") if isinstance(item, Mapping) else ""
    if not name:
        raise InputError(
            f'a concept is an object such as {{"concept": "city", "value": "paris"}}, not {describe(item)}'
        )
    start, end, value = item.get("start"), item.get("end"), item.get("value")
    if start is not None or end is not None:
        if not (type(start) is int and type(end) is int and 0 <= start < end <= len(words)):
            span = f"{describe(start)} to {describe(end)}"
            raise InputError(f"concept {name!r} spans {span}, but spans index the {len(words)} words, end excluded")
        value = " ".join(words[start:end]) if value is None else value
    mode = as_text(item.get("mode"), "mode") or "+"
    if mode not in ("+", "-"):
        raise InputError(f'"mode" is "+" or "-", not {describe(mode)}')
    confidence, start_time, end_time = (_measure(item.get(key)) for key in ("confidence", "start_time", "end_time"))
    return Concept(name, as_text(value, "value"), start, end, mode, confidence, None, start_time, end_time)


def _measure(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e18 else None
