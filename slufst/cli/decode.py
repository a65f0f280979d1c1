"""`slufst decode`."""

import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from slufst.cli import options


def _parse_names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for names in given for name in names.split(",") if name.strip()]


def _parse_context(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[tuple[str, str]] | None:
    return [(name.strip(), value.strip()) for name, _, value in (each.partition("=") for each in given)] or None


@click.command()
@options.inputs
@options.model
@click.option("--text", "texts", multiple=True, metavar="TEXT", help="A sentence to decode. May be repeated.")
@click.option(
    "--mode",
    type=click.Choice(["integrated", "sequential"]),
    default="integrated",
    show_default=True,
    help="Search the whole lattice, or tag only its best path.",
)
@click.option(
    "--nbest", type=click.IntRange(1, 10_000), default=1, metavar="M", help="Distinct concept strings to list."
)
@click.option("--values", type=click.IntRange(1, 10_000), default=1, metavar="N", help="Readings to list for each.")
@options.reading
@options.posteriors
@options.lm
@click.option("--fusion", type=click.FloatRange(0, 1), metavar="F", help="The share of --lm.  [default: 0.5]")
@click.option("--beam", type=click.FloatRange(min=0), metavar="X", help="Drop paths that cost X more than the best.")
@options.now
@click.option(
    "--expect", multiple=True, metavar="CONCEPT", callback=_parse_names, help="Favour a concept just asked for."
)
@click.option(
    "--context",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_context,
    help="What the system just said, in place of each input's own context.",
)
@options.entries
@click.option("--explain", is_flag=True, help="Show the pattern, its edits, each value's source and the runner-up.")
@click.option("--acoustic-model", metavar="DIR", help="A Sphinx model for recordings.  [default: US English]")
@click.option("--dictionary", metavar="FILE", help="Its pronunciations.  [default: US English]")
@options.jobs
@options.as_json
def decode(
    inputs: tuple[str, ...],
    model: str,
    texts: tuple[str, ...],
    reading: dict[str, Any],
    lm: str | None,
    acoustic_model: str | None,
    dictionary: str | None,
    entries: list[tuple[str, str]],
    explain: bool,
    jobs: int,
    as_json: bool,
    **decoding: Any,
) -> None:
    """Find the concepts in text, speech or recogniser output.

    An INPUT holds lattices, CTC posteriors, replies, text or a recording. It is a file, a folder of files, or -
    for standard input, which is answered line by line.
    """
    if not inputs and not texts:
        raise click.UsageError('name an INPUT (a file, a folder, or - for standard input), or give --text "..."')
    if len(inputs) == 1 and re.fullmatch(r"[^/\\.]+ [^/\\.]+\.?", inputs[0]) and not os.access(inputs[0], os.F_OK):
        raise click.UsageError(f"there is no file {inputs[0]!r}; to decode it as a sentence, put --text before it")
    if decoding["fusion"] and lm is None:
        raise click.UsageError("--fusion is the share of a language model: name one with --lm")
    if reading["asr"] and (acoustic_model or dictionary):
        raise click.UsageError("--acoustic-model and --dictionary are for Sphinx, which --asr replaces")
    if jobs > 1:  # or each worker's libraries would start a thread for every core
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    from slufst.cli.answering import Answerer, answer_all
    from slufst.cli.reader import Reader, is_recording
    from slufst.ngram.lm_files import read_lm

    loaded = options.load_model(model, entries)
    decoding["lm"] = None if lm is None else read_lm(lm)
    if decoding["expect"]:  # so that a wrong name fails once, and not for each input
        loaded.decode("", **decoding)
    reader = Reader.of(reading, loaded, acoustic_model, dictionary)
    files = reader.inputs.files(inputs)
    # Users cannot change a bundled model, so they are not warned of its words that the default dictionary lacks.
    if any(map(is_recording, files)) and (reader.asr or dictionary or Path(model).exists()):
        reader.prepare_recogniser()
    if not answer_all(Answerer(loaded, decoding, reader, as_json, explain), files, texts, jobs):
        sys.exit(1)
