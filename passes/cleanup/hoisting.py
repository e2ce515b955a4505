"""`licm` and `control-flow-hoist`."""

from dataclasses import dataclass

from xdsl.ir import Operation
from xdsl.traits import IsTerminator

from irlens.core.ir.building.motion import inputs_of, is_inside, move_before
from irlens.core.ir.program import Program
from irlens.core.ir.semantics.effects import is_pure, own_effects
from irlens.core.ir.semantics.nesting import children
from irlens.core.ir.semantics.speculation import always_runs, is_speculatable
from irlens.passes.base import Notes, Pass
from irlens.passes.cleanup.subexpressions import EliminateCommonSubexpressions


@dataclass(frozen=True, kw_only=True)
class LoopInvariantCodeMotion(Pass):
    """Moves pure ops out of each scf.for that they do not depend on."""

    def needs_text(self, program: Program) -> bool:
        return False

    def run(self, program: Program, notes: Notes) -> None:
        for loop in _inner_first(program, "scf.for"):
            runs = always_runs(loop)
            for op in _body(loop):
                if not is_pure(op) or any(is_inside(value, loop) for value in inputs_of(op)):
                    continue
                if is_speculatable(op) or (runs and not op.regions and not _is_guarded(op)):
                    move_before([op], loop)


@dataclass(frozen=True, kw_only=True)
class ControlFlowHoist(Pass):
    """Empties each condition whose ops are all safe to run either way."""

    def run(self, program: Program, notes: Notes) -> None:
        is_changed = False
        for condition in _inner_first(program, "scf.if", "affine.if"):
            ops = _body(condition)
            if risky := next((op for op in ops if not is_speculatable(op)), None):
                if is_pure(condition):
                    notes.decline(risky, f"`{risky.name}` stays: it may be undefined without its condition")
            elif ops:
                move_before(ops, condition)
                is_changed = True
        if is_changed:
            EliminateCommonSubexpressions().run(program, notes)


def _inner_first(program: Program, *names: str) -> list[Operation]:
    return [op for op in program.module.walk(region_first=True) if op.name in names]


def _body(op: Operation) -> list[Operation]:
    return [inner for inner in children(op) if not inner.has_trait(IsTerminator)]


def _is_guarded(op: Operation) -> bool:
    """An assertion or a call before it may end the program just when the op would be undefined."""
    while op.prev_op:
        op = op.prev_op
        if any(own_effects(each).unknown for each in op.walk()):
            return True
    return False
