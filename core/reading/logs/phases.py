"""The phases of a log, told from the names of its passes, and the dispatch that each step works on."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from irlens.core.records.steps import Step

NO_PLACE, SEVERAL_PLACES = "no earlier dump holds", "ops could be this"  # in a step's doubt
_EVALUATOR = "iree-consteval-jit-globals"
# Each phase with passes that no earlier one has. IREE's are named as for `--compile-to`.
_IREE = {
    "input": r"torch-|iree-(auto-input|import-|stablehlo|tosa)",
    "abi": r"iree-abi-",
    "preprocessing": r"iree-preprocessing-",
    "global-optimization": r"iree-global-opt-",
    "dispatch-creation": r"iree-dispatch-creation-(verify-mat|tensor-pad|fusion-pre|elementwise-op|form-)",
    "flow": r"iree-verify-input-legality|iree-flow-(initialize-empty|capture-dynamic|outline-dispatch)",
    "stream": r"iree-stream-",
    "executable-sources": r"iree-hal-materialize-interfaces",
    "executable-configurations": r"iree-codegen-(specialize|type-prop)|iree-hal-configure|.*select-lowering",
    "executable-targets": r"iree-hal-translate|.*(lower-executable|tile-and-distribute)",
    "hal": r"iree-hal-conversion",
    "vm": r"iree-vm-",
}
_OTHERS = {
    "input": r"$",
    "ttir": r".*-to-ttir$",
    "ttnn": r"convert-ttir-to-ttnn",
    "tritongpu": r"convert-triton-to-tritongpu",
    "linalg": r"(convert-torch|tosa|stablehlo-legalize)-to-linalg",
    "buffers": r"one-shot-bufferize",
    "loops": r"convert-linalg-to-\w*-?loops",
    "llvm": r".*-to-(llvm|nvvm|rocdl)$",
    "emitc": r".*-to-emitc$",
}
_CODEGEN = ("executable-configurations", "executable-targets")
_LONG = 100  # steps
_DISPATCH = re.compile(r"[^\s@]*dispatch_\d+")


class Phase(NamedTuple):
    name: str
    steps: range
    is_nested: bool = False  # it compiles another program, as constant evaluation does


def phases_of(steps: Sequence[Step]) -> list[Phase]:
    """They cover all steps, in order. A phase that a nested compile interrupts comes twice."""
    is_iree = any(step.name.startswith("iree-") for step in steps)
    labels, phases, first = list(_labels(steps, is_iree)), [], 0
    later = (step for step, label in zip(steps, labels, strict=True) if label[0] == _CODEGEN[1])
    if any(step.name.startswith("iree-hal-configure") for step in later):  # each dispatch goes through both
        labels = [("executables", False) if label[0] in _CODEGEN else label for label in labels]
    for (name, is_nested), group in groupby(labels):
        phases.append(Phase(name, range(first, first := first + len(list(group))), is_nested))
    return phases


def long_phases(steps: Sequence[Step]) -> list[Phase]:
    """Its phases, if the log is long enough to be shown by them."""
    phases = phases_of(steps) if len(steps) >= _LONG else []
    return phases if len(phases) > 1 else []


def end_of_flow(steps: Sequence[Step]) -> int | None:
    """The step that has all of IREE's dispatches, each still on whole tensors."""
    return next((each.steps[-1] for each in phases_of(steps) if each.name == "flow"), None)


def dispatch_of(step: Step) -> str:
    """The executable that the pass ran on or in, or else nothing."""
    return _dispatch_in(step.path)


def dispatch_named(name: str) -> str:
    """An exported function is named after its executable."""
    name = name.lstrip("@")
    return found[0] if (found := _DISPATCH.match(name)) else name


def touches(step: Step, dispatch: str) -> bool:
    """Whether the pass ran on the dispatch, in it or around it."""
    if own := dispatch_of(step):
        return dispatch in (own, step.function)
    return not step.function or step.name.startswith("iree-dispatch-creation-")


def dispatch_steps(steps: Sequence[Step], dispatch: str) -> list[Step]:
    """Those that touch it. A nested compile is around its own dispatches only."""
    phases = [(phase, steps[phase.steps.start : phase.steps.stop]) for phase in phases_of(steps)]
    return [
        step
        for phase, own in phases
        if not phase.is_nested or any(dispatch_of(each) == dispatch for each in own)
        for step in own
        if touches(step, dispatch)
    ]


def _labels(steps: Sequence[Step], is_iree: bool) -> Iterator[tuple[str, bool]]:
    names, reached, nested = list(_IREE if is_iree else _OTHERS), 0, ""
    evaluations = [step.index for step in steps if step.name == _EVALUATOR and not step.before]
    for step in steps:
        marked = _phase_marked(step.name, is_iree)
        is_evaluating = bool(evaluations) and step.index < evaluations[-1]
        if nested and (step.name == _EVALUATOR or not (step.path or is_evaluating)):
            nested = ""
        elif not nested:
            is_stray = step.scope == "builtin.module" and step.uncertain.startswith(NO_PLACE)
            if is_stray or (is_evaluating and marked == 0 < reached):
                nested = "constant evaluation" if is_evaluating else "nested compile"
        if not nested:
            leaves_stream = names[reached] == "stream" and step.name.startswith("iree-hal-")
            reached = max(reached + leaves_stream, marked or 0)
        yield nested or names[reached], bool(nested)


@lru_cache(maxsize=2048)
def _phase_marked(name: str, is_iree: bool) -> int | None:
    patterns = (_IREE if is_iree else _OTHERS).values()
    return next((number for number, pattern in enumerate(patterns) if re.match(pattern, name)), None)


@lru_cache(maxsize=4096)
def _dispatch_in(path: tuple[str, ...]) -> str:
    for op, _, symbol in (label.partition(" @") for label in path):
        if found := _DISPATCH.match(symbol):
            return found[0]
        if op.endswith(".executable") and "linked" not in symbol:
            return symbol
    return ""
