"""The real tools and the shared cases, with skips where they are absent."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT.parent / "shared" / "cases"


def find_tool(name):
    return shutil.which(name) or shutil.which(name, path=str(Path(sys.executable).parent))


def tool(name):
    """The path of a program, or a skip."""
    return find_tool(name) or pytest.skip(f"{name} is not installed")


def run_tool(name, text, *arguments):
    done = subprocess.run([tool(name), *arguments], input=text, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{name} failed:\n{done.stderr[:4000]}\non:\n{text[:6000]}"
    return done.stdout


def mlir_opt(text, *arguments):
    return run_tool("mlir-opt-22", text, "--allow-unregistered-dialect", *arguments)


def iree_opt(text, *arguments):
    return run_tool("iree-opt", text, *arguments)


def case(relative):
    """One shared case, or a skip."""
    if not CASES.is_dir():
        pytest.skip("../shared/cases is absent")
    return CASES / relative


def cases(pattern):
    """Parameters for each shared case that matches, or one that skips."""
    if not CASES.is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason="../shared/cases is absent"))]
    return [pytest.param(path, id=str(path.relative_to(CASES))) for path in sorted(CASES.glob(pattern))]
