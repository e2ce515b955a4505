"""What is wrong or wasteful about the layouts in some ops."""

import re
from collections.abc import Iterator, Sequence
from math import prod

from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import function_name_around
from irlens.core.records.device import Device
from irlens.core.records.diagram import AddPass, Role
from irlens.core.records.explanation import Finding, Mark
from irlens.core.support.phrasing import first_few, format_bytes, format_shape, joined
from irlens.core.support.rounding import round_up
from irlens.core.tenstorrent.chains.context import Context
from irlens.core.tenstorrent.chains.verdicts import Chain, Verdict
from irlens.core.tenstorrent.chains.wording import contrast, first_of, short_name
from irlens.core.tenstorrent.constraints import (
    broken_by_compute,
    broken_by_move,
    broken_by_tensor,
    device_retiles,
)
from irlens.core.tenstorrent.flow import Tensor
from irlens.core.tenstorrent.layout import TILE, Place, covers
from irlens.core.tenstorrent.ops import Move

VERDICT_ROLES = {
    Verdict.NEEDED: Role.GOOD,
    Verdict.REMOVABLE: Role.WARNING,
    Verdict.LOSSY: Role.LOSSY,
    Verdict.SPILL: Role.SEQUENTIAL,
}
FOLD = AddPass("ttnn-fold-layouts", "Fold")
DECOMPOSE = AddPass("ttnn-decompose-layouts", "Decompose")
_ACTIONS = {
    Verdict.REMOVABLE: FOLD,
    Verdict.LOSSY: AddPass("ttnn-fold-layouts{lossy}", "Fold it although values change"),
}


