"""`slufst show`."""

import json

import click

from slufst.cli import options
from slufst.cli.terminal import print_table, printable

ITEMS_SHOWN = 3


@click.command()
@click.argument("model")
@options.entries
@options.as_json
def show(model: str, entries: list[tuple[str, str]], as_json: bool) -> None:
    """List a model's intents, groups, concepts and lists.

    MODEL is a model file or a bundled name, such as hotel-en.
    """
    from slufst.cli.contents import contents_of, summary

    loaded = options.load_model(model, entries)
    contents = contents_of(loaded)
    if as_json:
        click.echo(json.dumps(contents))
        return
    click.echo(f"{printable(model)}: {printable(summary(loaded))}\n")
    tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {
        ("Intents", "intent", "patterns", "concepts"): [
            (name, _some(own["patterns"]), ", ".join(own["concepts"])) for name, own in contents["intents"].items()
        ],
        ("Groups", "group", "concepts"): [(name, ", ".join(own)) for name, own in contents["groups"].items()],
        ("Concepts", "concept", "values from"): [(name, ", ".join(own)) for name, own in contents["concepts"].items()],
        ("Lists", "concept", "phrases", "such as"): [
            (name, f"{len(own):,}", _some(own)) for name, own in contents["lists"].items()
        ],
    }
    for (title, *headings), rows in tables.items():
        if filled := [column for column in zip(headings, *rows) if any(column[1:])]:
            kept, *cells = zip(*filled)
            print_table(title, kept, cells, text_columns=len(kept))


def _some(items: list[str]) -> str:
    return ", ".join(items[:ITEMS_SHOWN]) + ", ..." * (len(items) > ITEMS_SHOWN)
