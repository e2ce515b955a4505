"""`convert-ttir-to-ttnn`."""

from dataclasses import dataclass

from xdsl.rewriter import Rewriter

from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.assembly.printer import reprinted
from irlens.core.reading.symbols import functions, runs_on_cpu
from irlens.core.records.source import InputError
from irlens.core.tenstorrent.attributes import Malformed
from irlens.core.tenstorrent.ops import AUTO_MARK, EMPTIES, needs_several_chips
from irlens.passes.base import Notes, Pass
from irlens.passes.tenstorrent.emitter import Emitter
from irlens.passes.tenstorrent.lowering import Lowering, Operand
from irlens.passes.tenstorrent.lowerings import lower
from irlens.passes.tenstorrent.optimize import Optimizer


@dataclass(frozen=True, kw_only=True)
class ConvertTtirToTtnn(Pass):
    """Lowers TTIR ops to TTNN, each `ttir.to_layout` to one all-in-one layout op."""

    def run(self, program: Program, notes: Notes) -> None:
        emitter = Emitter(program, notes.device)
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
            if needs_several_chips(op.name, flow.attributes(op)):
                notes.decline(old, f"'{op.name}' needs several chips, and irlens models one")
            previous = old.prev_op
            try:
                made = lower(Lowering(emitter, op))
            except Malformed as reason:
                while (new := old.prev_op) and new is not previous and new.name != "ttnn.get_device":
                    Rewriter.erase_op(new)
                notes.decline(old, f"'{op.name}' stays as it is: {reason}")
                continue
            values = [made.value] if isinstance(made, Operand) else made
            for result, value in zip(old.results, values, strict=False):
                emitter.replace(result, value)
            Rewriter.erase_op(old)
        holders = (emitter.operation(function) for function in functions(program.outline))
        if [each.attributes.pop(AUTO_MARK) for each in holders if AUTO_MARK in each.attributes]:
            lowered = reprinted(program)
            remarks = Notes(lowered, notes.device)
            Optimizer(memory="auto").run(lowered, remarks)
            program.source.aliases.update(lowered.source.aliases)
            for remark in remarks.diagnostics:  # their lines are those of no step
                notes.decline(None, remark.message)
