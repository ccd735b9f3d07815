"""The kinds of array that the modules pass to each other, and a step along one axis."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Mask = NDArray[np.bool_]


def moved(point: Floats, axis: int, value: float) -> Floats:
    copy = point.copy()
    copy[axis] = value
    return copy
