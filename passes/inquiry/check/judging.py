"""Whether a step's outputs on one set of inputs differ from before by more than rounding explains."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np

from irlens.core.records.comparison import Difference
from irlens.core.simulator.elements import Array, element_holding
from irlens.core.support.phrasing import format_shape
from irlens.passes.inquiry.check.input_sets import InputSet, as_weights, nudged
from irlens.passes.inquiry.check.outcome import Function, Outputs, paired
from irlens.passes.inquiry.check.overflow import overflow_observer
from irlens.passes.inquiry.check.precision import PRINTED
from irlens.passes.inquiry.check.stand_ins import Footing
from irlens.passes.inquiry.results import bias_of, difference, errors_of, is_float, tolerance_of

Finding = tuple[str, Difference | None]

_TRIALS, _NUDGE_ULPS, _MARGIN = 4, 8, 8
_COMMON_NOISE = 0.9  # a quantile
_BIAS_SHARE = 1 / 3  # of the tolerance: rounding errs both ways, so a whole output is held to less


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """Outputs keep the names that they had at first."""

    inputs: InputSet
    outputs: Outputs
    footing: Footing
    has_garbage: bool


class Judge:
    """`function` is the earlier step's. It runs again only where a difference needs explaining."""

    def __init__(self, function: Function, sample: Sample) -> None:
        self.function, self.sample = function, sample
        self.has_excused_model = False  # a difference was put down to a model that magnifies rounding errors

    @cached_property
    def overflows(self) -> bool:
        inputs = self.sample.inputs
        return not inputs.is_plain and bool(
            self.function.run(inputs.arrays(), observer=overflow_observer).fault
        )

    def count_wrong(self, key: str, actual: Array) -> int:
        found = self._difference(key, self.sample.outputs[key], actual)
        return found.wrong if found else 0

    def differs(self, expected: Array, actual: Array) -> bool:
        return self._difference("", expected, actual) is not None

    def first_difference(self, outputs: Outputs, later: Function) -> Finding | None:
        """`outputs` are what the `later` function gave on the sample's inputs."""
        if not self.sample.inputs.is_plain:
            return self._first_difference(outputs, allows_noise=True)
        found = self._first_difference(outputs, allows_noise=False)
        if found and self._agrees_on_weights(later):
            found = self._first_difference(outputs, allows_noise=True)
            self.has_excused_model = not found
        return found

    def _agrees_on_weights(self, later: Function) -> bool:
        """Weights of unit size make a model magnify rounding errors, as in a softmax that saturates.

        Noise alone could then excuse anything, so the steps have to agree without it at a model's own scale.
        """
        if (inputs := as_weights(self.sample.inputs)) is None:
            return False
        before, after = self.function.run(inputs.arrays()), later.run(inputs.arrays())
        if before.fault or after.fault or _has_new_nan(self.sample.outputs, before.outputs):
            return False
        judge = Judge(self.function, Sample(inputs, before.outputs, before.footing, before.has_garbage))
        outputs = paired(before.outputs, after, judge.count_wrong)
        return outputs.keys() == before.outputs.keys() and not judge._first_difference(outputs, False)

    def _first_difference(self, outputs: Outputs, allows_noise: bool) -> Finding | None:
        for key, actual in outputs.items():
            expected = self.sample.outputs.get(key, np.zeros(0))
            if actual.size != expected.size and key == PRINTED:
                return f"it prints {actual.size:,} numbers, not {expected.size:,}", None
            if actual.size != expected.size:
                old, new = (format_shape(each.shape) or "a scalar" for each in (expected, actual))
                return f"{key} was {old} and is now {new}", None
            actual = actual.reshape(expected.shape)
            found = self._difference(key, expected, actual)
            if found and allows_noise:
                is_explained = _errors(expected, actual) <= _MARGIN * self._noise[key]
                actual = np.where(is_explained, expected.astype(actual.dtype), actual)
                found = self._difference(key, expected, actual)
            if found:
                return _sentence(found), found
        return None

    def _difference(self, key: str, expected: Array, actual: Array) -> Difference | None:
        tolerance, name = self._tolerance(key, expected, actual), self.function.name
        if not is_float(expected) and expected.dtype.kind != "O" and expected.itemsize > 1:
            is_unwritten = expected == element_holding(expected).unwritten
            actual = np.where(is_unwritten, expected.astype(actual.dtype), actual)
        elif is_float(expected) and not self.sample.inputs.is_plain:
            expected = np.where(np.isinf(expected), expected.dtype.type(np.nan), expected)
        if found := difference(name, key, expected, actual, tolerance):
            return found
        if self.function.setup.tolerance is None and self.sample.inputs.is_plain and is_float(expected):
            bias = bias_of(expected, actual)
            if abs(bias) > _BIAS_SHARE * tolerance and (
                found := difference(name, key, expected, actual, abs(bias) / 4)
            ):
                return replace(found, bias=bias, tolerance=tolerance)
        return None

    def _tolerance(self, key: str, expected: Array, actual: Array) -> float:
        if (chosen := self.function.setup.tolerance) is not None:
            return chosen
        narrow = self.function.tolerances
        # Once a result has become an argument, or for a value inside, it is not known what it went through.
        through = narrow.get(key, max(narrow.values(), default=0))
        types = (
            [np.float32] if key == PRINTED else [each.dtype for each in (expected, actual) if is_float(each)]
        )
        return max(through, *map(tolerance_of, types), 0)

    @cached_property
    def _noise(self) -> Outputs:
        """How far each output moves when the inputs move by a few units in their last place.

        Odd inputs make sums cancel, and then a mere change of order is as large as this.
        """
        inputs, expected = self.sample.inputs, self.sample.outputs
        noise = {key: np.zeros(each.shape) for key, each in expected.items()}
        floats = [each.element.dtype for each in inputs.parameters if each and each.element.is_float]
        if not floats:
            return noise
        epsilon = max(*map(tolerance_of, floats), *self.function.tolerances.values(), 0) ** 2
        for trial in range(_TRIALS):
            outcome = self.function.run(nudged(inputs, min(_NUDGE_ULPS * epsilon, 2**-7), trial))
            for key, moved in paired(expected, outcome, self.count_wrong).items():
                if key in expected and moved.size == expected[key].size:
                    errors = _errors(expected[key], moved.reshape(expected[key].shape))
                    noise[key] = np.maximum(noise[key], errors)
        if inputs.is_plain:  # in a deep model, a few trials do not reach every element that can move
            for key, each in noise.items():
                if (known := each[np.isfinite(each)]).size:
                    noise[key] = np.maximum(each, np.quantile(known, _COMMON_NOISE))
        return noise


def _has_new_nan(usual: Outputs, other: Outputs) -> bool:
    """NaN agrees with anything, so it vouches for nothing."""
    return any(
        key not in other or other[key].shape != each.shape or (np.isnan(other[key]) & ~np.isnan(each)).any()
        for key, each in usual.items()
        if is_float(each)
    )


def _errors(expected: Array, actual: Array) -> Array:
    """Where two values differ this is above 0, however large they are."""
    return np.where(expected == actual, 0, np.maximum(errors_of(expected, actual), np.finfo(float).tiny))


def _sentence(found: Difference) -> str:
    place = f"[{', '.join(map(str, found.index))}]" if found.index else ""
    sentence = f"{found.output}{place} is {found.actual:.7g}, not {found.expected:.7g}"
    if found.bias:
        return f"{sentence}; the whole of it is off by {found.bias:+.2%}"
    if not place:
        return sentence
    size = (
        "some are NaN or infinite" if np.isinf(found.largest_error) else f"by up to {found.largest_error:.3g}"
    )
    return f"{sentence}; {found.wrong:,} of {prod(found.shape):,} elements differ, {size}"
