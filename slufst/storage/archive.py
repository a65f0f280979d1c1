"""The model file: a zip of NumPy arrays and one JSON manifest. It holds no pickle, and loading runs no code.

Any frozen dataclass can be stored whose fields are arrays, JSON scalars, tuples, dicts with string keys, optional
values or other such classes. Their type annotations drive loading, so field names are part of the format. A class
that hands its arrays to a kernel checks them in a method `check`, which raises ValueError; loading calls it.
"""

import dataclasses
import functools
import json
import types
import typing
import zipfile
import zlib
from typing import Any

import numpy as np

from slufst._plumbing.files import MODEL_FILE, StrPath, atomic_write
from slufst.errors import ModelError
from slufst.storage.upgrades import FORMAT_VERSION, Saved, may_lack, upgrade

MAX_UNPACKED_BYTES = 4 << 30
_MANIFEST = "manifest.json"
_COMMANDS = {"Model": "slufst decode", "FrameModel": "slufst frames decode", "UnitModel": "slufst units decode"}
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError, RuntimeError,
    MemoryError, OverflowError,
)  # fmt: skip


def save(model: object, path: StrPath) -> None:
    """Write `model` atomically. The same model gives the same bytes."""
    arrays: list[np.ndarray] = []
    manifest = {"format": FORMAT_VERSION, "kind": type(model).__name__, "model": _pack(model, arrays)}
    with atomic_write(path, MODEL_FILE) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_MANIFEST, "w") as member:
            member.write(json.dumps(manifest).encode())
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load[Stored](kind: type[Stored], path: StrPath) -> Stored:
    """Read a model of class `kind`, or raise ModelError."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ModelError(f"the model unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB", path)
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT_VERSION:
                versions = f"model format {manifest['format']}, but this slufst reads up to {FORMAT_VERSION}"
                raise ModelError(f"{versions}; upgrade slufst", path)
            if manifest["kind"] != kind.__name__:
                remedy = _COMMANDS.get(manifest["kind"], "another command")
                raise ModelError(f"holds a {manifest['kind']}, where a {kind.__name__} is needed; use {remedy}", path)
            saved = Saved(manifest["format"], manifest["kind"], manifest["model"], _read_arrays(archive))
        upgrade(saved)
        return typing.cast(Stored, _unpack(kind, saved.fields, saved))
    except OSError as error:
        raise ModelError(error.strerror or str(error), path) from error
    except _DAMAGE as error:
        raise ModelError(f"not a slufst model, or a damaged one ({error})", path) from error


def _read_arrays(archive: zipfile.ZipFile) -> dict[int, np.ndarray]:
    arrays = {}
    for name in set(archive.namelist()) - {_MANIFEST}:
        with archive.open(name) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
        arrays[int(name.removesuffix(".npy"))] = np.ascontiguousarray(array)
    return arrays


def _field_names(kind: Any) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind) if field.init)
    return getattr(kind, "_fields", ())


_hints_of = functools.cache(typing.get_type_hints)


def _pack(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return len(arrays) - 1
    if names := _field_names(type(value)):
        return {name: _pack(getattr(value, name), arrays) for name in names}
    if isinstance(value, dict):
        return {key: _pack(item, arrays) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_pack(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _unpack(kind: Any, data: Any, saved: Saved) -> Any:
    while isinstance(kind, typing.TypeAliasType):
        kind = kind.__value__
    origin, arguments = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if data is None else _unpack(arguments[0], data, saved)
    if origin is np.ndarray or getattr(origin, "__name__", "") == "NDArray":
        return saved.arrays[data]
    if _field_names(kind):
        hints = _hints_of(kind)
        if missing := [name for name in _field_names(kind) if name not in data and not may_lack(saved, kind, name)]:
            raise ValueError(f"the field {missing[0]!r} is missing")
        value = kind(**{name: _unpack(hints[name], item, saved) for name, item in data.items()})
        if hasattr(value, "check"):
            value.check()
        return value
    if origin is dict:
        return {key: _unpack(arguments[1], item, saved) for key, item in data.items()}
    if origin is tuple and arguments == (str, ...):
        return tuple(map(str, data))
    if origin is tuple:
        kinds = arguments[:1] * len(data) if arguments[-1] is ... else arguments
        return tuple(_unpack(item_kind, item, saved) for item_kind, item in zip(kinds, data, strict=True))
    return data if origin is typing.Literal else kind(data)
