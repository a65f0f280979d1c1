"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 1.0
LOG_INTERVAL_SECONDS = 10.0


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`. Once that has taken a second, show a bar on a terminal, or an occasional line in a log."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    remaining = iter(items)
    next_report = time.monotonic() + QUIET_SECONDS
    for done, item in enumerate(remaining, 1):
        yield item
        # With no total, a slow first item may be the only one.
        if time.monotonic() < next_report or done == (total or 1):
            continue
        if sys.stderr.isatty():
            yield from _with_bar(remaining, description, done, total)
            return
        print(f"{description}: {done}" + (f" of {total}" if total else ""), file=sys.stderr)
        next_report = time.monotonic() + LOG_INTERVAL_SECONDS


def _with_bar(items: Iterator[Item], description: str, done: int, total: int | None) -> Iterator[Item]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)
