"""Transcripts with an id on each line: first in Kaldi's `text`, and last, in brackets, in sclite's `.trn`."""

import re
from collections.abc import Iterator, Sequence

from slufst._plumbing.source import Source, check_text
from slufst.corpus.formats.markup import words_and_concepts
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError

_LINES = {
    "kaldi-text": re.compile(r"(?P<id>\S++)\s*+(?P<text>.*)"),
    "trn": re.compile(r"(?P<text>.*?)(?<!\S)\((?P<id>[^\s()]++)(?: -?\d++)?\)"),  # Sphinx adds a score
}
_NAMES = {"kaldi-text": re.compile(r"(^|[/\\.])text(\.gz)?$"), "trn": re.compile(r"\.trn(\.gz)?$", re.IGNORECASE)}
# Never a word: figures with an underscore, a usual stem of ids with a number, LibriSpeech's ids, or a hash.
_PLAINLY_AN_ID = re.compile(
    r"(?=\S*\d)\S*[^\W_]_[^\W_]\S*"
    r"|(?:(?-i:u)|utt|utterance|spk|seg)[-.]?\d[\w.-]*"
    r"|[^\W\d]{2,}[\w-]*-\d+-\d[\w-]*|\d{2,5}-\d{3,6}-00\d\d|(?=\S{16})(?=\S*[a-f])[0-9a-f]{8}[0-9a-f-]*[\w-]*",
    re.IGNORECASE,
)
_MAYBE_AN_ID = re.compile(r"(?P<stem>[a-z]{2,}[-.]?|0)\d[\w.-]*")  # but so are mp3, room101 and 007


def transcript_format(head: str, path: str, must_have_ids: bool = False) -> str | None:
    """Returns "kaldi-text", "trn", or None if the lines seem to have no ids. Raises `InputError` if that is unclear.

    With `must_have_ids`, plain text is not possible, and any distinct tokens with figures are ids.
    """
    lines = [line.strip() for line in head.splitlines()[:50] if line.strip() and not line.startswith(";;")]
    lines = [line[-1000:] if len(line) > 2000 else line for line in lines[: -1 if len(head) > 16_000 else None]]
    for format in ("trn", "kaldi-text"):
        ids = [found["id"] for line in lines if (found := _LINES[format].fullmatch(line))]
        numbered = bool(ids) and len(ids) == len(lines) and all(re.search(r"\d", id) for id in ids)
        if _NAMES[format].search(path) and (numbered or format == "trn"):
            return format
        has_words = any(" " in line or "\t" in line for line in lines)
        plain_ids = sum(_PLAINLY_AN_ID.fullmatch(id) is not None for id in ids)  # the other lines are then errors
        if has_words and (2 * plain_ids > len(lines) or (numbered and must_have_ids)):
            return format
        if numbered and has_words and _may_be_ids(ids):
            raise InputError(f"{ids[0][:40]!r} may be an id or a word; give --format {format} or --format text")
    return None


def read_transcripts(source: Source, format: str, detected: bool = False) -> Iterator[Utterance | InputError]:
    """If the format was `detected` from ids with figures, a line that has no such id is an error."""
    for line, text in source.lines():
        if not text or text.startswith(";;"):
            continue
        try:
            found = _LINES[format].fullmatch(check_text(text))
            if not found or (detected and format == "kaldi-text" and not re.search(r"\d", found["id"])):
                raise InputError(f"the line {text[:40]!r} lacks the id that a {format} file has on each")
            yield Utterance(found["id"], *words_and_concepts(found["text"]))
        except InputError as error:
            yield InputError(error.cause, line=line)


def _may_be_ids(ids: Sequence[str]) -> bool:
    """Whether there are several, all distinct and of one pattern."""
    stems = {found and found["stem"] for found in map(_MAYBE_AN_ID.fullmatch, ids)}
    is_long = min(map(len, ids)) >= 16 and len({*map(len, ids)}) == 1
    has_prefix = len({id[:4] for id in ids}) == 1 and not ids[0][0].isdigit()
    return len(set(ids)) == len(ids) > 1 and ((len(stems) == 1 and None not in stems) or has_prefix or is_long)
