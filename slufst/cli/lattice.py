"""`slufst lattice`: look at recogniser output, and convert it."""

import itertools
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slufst.cli import options
from slufst.cli.terminal import print_table, printable
from slufst.errors import InputError, SlufstError, UsageError
from slufst.files import atomic_write
from slufst.progress import track

if TYPE_CHECKING:
    from slufst.lattice.lattice import Lattice

IMAGE_SUFFIXES = (".svg", ".png", ".pdf")


class _Reader:
    """The readable lattices of a command's inputs. The others are reported on the way, and give exit status 1."""

    def __init__(self, inputs: tuple[str, ...], reading: dict[str, Any], as_json: bool) -> None:
        if not inputs:
            raise click.UsageError("give an INPUT: a file, a folder, or - for standard input")
        self.inputs, self.reading, self.as_json = inputs, reading, as_json
        self.failed = False

    def __iter__(self) -> "Iterator[Lattice]":
        from slufst.lattice.reading import scan_lattices

        items: Iterator[Lattice | InputError]
        items = scan_lattices(self.inputs, **self.reading)
        items = itertools.chain(list(itertools.islice(items, 1)), items)  # starting up is not progress to report
        for item in items if "-" in self.inputs or sys.stdout.isatty() else track(items, "Reading"):
            if not isinstance(item, InputError):
                yield item
                continue
            self.failed = True
            click.echo(f"Error: {printable(str(item))}", err=True)
            if self.as_json:
                _print_json(id=item.id, error=str(item))

    def finish(self) -> None:
        if self.failed:
            sys.exit(1)


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    return options.inputs(options.reading(options.as_json(command)))


@click.group()
def lattice() -> None:
    """Inspect, convert and draw recogniser output.

    An INPUT is a file, a folder of files, or - for standard input.
    """


@lattice.command()
@_shared_options
def best(**shared: Any) -> None:
    """Print the id and best word string of each lattice, with no model."""
    for item in (reader := _Reader(**shared)):
        words, cost = item.best_path()
        if reader.as_json:
            _print_json(id=item.id, words=words, cost=round(cost * item.cost_scale, 6) + 0.0)
        else:
            click.echo(printable(" ".join([item.id, *words])))
    reader.finish()


@lattice.command()
@_shared_options
def info(**shared: Any) -> None:
    """Print the size of each lattice once trimmed, and what it carries."""
    rows = []
    for item in (reader := _Reader(**shared)):
        facts = _facts(item)
        if reader.as_json:
            _print_json(**facts)
        else:
            seconds = "" if facts["seconds"] is None else f"{facts['seconds']:.2f}"
            counts = [f"{facts[name]:,}" for name in ("states", "arcs", "vocabulary", "best_length")]
            rows.append([item.id, "yes" if item.has_lm else "no", *counts, seconds, f"{facts['best_probability']:.3f}"])
    if rows:
        headings = ["id", "LM scores", "states", "arcs", "vocabulary", "best length", "seconds", "best probability"]
        print_table("Lattices", headings, rows, text_columns=2)
    reader.finish()


@lattice.command()
@_shared_options
@click.option(
    "-o", "--output", metavar="PATH", help="A .fst, .far or .slf file, or a folder.  [default: standard output]"
)
@click.option("--to", type=click.Choice(["fst", "far", "slf"]), help="The format.  [default: by the suffix, else slf]")
@click.option("--beam", type=click.FloatRange(min=0), metavar="X", help="Keep only paths within X of the best.")
def convert(output: str | None, to: str | None, beam: float | None, **shared: Any) -> None:
    """Write lattices as OpenFst with embedded symbols, as FAR, or as HTK SLF."""
    from slufst.lattice.writing import serialise, write_lattices

    reader = _Reader(**shared)
    lattices = (item if beam is None else item.prune(beam) for item in reader)
    if output in (None, "-"):
        if to == "far" or reader.as_json or (to == "fst" and sys.stdout.isatty()):
            raise click.UsageError("name the output with -o")
        for item in lattices:
            click.echo(serialise(item, to or "slf"), nl=False)
    else:
        _refuse_to_overwrite(output, reader)
        for id, path in write_lattices(lattices, output, to).items():
            if reader.as_json:
                _print_json(id=id, path=str(path))
    reader.finish()


@lattice.command()
@_shared_options
@options.model
@click.option("--no-concepts", is_flag=True, help="Use no model, and mark the lattice's own best path.")
@click.option("--paths", default=12, show_default=True, type=click.IntRange(1, 1000), help="Word strings to draw.")
@click.option("--beam", default=8.0, show_default=True, type=click.FloatRange(min=0), help="How far from the best.")
@click.option(
    "-o", "--output", metavar="FILE", help="A .dot, or with Graphviz a .svg, .png or .pdf.  [default: print DOT]"
)
def draw(model: str, no_concepts: bool, paths: int, beam: float, output: str | None, **shared: Any) -> None:
    """Draw a lattice's best word strings, with the answer and its concepts marked."""
    import slufst
    from slufst.lattice import drawing

    reader, graphs = _Reader(**shared), []
    decoder = None if no_concepts else slufst.load(model)
    for item in reader:
        result = decoder and decoder.decode(item)
        graph = drawing.draw(item, result.words if result else None, result.concepts if result else (), paths, beam)
        if output not in (None, "-"):
            graphs.append(graph)
            if len(graphs) > 1:
                raise UsageError("-o takes one lattice, and the input holds several")
        elif reader.as_json:
            _print_json(id=item.id, dot=graph)
        else:
            click.echo(graph, nl=False)
    if output and graphs:
        _refuse_to_overwrite(output, reader)
        _save_graph(graphs[0], Path(output))
    reader.finish()


def _facts(item: "Lattice") -> dict[str, Any]:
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
    click.echo(json.dumps(fields, ensure_ascii=False))


def _refuse_to_overwrite(output: str, reader: _Reader) -> None:
    from slufst.lattice.reading import input_files

    inputs = [Path(path).resolve() for path in input_files(reader.inputs) if path != "-"]
    if Path(output).resolve() in inputs:
        raise UsageError(f"{output} is also an input; write somewhere else")
    if Path(output).resolve() in {path.parent for path in inputs}:
        raise UsageError(f"{output} holds the inputs, which could be overwritten; write to another folder")


def _save_graph(graph: str, path: Path) -> None:
    data = graph.encode()
    if (suffix := path.suffix.lower()) in IMAGE_SUFFIXES:
        if not (program := shutil.which("dot")):
            raise SlufstError(f"writing {suffix} needs Graphviz's dot program; install it, or write a .dot file")
        done = subprocess.run([program, f"-T{suffix[1:]}"], input=data, capture_output=True, check=False)
        if done.returncode:
            raise SlufstError(f"Graphviz failed: {' '.join(done.stderr.decode(errors='replace').split())}")
        data = done.stdout
    with atomic_write(path) as file:
        file.write(data)
