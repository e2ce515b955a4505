"""NumPy types by name. ml_dtypes can take over a second to import, so only its own types load it."""

from functools import cache
from typing import Any

import numpy as np


@cache
def dtype_named(name: str) -> np.dtype[Any]:
    if name.startswith(("bfloat", "float8")):
        import ml_dtypes  # noqa: F401 (it teaches NumPy these names)
    return np.dtype(name)


def epsilon_of(dtype: np.dtype[Any]) -> float:
    if issubclass(dtype.type, np.floating):
        return float(np.finfo(dtype).eps)
    import ml_dtypes

    return float(ml_dtypes.finfo(dtype).eps)  # type: ignore[no-untyped-call]
