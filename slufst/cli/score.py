"""`slufst score`."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from slufst.cli import options
from slufst.cli.terminal import print_table, printable, warn

if TYPE_CHECKING:
    from slufst.evaluation.alignment import Edit
    from slufst.evaluation.matching import Pair
    from slufst.evaluation.scoring import Score


@click.command()
@click.argument("reference")
@click.argument("hypotheses")
@click.option("--by-concept", is_flag=True, help="Add the errors of each concept, and the commonest confusions.")
@click.option("--alignments", is_flag=True, help="Add the alignments of the utterances that have an error.")
@click.option(
    "--format",
    type=click.Choice(options.CORPUS_FORMATS),
    help="That of both sides, where their content leaves a doubt. Files named .json or .jsonl, and -, keep their own.",
)
@options.as_json
def score(
    reference: str, hypotheses: str, by_concept: bool, alignments: bool, format: str | None, as_json: bool
) -> None:
    """Score hypotheses against a reference: CER, WER, F-measure.

    REFERENCE is a corpus, or transcripts as CSV, TSV, Kaldi text or .trn. HYPOTHESES is the same, or the output of
    `slufst decode --json`, or - for standard input.
    """
    from slufst.evaluation import scoring, tables

    scored = scoring.score(reference, hypotheses, format=format)
    for message in tables.unmatched(scored):
        warn(message)
    wrong = [pair for pair in scored.pairs if alignments and (not pair.is_right or _has_error(pair.words))]
    if as_json:
        details = _breakdown_json(scored) if by_concept else {}
        if alignments:
            details["alignments"] = [_alignments_json(pair) for pair in wrong]
        click.echo(json.dumps(scored.to_json() | details))
        return
    for pair in wrong:
        lines = [*_columns(pair.words, str), *_columns(pair.concepts, scoring.describe), *_wrong_groups(pair)]
        click.echo("\n".join([printable(pair.id), *lines, ""]))
    breakdown = [tables.concept_errors, tables.confusions] if by_concept else []
    for table in [*breakdown, tables.error_rates, tables.other_measures]:
        if (shown := table(scored)).rows:
            print_table(*shown)


def _has_error(edits: Sequence[Edit[Any]]) -> bool:
    return any(edit.kind != "correct" for edit in edits)


def _wrong_groups(pair: Pair) -> list[str]:
    """Each outermost group that the other side lacks, whole."""
    from slufst.evaluation.scoring import describe

    wrong = [edit for edit in pair.trees if edit.kind != "correct" and not pair.is_right]
    sides = [("REF", edit.reference) for edit in wrong] + [("HYP", edit.hypothesis) for edit in wrong]
    return [f"  {side}  {printable(describe(group))}" for side, group in sides if group and group.children]


def _breakdown_json(scored: Score) -> dict[str, Any]:
    return {
        "by_concept": {name: counts.to_json() for name, counts in scored.by_concept.items()},
        "confusions": [confusion._asdict() for confusion in scored.confusions],
    }


def _alignments_json(pair: Pair) -> dict[str, Any]:
    concepts = [(kind, wanted and wanted.to_json(), given and given.to_json()) for kind, wanted, given in pair.concepts]
    return {"id": pair.id, "words": pair.words, "concepts": concepts, "right": pair.is_right}


def _columns(edits: Sequence[Edit[Any]], spell: Callable[[Any], str]) -> list[str]:
    """The reference above the hypothesis, and S, D or I under each error."""
    from slufst.cli.layout import INDENT, columns

    cells = [["REF", "HYP", ""]] if edits else []
    for kind, *sides in edits:
        mark = "" if kind == "correct" else kind[0].upper()
        cells.append([*("*" if item is None else spell(item) for item in sides), mark])
    return [INDENT + line for line in columns([*zip(*cells)]) if line]
