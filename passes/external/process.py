"""Finding a tool and running it under a time limit."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_KNOWN_TOOL = re.compile(r"(mlir-opt(-[\w.]+)?|iree-opt|ttmlir-opt)(\.exe)?")


@dataclass(frozen=True, slots=True)
class ToolRun:
    output: str
    messages: str  # its standard error
    failure: str = ""  # how it ended, if not well: "crashed (SIGSEGV)"


def _search_path() -> list[str]:
    # A tool that pip put into irlens's own environment counts, whether or not that is activated.
    return [*os.get_exec_path(), str(Path(sys.executable).parent)]


def find_tools() -> list[str]:
    """The names of the `*-opt` programs on the PATH, newest version first."""
    names = set()
    for folder in _search_path():
        with suppress(OSError):
            names |= {name for name in os.listdir(folder) if _KNOWN_TOOL.fullmatch(name)}
    return sorted(filter(locate, names), key=lambda name: (not name.startswith("mlir"), _newest_first(name)))


def _newest_first(name: str) -> list[int]:
    return [-int(number) for number in re.findall(r"\d+", name)]


def locate(tool: str) -> str | None:
    return shutil.which(os.path.expanduser(tool), path=os.pathsep.join(_search_path()))


def run_tool(tool: str, arguments: Sequence[str], given: bytes, timeout: float) -> ToolRun:
    path = locate(tool)
    if path is None:
        return ToolRun("", "", "is not a program" if os.path.exists(tool) else "was not found")
    pipe = subprocess.PIPE
    try:
        # It stays in this process group, so that cancelling the worker ends it too.
        process = subprocess.Popen([path, *arguments], stdin=pipe, stdout=pipe, stderr=pipe)
    except OSError as error:
        return ToolRun("", "", f"cannot be started: {error.strerror}")
    with process:
        try:
            output, messages = process.communicate(given, timeout)
        except subprocess.TimeoutExpired as expired:
            kill_tree(process.pid)
            return ToolRun("", _text(expired.stderr), f"did not finish within {timeout:g} s")
        except BaseException:
            kill_tree(process.pid)
            raise
    return ToolRun(_text(output), _text(messages), _failure(process.returncode))


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace").replace("\r\n", "\n")


def _failure(status: int) -> str:
    if status < 0:
        return f"crashed ({signal.strsignal(-status) or f'signal {-status}'})"
    return f"exited with status {status}" if status else ""


def kill_tree(pid: int) -> None:
    """Tools from pip and wrapper scripts do their work in a child."""
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.Error):
                process.kill()
