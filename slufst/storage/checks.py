"""Checks on loaded arrays. Kernels trust their indices, so a damaged file must fail here."""

import numpy as np


def check_indices(indices: np.ndarray, stop: int, what: str, start: int = 0) -> None:
    """Raise ValueError unless all `indices` are integers in `start`..`stop`, `stop` excluded."""
    if indices.dtype.kind not in "iu" or (indices.size and not start <= indices.min() <= indices.max() < stop):
        raise ValueError(f"{what} out of range")


def check_finite(values: np.ndarray, what: str) -> None:
    """Raise ValueError unless all `values` are finite floats."""
    if values.dtype.kind != "f" or not np.isfinite(values).all():
        raise ValueError(f"{what} is not a number")
