"""Progress of long work, on standard error."""

import functools
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 1.0
LOG_INTERVAL_SECONDS = 10.0
REDRAW_SECONDS = 0.1


def track[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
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


def _with_bar[Item](items: Iterator[Item], description: str, done: int, total: int | None) -> Iterator[Item]:
    from rich.markup import escape

    bars = _bars()
    task, drawn = bars.add_task(escape(description), total=total, completed=done), 0.0
    bars.start()
    try:
        for item in items:
            if time.monotonic() > drawn + REDRAW_SECONDS:
                bars.refresh()
                drawn = time.monotonic()
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@functools.cache
def _bars() -> Progress:
    """One display for nested work. It has no thread of its own, which would rule out forking workers."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
