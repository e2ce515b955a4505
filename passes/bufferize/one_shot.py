"""`one-shot-bufferize`."""

from dataclasses import dataclass

from irlens.core.bufferization.rewrite.module import bufferize, checked_analysis
from irlens.core.ir.bufferizable.options import Options
from irlens.core.ir.program import Program
from irlens.passes.base import Notes, Pass
from irlens.passes.bufferize.annotations import annotate
from irlens.passes.deallocation.deallocate import DeallocateBuffers


@dataclass(frozen=True, kw_only=True)
class OneShotBufferize(Options, Pass):
    """Replaces tensors by buffers, in place wherever no later read needs the old contents."""

    def needs_text(self, program: Program) -> bool:
        return self.create_deallocs

    def run(self, program: Program, notes: Notes) -> None:
        if self.test_analysis_only:
            annotate(program, checked_analysis(program, self), self)
            return
        bufferize(program, self)
        if self.create_deallocs:
            DeallocateBuffers().run(program, notes)
