"""The one way in which slufst compiles a kernel."""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first call, free of the GIL, and keep the machine code on disk where that is possible."""
    return _compile(function)


def inline_kernel(function: Function) -> Function:
    """A kernel for a small step of a hot loop, merged into its callers so that the call costs nothing."""
    return _compile(function, forceinline=True)


def lean_kernel(function: Function) -> Function:
    """An inline kernel that makes no array and returns none, so that it need not count references to its arguments."""
    return _compile(function, forceinline=True, _nrt=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, which lets them use vector instructions."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def _compile(function: Function, **options: Any) -> Function:
    _announce_compilation()
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with contextlib.suppress(RuntimeError):  # raised when no folder is writable; every run then compiles
        compiled.enable_caching()
    return cast(Function, compiled)


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, started: Any) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith("slufst."):
            self.told = True
            print("slufst: compiling for this machine; later runs reuse the result", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


@functools.cache
def _announce_compilation() -> None:
    event.register("numba:compile", _CompilationNotice())
