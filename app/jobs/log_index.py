"""One worker indexes a long log, and leaves the index in the private store for the others."""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path

from irlens.core.reading import weight_store
from irlens.core.reading.logs.log import Log
from irlens.core.reading.writing import write_atomically
from irlens.core.records.source import InputError
from irlens.core.support.collector import collector_paused

FEWEST_STEPS = 1000  # a shorter log is read again about as quickly


def leave_index(path: str, log: Log) -> None:
    if weight_store.is_open() and len(log.steps) >= FEWEST_STEPS and log.is_file(path):
        with suppress(InputError), collector_paused():  # without it, each worker reads the log
            write_atomically(_place(path), pickle.dumps(log))


def indexed_log(path: str) -> Log | None:
    if not weight_store.is_open():
        return None
    try:
        with collector_paused():
            log: Log = pickle.loads(_place(path).read_bytes())
    except (OSError, InputError):
        return None
    return log if log.is_file(path) else None


def _place(path: str) -> Path:
    return weight_store.path_of("log-" + hashlib.sha256(path.encode(errors="replace")).hexdigest())
