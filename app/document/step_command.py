"""A step's command, which names the text that its pass was given as `step<N>.mlir`."""

import os
import shlex
import shutil
import sys

from irlens.core.reading.weight_store import whole
from irlens.core.reading.writing import temporary_folder, write_atomically
from irlens.passes.external.process import locate
from irlens.passes.runner import STEP_FILE, input_step


def made_runnable(command: str, given: str) -> str:
    """The command for any shell on this machine. `given` is saved in a file that outlives the window."""
    path = os.path.join(temporary_folder(), f"step{input_step(command)}.mlir")
    write_atomically(path, whole(given))
    program, *words = shlex.split(STEP_FILE.sub(lambda _: shlex.quote(path), command))
    return shlex.join([*_started_by(program), *words])


def _started_by(program: str) -> list[str]:
    """The other shell may have another PATH and folder."""
    if program == "irlens":
        script = shutil.which(program, path=os.path.dirname(sys.executable))
        return [script] if script else [sys.executable, "-m", "irlens.app"]
    return [os.path.abspath(locate(program) or program)]
