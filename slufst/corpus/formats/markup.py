"""Sentences with inline markup: `[paris](city)`, `[time : five am]` or `<city> paris >`."""

import contextlib
import re
from collections.abc import Iterator

from slufst._plumbing.source import Source, at_line, check_text, composed
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError
from slufst.result import Concept

_NAME = r"[-+]?[^\W\d][\w\u0300-\u036f.#/-]{0,99}+"
_MARKS = r"(?:s|unk|UNK|sil|eps|noise|hes)>"
_STYLES = (
    re.compile(rf"\[(?P<words>[^][]*+)\] ?\(\s*+(?P<name>{_NAME})\s*+(?:[:=](?P<value>[^()]*+))?\)"),
    re.compile(rf"\[\s*+(?P<name>{_NAME})\s*+:(?P<words>[^][]*+)\]"),
    re.compile(
        rf"<(?!{_MARKS})(?P<name>{_NAME})>(?P<words>(?:[^<>]++|<{_MARKS})*+)(?:>|</(?P=name)>)",
    ),
)
_LEFTOVER = re.compile(rf"\]\(|\]\{{|\[\s*+{_NAME}\s*+:|(?<!\S)>(?!\S)|\[[^][]*+$|^[^][]*+\]\s*\(")
_UNCLOSED = re.compile(rf"<(?!{_MARKS})/?{_NAME}>")
_HEADING = re.compile(r"#+\s*intent\s*:\s*(\S+)$")
_RASA_SECTION = re.compile(r"nlu:$|(#+|-)\s*(synonym|regex|lookup)\s*:|- intent:")


def read_markup(source: Source) -> Iterator[Utterance]:
    """One utterance a line. A heading such as `## intent: book` gives the intent of the lines below it."""
    intent, marked, seen = None, False, False
    for line, text in source.lines():
        if not text:
            continue
        with at_line(line):
            if heading := _HEADING.match(check_text(text)):
                intent = composed(heading[1])
            elif _RASA_SECTION.match(text):
                raise InputError(f"{text[:40]!r} is no sentence; keep only those, and headings such as ## intent: book")
            elif not text.startswith("# "):
                words, concepts = parse_markup(text.removeprefix("- "))
                marked, seen = marked or bool(concepts or intent), True
                yield Utterance("", words, concepts, intent)
    if seen and not marked:
        raise InputError(
            "no concept is marked: a corpus is JSON Lines, text such as [paris](city), "
            "CoNLL columns, unquoted and separated by tabs or spaces, a table with a header, or transcripts with ids"
        )


def parse_markup(text: str) -> tuple[tuple[str, ...], tuple[Concept, ...]]:
    """The words and concepts of one sentence. `[nyc](city: new york)` gives a value, and `(-city)` negates."""
    words: list[str] = []
    concepts, position = [], 0
    for match in _matches(text):
        words += _plain(text[position : match.start()], match.re)
        position, inside = match.end(), match["words"].split()
        if not inside:
            raise InputError(f"concept {match['name']!r} holds no words")
        if match["name"] != "null":  # MEDIA's label for the words between concepts
            value = (match.groupdict().get("value") or " ".join(inside)).strip()
            mode = "-" if match["name"].startswith("-") else "+"
            concepts.append(
                Concept(composed(match["name"].lstrip("+-")), value, len(words), len(words) + len(inside), mode)
            )
        words += inside
    words += _plain(text[position:], match.re if position else None)
    return tuple(words), tuple(concepts)


def is_marked(text: str) -> bool:
    """Whether `text` marks a concept or has the heading of an intent."""
    return any(style.search(text) for style in _STYLES) or any(map(_HEADING.match, text.splitlines()))


def words_and_concepts(text: str) -> tuple[tuple[str, ...], tuple[Concept, ...]]:
    """Like `parse_markup`, but a text in which nothing is marked is only split, whatever brackets it holds."""
    return parse_markup(text) if ("[" in text or ">" in text) and _matches(text) else (tuple(text.split()), ())


def unmarked_words(text: str) -> list[str] | None:
    """The words of a line of a markup corpus, or None for its headings. Any other text is only split."""
    if _HEADING.match(text):
        return None
    if ("[" in text or ">" in text) and _matches(text):
        with contextlib.suppress(InputError):
            return list(parse_markup(text.removeprefix("- "))[0])
    return text.split()


def _matches(text: str) -> list[re.Match[str]]:
    found = sorted((match for style in _STYLES for match in style.finditer(text)), key=re.Match.start)
    apart: list[re.Match[str]] = []
    for match in found:
        if not apart or match.start() >= apart[-1].end():
            apart.append(match)
    return apart


def _plain(text: str, style: re.Pattern[str] | None) -> list[str]:
    """The words between concepts, which must hold no half-typed markup."""
    if broken := _LEFTOVER.search(text) or (style is _STYLES[2] and _UNCLOSED.search(text)):
        raise InputError(f"unfinished markup near {text[max(broken.start() - 15, 0) : broken.start() + 25].strip()!r}")
    return text.split()
