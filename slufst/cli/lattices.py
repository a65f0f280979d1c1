"""`slufst lattice`: look at recogniser output, and convert it."""

import functools
import itertools
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slufst.cli import options
from slufst.cli.failures import exit_if_any_failed, report_failure
from slufst.cli.terminal import print_table, printable
from slufst.errors import InputError, UsageError
from slufst.progress import track

if TYPE_CHECKING:
    from slufst.lattice.lattice import Lattice


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    return options.inputs(options.reading(options.posteriors(options.model(options.as_json(command)))))


@click.group()
def lattice() -> None:
    """Inspect, convert and draw recogniser output.

    An INPUT is a file, a folder of files, or - for standard input. CTC posteriors become a lattice over the words of
    the model that -m names.
    """


@lattice.command()
@_shared_options
def best(inputs: tuple[str, ...], reading: dict[str, Any], model: str, as_json: bool) -> None:
    """Print the id and best word string of each lattice."""
    for item in _readable(inputs, reading, model, as_json):
        words, cost = item.best_path()
        if as_json:
            _print_json(id=item.id, words=words, cost=round(cost * item.cost_scale, 6) + 0.0)
        else:
            click.echo(printable(" ".join([item.id, *words])))
    exit_if_any_failed()


@lattice.command()
@_shared_options
def info(inputs: tuple[str, ...], reading: dict[str, Any], model: str, as_json: bool) -> None:
    """Print each lattice's size once trimmed, its length and its best path's probability."""
    rows = []
    for item in _readable(inputs, reading, model, as_json):
        facts = _facts(item)
        if as_json:
            _print_json(**facts)
        else:
            seconds = "" if facts["seconds"] is None else f"{facts['seconds']:.2f}"
            counts = [f"{facts[name]:,}" for name in ("states", "arcs", "vocabulary", "best_length")]
            rows.append([item.id, "yes" if item.has_lm else "no", *counts, seconds, f"{facts['best_probability']:.3f}"])
    if rows:
        headings = ["id", "LM scores", "states", "arcs", "vocabulary", "best length", "seconds", "best probability"]
        print_table("Lattices", headings, rows, text_columns=2)
    exit_if_any_failed()


@lattice.command()
@_shared_options
@click.option(
    "-o", "--output", metavar="PATH", help="A .fst, .far or .slf file, or a folder.  [default: standard output]"
)
@click.option("--to", type=click.Choice(["fst", "far", "slf"]), help="The format.  [default: by the suffix, else slf]")
@click.option("--beam", type=click.FloatRange(min=0), metavar="X", help="Keep only paths within X of the best.")
def convert(
    inputs: tuple[str, ...],
    reading: dict[str, Any],
    model: str,
    as_json: bool,
    output: str | None,
    to: str | None,
    beam: float | None,
) -> None:
    """Write lattices as OpenFst with embedded symbols, as FAR, or as HTK SLF."""
    from slufst.lattice.writing import serialise, write_lattices

    lattices = (item if beam is None else item.prune(beam) for item in _readable(inputs, reading, model, as_json))
    if output in (None, "-"):
        if to == "far" or as_json or (to == "fst" and sys.stdout.isatty()):
            raise click.UsageError("name the output with -o")
        for item in lattices:
            click.echo(serialise(item, to or "slf"), nl=False)
    else:
        _refuse_to_overwrite(output, inputs)
        for id, path in write_lattices(lattices, output, to).items():
            if as_json:
                _print_json(id=id, path=str(path))
    exit_if_any_failed()


@lattice.command()
@_shared_options
@click.option("--no-concepts", is_flag=True, help="Use no model, and mark the lattice's own best path.")
@click.option("--paths", default=12, show_default=True, type=click.IntRange(1, 1000), help="Word strings to draw.")
@click.option("--beam", default=8.0, show_default=True, type=click.FloatRange(min=0), help="Most cost above the best.")
@click.option(
    "-o", "--output", metavar="FILE", help="A .dot, or with Graphviz a .svg, .png or .pdf.  [default: print DOT]"
)
def draw(
    inputs: tuple[str, ...],
    reading: dict[str, Any],
    as_json: bool,
    model: str,
    no_concepts: bool,
    paths: int,
    beam: float,
    output: str | None,
) -> None:
    """Draw a lattice's best word strings, with the answer and its concepts marked."""
    from slufst.lattice import drawing

    graphs = []
    decoder = None if no_concepts else options.load_model(model)
    for item in _readable(inputs, reading, model, as_json):
        result = decoder and decoder.decode(item)
        graph = drawing.draw(item, result.words if result else None, result.concepts if result else (), paths, beam)
        if output not in (None, "-"):
            graphs.append(graph)
            if len(graphs) > 1:
                raise UsageError("-o takes one lattice, and the input holds several")
        elif as_json:
            _print_json(id=item.id, dot=graph)
        else:
            click.echo(graph.encode(), nl=False)  # Graphviz reads UTF-8, whatever the locale
    if output and graphs:
        _refuse_to_overwrite(output, inputs)
        drawing.save(graphs[0], output)
    exit_if_any_failed()


def _readable(inputs: tuple[str, ...], reading: dict[str, Any], model: str, as_json: bool) -> Iterator[Lattice]:
    """The lattices of `inputs`. Those that cannot be read are reported on the way."""
    from slufst.cli.reader import Reader
    from slufst.ctc.emissions import Posteriors

    if not inputs:
        raise click.UsageError("give an INPUT: a file, a folder, or - for standard input")
    found = Reader.of(reading).scan(inputs)
    loaded = functools.cache(lambda: options.load_model(model))
    items = itertools.chain(list(itertools.islice(found, 1)), found)  # so that the bar does not time start-up
    for item in items if "-" in inputs or sys.stdout.isatty() else track(items, "Reading"):
        if isinstance(item, InputError):
            report_failure(item.id, item, as_json)
        else:
            yield loaded().lattice(item) if isinstance(item, Posteriors) else item


def _facts(item: Lattice) -> dict[str, Any]:
    import numpy as np

    from slufst.lattice.operations import distances

    words, cost = item.best_path()
    known = np.empty(0) if item.times is None else item.times[np.isfinite(item.times)]
    return {
        "id": item.id,
        "states": item.num_states,
        "arcs": item.num_arcs,
        "vocabulary": int(np.count_nonzero(np.unique(item.label))),
        "has_lm": item.has_lm,
        "seconds": round(float(np.max(known)), 6) if len(known) else None,
        "best_length": len(words),
        "best_probability": float(np.exp(min(distances(item, item.cost, summed=True)[-1] - cost, 0.0))),
    }


def _print_json(**fields: Any) -> None:
    click.echo(json.dumps(fields))


def _refuse_to_overwrite(output: str, inputs: tuple[str, ...]) -> None:
    from slufst.lattice.reading import input_files

    files = [Path(path).resolve() for path in input_files(inputs) if path != "-"]
    if Path(output).resolve() in files:
        raise UsageError(f"{output} is also an input; write somewhere else")
    if Path(output).resolve() in {path.parent for path in files}:
        raise UsageError(f"{output} holds the inputs, which could be overwritten; write to another folder")
