"""Arrays in NumPy's files. Nothing here pickles."""

from collections.abc import Iterable
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irlens.core.records.arrays import ArrayFile
from irlens.core.records.source import InputError


def read_arrays(sources: Iterable[str | ArrayFile | None]) -> list[NDArray[Any] | None]:
    return [None if each is None else read_array(each) for each in sources]


def read_array(source: str | ArrayFile) -> NDArray[Any]:
    path = source if isinstance(source, str) else source.name
    try:
        with (
            Path(path).open("rb")
            if isinstance(source, str)
            else BufferedReader(BytesIO(source.npy)) as stream
        ):
            if stream.peek(2).startswith(b"PK"):
                raise ValueError("it is an archive, such as .npz; save each array with numpy.save")
            return np.lib.format.read_array(stream, allow_pickle=False)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}", file=path) from None
    except Exception as error:  # a damaged header gets as far as Python's tokenizer
        raise InputError(f"this is not a .npy file of numbers: {error}", file=path) from None


def storable(array: NDArray[Any]) -> NDArray[Any]:
    """The format has no bf16 or f8, which become f32 exactly, and no wide integers, which become digits."""
    if array.dtype.kind == "O":
        return array.astype(str)
    return array if array.dtype.type.__module__ == "numpy" else array.astype(np.float32)
