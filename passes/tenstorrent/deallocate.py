"""`ttnn-deallocate`."""

import re
from dataclasses import dataclass
from itertools import filterfalse

from xdsl.rewriter import InsertPoint, Rewriter

from irlens.core.ir.assembly.loader import Program
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import bare_symbol, functions, runs_on_cpu, symbol_of
from irlens.core.reading.tokens import COMMENT, SYMBOL
from irlens.core.tenstorrent.flow import Flow
from irlens.core.tenstorrent.lifetimes import late_frees, releases, sharing_of
from irlens.passes.base import Notes, Pass, option
from irlens.passes.tenstorrent.emitter import Emitter

_REFERENCE = re.compile(rf"{COMMENT}|({SYMBOL})")


@dataclass(frozen=True, kw_only=True)
class Deallocate(Pass):
    """Frees each TTNN tensor after its last use."""

    arguments: bool | None = option(None, help="Free arguments too; by default only in current syntax")
    early: bool = option(False, help="Also move each free that is there up to the last use")

    def run(self, program: Program, notes: Notes) -> None:
        emitter, outline = Emitter(program), program.outline
        flow, sharing, called = emitter.flow, sharing_of(emitter.flow), _called(emitter.flow)
        frees_arguments = emitter.syntax.rules == "current" if self.arguments is None else self.arguments
        for function in filterfalse(runs_on_cpu, functions(outline)):
            own, blocks, ops = emitter.operation(function), function.blocks(), outline.subtree(function)
            if not any(op.dialect == "ttnn" for op in ops):
                if any(op.dialect == "ttir" for op in ops):
                    notes.decline(own, "it is still TTIR; run convert-ttir-to-ttnn first")
                continue
            if len(blocks) != 1:
                notes.decline(own, "it has branches, which irlens does not free across")
                continue
            is_called = symbol_of(outline, function) in called
            owns_arguments = frees_arguments and not is_called and not _is_cached(flow, function)
            inner = [each.blocks[0] for op in ops[1:] for each in op.regions if len(each.blocks) == 1]
            for block in (*blocks, *inner):
                # Each goes directly after the last use, so the newest tensor is freed first.
                for release in releases(flow, sharing, block, owns_arguments and block is blocks[0]):
                    emitter.free(emitter.value(release.value), emitter.operation(release.after))
                for late in late_frees(flow, sharing, block) if self.early else ():
                    free = emitter.operation(late.free)
                    free.detach()  # type: ignore[no-untyped-call]
                    Rewriter.insert_op(free, InsertPoint.after(emitter.operation(late.last_use)))


def _called(flow: Flow) -> set[str]:
    """Functions that the module refers to. Their arguments belong to the caller."""
    texts = (flow.outline.own_text(op) for op in flow.outline.ops if not op.name.endswith(".func"))
    return {bare_symbol(name) for text in texts if "@" in text for name in _REFERENCE.findall(text) if name}


def _is_cached(flow: Flow, function: Op) -> bool:
    header = flow.outline.own_text(function).rpartition("attributes")[2]
    return re.search(r"[{,\"]\s*(?:ttnn\.)?(?:const_eval|trace)", header) is not None
