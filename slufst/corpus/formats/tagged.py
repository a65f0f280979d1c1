"""One tag a word: `seq.in` folders and CoNLL columns, in IOB1, IOB2, IOBES or BILOU."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from slufst._plumbing.source import Source, at_line, check_text, composed, open_source
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError
from slufst.result import Concept

WORDS_FILE = "seq.in"

_TAG = re.compile(r"O|[BIESLU][-_]\S+")
# The kinds of tag on the first, middle and last words of a cell that holds several.
_SPLIT_TAGS = {"O": "OOO", "B": "BII", "I": "III", "E": "IIE", "L": "IIL", "S": "BIE", "U": "BIL"}
_PROPERTY = re.compile(r"#\s*(?:sent_)?(id|intent)\s*[:=]\s*(\S+)")


def concepts_from_tags(words: Sequence[str], tags: Sequence[str]) -> tuple[Concept, ...]:
    """The concepts that `tags` mark. An I or E tag with no concept to continue opens one, as in conlleval."""
    if len(words) != len(tags):
        raise InputError(f"{len(tags)} tags for {len(words)} words")
    spans: list[tuple[str, int, int]] = []
    open_name = None
    for index, tag in enumerate(tags):
        if not _TAG.fullmatch(tag):
            raise InputError(f"{tag[:40]!r} is not a tag such as O, B-city or I-city")
        kind, name = tag[0], composed(tag[2:])
        if kind in "IEL" and name == open_name:
            spans[-1] = (name, spans[-1][1], index + 1)
        elif kind != "O":
            spans.append((name, index, index + 1))
        open_name = name if kind in "BI" else None
    return tuple(Concept(name, " ".join(words[start:end]), start, end) for name, start, end in spans)


def sequence_folder(path: Path) -> Path | None:
    """The folder that `path` stands for, if it holds a `seq.in` or is one."""
    if path.name == WORDS_FILE:
        return path.parent
    return path if (path / WORDS_FILE).is_file() else None


def read_sequence_folder(folder: Path) -> list[Utterance]:
    """Words from `seq.in`, tags from `seq.out` and, if there is such a file, intents from `label`."""
    sentences = _rows(folder / WORDS_FILE)
    tag_rows = _rows(folder / "seq.out", len(sentences))
    intents = _rows(folder / "label", len(sentences)) if (folder / "label").exists() else None
    utterances, name = [], folder.resolve().name
    for index, ((_, text), (line, tags)) in enumerate(zip(sentences, tag_rows)):
        words = tuple(text.split())
        try:
            concepts = concepts_from_tags(words, tags.split())
        except InputError as error:
            raise InputError(error.cause, folder / "seq.out", line) from None
        id = f"{name}-{index + 1}" if len(sentences) > 1 else name
        utterances.append(Utterance(id, words, concepts, composed(intents[index][1]) if intents else None))
    return utterances


def is_conll(head: str, may_be_text: bool = False) -> bool:
    """Where the file `may_be_text`, such as "gate B-12" or "type O", its tags must be of several kinds."""
    rows = [_cells(line) for line in head.splitlines()[:200] if line.strip() and not line.startswith("# ")]
    tagged = [row for row in rows if len(row) > 1 and any(map(_TAG.fullmatch, row))]
    convincing = any("O" in row or _TAG.fullmatch(row[-1]) for row in tagged)  # "I-95 north" is text
    if may_be_text:
        kinds = {cell[0] for row in tagged for cell in row if _TAG.fullmatch(cell) and not cell[2:3].isdigit()}
        convincing &= len({len(row) for row in tagged}) == 1 or not kinds.isdisjoint("BI")
        convincing &= ("O" in kinds and (len(kinds) > 1 or len(tagged) >= 10)) or {"B", "I"} <= kinds
    return convincing and 2 * len(tagged) > len(rows) and len({len(row) for row in tagged}) <= 2


def read_conll(source: Source) -> Iterator[Utterance]:
    """Sentences between blank lines. The last column of tags is used, and a column of row numbers is skipped.

    Comments such as `# id = u1` and `# intent: book` are read.
    """
    for filled, group in itertools.groupby(source.lines(), key=lambda numbered: bool(numbered[1])):
        properties, rows, has_tabs = {}, [], False
        for line, text in group if filled else ():
            with at_line(line):
                row = _cells(check_text(text))
            if found := _PROPERTY.match(text):
                properties[found[1]] = composed(found[2]) if found[1] == "intent" else found[2]
            elif row[0] != "-DOCSTART-" and (row[0] != "#" or (len(row) > 1 and _TAG.fullmatch(row[-1]))):
                rows.append((line, row))
                has_tabs |= "\t" in text
        if rows:
            words, tags = _word_by_word(*_columns(rows, has_tabs))
            yield Utterance(properties.get("id", ""), words, concepts_from_tags(words, tags), properties.get("intent"))


def _cells(text: str) -> list[str]:
    """Between tabs, as a spreadsheet saves them, a cell may hold several words."""
    cells = [cell.strip() for cell in text.split("\t") if cell.strip()]
    return cells if len(cells) > 1 and any(map(_TAG.fullmatch, cells)) else text.split()


def _word_by_word(cells: Sequence[str], tags: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    words: list[str] = []
    word_tags: list[str] = []
    for cell, tag in zip(cells, tags):
        first, *others = cell.split()
        opening, middle, closing = list(_SPLIT_TAGS[tag[0]])
        kinds = opening + middle * (len(others) - 1) + closing if others else tag[0]
        words += [first, *others]
        word_tags += [kind + tag[1:] for kind in kinds]
    return tuple(words), word_tags


def _columns(rows: list[tuple[int, list[str]]], has_tabs: bool) -> tuple[tuple[str, ...], list[str]]:
    columns = list(zip(*(row for _, row in rows)))
    of_tags = [index for index, column in enumerate(columns) if all(map(_TAG.fullmatch, column))]
    tag_column = of_tags[-1] if of_tags and not all(_TAG.fullmatch(row[-1]) for _, row in rows) else -1
    numbered = len(columns) > 2 and columns[0] == tuple(map(str, range(1, len(rows) + 1)))
    word_column = int(numbered or tag_column == 0)
    for line, row in rows:
        if len(row) < 2 or not _TAG.fullmatch(row[tag_column]):
            raise InputError(f"expected a word and a tag such as O or B-city, found {' '.join(row)[:60]!r}", line=line)
        if not has_tabs and tag_column == -1 and len(row) != len(columns):
            raise InputError(
                f"{len(row)} columns where other rows have {len(columns)}; give each word a row", line=line
            )
    return tuple(row[word_column] for _, row in rows), [row[tag_column] for _, row in rows]


def _rows(path: Path, expected: int | None = None) -> list[tuple[int, str]]:
    rows = []
    with open_source(path) as source:
        source.to_utf8()
        for line, text in source.lines():
            if text:
                with at_line(line):
                    rows.append((line, check_text(text)))
    if expected is not None and len(rows) != expected:
        raise InputError(f"has {len(rows)} lines where {WORDS_FILE} has {expected}", path)
    return rows
