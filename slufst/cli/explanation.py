"""Why a result is what it is: its pattern, the edits that it took, and the reading that came second."""

from collections.abc import Sequence
from typing import Any

from slufst.cli.layout import INDENT, columns, table
from slufst.evaluation.matching import tree_meaning
from slufst.evaluation.oracle import flatten
from slufst.evaluation.scoring import describe_all
from slufst.model import Model
from slufst.result import PatternEdit, Reading, Result


def runner_up(result: Result, longer: Result) -> Reading | None:
    """The likeliest reading of the `longer` n-best that means something other than the answer of `result`."""

    def meaning(reading: Reading) -> object:
        return [*map(tree_meaning, reading.concepts)], reading.parse and reading.parse.intent

    answer = meaning(result.nbest[0].readings[0])
    return next((reading for reading in flatten(longer) if meaning(reading) != answer), None)


def explanation_lines(result: Result, second: Reading | None, model: Model) -> list[str]:
    answer, has_patterns = result.nbest[0].readings[0], bool(model.patterns and model.patterns.marks)
    rows = _parse_rows(answer, has_patterns)
    rows += [("", "")] * bool(rows)
    if second is None:
        rows.append(("runner-up", "none within the beam"))
    else:
        rows.append(("runner-up", describe_all(second.concepts) or "no concepts"))
        other_words = [("words", " ".join(second.words))] * (second.words != answer.words)
        rows += [(INDENT + name, text) for name, text in other_words + _parse_rows(second, has_patterns)]
    # The search keeps the cost of patterns in the place of the HMM's.
    names = {"hmm": "patterns"} if answer.parse or not model.hmm else {}
    return [*columns(rows), "", *_scores([answer, second] if second else [answer], names)]


def _scores(readings: Sequence[Reading], names: dict[str, str]) -> list[str]:
    """The parts of each cost are shown before weighting, and those that are zero are left out."""
    rows = [["probability", *(f"{each.probability:.3f}" for each in readings)]]
    rows.append(["cost", *(f"{each.cost:.2f}" for each in readings)])
    for name in readings[0].scores:
        if any(parts := [each.scores[name] for each in readings]):
            rows.append([INDENT + names.get(name, name), *(f"{part:.2f}" for part in parts)])
    return table(("score", "answer", "runner-up"), rows)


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
