"""Showing users' text on a terminal, where it must not act as markup or as control codes."""

from collections.abc import Iterable, Sequence

import click

UNBOUNDED_WIDTH = 10_000


def printable(text: str) -> str:
    """`text` with its control characters written as escapes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def warn(message: str) -> None:
    click.echo(f"Warning: {printable(message)}", err=True)


def print_error(message: str) -> None:
    click.echo(f"Error: {printable(message)}", err=True)


def print_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1, notes: Iterable[str] = ()
) -> None:
    """The columns after the first `text_columns` hold numbers. Cells wrap on a terminal only, and are never cut."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = UNBOUNDED_WIDTH
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    console.print(printable(title), style="bold")
    console.print(table, *map(printable, notes), "", sep="\n")
