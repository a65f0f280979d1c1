"""`slufst frames`."""

import itertools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slufst.cli import options
from slufst.cli.failures import decode_each, exit_if_any_failed
from slufst.cli.terminal import printable

if TYPE_CHECKING:
    from slufst.frames import FrameModel, FrameResult

_model = click.option("-m", "--model", required=True, metavar="MODEL", help="A model from `slufst frames train`.")
_formulas = click.option("--formulas", multiple=True, metavar="FILE", help="Markov logic formulas, one a line.")


@click.group()
def frames() -> None:
    """Learn a speaker's commands from a few examples."""


@frames.command()
@click.argument("corpus", nargs=-1, required=True)
@options.model_output
@_formulas
@click.option(
    "--setup",
    type=click.Choice(["null", "threshold", "hierarchical"]),
    default="null",
    show_default=True,
    help="How a slot is found to be empty.",
)
@click.option("--threshold", default=0.5, show_default=True, help="Probability that fills a slot; not for null.")
@click.option("--transcripts", is_flag=True, help="Learn from the words even if the corpus has recordings.")
@click.option("--lattices", multiple=True, metavar="INPUT", help="Lattices that stand in for the words, by id.")
@click.option("--units", metavar="MODEL", help="Units from `slufst units train`.  [default: discover them]")
@options.reading
@options.seed
def train(
    corpus: tuple[str, ...],
    output: str,
    formulas: tuple[str, ...],
    lattices: tuple[str, ...],
    units: str | None,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Learn frames from a CORPUS whose lines have "concepts", and "audio" or words."""
    from slufst.corpus.corpus_files import read_corpus
    from slufst.frames import read_formulas, train_frames
    from slufst.lattice.reading import read_lattices
    from slufst.units import load_units

    utterances = read_corpus(corpus, options.corpus_format(reading))
    sources = [*corpus, *formulas, *lattices, units, *(utterance.audio for utterance in utterances)]
    options.check_output(Path(output), filter(None, sources))
    model = train_frames(
        utterances,
        formulas=[formula for path in formulas for formula in read_formulas(path)],
        lattices=read_lattices(lattices, **reading),
        units=load_units(units) if units else None,
        **settings,
    )
    model.save(output)
    source = f"{len(utterances):,} {'recording' if model.units else 'transcription'}(s)"
    learned = f"{len(model.schema.slots)} slot(s), {sum(map(bool, model.schema.intents))} intent(s)"
    click.echo(f"Wrote {printable(output)} from {source}: {learned}", err=True)


@frames.command()
@options.inputs
@_model
@click.option("--text", "texts", multiple=True, help="A command to decode, for a model trained on words.")
@_formulas
@options.reading
@options.as_json
def decode(
    inputs: tuple[str, ...],
    model: str,
    texts: tuple[str, ...],
    formulas: tuple[str, ...],
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Print the frame of each command.

    For a model trained on recordings, an INPUT is a WAV or FLAC file, a folder of them, or a corpus whose lines have
    "audio". For one trained on words, it is whatever `slufst decode` reads.
    """
    if not (inputs or texts):
        raise click.UsageError("name an INPUT, or give --text")
    from slufst.cli.layout import describe
    from slufst.frames import load_frames, read_formulas

    loaded = load_frames(model).with_formulas([formula for path in formulas for formula in read_formulas(path)])
    for result in _results(loaded, inputs, texts, as_json, reading):
        doubt = "\n\n  This is probably no command." if result.is_command < 0.5 else ""
        click.echo(json.dumps(result.to_json()) if as_json else f"{describe(result)}{doubt}\n")
    exit_if_any_failed()


def _results(
    model: FrameModel, inputs: tuple[str, ...], texts: tuple[str, ...], as_json: bool, reading: dict[str, Any]
) -> Iterable[FrameResult]:
    from slufst.cli.reader import is_recording
    from slufst.lattice.formats.text import typed_lattices
    from slufst.lattice.reading import scan_lattices
    from slufst.units.recording import recordings_of, scan_recordings

    if model.units:
        if texts:
            raise click.UsageError("this model was trained on recordings, so it cannot decode --text")
        return decode_each(scan_recordings(inputs), lambda it: model.decode(recordings_of([it])[0], it.id), as_json)
    if any(map(is_recording, inputs)):
        raise click.UsageError('this model was trained on words; for recordings, train on a corpus with "audio"')
    return decode_each(itertools.chain(typed_lattices(texts), scan_lattices(inputs, **reading)), model.decode, as_json)


@frames.command()
@_model
def show(model: str) -> None:
    """Print a model's formulas, as a file that --formulas reads."""
    from slufst.frames import load_frames

    for formula in load_frames(model).formulas:
        click.echo(printable(formula))
