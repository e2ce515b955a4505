"""One function of one step, run on one set of inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from xdsl.ir import Operation

from irlens.core.costs.simulation import run_with_room
from irlens.core.ir.program import Program
from irlens.core.ir.types import is_buffer
from irlens.core.records.trace import Fault, Run
from irlens.core.simulator.arguments import data_type, handle_name
from irlens.core.simulator.elements import Array, element_of, fixed_shape
from irlens.core.simulator.entry import find_entry
from irlens.core.simulator.observer import Observer
from irlens.core.simulator.stop import Stop
from irlens.passes.inquiry.check.precision import PRINTED, narrow_tolerances
from irlens.passes.inquiry.check.stand_ins import Footing, footing_of
from irlens.passes.inquiry.results import is_float

Outputs = dict[str, Array]


@dataclass(frozen=True, slots=True)
class Setup:
    function: str | None = None  # None is every function that no other calls
    device: str | None = None
    seed: int = 0
    tolerance: float | None = None  # relative; None follows the types
    inputs: tuple[Array | None, ...] = ()  # the user's own
    is_log: bool = False  # whose passes had the weights that its text leaves out


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    footing: Footing
    steps: int
    fault: Fault | None
    results: Sequence[Array] = ()
    buffers: Outputs = field(default_factory=dict)  # what each buffer argument holds, written or not
    printed: Outputs = field(default_factory=dict)  # one entry at most
    has_garbage: bool = False  # it computed with integers that were never written

    @property
    def outputs(self) -> Outputs:
        results = {f"result{place}": value for place, value in enumerate(self.results)}
        return results | self.buffers | self.printed


class Function:
    def __init__(self, program: Program, name: str, setup: Setup) -> None:
        self.program, self.name, self.setup = program, name, setup
        self.op = find_entry(program, name)

    @cached_property
    def tolerances(self) -> dict[str, float]:
        return narrow_tolerances(self.program.module, self.op)

    @property
    def end(self) -> Operation:
        return self.op.regions[0].blocks[-1].last_op or self.op

    def run(
        self, inputs: Sequence[Array | None], most_steps: int | None = None, observer: Observer | None = None
    ) -> Outcome:
        """Raises InputError if the inputs do not fit."""
        setup, inputs = self.setup, self._adapted(inputs)
        run, _ = run_with_room(
            self.program, self.name, setup.device, True, setup.seed, inputs, most_steps, observer
        )
        footing = footing_of(self.program, run)
        if run.fault:
            return Outcome(footing, run.steps, run.fault)
        parameters = self.op.regions[0].blocks[0].args
        buffers = {
            f"arg{each.index}": element_of(each.type).array(given)
            for each, given in zip(parameters, inputs, strict=False)
            if given is not None and is_buffer(each.type)
        }
        buffers |= {each.key: each.value for each in run.written_arguments if each.value is not None}
        results = [each.value for each in run.results if each.value is not None]
        messages = (each.message for each in run.findings)
        has_garbage = any("computes with" in each and "never written" in each for each in messages)
        return Outcome(footing, run.steps, None, results, buffers, _printed(run), has_garbage)

    def _adapted(self, inputs: Sequence[Array | None]) -> list[Array | None]:
        """A pass may have given the arguments other shapes or widths, which hold the same numbers."""
        parameters, adapted = self.op.regions[0].blocks[0].args, list(inputs)
        while len(adapted) > len(parameters) and adapted[-1] is None:
            adapted.pop()
        for place, (parameter, given) in enumerate(zip(parameters, inputs, strict=False)):
            type_ = data_type(parameter)
            if given is None or handle_name(type_):
                continue
            try:
                element, shape = element_of(type_), fixed_shape(type_)
            except Stop:
                continue  # the run says that it cannot hold this type
            if shape is not None and np.prod(shape) == given.size and not self.setup.inputs:
                given = given.reshape(shape)
            if (
                given.dtype != element.dtype
                and given.dtype.kind != "V"
                and element.is_float == is_float(given)
            ):
                cast = element.array(given) if element.is_float else element.wrap(given)
                is_kept = element.is_float or given.itemsize == cast.itemsize or (cast == given).all()
                given = cast if is_kept else given
            adapted[place] = given
        return adapted


def _printed(run: Run) -> Outputs:
    """One stream of numbers, since lowering turns the print of a vector into many."""
    arrays = [each.value.ravel() for each in run.printed if each.value is not None]
    if not arrays:
        return {}
    wide = np.int64 if all(each.dtype.kind in "iub" for each in arrays) else np.float64
    return {PRINTED: np.concatenate([each.astype(wide) for each in arrays])}


def paired(expected: Outputs, outcome: Outcome, count_wrong: Callable[[str, Array], int]) -> Outputs:
    """Under the earlier names. A result that is no longer returned is looked for in the buffer arguments."""
    wanted = [key for key in expected if key.startswith("result")]
    outputs = {key: outcome.buffers[key] for key in expected if key in outcome.buffers}
    if PRINTED in expected or outcome.printed:
        outputs[PRINTED] = outcome.printed.get(PRINTED, np.zeros(0))
    left = list(outcome.results)
    for place, key in enumerate(wanted):
        candidates = left[:1]
        if len(left) < len(wanted) - place:
            candidates = [
                each for each in (*candidates, *outcome.buffers.values()) if each.shape == expected[key].shape
            ]
            candidates.sort(key=lambda each: count_wrong(key, each))
        if candidates:
            outputs[key] = candidates[0]
            left = left[1:] if left and left[0] is candidates[0] else left
    return {key: outputs[key] for key in (*expected, PRINTED) if key in outputs}
