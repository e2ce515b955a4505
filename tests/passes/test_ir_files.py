"""Runs every `.mlir` file below this folder.

Each `// RUN: irlens opt %s -p '…' | FileCheck %s` line is run and checked; `not irlens` expects a failure,
and `2>&1` checks the messages too. Whatever is printed has to be valid for mlir-opt, if that knows its ops.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support.tools import assert_valid_for_mlir

HERE = Path(__file__).parent
RUNS = [
    pytest.param(path, line, id=f"{path.relative_to(HERE)}-{number}")
    for path in sorted(HERE.rglob("*.mlir"))
    for number, line in enumerate(re.findall(r"// RUN: (.*)", path.read_text()))
]


@pytest.mark.parametrize(("path", "line"), RUNS)
def test_ir_file(irlens, path, line):
    command, check = (
        [str(path) if w == "%s" else w for w in shlex.split(part)] for part in line.split(" | ")
    )
    done = irlens(*(word for word in command if word not in ("not", "irlens", "2>&1")))
    assert done.status == (command[0] == "not"), done.err

    seen = done.err + done.out if "2>&1" in command else done.out
    checked = subprocess.run(
        [sys.executable, "-m", "filecheck", *check[1:]], input=seen, capture_output=True, text=True
    )
    assert checked.returncode == 0, f"{checked.stdout}{checked.stderr}\n{seen}"
    if "opt" in command and not re.search(r"\b(hal|util|tt\w*)\.", done.out):
        assert_valid_for_mlir(done.out, "--split-input-file")
