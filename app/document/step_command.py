"""A step's command, which names the text that its pass was given as `step<N>.mlir`."""

import os
import re
import shlex
import shutil
import sys

from irlens.core.support.writing import temporary_folder, write_atomically
from irlens.passes.external.process import locate

_INPUT = re.compile(r"step\d+\.mlir")


def with_input(command: str, path: str) -> str:
    return shlex.join(path if _INPUT.fullmatch(word) else word for word in shlex.split(command))


def made_runnable(command: str, given: str) -> str:
    """The command for any shell on this machine. `given` is saved in a file that outlives the window."""
    folder = temporary_folder()
    program, *words = shlex.split(command)
    path = os.path.join(folder, next(filter(_INPUT.fullmatch, words)))
    write_atomically(path, given)
    return with_input(shlex.join([*_started_by(program), *words]), path)


def _started_by(program: str) -> list[str]:
    """The other shell may have another PATH and folder."""
    if program == "irlens":
        script = shutil.which(program, path=os.path.dirname(sys.executable))
        return [script] if script else [sys.executable, "-m", "irlens.app"]
    return [os.path.abspath(locate(program) or program)]
