"""The worker's main loop. It answers each job with `(result, None)` or `(None, diagnostic)`."""

import os
import signal
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO

from irlens.app.worker import wire
from irlens.core.records.failures import diagnostic_of
from irlens.core.support import progress


def main(niceness: int) -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A pass that prints, or reads its standard input, must not disturb the wire.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if niceness and hasattr(os, "nice"):
        os.nice(niceness)
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()

    def send(message: bytes) -> None:
        answers.write(message)
        answers.flush()

    progress.listeners.append(lambda activity: send(wire.pack(activity, is_progress=True)))
    while True:
        send(_answer(waiting.get()))


def _listen(requests: BinaryIO, waiting: SimpleQueue[bytes]) -> None:
    """It listens during a job too, so that nothing goes on running once the window is gone."""
    while len(header := requests.read(wire.HEADER.size)) == wire.HEADER.size:
        waiting.put(header + requests.read(wire.HEADER.unpack(header)[0]))
    from irlens.passes.external.process import kill_tree

    kill_tree(os.getpid())


def _answer(request: bytes) -> bytes:
    try:
        return wire.pack((wire.unpack(request)(), None))
    except Exception as error:
        return wire.pack((None, diagnostic_of(error)))


if __name__ == "__main__":
    main(int(sys.argv[1]))
