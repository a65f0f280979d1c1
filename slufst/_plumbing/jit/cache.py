"""Compiled kernels on disk.

This stands in for Numba's own cache, which misses a change to a kernel or constant of another file, can be corrupted by
two writers, raises on a damaged file, and imports the whole compiler before it loads anything. Here each kernel
and signature has one file, written atomically, which opens with a digest of its content and of all that it was made of.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core import caching, compiler, serialize
from numba.core.runtime import _nrt_python
from numba.misc.appdirs import user_cache_dir

from slufst._plumbing.files import atomic_write
from slufst.errors import InputError

_DIGEST_BYTES = 32
_NUMBA_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "OPT")


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """What a Numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        for folder in folders():
            try:
                content = (folder / self._file_name(signature, context)).read_bytes()
            except OSError:
                continue
            if content[:_DIGEST_BYTES] == self._digest(payload := content[_DIGEST_BYTES:]):
                _link_runtime()
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals or (folder := writable_folder()) is None:
            return
        is_callee = self._kernel.targetoptions.get("no_cpython_wrapper")
        payload = serialize.dumps(compiled._reduce() if is_callee else _without_bitcode(compiled))
        path = folder / self._file_name(signature, compiled.target_context)
        with contextlib.suppress(InputError), atomic_write(path) as file:  # a full disk only costs time
            file.write(self._digest(payload) + payload)

    def _file_name(self, signature: Any, context: Any) -> str:
        described = [(repr(kind), _field_names(kind)) for kind in signature]
        settings = [repr(getattr(numba.config, name)) for name in _NUMBA_SETTINGS] + sorted(self._kernel.targetoptions)
        setting = (described, context.codegen().magic_tuple(), sys.version, numba.__version__, np.__version__)
        function = self._kernel.py_func
        return f"{function.__module__}.{function.__name__}-{_short_hash(repr((setting, settings)))}.kernel"

    def _digest(self, payload: bytes) -> bytes:
        return hashlib.sha256(f"{_toolchain()}{_fingerprint(self._kernel)}".encode() + payload).digest()


def _field_names(kind: Any) -> list[Any]:
    """The text of a named tuple's type leaves out the names of its fields, on which a kernel depends."""
    if not isinstance(kind, numba.types.BaseTuple):
        return []
    return [getattr(kind, "fields", ()), *map(_field_names, kind.types)]


def _without_bitcode(compiled: Any) -> tuple[Any, ...]:
    """A kernel without its LLVM bitcode, which only linking needs and which is several times slower to load."""
    (name, kind, (machine_code, _)), *description, _ = compiled._reduce()
    entry = llvm.parse_assembly(f'define void @"{compiled.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}')
    return (name, kind, (machine_code, entry.as_bitcode())), *description, ()


@functools.cache
def _link_runtime() -> None:
    """Register the C functions of Numba's runtime, but do not compile its other parts: each kernel has a copy."""
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


@functools.cache
def _toolchain() -> str:
    """A digest of the modules that decide how any kernel is compiled."""
    return _short_hash(repr([path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]))


def folders() -> list[Path]:
    """Where kernels are looked for, in order: `NUMBA_CACHE_DIR` if set, else in the package, then the user's cache."""
    package = Path(__file__).parents[2]
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "slufst")]
    return [package / "__pycache__" / "kernels", Path(user_cache_dir("slufst", False), _short_hash(str(package)))]


def writable_folder() -> Path | None:
    for folder in folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None


def _short_hash(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:16]


@functools.cache
def _fingerprint(kernel: Any) -> str:
    options = sorted((key, _in_order(option)) for key, option in kernel.targetoptions.items())
    return _short_hash("\n".join([repr(options), *_dependencies(kernel.py_func, set())]))


def _dependencies(value: Any, seen: set[int], names: tuple[str, ...] = ()) -> Iterator[str]:
    """Text that changes whenever the machine code made from `value` would: its bytecode, and all that this names."""
    if hasattr(value, "py_func"):
        yield _fingerprint(value)
    elif isinstance(value, FunctionType):
        yield f"{value.__module__}.{value.__qualname__}"
        if id(value) not in seen:
            seen.add(id(value))
            cells = tuple(cell.cell_contents for cell in value.__closure__ or ())
            yield from _dependencies((value.__code__, value.__defaults__, cells), seen)
            yield from _named(value.__globals__, tuple(dict.fromkeys(_names(value.__code__))), seen)
    elif isinstance(value, CodeType):
        yield ascii((value.co_code, value.co_names, value.co_varnames))
        yield from _dependencies(value.co_consts, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__.partition(".")[0] not in ("numpy", "math"):
            yield from _named(vars(value), names, seen, within_module=True)
    elif isinstance(value, tuple):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        for item in value:
            yield from _dependencies(item, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype.descr} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, type):
        members = [getattr(value, name, None) for name in ("_fields", "_field_defaults", "__members__")]
        yield f"{value!r} {members}"
    else:
        yield ascii(_in_order(value))


def _named(space: dict[str, Any], names: tuple[str, ...], seen: set[int], within_module: bool = False) -> Iterator[str]:
    for name in names:
        if name in space and not (within_module and isinstance(space[name], ModuleType)):
            yield from _dependencies(space[name], seen, names)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _in_order(value: Any) -> Any:
    """A set's order differs from run to run."""
    return sorted(map(repr, value)) if isinstance(value, set | frozenset) else value
