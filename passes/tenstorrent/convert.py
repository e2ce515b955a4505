"""`convert-ttir-to-ttnn`."""

from dataclasses import dataclass

from xdsl.rewriter import Rewriter

from irlens.core.ir.assembly.loader import Program
from irlens.core.records.source import InputError
from irlens.core.tenstorrent.flow import runs_on_cpu
from irlens.core.tenstorrent.ops import EMPTIES
from irlens.passes.base import Notes, Pass
from irlens.passes.tenstorrent.emitter import Emitter
from irlens.passes.tenstorrent.lowering import Declined, Lowering
from irlens.passes.tenstorrent.lowerings import LOWERINGS


@dataclass(frozen=True, kw_only=True)
class ConvertTtirToTtnn(Pass):
    """Lowers TTIR ops to TTNN, each `ttir.to_layout` to one all-in-one layout op."""

    def run(self, program: Program, notes: Notes) -> None:
        emitter = Emitter(program)
        flow = emitter.flow
        ops = [
            op
            for op in program.outline.ops
            if (
                op.dialect == "ttir"
                or (op.name == "tensor.empty" and any(t.has_layout for t in flow.results(op)))
            )
            and not (runs_on_cpu(op) or any(outer.dialect == "ttir" for outer in op.ancestors()))
        ]
        for op in ops:
            if not all(tensor.has_layout for tensor in (*flow.inputs(op), *flow.results(op))):
                message = f"the tensors of '{op.name}' have no layout yet; run ttir-layout first"
                raise InputError.at(program.outline.site(op), message)
        # Empty tensors go last, since those that were only a destination are by then unused.
        for op in sorted(ops, key=lambda op: op.name in EMPTIES):
            old = emitter.operation(op)
            if op.name in EMPTIES and old.results and not old.results[0].first_use:
                Rewriter.erase_op(old)
                continue
            try:
                lower = LOWERINGS.get(op.name.partition(".")[2])
                if lower is None:
                    raise Declined("irlens has no lowering for it")
                made = lower(Lowering(emitter, op))
            except Declined as reason:
                notes.decline(old, f"'{op.name}' stays as it is: {reason}")
                continue
            for result in old.results:
                emitter.replace(result, made)
            Rewriter.erase_op(old)
