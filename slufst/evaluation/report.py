"""A comparison as files: its table, its figures, and one page that holds everything."""

import base64
import csv
import io
import json
from collections.abc import Callable, Iterable
from html import escape
from importlib import resources
from pathlib import Path
from string import Template

from slufst._plumbing.files import DRAWING_FILE, FileKind, StrPath, atomic_write, check_replaceable
from slufst.errors import InputError
from slufst.evaluation import figures, tables
from slufst.evaluation.alignment import Counts, Edit
from slufst.evaluation.comparison import Change, Comparison
from slufst.evaluation.scoring import describe, describe_all

CHANGES_SHOWN = 200

_FILES = {
    "table.csv": FileKind("the table of a report", rb"fusion,mode,"),
    "table.json": FileKind("the table of a report", rb'\{\s*"rows": \[\s*\{\s*"fusion"'),
    "cer-wer.svg": DRAWING_FILE,
    "oracle-cer.svg": DRAWING_FILE,
    "index.html": FileKind("the page of a report", rb".*<title>slufst compare</title>"),
}


def prepare_report(folder: StrPath) -> None:
    """Fail now, before any long work, if a report could not be written."""
    figures.require_matplotlib()
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", folder) from error
    for name, kind in _FILES.items():
        check_replaceable(Path(folder) / name, kind)


def write_report(comparison: Comparison, folder: StrPath) -> Path:
    """Write table.csv, table.json, cer-wer.svg, oracle-cer.svg and index.html into `folder`; return the last."""
    prepare_report(folder)
    rates, lists = figures.cer_against_wer(comparison), figures.oracle_against_size(comparison)
    table = json.dumps(comparison.to_json(), indent=1) + "\n"
    for name, text in zip(_FILES, (_csv(comparison), table, rates, lists, _page(comparison, rates, lists))):
        with atomic_write(Path(folder) / name) as file:
            file.write(text.encode(errors="backslashreplace"))
    return Path(folder) / "index.html"


def _csv(comparison: Comparison) -> str:
    """Only numbers and our own names go in, so no cell can be taken for a formula."""
    rows = [row.to_json() for row in comparison.rows]
    file = io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]))
    writer.writeheader()
    writer.writerows({key: round(v, 6) if isinstance(v, float) else v for key, v in row.items()} for row in rows)
    return file.getvalue()


def _page(comparison: Comparison, rates: str, lists: str) -> str:
    first, changes = comparison.rows[0], comparison.changes
    warnings = [*tables.unmatched(first.score, "lattice"), *map(str, comparison.failures)]
    template = resources.files("slufst.evaluation").joinpath("report.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        warnings="".join(f'<p class="warning">{escape(warning)}</p>' for warning in warnings),
        modes=_table(tables.modes(comparison)),
        rates_figure=base64.b64encode(rates.encode()).decode(),
        lists=_table(tables.oracle_lists(comparison)),
        lists_figure=base64.b64encode(lists.encode()).decode(),
        condition=f"fusion {first.fusion:g}" + " (an oracle condition)" * first.oracle,
        concepts=_table(_concepts_by_mode(comparison)),
        confusions=_table(
            tables.confusions(comparison.rows[1].score)._replace(title="Integrated: commonest confusions")
        ),
        mended=_changes("mended", [change for change in changes if change.errors_saved > 0]),
        broken=_changes("broke", [change for change in reversed(changes) if change.errors_saved < 0]),
    )


def _concepts_by_mode(comparison: Comparison) -> tables.TextTable:
    sequential, integrated = (row.score.by_concept for row in comparison.rows[:2])
    rows = []
    for name in integrated | sequential:
        before, after = sequential.get(name, Counts()), integrated.get(name, Counts())
        counts = (before.reference, before.errors, after.errors, after.substitutions, after.deletions, after.insertions)
        rows.append((name, *map(str, counts)))
    headings = ("Concept", "Reference", "Sequential", "Integrated", "Sub", "Del", "Ins")
    return tables.TextTable(
        "Errors by concept", headings, rows, notes=("The last three columns split the integrated errors.",)
    )


def _table(table: tables.TextTable) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        kinds = ["text"] * table.text_columns + ["number"] * len(table.headings)
        return "<tr>" + "".join(f'<{tag} class="{k}">{escape(cell)}</{tag}>' for k, cell in zip(kinds, cells)) + "</tr>"

    body = "\n".join(row("td", cells) for cells in table.rows)
    notes = "".join(f'<p class="note">{escape(note)}</p>' for note in table.notes)
    content = f"<thead>{row('th', table.headings)}</thead>\n<tbody>{body}</tbody>"
    return f'<h2>{escape(table.title)}</h2>\n<div class="scroll"><table>{content}</table></div>{notes}'


def _changes(verb: str, changes: list[Change]) -> str:
    blocks = []
    for sequential, integrated, saved in changes[:CHANGES_SHOWN]:
        reference = sequential.reference
        lines = [("Reference", escape(" ".join(reference.words)), escape(describe_all(reference.concepts)))]
        for name, pair in (("Sequential", sequential), ("Integrated", integrated)):
            words = _marked(pair.words, str, " ") or escape(" ".join(pair.hypothesis.words))
            lines.append((name, words, _marked(pair.concepts, describe, ", ")))
        rows = "".join(f"<tr><th>{name}</th><td>{words}</td><td>{found}</td></tr>" for name, words, found in lines)
        change = f"{tables.plural(abs(saved), 'error')} {'fewer' if saved > 0 else 'more'}"
        blocks.append(f'<table class="change"><caption>{escape(reference.id)}: {change}</caption>{rows}</table>')
    summary = f"The lattice {verb} {tables.plural(len(changes), 'utterance')}"
    summary += f"; the {CHANGES_SHOWN} that changed most" * (len(changes) > CHANGES_SHOWN)
    return f"<details><summary>{summary}</summary>\n" + "\n".join(blocks) + "</details>"


def _marked[Item](edits: Iterable[Edit[Item]], spell: Callable[[Item], str], separator: str) -> str:
    """A hypothesis with its wrong items marked, and those that it lacks struck out."""
    parts = []
    for kind, wanted, given in edits:
        if given is not None:
            parts.append(escape(spell(given)) if kind == "correct" else f"<mark>{escape(spell(given))}</mark>")
        elif wanted is not None:
            parts.append(f"<del>{escape(spell(wanted))}</del>")
    return separator.join(parts)
