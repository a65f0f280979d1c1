"""Options that several commands share."""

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
