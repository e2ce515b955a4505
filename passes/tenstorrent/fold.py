"""`ttnn-fold-layouts`: carries out what the layout analysis decided."""

from dataclasses import dataclass
from typing import Literal

from xdsl.rewriter import Rewriter

from irlens.core.ir.assembly.loader import Program
from irlens.core.tenstorrent.chains.context import Context
from irlens.core.tenstorrent.chains.shortcuts import Shortcut
from irlens.core.tenstorrent.chains.verdicts import Verdict, find_chains
from irlens.passes.base import Notes, Pass, option
from irlens.passes.tenstorrent.emitter import Emitter
from irlens.passes.tenstorrent.rewiring import Rewiring


@dataclass(frozen=True, kw_only=True)
class FoldLayouts(Pass):
    """Removes and merges the layout ops that the Layouts view calls removable."""

    lossy: bool = option(False, help="Also fold through casts that lose something, which changes results")
    spills: bool = option(False, help="Also undo spills, which may overflow L1")
    rules: Literal["2024", "current"] | None = option(None, help="By default the IR's syntax decides")

    def run(self, program: Program, notes: Notes) -> None:
        emitter = Emitter(program)
        rewiring = Rewiring(emitter)
        chains = find_chains(Context(emitter.flow, self.rules), self.lossy, self.spills)
        for chain in sorted(chains, key=lambda chain: chain.conversions[-1].op.index):
            if chain.verdict in (Verdict.LOSSY, Verdict.SPILL):
                option_name = "lossy" if chain.verdict is Verdict.LOSSY else "spills"
                reason = f"this chain stays: {chain.reason}; the option '{option_name}' folds it"
                notes.decline(emitter.operation(chain.conversions[0].op), reason)
            for shortcut in chain.fold:
                _take(shortcut, emitter, rewiring)
            for conversion in chain.removed:
                rewiring.remove(conversion)
        rewiring.finish()


def _take(shortcut: Shortcut, emitter: Emitter, rewiring: Rewiring) -> None:
    source, last = shortcut.source, shortcut.last
    op = emitter.operation(last.op)
    if shortcut.retypes_source:
        _create_as_result(shortcut, emitter)
    if shortcut.plan:
        rewiring.read_later(source)
        emitter.replace(op.results[0], emitter.carry_out(shortcut.plan, source, last))
    elif shortcut.cost == 0:
        rewiring.forward(source, last)
    elif source is not last.source:
        op.operands[0] = rewiring.read_later(source)


def _create_as_result(shortcut: Shortcut, emitter: Emitter) -> None:
    assert shortcut.source.value.op is not None
    old, spec = emitter.operation(shortcut.source.value.op), shortcut.last.result.real
    # `empty` only allocates on the device.
    name = "ttnn.zeros" if old.name == "ttnn.empty" and spec.on_host else old.name
    devices = [] if spec.on_host else list(old.operands) or [emitter.device_value(old)]
    type = emitter.operation(shortcut.last.op).results[0].type
    new = emitter.add(old, name, devices, [type], {**old.properties, **emitter.request(spec)})
    new.attributes.update(old.attributes)
    emitter.replace(old.results[0], new.results[0])
    Rewriter.erase_op(old)
