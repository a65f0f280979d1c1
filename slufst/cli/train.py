"""`slufst train`."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slufst.cli import options
from slufst.cli.terminal import printable

if TYPE_CHECKING:
    from slufst.training import Recognised


@click.command()
@click.argument("corpus", nargs=-1)
@options.model_output
@click.option("--dev", multiple=True, metavar="CORPUS", help="Utterances on which weights and confidences are tuned.")
@click.option("--lattices", multiple=True, metavar="INPUT", help="Lattices or posteriors of the utterances, by id.")
@options.grammars
@options.lexicons
@options.language
@click.option(
    "--tagger",
    metavar="auto|hmm|crf|rnn|attention",
    default="auto",
    show_default=True,
    help="auto is the most accurate that needs no extra; hmm is the fastest.",
)
@options.reading
@options.posteriors
@options.seed
def train(
    corpus: tuple[str, ...],
    output: str,
    dev: tuple[str, ...],
    lattices: tuple[str, ...],
    grammars: tuple[str, ...],
    lexicons: tuple[str, ...],
    language: str | None,
    tagger: str,
    reading: dict[str, Any],
    seed: int,
) -> None:
    """Build a model from corpora, grammars and lexicons.

    A CORPUS is JSON Lines, CoNLL, marked-up text or a seq.in folder. --dev, --lattices, --grammar and --lexicon may
    be repeated.
    """
    if not (corpus or grammars or lexicons):
        raise click.UsageError("name a CORPUS, a --grammar or a --lexicon")
    options.check_output(Path(output), [*corpus, *dev, *lattices, *grammars, *lexicons])
    from slufst import training
    from slufst.cli.contents import counted, summary
    from slufst.corpus.corpus_files import read_corpus
    from slufst.ctc.array_files import InputReader

    began = time.monotonic()
    lines, held_out = read_corpus(corpus), read_corpus(dev)
    heard: set[str] = set()
    recognised = _noting_ids(InputReader(**reading).read(lattices), heard)
    model = training.train(
        lines, dev=held_out, lattices=recognised, grammars=grammars, lexicons=lexicons,
        language=language, tagger=tagger, seed=seed,
    )  # fmt: skip
    model.save(output)
    matched = [line for line in [*lines, *held_out] if line.id in heard]
    sources = {
        "utterance": lines, "dev utterance": held_out, "lattice": matched, "grammar": grammars, "lexicon": lexicons
    }  # fmt: skip
    used = counted({noun: len(items) for noun, items in sources.items()})
    size = f"{Path(output).stat().st_size / 1e6:.1f} MB"
    took = f"{time.monotonic() - began:.0f} s"
    click.echo(f"Wrote {printable(output)} ({size}) in {took} from {used}: {printable(summary(model))}", err=True)


def _noting_ids(lattices: Iterable[Recognised], ids: set[str]) -> Iterator[Recognised]:
    for lattice in lattices:
        ids.add(lattice.id)
        yield lattice
