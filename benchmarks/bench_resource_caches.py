"""The resource caches pass on a module from iree-compile, against loading that module."""

import subprocess
from collections.abc import Iterator

from make_logs import perceptron
from measure import Ratio, best_time, tool

from irlens.core.ir.assembly.loader import load
from irlens.core.records.steps import PassSpec
from irlens.passes.base import Notes
from irlens.passes.registry import create_pass

_PASS = "iree-hal-materialize-resource-caches"
_REPEATS = 3


def _captured(layers: int) -> str:
    """Unlinked, which gives the pass the most to do: an executable for each layer."""
    command = [
        tool("iree-compile"),
        *("-", "--compile-to=hal", f"--mlir-print-ir-before={_PASS}", "--iree-hal-link-executables=false"),
        *("--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=vmvx"),
    ]
    log = subprocess.run(command, input=perceptron(layers), capture_output=True, text=True, check=True).stderr
    return log[log.index("// -----// IR Dump") :].partition("\n")[2]


def measure() -> Iterator[Ratio]:
    text, chosen = _captured(24), create_pass(PassSpec(_PASS))
    texts = [text + "\n" * extra for extra in range(_REPEATS)]  # so that no outline comes from the cache
    programs = []
    loading = best_time(lambda: programs.append(load(texts.pop())), _REPEATS)
    running = best_time(lambda: chosen.run(program := programs.pop(), Notes(program)), _REPEATS)
    yield Ratio("resource caches for 24 executables / loading the module", running, loading, 2)
