"""Names for the array types in use. Docstrings give shapes: N games, A actions, F observation features."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[Any]  # any integer type; the narrow ones keep a game's state small
Keys: TypeAlias = NDArray[np.uint64]
