"""A pipeline keeps large weights on the disk, and all that it prints has them again."""

import json
import os
import shutil

import numpy as np
import pytest

from irlens.core.reading.weight_store import STEM, whole
from irlens.core.reading.weights import put_away
from irlens.core.records.source import InputError
from support.tools import tool

NUMBERS = np.arange(200_000, dtype="<i4")
DIGITS, LIST, TYPE = NUMBERS.tobytes().hex().upper(), str((-2 * NUMBERS).tolist()), "tensor<200000xi32>"
MODEL = f"""func.func @main() -> {TYPE} {{
  %a = arith.constant dense<"0x{DIGITS}"> : {TYPE}
  %b = arith.constant dense<{LIST}> : {TYPE}
  %unused = arith.muli %a, %b : {TYPE}
  %y = arith.addi %a, %b : {TYPE}
  return %y : {TYPE}
}}
"""


@pytest.fixture
def model(tmp_path):
    (path := tmp_path / "m.mlir").write_text(MODEL)
    return path


def test_what_is_printed_or_saved_is_whole(irlens, model, tmp_path):
    expected = MODEL.replace(f"  %unused = arith.muli %a, %b : {TYPE}\n", "")
    assert irlens("opt", model, "-p", "dce").out == expected
    assert json.loads(irlens("steps", model, "-p", "dce", "--show", "1", "--json").out)["ir"] == expected
    irlens("export", "session", model, "-p", "dce", "-o", tmp_path / "s.irlens")
    assert json.loads((tmp_path / "s.irlens").read_text())["input"]["text"] == MODEL


def test_a_diff_shows_how_the_weights_begin(irlens, model):
    shown = irlens("compare", model, "-p", "", "--against", "dce", "--diff").out
    irlens("export", "report", model, "-p", "dce", "-o", report := model.with_suffix(".html"))
    for text in (shown, report.read_text()):
        assert DIGITS[:40] in text
        assert STEM not in text


@pytest.mark.parametrize("name", ["", "mlir-opt-22"])
def test_runs_and_tools_get_the_real_numbers(irlens, model, tmp_path, name):
    np.save(tmp_path / "y.npy", -NUMBERS)
    done = irlens("run", model, "-p", "cse", "--tool", name and tool(name), "--expect", tmp_path / "y.npy")
    assert done.status == 0, done.err


def test_weights_that_are_gone_are_an_error_and_a_full_disk_is_none(monkeypatch, tmp_path):
    monkeypatch.setitem(os.environ, "IRLENS_WEIGHT_STORE", str(tmp_path))
    short = put_away(MODEL)
    assert len(short) < 500
    assert whole(short) == MODEL
    shutil.rmtree(tmp_path)
    with pytest.raises(InputError, match="are gone"):
        whole(short)
    assert put_away(MODEL) == MODEL
