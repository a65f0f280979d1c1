"""The `slufst` command. Commands import what is heavy inside their bodies, so that `--help` is instant."""

import importlib
import warnings
from typing import Any

import click

from slufst.cli.terminal import printable, warn
from slufst.errors import SlufstError

COMMANDS = ("decode", "train", "show", "sample", "score", "compare", "lattice", "frames", "units")
_MODULES = {"lattice": "lattices"}  # the others are named after their commands


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        module = f"slufst.cli.{_MODULES.get(name, name)}"
        return getattr(importlib.import_module(module), name) if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: warn(str(message))
                return super().invoke(ctx)
        except SlufstError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except (OSError, MemoryError) as error:
            raise click.ClickException(printable(str(error) or "out of memory")) from error


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="slufst")
def main() -> None:
    """Spoken language understanding from lattices, CTC posteriors, recordings and text."""
