"""`slufst compare`."""

import json
import sys
from datetime import datetime
from typing import Any

import click

from slufst.cli import options
from slufst.cli.failures import failure_line
from slufst.cli.terminal import print_table, printable, warn


def _parse_factors(_: click.Context, __: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(factor) for factor in text.replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter(f"expected numbers such as 0,0.5,1, not {text!r}") from None


@click.command()
@options.inputs
@click.option("--reference", required=True, metavar="CORPUS", help="What was really said and meant, matched by id.")
@click.option(
    "--reference-format",
    type=click.Choice(options.CORPUS_FORMATS),
    metavar="NAME",
    help="As --format, for the reference.",
)
@options.model
@options.entries
@options.lm
@click.option("--lm-from-reference", is_flag=True, help="Fuse in an LM of the reference itself: an oracle condition.")
@click.option(
    "--fusion",
    metavar="F,...",
    callback=_parse_factors,
    help="Fusion factors.  [default: 0,0.5,0.8,1 with an LM, else 0]",
)
@click.option("--report", metavar="DIR", help="Write the table, the figures and an HTML page into this folder.")
@options.reading
@options.posteriors
@options.now
@options.jobs
@options.as_json
def compare(
    inputs: tuple[str, ...],
    reference: str,
    reference_format: str | None,
    model: str,
    entries: list[tuple[str, str]],
    lm: str | None,
    lm_from_reference: bool,
    fusion: list[float] | None,
    report: str | None,
    reading: dict[str, Any],
    now: datetime | None,
    jobs: int,
    as_json: bool,
) -> None:
    """Compare integrated with sequential decoding.

    An INPUT is a file of lattices or posteriors, a folder of them, or - for standard input.
    """
    if not inputs:
        raise click.UsageError("name at least one INPUT: a lattice file, or a folder of them")
    from slufst.cli.reader import Reader
    from slufst.corpus.corpus_files import read_corpus
    from slufst.evaluation import comparison, tables
    from slufst.evaluation.report import prepare_report, write_report

    if report:
        prepare_report(report)
    loaded = options.load_model(model, entries)
    wanted = read_corpus(reference, reference_format) if reference_format else reference
    lattices = Reader.of(reading).scan(inputs)
    found = comparison.compare(
        lattices, wanted, loaded, lm=lm, lm_from_reference=lm_from_reference, fusion=fusion, now=now, jobs=jobs
    )
    for message in [*map(str, found.failures), *tables.unmatched(found.rows[0].score, "lattice")]:
        warn(message)
    if as_json:
        for failure in found.failures:
            click.echo(failure_line(failure.id, failure))
        for row in found.rows:
            click.echo(json.dumps(row.to_json()))
    else:
        print_table(*tables.modes(found))
        print_table(*tables.oracle_lists(found))
    if report:
        click.echo(f"Report: {printable(str(write_report(found, report)))}", err=True)
    if found.failures:
        sys.exit(1)
