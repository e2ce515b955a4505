"""Compares a run's results with those of the framework that the model came from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irlens.core.records.agreement import Agreement
from irlens.core.records.source import InputError
from irlens.core.records.stand_ins import RESTS_ON_STAND_INS
from irlens.core.records.trace import Run
from irlens.core.support.narrow_floats import dtype_named
from irlens.core.support.phrasing import counted, format_shape
from irlens.passes.inquiry.results import difference, errors_of, is_float, tolerance_of

Array = NDArray[Any]

_HALF_FLOAT = re.compile(r"(?<=[x< ])b?f16\b")


def agreements(
    run: Run, expected: Sequence[Array | None], code: str, tolerance: float | None = None
) -> list[Agreement]:
    """One for each result, and then perhaps for each written argument. `code` is the IR without weights."""
    outputs = [each for each in run.results if not each.handle]
    if len(expected) > len(outputs):
        outputs += run.written_arguments
    if len(expected) != len(outputs):
        given = counted(len(expected), "expected array")
        raise InputError(f"@{run.function} has {counted(len(outputs), 'result')}, but is given {given}")
    halves = [
        dtype_named("bfloat16" if each == "bf16" else "float16") for each in set(_HALF_FLOAT.findall(code))
    ]
    found = []
    for output, wanted in zip(outputs, expected, strict=True):
        if wanted is None or output.value is None:
            continue
        wanted = _as_numbers(wanted, output.value, output.key)
        types = [*halves, *(each.dtype for each in (wanted, output.value) if is_float(each))]
        allowed = max(map(tolerance_of, types), default=0.0) if tolerance is None else tolerance
        found.append(_agreement(output.key, wanted, output.value, allowed))
    return [_on_stand_ins(each) for each in found] if run.stand_ins else found


def _as_numbers(wanted: Array, actual: Array, key: str) -> Array:
    """A .npy file holds bf16 and f8 as raw bytes, and MLIR's integers have no sign."""
    kinds, same_size = wanted.dtype.kind + actual.dtype.kind, wanted.dtype.itemsize == actual.dtype.itemsize
    if same_size and (kinds == "ui" or (kinds[0] == "V" and not wanted.dtype.names and is_float(actual))):
        return wanted.astype(wanted.dtype.newbyteorder("="), copy=False).view(actual.dtype)
    if wanted.dtype.kind not in "fiub":
        raise InputError(
            f"the expected {key} holds {wanted.dtype}, which cannot be compared with {actual.dtype}"
        )
    return wanted


def _agreement(key: str, expected: Array, actual: Array, tolerance: float) -> Agreement:
    if expected.shape != actual.shape and not (expected.size == actual.size == 1):
        wanted, real = (format_shape(each.shape) or "a scalar" for each in (expected, actual))
        return Agreement(key, "differs", f"{key} is {real}, but {wanted} is expected")
    if not actual.size:
        return Agreement(key, "same", f"{key} is empty, as expected", 0.0)
    expected = expected.reshape(actual.shape)
    old, new = expected.astype(np.float64), actual.astype(np.float64)
    errors = np.where((old == new) | (np.isnan(old) & np.isnan(new)), 0, errors_of(old, new))
    found = difference("", key, expected, actual, tolerance)
    wrong = (found.wrong if found else 0) + int((np.isnan(old) & ~np.isnan(new)).sum())
    index = tuple(map(int, np.unravel_index(int(errors.argmax()), errors.shape)))
    if found and not errors[index]:
        index = found.index  # f64 cannot tell large integers apart
    largest, place = float(errors[index]), f" at [{', '.join(map(str, index))}]" if index else ""
    detail = f"the largest error is {largest:.3g}{place}: {actual[index]!s} for {expected[index]!s}"
    if wrong:
        sentence = (
            f"{key} differs from the expected in {wrong:,} of {counted(actual.size, 'element')}; {detail}"
        )
    else:
        sentence = f"{key} is as expected; {detail if largest else 'the largest error is 0'}"
    return Agreement(key, "differs" if wrong else "same", sentence, largest, index, tolerance)


def _on_stand_ins(found: Agreement) -> Agreement:
    if found.status == "same" or found.largest_error is None:
        return replace(found, sentence=f"{found.sentence} ({RESTS_ON_STAND_INS})")
    return Agreement(
        found.key, "not comparable", f"{found.key} cannot be compared: it rests {RESTS_ON_STAND_INS}"
    )