class Checker:
    def __init__(self, context: Context, device: Device) -> None:
        self._context, self._flow, self._device = context, context.flow, device

    def findings(self, ops: Sequence[Op], chains: Sequence[Chain]) -> list[Finding]:
        """Errors first, and otherwise in the order of the text."""
        scope = set(ops)
        tensors = [tensor for tensor in self._flow.tensors.values() if tensor.value.op in scope]
        has_several = len({chain.function for chain in chains}) > 1
        found = [
            *(finding for op in ops for finding in self._broken_by_op(op)),
            *(finding for chain in chains for finding in self._about_chain(chain, has_several)),
            *self._about_types(tensors),
            *self._untrue_types(tensors),
        ]
        found.sort(key=lambda finding: (finding.role is not Role.BAD, finding.marks[0].site.op))
        return [*found, *self._undefined_aliases()]

    def _marks(self, *ops: Op | None, labels: Sequence[str] = ()) -> tuple[Mark, ...]:
        sites = [self._flow.outline.site(op) for op in dict.fromkeys(ops) if op]
        return tuple(Mark(site, labels[n] if n < len(labels) else "") for n, site in enumerate(sites))

    def _broken_by_op(self, op: Op) -> Iterator[Finding]:
        if conversion := self._flow.conversions.get(op):
            rules = self._context.rules
            why = broken_by_move(conversion.move, conversion.source.real, conversion.result.real, rules)
            under = f" under the {rules} rules"
        else:
            inputs = (tensor.real for tensor in self._flow.inputs(op) if tensor.has_layout)
            why, under = broken_by_compute(op.name, inputs), ""
        if why:
            sentence = f"`{op.name}` cannot run{under}: {why}."
            action = DECOMPOSE if conversion and self._context.needs_splitting(conversion) else None
            sentence += f" `{action.spelling}` would split it into ops that can." if action else ""
            yield Finding("constraint", Role.BAD, sentence, self._marks(op), None, action)

    def _about_chain(self, chain: Chain, names_function: bool) -> Iterator[Finding]:
        if chain.verdict is not Verdict.NEEDED:
            names = " → ".join(short_name(each.op.name) for each in chain.conversions[:8])
            function = function_name_around(self._flow.outline, chain.conversions[0].op)
            home = f" in `@{function}`" if names_function and chain.function else ""
            sentence = f"`{names}` on `{chain.source.value.name}`{home}: {chain.reason}."
            marks = self._marks(*(each.op for each in chain.conversions))
            role, action = VERDICT_ROLES[chain.verdict], _ACTIONS.get(chain.verdict)
            yield Finding(chain.verdict.value, role, sentence, marks, chain.bytes_moved, action)
        yield from self._work_on_host(chain)
        yield from self._round_trips(chain)

    def _work_on_host(self, chain: Chain) -> Iterator[Finding]:
        if self._context.is_beside_cpu_call(chain.source, chain.result):
            return
        for hop in chain.hops:
            tilizes = hop.result.tiled
            far_end = chain.result if tilizes else chain.source
            retiles_on_host = hop.source.on_host and hop.source.tiled != tilizes and not hop.is_preview
            if not retiles_on_host or far_end.real.on_host:
                continue
            if device_retiles(hop.source.dtype, tilizes, self._context.rules):
                verb = "tilize" if tilizes else "untilize"
                order = "after `to_device`" if tilizes else "before `from_device`"
                sentence = (
                    f"`{hop.name}` {verb}s {format_bytes(hop.bytes_moved)} of {hop.source.dtype} "
                    f"on the host, which the device could do {order}."
                )
                marks = self._marks(hop.conversion.op)
                yield Finding(f"host {verb}", Role.WARNING, sentence, marks, hop.bytes_moved)

    def _round_trips(self, chain: Chain) -> Iterator[Finding]:
        out = None
        for hop in chain.hops:
            if hop.result.on_host and not hop.source.on_host:
                out = hop
            elif out and hop.source.on_host and not hop.result.on_host:
                moved, ops = out.bytes_moved + hop.bytes_moved, (out.conversion.op, hop.conversion.op)
                plan = self._context.plan(out.conversion.source, hop.conversion.result)
                is_forced = any(step.name == Move.FROM_DEVICE for step in plan.steps)
                why = f", because {plan.reason}" if is_forced else "; the device could do this alone"
                sentence = (
                    f"`{chain.source.value.name}` {'will go' if hop.is_preview else 'goes'} to the host "
                    f"and back, {format_bytes(moved)} in all{why}."
                )
                marks = self._marks(*ops, labels=("to the host", "back"))
                yield Finding("round trip", Role.WARNING, sentence, marks, moved)

    def _about_types(self, tensors: Sequence[Tensor]) -> Iterator[Finding]:
        """One finding for all tensors of a type."""
        alike: dict[object, list[Tensor]] = {}
        for tensor in tensors:
            alike.setdefault((tensor.typed, tensor.real.memory), []).append(tensor)
        for group in alike.values():
            first, who = group[0], first_of(group)
            marks = self._marks(*(tensor.value.op for tensor in group))
            if why := broken_by_tensor(first.real, self._device):
                yield Finding("constraint", Role.BAD, f"The device cannot hold {who}: {why}.", marks)
            if shortfall := self._shortfall(first):
                sentence = f"The type of {who} has {shortfall}. Sizes here come from the tensor's shape."
                yield Finding("shard too small", Role.WARNING, sentence, marks)

    def _shortfall(self, tensor: Tensor) -> str | None:
        spec, shard, grid = tensor.typed.spec, tensor.typed.written_shard, tensor.typed.written_grid
        if shard is None:
            return None
        unit = TILE if spec.tiled else 1
        # Until well into 2025, types flatten a tensor before they pad it.
        flat = [round_up(size, unit) for size in spec.with_tiling(False).extent]
        needed = flat if self._flow.syntax.core == "tt" else list(spec.extent)
        if spec.place is Place.L1 and not spec.memory.is_sharded:  # the memref is only an average share
            is_covered = prod(shard) * prod(grid) >= prod(needed)
        else:
            is_covered = covers(shard, grid, needed)
        has, needs = (format_shape(size // unit for size in sizes) for sizes in (shard, needed))
        noun = "tiles" if spec.tiled else "elements"
        if is_covered:
            return None
        return (
            f"a shard of {has} {noun} on a {format_shape(grid)} grid, which does not cover its {needs} {noun}"
        )

    def _untrue_types(self, tensors: Sequence[Tensor]) -> Iterator[Finding]:
        computed = []
        for tensor in tensors:
            op = tensor.value.op
            if op is None or tensor.typed.is_guess or tensor.real == tensor.typed.spec:
                continue
            if op in self._flow.conversions or not self._flow.inputs(op):
                said, real = contrast(tensor.typed.spec, tensor.real)
                sentence = f"`{tensor.value.name}` is typed {said}, but `{op.name}` leaves it {real}."
                yield Finding("untrue type", Role.WARNING, sentence, self._marks(op))
            else:
                computed.append(tensor)
        if computed:
            who = first_few(3, [f"`{tensor.value.name}`" for tensor in computed])
            sentence = (
                f"{who} {'are' if computed[1:] else 'is'} typed row-major, but computed from tiles, so tiled."
            )
            yield Finding("untrue type", Role.WARNING, sentence, self._marks(*(t.value.op for t in computed)))

    def _undefined_aliases(self) -> Iterator[Finding]:
        outline = self._flow.outline
        missing = [name for name in self._flow.alias_names if name not in outline.aliases]
        if not missing or not outline.ops:
            return
        guesses = {tensor.typed.encoding for tensor in self._flow.tensors.values() if tensor.typed.is_guess}
        defaults = [f"the device is taken to be {self._device.name}"]
        if any(re.match(r"#(dram|l1|system(?!_desc))", name) for name in missing):
            defaults.insert(0, "memory spaces are read from their names")
        if guesses:
            defaults.append("tensors of unknown layout are taken to be tiled in interleaved DRAM")
        names = first_few(6, [f"`{name}`" for name in missing])
        sentence = f"{names} {'are' if missing[1:] else 'is'} never defined: {joined(defaults)}."
        yield Finding("undefined alias", Role.MUTED, sentence, self._marks(outline.ops[0]))
