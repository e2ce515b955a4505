"""What passes between the window and a worker: pickles, each after its length."""

import pickle
import struct
from typing import Any

HEADER = struct.Struct("!Q")


def pack(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(body)) + body


def is_complete(received: bytearray) -> bool:
    return len(received) >= HEADER.size and len(received) >= HEADER.size + HEADER.unpack_from(received)[0]


def unpack(message: bytes | bytearray) -> Any:
    return pickle.loads(memoryview(message)[HEADER.size :])
