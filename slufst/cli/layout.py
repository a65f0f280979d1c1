"""A result as people read it. Plain strings, since drawing a table with rich takes longer than decoding."""

from collections.abc import Sequence

from slufst.cli.terminal import printable
from slufst.groups.trees import walk
from slufst.result import Concept, Result

INDENT = "  "


def describe(result: Result, with_nbest: bool = False, explanation: Sequence[str] = ()) -> str:
    """The words, the intent, a table of the concepts, and the structured n-best if wanted.

    With an `explanation`, whose lines follow the table, the table also tells where each value came from.
    """
    heading = [("words", " ".join(result.words) or "(none)")]
    if result.intent is not None:
        heading.append(("intent", f"{result.intent} ({result.intents[result.intent]:.2f})"))
    heading.append(("confidence", f"{result.confidence:.2f}"))
    rows = [_concept_row(concept, depth, result.words) for depth, concept in walk(result.concepts)]
    headings = ("concept", "value", "mode", "confidence", "words", "source")[: 6 if explanation else 5]
    sections = [columns(heading), table(headings, rows) if rows else ["no concepts"], explanation]
    sections += [_nbest(result)] if with_nbest else []
    lines = [line for section in sections if section for line in ["", *section]]
    return "\n".join([printable(result.id), *(line and INDENT + line for line in lines[1:])])


def _concept_row(concept: Concept, depth: int, words: Sequence[str]) -> tuple[str, ...]:
    confidence = "" if concept.confidence is None else f"{concept.confidence:.2f}"
    said = "" if concept.start is None or concept.children else " ".join(words[concept.start : concept.end])
    return INDENT * depth + concept.name, concept.value, concept.mode, confidence, said, concept.source or ""


def _nbest(result: Result) -> list[str]:
    rows = []
    for rank, entry in enumerate(result.nbest, 1):
        rows.append((str(rank), f"{entry.probability:.3f}", ", ".join(entry.labels) or "(no concepts)"))
        for place, reading in enumerate(entry.readings, 1):
            values = _values(reading.concepts)
            shown = f'{INDENT}{values}{INDENT if values else ""}"{" ".join(reading.words)}"'
            rows.append((f"{rank}.{place}", f"{reading.probability:.3f}", shown))
    return table(("rank", "probability", "concepts, then their values and words"), rows)


def _values(concepts: Sequence[Concept]) -> str:
    shown = (f"({_values(each.children)})" if each.children else each.value for each in concepts)
    return ", ".join("not " * (each.mode == "-") + text for each, text in zip(concepts, shown))


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """A column that lacks its heading or its cells is left out."""
    return columns([headings, ["-" * len(heading) for heading in headings], *rows])


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells)]
    padded = ([cell + " " * (width - _width(cell)) for cell, width in zip(row, widths)] for row in cells)
    return ["  ".join(row).rstrip() for row in padded]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
