"""`slufst train`."""

import contextlib
import itertools
import time
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slufst.cli import options
from slufst.cli.terminal import printable
from slufst.errors import InputError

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

    A CORPUS is JSON Lines, CSV, CoNLL, marked-up text or a seq.in folder; a .gram or .jsgf file in its place is a
    grammar. --dev, --lattices, --grammar and --lexicon may be repeated.
    """
    if not (corpus or grammars or lexicons):
        raise click.UsageError("name a CORPUS, a --grammar or a --lexicon")
    grammars += tuple(filter(options.is_grammar, corpus))
    corpus = tuple(itertools.filterfalse(options.is_grammar, corpus))
    options.check_output(Path(output), [*corpus, *dev, *lattices, *grammars, *lexicons])
    from slufst import training
    from slufst.cli.contents import counted, summary
    from slufst.cli.reader import Reader
    from slufst.corpus.corpus_files import read_corpus

    began = time.monotonic()
    format = options.corpus_format(reading)
    _refuse_unlabelled(corpus, {"--grammar": grammars, "--lexicon": lexicons, "--lattices": lattices}, format)
    lines, held_out = read_corpus(corpus, format), read_corpus(dev, format)
    lattice_ids: set[str] = set()
    recognised = _noting_ids(Reader.of(reading).scan(lattices), lattice_ids)
    model = training.train(
        lines, dev=held_out, lattices=recognised, grammars=grammars, lexicons=lexicons,
        language=language, tagger=tagger, seed=seed,
    )  # fmt: skip
    model.save(output)
    matched = [line for line in [*lines, *held_out] if line.id in lattice_ids]
    sources = {
        "utterance": lines, "dev utterance": held_out, "lattice": matched, "grammar": grammars, "lexicon": lexicons
    }  # fmt: skip
    used = counted({noun: len(items) for noun, items in sources.items()})
    size = f"{Path(output).stat().st_size / 1e6:.1f} MB"
    took = f"{time.monotonic() - began:.0f} s"
    click.echo(f"Wrote {printable(output)} ({size}) in {took} from {used}: {printable(summary(model))}", err=True)


def _refuse_unlabelled(corpus: Iterable[str], given: dict[str, tuple[str, ...]], format: str | None) -> None:
    """The shell turns `--lexicon *.csv` into one lexicon and several corpora, which have no labels."""
    from slufst.corpus.corpus_files import read_corpus

    for path, (option, others) in itertools.product(map(Path, corpus), given.items()):
        is_alike = any((path.parent, path.suffix) == (own.parent, own.suffix) for own in map(Path, others))
        if is_alike and path.is_file() and path.suffix != ".jsonl":
            with warnings.catch_warnings(action="ignore"), contextlib.suppress(InputError):
                if any(line.concepts or line.intent for line in read_corpus(path, format)):
                    continue
            folder = "" if option == "--grammar" else ", or name their folder"
            raise click.UsageError(f"{path} is no labelled CORPUS; write {option} before each of its files{folder}")


def _noting_ids(lattices: Iterable[Recognised | InputError], ids: set[str]) -> Iterator[Recognised]:
    for lattice in lattices:
        if isinstance(lattice, InputError):
            raise lattice
        ids.add(lattice.id)
        yield lattice
