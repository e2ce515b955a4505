"""The tests' own inputs; and the real tools and the conformance cases, with skips where those are absent."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "tests" / "inputs"
TWO_FILLS = INPUTS / "two-fills.mlir"
CASES = Path(os.environ["IRLENS_CASES"]).resolve() if os.environ.get("IRLENS_CASES") else None
_NO_CASES = "IRLENS_CASES names no folder of conformance cases"
running = []  # the `subtests` of the test that runs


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


@contextmanager
def conformance():
    """The part of a test that needs a tool. Without it the test goes on, and the part counts as skipped."""
    try:
        yield
    except pytest.skip.Exception as skipped:
        with running[-1].test("conformance"):
            pytest.skip(skipped.msg)


def assert_valid_for_mlir(text, *arguments):
    with conformance():
        mlir_opt(text, *arguments)


def case(relative):
    """One conformance case, or a skip."""
    return CASES / relative if CASES and CASES.is_dir() else pytest.skip(_NO_CASES)


def cases(pattern):
    """Parameters for each conformance case that matches, or one that skips."""
    paths = sorted(CASES.glob(pattern)) if CASES else []
    absent = pytest.param(None, marks=pytest.mark.skip(reason=_NO_CASES))
    return [pytest.param(path, id=str(path.relative_to(CASES))) for path in paths] or [absent]
