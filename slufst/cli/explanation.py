"""Why a result is what it is: its pattern, the edits that it took, and the reading that came second."""

from collections.abc import Sequence
from typing import Any

from slufst.cli.layout import INDENT, columns, table
from slufst.evaluation.matching import tree_meaning
from slufst.evaluation.oracle import flatten
from slufst.evaluation.scoring import describe_all
from slufst.result import PatternEdit, Reading, Result


def runner_up(result: Result, longer: Result) -> Reading | None:
    """The likeliest reading of the `longer` n-best that means something other than the answer of `result`."""

    def meaning(reading: Reading) -> object:
        return [*map(tree_meaning, reading.concepts)], reading.parse and reading.parse.intent

    answer = meaning(result.nbest[0].readings[0])
    return next((reading for reading in flatten(longer) if meaning(reading) != answer), None)


def explanation_lines(result: Result, second: Reading | None, has_patterns: bool) -> list[str]:
    answer = result.nbest[0].readings[0]
    rows = _parse_rows(answer, has_patterns)
    if second is None:
        rows += [("", ""), ("runner-up", "none within the beam")]
    else:
        rows += [("", ""), ("runner-up", describe_all(second.concepts) or "no concepts")]
        different_words = [("words", " ".join(second.words))] * (second.words != answer.words)
        rows += [(INDENT + name, text) for name, text in different_words + _parse_rows(second, has_patterns)]
    readings = [answer] if second is None else [answer, second]
    scores = [("probability", *(f"{each.probability:.3f}" for each in readings))]
    scores += [("cost", *(f"{each.cost:.2f}" for each in readings))]
    scores += [
        (INDENT + name, *(f"{each.scores[name]:.2f}" for each in readings))
        for name in answer.scores
        if any(each.scores[name] for each in readings)
    ]
    headings = ("score", "answer", "runner-up")[: 1 + len(readings)]
    return [*columns(rows[rows[0] == ("", "") :]), "", *table(headings, scores)]


def explanation_json(result: Result, second: Reading | None) -> dict[str, Any]:
    answer = _reading_json(result.nbest[0].readings[0])
    return answer | {"runner_up": second and second.to_json() | _reading_json(second)}


def _reading_json(reading: Reading) -> dict[str, Any]:
    parse = reading.parse
    return {
        "pattern": parse and parse._asdict() | {"edits": [edit._asdict() for edit in parse.edits]},
        "unexplained": reading.unexplained,
        "cost": reading.cost,
        "scores": dict(reading.scores),
    }


def _parse_rows(reading: Reading, has_patterns: bool) -> list[tuple[str, str]]:
    rows = []
    if parse := reading.parse:
        rows.append(("pattern", f"{parse.intent} at {parse.place}, {'with edits' if parse.edits else 'word for word'}"))
        rows += [(edit.kind, _edit(edit, reading.words)) for edit in parse.edits]
    elif has_patterns:
        rows.append(("pattern", "none was followed"))
    if reading.unexplained:
        rows.append(("unexplained", ", ".join(_quoted(reading.words[start:end]) for start, end in reading.unexplained)))
    return rows


def _edit(edit: PatternEdit, words: Sequence[str]) -> str:
    if edit.kind == "dropped":
        return f"{edit.expected}, " + (f"after {_quoted([words[edit.start - 1]])}" if edit.start else "at the start")
    return _quoted(words[edit.start : edit.end]) + (f" in place of {edit.expected}" if edit.expected else "")


def _quoted(words: Sequence[str]) -> str:
    return f'"{" ".join(words)}"'
