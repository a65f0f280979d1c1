"""Names for the array types that kernels pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.signedinteger[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]
type Records = NDArray[Any]
