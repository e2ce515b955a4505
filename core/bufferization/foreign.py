"""Bufferizations that a tool made or will make: their options, and where they are in a log."""

import re
from collections.abc import Iterable
from dataclasses import fields, replace

from irlens.core.ir.bufferizable.options import WHOLE_PROGRAM, IreeOptions, Options, options_of
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import InputError
from irlens.core.records.steps import IREE_BUFFERIZE, PassSpec, Step, Timeline, is_bufferizer

ELIMINATE = "eliminate-empty-tensors"
_OPTION = re.compile(r"([\w-]+)(?:=(\{[^}]*\}|\S*))?")
_NAMES = {each.name.replace("_", "-") for each in fields(Options)}
_IREE_LOAD = re.compile(r"iree_codegen\.load_from_buffer|iree_tensor_ext\.dispatch\.tensor\.load")
_IREE_BINDING = re.compile(r"hal\.interface\.binding|dispatch\.tensor<")
_TENSOR_SIGNATURE = re.compile(r"func\.func [^\n]*tensor<|function_type = [^\n]*tensor<")


def iree_bufferizer_for(text: str) -> PassSpec | None:
    """The pass that will bufferize the text, if it is one of IREE's dispatches."""
    return PassSpec(IREE_BUFFERIZE) if _IREE_LOAD.search(text) and _IREE_BINDING.search(text) else None


def eliminates_first(spec: PassSpec, request: ViewRequest) -> bool:
    """Whether empty tensors are eliminated on the way to IREE's bufferizer, as in all its own pipelines."""
    if spec.name != IREE_BUFFERIZE:
        return False
    if spec in request.next_passes:
        coming = [each.name for each in request.next_passes[: request.next_passes.index(spec)]]
    elif request.log_step and next_bufferization(*request.log_step, request.function):
        log, index = request.log_step
        later = log.steps[index + (not log.steps[index].before) :]
        coming = [step.name for step in later if request.function in (None, step.function)]
    else:
        return True
    return any(name.endswith(ELIMINATE) for name in coming)


def foreign_options(spec: PassSpec) -> Options:
    """Those that irlens does not have are left out. The tool may know ops that irlens does not."""
    known = tuple((name, value) for name, value in spec.options if name in _NAMES and value not in ("", "{}"))
    try:
        options = options_of(replace(spec, options=known))
    except InputError:  # a value that only the tool's version takes
        options = WHOLE_PROGRAM
    if spec.name == IREE_BUFFERIZE:
        return IreeOptions(
            allow_unknown_ops=True,
            check_parallel_regions=False,
            allow_return_allocs_from_loops=options.allow_return_allocs_from_loops,
        )
    return replace(options, allow_unknown_ops=True)


def options_that_made(spec: PassSpec, given: str, made: str) -> Options:
    """A log's header may lack the options, but the result shows the two that matter."""
    converts = len(_TENSOR_SIGNATURE.findall(made)) < len(_TENSOR_SIGNATURE.findall(given))
    options = foreign_options(spec)
    boundaries = options.bufferize_function_boundaries or converts
    return replace(options, bufferize_function_boundaries=boundaries, allow_return_allocs_from_loops=True)


def spec_of(step: Step) -> PassSpec:
    options = ((found[1], found[2]) for found in _OPTION.finditer(step.options))
    return step.spec or PassSpec(step.name, tuple(options))


def last_bufferization(log: Timeline, index: int, function: str) -> tuple[Step, int] | None:
    """The pass that bufferized the function by that step, and the step that it was given."""
    for step in _bufferizations(reversed(log.steps[: index + 1]), function):
        given = step.index if step.before else step.index - 1
        if 0 <= given < index and not step.failed and (step.before or step.changed):
            return step, given
    return None


def next_bufferization(log: Timeline, index: int, function: str | None) -> Step | None:
    """One that fails leaves tensors, so at its own step it is still to come."""
    steps = log.steps[index:]
    coming = _bufferizations(steps, function or steps[0].function)
    return next((step for step in coming if step.index > index or step.failed or step.before), None)


def _bufferizations(steps: Iterable[Step], function: str) -> Iterable[Step]:
    return (
        step
        for step in steps
        if is_bufferizer(step.name) and (not function or step.function in ("", function))
    )
