"""The one way in which slufst compiles a kernel."""

import functools
import sys
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.core.registry import CPUDispatcher

from slufst._plumbing import background
from slufst._plumbing.jit.cache import KernelCache, writable_folder
from slufst._plumbing.jit.pipeline import KernelCompiler
from slufst.errors import UsageError


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on first call, free of the GIL, and keep the machine code on disk where that is possible."""
    return _compile(function)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is merged into its callers. It makes no array, so it need not count references."""
    return _compile(function, forceinline=True, _nrt=False)


def thin_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that does little but call large ones. It is written into its callers, which spares a compilation."""
    return _compile(function, inline="always")


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that makes no array and whose sums may be reordered, which lets them use vector instructions."""
    return _compile(function, _nrt=False, fastmath={"reassoc", "contract", "nsz", "arcp"})


def _compile[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    _announce_compilation()
    options |= {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    if numba.config.DISABLE_JIT:
        raise UsageError("slufst runs only compiled; unset NUMBA_DISABLE_JIT")
    return cast(Function, _Kernel(function, targetoptions=options))


class _Cached(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options, pipeline_class=KernelCompiler)
        self._cache = KernelCache(self)


class _Kernel(_Cached):
    """A kernel as Python calls it. Other kernels call a copy with no Python wrapper, which compiles faster."""

    @functools.cached_property
    def _callee(self) -> _Callee:
        return _Callee(self.py_func, targetoptions=self.targetoptions | {"no_cpython_wrapper": True})

    def _compilation_chain_init_hook(self) -> None:
        """Numba would search every installed package for extensions, which no kernel uses."""

    def add_overload(self, cres: Any) -> None:
        """Shares equal dtypes among kernels, so that dispatch can compare them by identity and not field by field."""
        constants = cres.environment.consts
        constants[:] = [_first_equal(each) if isinstance(each, np.dtype) else each for each in constants]
        super().add_overload(cres)

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_


@functools.cache
def _first_equal(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype


class _Callee(_Cached):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile the kernel anew for each constant, and each width of integer, that it is called with."""
        return super().get_call_template(tuple(map(_general_type, args)), kws)


def _general_type(kind: Any) -> Any:
    if isinstance(kind, numba.types.Integer) and kind.signed:
        return numba.types.int64
    return kind.literal_type if isinstance(kind, numba.types.BooleanLiteral | numba.types.IntegerLiteral) else kind


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, started: Any) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith("slufst."):
            self.told = True
            later = "later runs reuse the result" if writable_folder() else "set NUMBA_CACHE_DIR to keep the result"
            print(f"slufst: compiling for this machine; {later}", file=sys.stderr)
            if writable_folder():
                background.start_waiting()

    def on_end(self, ended: Any) -> None:
        pass


@functools.cache
def _announce_compilation() -> None:
    event.register("numba:compile", _CompilationNotice())
