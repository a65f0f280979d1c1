"""Options that several commands share."""

from datetime import datetime

import click

inputs = click.argument("inputs", nargs=-1, metavar="INPUT...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one line a result.")
model = click.option("-m", "--model", default="hotel-en", show_default=True, help="A model file or a bundled name.")
symbols = click.option("--symbols", metavar="FILE", help="Symbol table for lattices that hold word ids.")
acoustic_scale = click.option(
    "--acoustic-scale",
    type=click.FloatRange(min=0),
    metavar="X",
    help="Weight of acoustic scores.  [default: the format's usual one]",
)
lm = click.option("--lm", metavar="FILE", help="A language model to fuse in: ARPA, or a KenLM binary.")


def _parse_time(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text.strip())
    except ValueError:
        raise click.BadParameter(f"expected a time such as 2027-04-02 or 2027-04-02T09:30, not {text!r}") from None


now = click.option(
    "--now", metavar="TIME", callback=_parse_time, help="What relative dates count from.  [default: the present]"
)
