"""The `slufst` command. Commands import what is heavy inside their bodies, so that `--help` is instant."""

from typing import Any

import click

from slufst.errors import SlufstError


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SlufstError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="slufst")
def main() -> None:
    """Spoken language understanding from recogniser lattices."""
