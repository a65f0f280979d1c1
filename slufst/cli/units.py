"""`slufst units`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from slufst.cli import options
from slufst.cli.failures import decode_each, exit_if_any_failed
from slufst.cli.terminal import printable
from slufst.errors import InputError

if TYPE_CHECKING:
    from slufst.corpus.utterance import Utterance
    from slufst.lattice.lattice import Lattice


@click.group()
def units() -> None:
    """Discover acoustic units, and transcribe with them."""


@units.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@options.model_output
@click.option("--units", "count", default=32, show_default=True, metavar="N", help="How many units to discover.")
@options.seed
def train(inputs: tuple[str, ...], output: str, count: int, seed: int) -> None:
    """Discover units in recordings, with no labels.

    An INPUT is a WAV or FLAC file, a folder of them, or a corpus whose lines have "audio".
    """
    from slufst.units import train_units
    from slufst.units.recording import recordings_of, scan_recordings

    paths = []
    for item in scan_recordings(inputs):
        if isinstance(item, InputError):
            raise item
        paths += recordings_of([item])
    options.check_output(Path(output), [*inputs, *paths])
    train_units(paths, count, seed).save(output)
    click.echo(f"Wrote {printable(output)}: {count} units from {len(paths):,} recording(s)", err=True)


@units.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-m", "--model", required=True, metavar="MODEL", help="A model from `slufst units train`.")
@click.option("--lattices", metavar="PATH", help="Also write unit lattices: a folder of SLF files, a .slf or a .far.")
@click.option("--beam", type=click.FloatRange(0, 50), default=5.0, show_default=True, help="How dense lattices are.")
@options.as_json
def decode(inputs: tuple[str, ...], model: str, lattices: str | None, beam: float, as_json: bool) -> None:
    """Print the unit string of each recording.

    With --json a line is a corpus line, and keeps the labels of the corpus line that named the recording.
    """
    from slufst.lattice.writing import write_lattices
    from slufst.units import load_units
    from slufst.units.recording import recordings_of, scan_recordings

    loaded = load_units(model)

    def transcribe(utterance: Utterance) -> Lattice:
        lattice = loaded.lattice(recordings_of([utterance])[0], beam if lattices else 0)
        words = lattice.best_path().words
        concepts = [concept._replace(start=None, end=None).to_json() for concept in utterance.concepts]
        labels = {"intent": utterance.intent, "concepts": concepts}
        line = {"id": utterance.id, "words": words} | {name: value for name, value in labels.items() if value}
        click.echo(json.dumps(line) if as_json else f"{printable(utterance.id)}  {' '.join(words)}")
        return replace(lattice, id=utterance.id)

    found = decode_each(scan_recordings(inputs), transcribe, as_json)
    if lattices:
        write_lattices(found, lattices, None if Path(lattices).suffix else "slf")
    else:
        list(found)
    exit_if_any_failed()
