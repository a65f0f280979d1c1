"""Options that several commands share."""

import functools
import os
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slufst.errors import InputError
from slufst.lattice.formats.names import FORMATS

if TYPE_CHECKING:
    from slufst.model import Model

CORPUS_FORMATS = ("text", "json", "csv", "tsv", "kaldi-text", "trn", "conll", "markup")

inputs = click.argument("inputs", nargs=-1, metavar="INPUT...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one line a result.")
model = click.option(
    "-m", "--model", default="hotel-en", show_default=True, metavar="MODEL", help="A model file or a bundled name."
)
lm = click.option("--lm", metavar="FILE", help="A language model to fuse in: ARPA, or a KenLM binary.")
grammars = click.option(
    "--grammar", "grammars", multiple=True, metavar="FILE", help="A JSGF grammar, hassil templates, or an FST."
)
language = click.option(
    "--language", metavar="TAG", help="Such as en, en-GB or de.  [default: that of the grammars, else en]"
)
model_output = click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
seed = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="Same seed, same model.")
jobs = click.option("--jobs", type=click.IntRange(1, 1024), default=1, metavar="N", help="Cores to use.")


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """The options of `scan_lattices`, which reach the command as one dictionary, `reading`."""
    option = functools.partial(click.option, callback=_gather_reading, expose_value=False)
    symbols = option("--symbols", metavar="FILE", help="Symbol table for lattices that hold word ids.")
    acoustic_scale = option(
        "--acoustic-scale",
        type=click.FloatRange(min=0),
        metavar="X",
        help="Weight of acoustic scores.  [default: the format's usual one]",
    )
    fst_text = option(
        "--fst-text",
        type=click.Choice(["acceptor", "transducer", "words"]),
        multiple=True,
        help="What ambiguous AT&T text is; words: its numbers are no ids. May be repeated.",
    )
    format = option(
        "--format",
        type=click.Choice(list(FORMATS)),
        metavar="NAME",
        help=f"The input's format, where its content leaves a doubt: {', '.join(FORMATS)}.",
    )
    return format(symbols(acoustic_scale(fst_text(command))))


def posteriors(command: Callable[..., None]) -> Callable[..., None]:
    """The further options of a `Reader`, which join `reading`."""
    option = functools.partial(click.option, callback=_gather_reading, expose_value=False)
    tokens = option(
        "--tokens",
        metavar="FILE",
        help="Token table for CTC posteriors in .npy or .npz files.  [default: vocab.json or tokens.txt beside them]",
    )
    frame_seconds = option(
        "--frame-seconds", type=float, metavar="S", help="Length of their frames, such as 0.02; gives concepts times."
    )
    asr = option("--asr", metavar="NAME|DIR", help="A Transformers CTC model to recognise recordings.")
    return tokens(frame_seconds(asr(command)))


def _gather_reading(context: click.Context, option: click.Parameter, value: Any) -> None:
    context.params.setdefault("reading", {})[option.name] = value


def corpus_format(reading: dict[str, Any]) -> str | None:
    """For commands that read a corpus and lattices: takes --format out of `reading` if a corpus can have it."""
    return reading.pop("format") if reading["format"] in CORPUS_FORMATS else None


def check_output(output: Path, sources: Iterable[str]) -> None:
    """Raise InputError if the model could not be written, before any time is spent on training."""
    import tempfile

    from slufst._plumbing.files import MODEL_FILE, check_replaceable

    try:
        if output.exists() and not output.is_file():
            raise InputError("cannot write: the model is a file, and this is not one", output)
        if output.exists() and any(os.access(source, os.F_OK) and output.samefile(source) for source in sources):
            raise InputError("the model would replace one of its own sources; give -o another name", output)
        check_replaceable(output, MODEL_FILE)
        tempfile.TemporaryFile(dir=output.parent).close()
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", output) from error


def _lexicon_files(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    from slufst.grammar.lexicon import lexicon_files

    return tuple(str(file) for path in given for file in lexicon_files(path))


lexicons = click.option(
    "--lexicon",
    "lexicons",
    multiple=True,
    metavar="PATH",
    callback=_lexicon_files,
    help="A list of phrases, named by its file; or a folder of them.",
)


def _parse_entries(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[tuple[str, str]]:
    """With no NAME, the file's name is the concept's, as for a lexicon."""
    pairs = []
    for each in given:
        name, path = ("", each) if os.access(each, os.F_OK) or "=" not in each else each.split("=", 1)
        if not path:
            raise click.BadParameter(f"expected NAME=FILE, not {each!r}")
        pairs.append((name.strip(), os.path.expanduser(path)))  # noqa: PTH111 (the shell leaves a ~ after = alone)
    return pairs


entries = click.option(
    "--entries",
    multiple=True,
    metavar="NAME=FILE",
    callback=_parse_entries,
    help="Add a list's phrases to a concept, with no training. May be repeated.",
)


def is_grammar(path: str) -> bool:
    return path.lower().endswith((".gram", ".jsgf"))


def load_model(name: str, entries: Iterable[tuple[str, str]] = ()) -> Model:
    from slufst.grammar.lexicon import read_lexicon
    from slufst.model import load

    if is_grammar(name):
        raise InputError(f"this is a grammar; build a model of it with: slufst train {name} -o MODEL", name)
    loaded = load(name)
    for concept, path in entries:
        lexicon = read_lexicon(path, loaded.matching_language, may_be_empty=True)
        loaded = loaded.with_entries(concept or lexicon.name, lexicon.entries)
    return loaded


def _parse_time(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text.strip())
    except ValueError:
        raise click.BadParameter(f"expected a time such as 2027-04-02 or 2027-04-02T09:30, not {text!r}") from None


now = click.option(
    "--now", metavar="TIME", callback=_parse_time, help="What relative dates count from.  [default: the present]"
)
