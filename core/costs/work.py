"""What the ops of a step compute and move, from a run without values."""

from functools import lru_cache

from irlens.core.costs.simulation import outermost_functions, run_with_room
from irlens.core.ir import live
from irlens.core.ir.semantics.loops import loop_of
from irlens.core.ir.semantics.nesting import ancestors
from irlens.core.ir.semantics.structured import structured
from irlens.core.records.source import InputError
from irlens.core.records.work import SCALAR_LOOPS, OpWork


@lru_cache(maxsize=16)
def work_done(text: str, function: str | None, device: str | None) -> tuple[tuple[OpWork, ...], str]:
    """The ops of each function that no other calls, or why they are not known."""
    ops: list[OpWork] = []
    try:
        program = live.shared(text, function)
        for op in program.module.walk():  # running those loops would take long, and tell nothing
            if op.name.endswith((".store", ".transfer_write")):
                around = list(ancestors(op))
                if any(map(loop_of, around)) and not any(map(structured, around)):
                    return (), SCALAR_LOOPS
        for name in outermost_functions(program, function):
            run, _ = run_with_room(program, name, device, values=False)
            if run.stopped:
                return (), run.faults[-1].message
            if run.ops and any("dynamic sizes" in each.message for each in run.findings):
                return (), f"the arguments of @{name} have dynamic sizes"
            ops += run.ops
    except InputError as error:
        return (), error.diagnostic.message
    return tuple(ops), ""
