"""The `slufst` command's process-wide settings: signals, garbage collection and threads."""

import gc
import io
import os
import signal
import sys
from typing import Any

from slufst._plumbing import background

# Starting Numba makes many objects and no garbage, which the default threshold would look for again and again.
GC_THRESHOLD = 400_000


class _Stop:
    """Ends the process quietly on a signal, by an exception so that unfinished files are removed."""

    status = 0

    def on_signal(self, number: int, _: Any) -> None:
        self.status = 128 + number
        signal.signal(number, signal.SIG_DFL)  # a second one ends it at once
        sys.unraisablehook = lambda _: os._exit(self.status)  # a callback of the compiler swallows exceptions
        sys.exit(self.status)


def _compile_ahead() -> None:
    from slufst.search.compile_ahead import compile_last_kernels

    compile_last_kernels()


def run() -> None:
    stop = _Stop()
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop.on_signal)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(GC_THRESHOLD)
    if sys.argv[1:2] == ["decode"]:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would spin through the start, and do no work
        background.waiting.append(_compile_ahead)
    try:
        from slufst.cli import main

        main(prog_name="slufst")
    finally:
        gc.freeze()  # skips the garbage collection at exit
        if stop.status:  # compiled code may have turned our exception into another
            sys.exit(stop.status)


if __name__ == "__main__":
    run()
