"""One step for each format version, which brings a saved model of that version to the next."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

FORMAT_VERSION = 2

# The metadata of a dataclass field that format 2 added. In a model of format 1, the field takes its default.
SINCE_2 = {"since": 2}


class Saved(NamedTuple):
    """A model as its file has it. `fields` is the manifest's tree, in which an array stands as its key in `arrays`."""

    version: int
    kind: str
    fields: dict[str, Any]
    arrays: dict[int, np.ndarray]


def upgrade(saved: Saved) -> None:
    """Change the fields and arrays, in place, to those of FORMAT_VERSION."""
    for version in range(saved.version, FORMAT_VERSION):
        _STEPS[version](saved)


def may_lack(saved: Saved, kind: type, name: str) -> bool:
    """Whether the field `name` of the class `kind` is newer than the file."""
    field = getattr(kind, "__dataclass_fields__", {}).get(name)
    return field is not None and saved.version < field.metadata.get("since", 0)


def _from_1(saved: Saved) -> None:
    for key, array in saved.arrays.items():
        if "fallback" in (array.dtype.names or ()):
            saved.arrays[key] = array.view(
                [(name.replace("fallback", "backoff"), kind) for name, kind, *_ in array.dtype.descr]
            )
    for calibration in saved.fields.get("calibrations", {}).values():
        for curve in calibration.values():
            curve.setdefault("per_doubt", 0.0)  # the earliest files of format 1 lack it


_STEPS: dict[int, Callable[[Saved], None]] = {1: _from_1}
