"""`slufst sample`."""

import json
from datetime import datetime

import click

from slufst.cli import options
from slufst.cli.terminal import printable


@click.command()
@click.argument("files", nargs=-1, metavar="[GRAMMAR]...")
@options.grammars
@options.lexicons
@options.language
@click.option("-n", "--count", type=click.IntRange(min=0), default=10, metavar="N", help="Sentences.  [default: 10]")
@click.option("--text", "as_text", is_flag=True, help="Print only the words of each.")
@options.now
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Same seed, same sentences.")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)  # the default, and accepted as elsewhere
def sample(
    files: tuple[str, ...],
    grammars: tuple[str, ...],
    lexicons: tuple[str, ...],
    language: str | None,
    count: int,
    as_text: bool,
    now: datetime | None,
    seed: int,
) -> None:
    """Print random sentences of a grammar, as a labelled corpus.

    Each pattern takes its turn. A GRAMMAR may be named with or without --grammar.
    """
    if not (files or grammars or lexicons):
        raise click.UsageError("name a GRAMMAR or a --lexicon")
    if model := next((path for path in (*files, *grammars) if path.endswith(".slufst")), None):
        raise click.UsageError(f"{model} is a model; name the grammar and the lexicons that it was built from")
    from slufst.grammar.compiled import compile_grammar
    from slufst.progress import track
    from slufst.training.grammar_sentences import sample_sentences

    grammar = compile_grammar([*files, *grammars], lexicons, language)
    for line in track(sample_sentences(grammar, count, seed, now), "Sampling", count):
        text = " ".join(line.words)
        fields = {"id": line.id, "text": text, "intent": line.intent, "concepts": [c.to_json() for c in line.concepts]}
        click.echo(printable(text) if as_text else json.dumps({k: v for k, v in fields.items() if v is not None}))
