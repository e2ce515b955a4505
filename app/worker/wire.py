"""What passes between the window and a worker: pickles, each after its length."""

import io
import pickle
import struct
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from irlens.core.support.collector import collector_paused

HEADER = struct.Struct("!Q?")  # the length, and whether it only reports progress


class _Pickler(pickle.Pickler):
    """Frozen records go as calls of their class, which the window reads back several times faster."""

    def reducer_override(self, value: Any) -> Any:
        names = _field_names(type(value))  # type: ignore[arg-type]
        return (type(value), tuple([getattr(value, name) for name in names])) if names else NotImplemented


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    is_frozen = is_dataclass(kind) and kind.__dataclass_params__.frozen  # type: ignore[attr-defined]
    if not is_frozen or hasattr(kind, "__post_init__") or any(f.kw_only or not f.init for f in fields(kind)):
        return ()
    return tuple(field.name for field in fields(kind))


def pack(message: object, is_progress: bool = False) -> bytes:
    body = io.BytesIO()
    _Pickler(body, pickle.HIGHEST_PROTOCOL).dump(message)
    return HEADER.pack(body.tell(), is_progress) + body.getvalue()


def take(received: bytearray) -> tuple[bytearray, bool] | None:
    """Removes the first message, if it is complete; and says whether that reports progress."""
    size, is_progress = HEADER.unpack_from(received) if len(received) >= HEADER.size else (0, False)
    if len(received) < (end := HEADER.size + size):
        return None
    message = received[:end]
    del received[:end]
    return message, is_progress


def unpack(message: bytes | bytearray) -> Any:
    with collector_paused():
        return pickle.loads(memoryview(message)[HEADER.size :])
