"""An input that fails is reported in its place, and the command ends with status 1."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

import click

from slufst.cli.terminal import print_error
from slufst.errors import InputError
from slufst.progress import track


class _Named(Protocol):
    @property
    def id(self) -> str: ...


def failure_line(id: str | None, error: object) -> str:
    return json.dumps({"id": id, "error": str(error)})


def report_failure(id: str | None, error: InputError, as_json: bool) -> None:
    click.get_current_context().meta["failed"] = True
    if as_json:
        click.echo(failure_line(id, error))
    print_error(str(error))


def exit_if_any_failed() -> None:
    context = click.get_current_context()
    context.exit(int(context.meta.get("failed", False)))


def decode_each[Item: _Named, Answer](
    items: Iterable[Item | InputError], decode: Callable[[Item], Answer], as_json: bool
) -> Iterator[Answer]:
    """The answer to each item. One that fails is reported and passed over."""
    for item in items if sys.stdout.isatty() else track(items, "Decoding"):
        try:
            if isinstance(item, InputError):
                raise item
            yield decode(item)
        except InputError as error:
            report_failure(item.id, error, as_json)
