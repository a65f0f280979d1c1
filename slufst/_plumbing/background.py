"""Work for a spare core, which starts only if this process turns out to have kernels to compile."""

import io
import os
import sys
from collections.abc import Callable

waiting: list[Callable[[], None]] = []


def start_waiting() -> None:
    """Run each of `waiting` in a forked process, which ends with this one. Without a spare core, do nothing."""
    import multiprocessing

    from slufst._plumbing.workers import may_fork

    while waiting and may_fork() and (os.process_cpu_count() or 1) > 1:
        multiprocessing.get_context("fork").Process(target=_quietly, args=(waiting.pop(),), daemon=True).start()


def _quietly(work: Callable[[], None]) -> None:
    sys.stderr = io.StringIO()  # if it fails, this process's parent does the work and reports the error
    work()
