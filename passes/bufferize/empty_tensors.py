"""`eliminate-empty-tensors`."""

from dataclasses import dataclass

from irlens.core.bufferization.empty_tensors import eliminate_empty_tensors
from irlens.core.ir.bufferizable.options import WHOLE_PROGRAM
from irlens.core.ir.program import Program
from irlens.passes.base import Notes, Pass


@dataclass(frozen=True, kw_only=True)
class EliminateEmptyTensors(Pass):
    """Computes a result straight into the slice that it is inserted in, instead of into an empty tensor."""

    def run(self, program: Program, notes: Notes) -> None:
        for op, why in eliminate_empty_tensors(program, WHOLE_PROGRAM):
            notes.decline(op, f"not replaced by a slice of its destination: {why}")
