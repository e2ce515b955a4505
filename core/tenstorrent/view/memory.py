"""Findings about memory, each with its remedy: clashes in L1, little headroom, late frees and padding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod

from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import functions, runs_on_cpu
from irlens.core.records.device import Device
from irlens.core.records.diagram import AddPass, Role
from irlens.core.records.explanation import Finding, Mark
from irlens.core.support.phrasing import counted, first_few, format_bytes, format_shape, joined
from irlens.core.tenstorrent.chains.wording import first_of
from irlens.core.tenstorrent.flow import Flow, Tensor
from irlens.core.tenstorrent.layout import DRAM, Place, TensorSpec
from irlens.core.tenstorrent.lifetimes import has_frees, late_frees, sharing_of
from irlens.core.tenstorrent.placement.overrides import OPTION, names_of
from irlens.core.tenstorrent.placement.remedies import Remedies, Remedy
from irlens.core.tenstorrent.placement.replay import Buffer, Moment, Replay, is_pool_known
from irlens.core.tenstorrent.sizes import footprint

_MOST_OF_A_KIND, _MOST_NAMED = 6, 4
PADDED_TIMES, _PADDED_BYTES = 4, 256 << 10  # padding is worth a word from both of these on
_LATE_IN_DRAM_BYTES = 16 << 20
_FREE_EARLY = AddPass("ttnn-deallocate{early}", "Free after the last use")
_AUTO = AddPass("ttnn-optimizer{memory=auto}", "Place all anew")


def memory_findings(
    flow: Flow, function: str | None, device: Device, will_free: bool = False, may_be_tight: bool = True
) -> list[Finding]:
    """With `will_free`, a later pass adds the frees that a function lacks."""
    found: list[Finding] = []
    for each in functions(flow.outline, function):
        if not runs_on_cpu(each) and any(op.dialect == "ttnn" for op in each.children()):
            found += _Function(flow, each, device).findings(will_free, may_be_tight)
    return found


def override_pass(flow: Flow, ops: Sequence[Op], layout: str, label: str) -> AddPass:
    overrides = ",".join(f"{name}={layout}" for name in names_of(flow, ops))
    return AddPass(f"ttnn-optimizer{{{OPTION}={overrides}}}", label)


def _offer(words: str, action: AddPass) -> tuple[str, AddPass]:
    return f"{words}: `{action.spelling}`.", action


def _named(sizes: dict[Tensor, int]) -> str:
    largest = sorted(sizes, key=lambda tensor: -sizes[tensor])
    return first_few(_MOST_NAMED, [f"`{each.value.name}` ({sizes[each]:,} bytes)" for each in largest])


class _Function:
    def __init__(self, flow: Flow, function: Op, device: Device) -> None:
        self._flow, self._function, self._device = flow, function, device
        scope = set(flow.outline.subtree(function))
        placed = (each for each in flow.tensors.values() if each.has_layout and not each.real.on_host)
        self._tensors = [tensor for tensor in placed if tensor.value.op in scope]
        self._has_frees = has_frees(function)

    def findings(self, will_free: bool, may_be_tight: bool) -> Iterator[Finding]:
        if may_be_tight and any(tensor.real.place is Place.L1 for tensor in self._tensors):
            replay = Replay(self._flow, self._function, self._device, will_free and not self._has_frees)
            remedies = Remedies(replay)
            clashes = [each for each in remedies.moments if each.headroom < remedies.pool and each.involved]
            yield from self._clashes(remedies, clashes)
            if len(clashes) <= _MOST_OF_A_KIND:  # else L1 is not to be mended tensor by tensor
                yield from self._little_headroom(replay, remedies)
        if self._has_frees:
            yield from self._late_frees()
        yield from self._padding()

    def _mark(self, op: Op, label: str = "") -> Mark:
        return Mark(self._flow.outline.site(op), label)

    def _marks_of(self, tensors: Sequence[Tensor]) -> Iterator[Mark]:
        return (self._mark(each.value.op, each.value.name) for each in tensors if each.value.op)

    def _worded(self, remedy: Remedy | None, outcome: str) -> tuple[str, AddPass | None]:
        if remedy is None:
            return f"No spill or other sharding that irlens tried {outcome}.", None
        if not remedy.tensors:
            return _offer(f"Freeing each tensor after its last use {outcome}", _FREE_EARLY)
        names = joined([f"`{each.value.name}`" for each in remedy.tensors])
        if remedy.layout == "dram":
            change, label = f"Spilling {names} to DRAM", f"Spill {names}"
        elif remedy.layout == "interleaved":
            change, label = f"Interleaving {names} over all cores", f"Interleave {names}"
        else:
            kind = remedy.layout.partition(":")[2].removesuffix("_sharded")
            change, label = f"Sharding {names} by {kind} over the whole grid", f"Shard {names}"
        makers = [each.value.op for each in remedy.changed if each.value.op]
        action = override_pass(self._flow, makers, remedy.layout, label.replace("`", ""))
        return _offer(f"{change} {outcome}", action)

    def _clashes(self, remedies: Remedies, clashes: Sequence[Moment]) -> Iterator[Finding]:
        if len(clashes) > _MOST_OF_A_KIND:
            words, auto = _offer(f"{len(clashes):,} ops lack L1. Keep there only what fits", _AUTO)
            marks = tuple(self._mark(each.op) for each in clashes)
            yield Finding("clash", Role.BAD, words, marks, None, auto)
            clashes = clashes[:1]
        for moment in clashes:
            is_known = not moment.unknown and is_pool_known(self._flow, remedies.moments)
            outcome = "makes it fit" if is_known else "makes room for all that is known of it"
            words, action = self._worded(remedies.find([moment], moment.involved, 0), outcome)
            lack = (remedies.pool if moment.headroom >= 0 else 0) - moment.headroom
            when = " once l1_small is set aside" * (moment.headroom >= 0)
            sentence = (
                f"`{moment.op.name}` lacks {counted(lack, 'byte')} of L1 on a core{when}, "
                f"with {_named(moment.involved)} there. {words}"
            )
            marks = (self._mark(moment.op), *self._marks_of(list(moment.involved)))
            yield Finding("clash", Role.BAD, sentence, marks, lack, action)

    def _little_headroom(self, replay: Replay, remedies: Remedies) -> Iterator[Finding]:
        by_lowest: dict[Buffer, list[Moment]] = defaultdict(list)
        for moment in remedies.moments:
            lowest = next((each for each in moment.live if each.tensor), None)
            if lowest and remedies.pool <= moment.headroom < replay.margin:
                by_lowest[lowest].append(moment)
        tightest = sorted(by_lowest, key=lambda each: min(moment.headroom for moment in by_lowest[each]))
        for lowest in tightest[:_MOST_OF_A_KIND]:
            assert lowest.tensor is not None
            moments = by_lowest[lowest]
            worst = min(moments, key=lambda moment: moment.headroom)
            # What pushed its upper neighbour down has pushed it down too, even if that is long gone.
            above = (*lowest.above, *(lowest.above[0].above if lowest.above else ()))
            pushers = {each.tensor: each.size for each in above if each.tensor}
            name, address = lowest.tensor.value.name, lowest.address
            how = f"is pushed down to address {address:,} by {_named(pushers)}" if pushers else ""
            sentence = (
                f"`{name}` {how or f'reaches down to address {address:,}'}, "
                f"{address - self._device.l1.reserved_base:,} bytes above the base of the circular buffers"
            )
            if hole := max(self._hole_above(lowest, moment) for moment in moments):
                sentence += f", while a hole of {hole:,} bytes lies above it"
            remedy = remedies.find(moments, {**pushers, lowest.tensor: lowest.size}, replay.margin)
            words, action = self._worded(remedy, "gives room")
            spare = f"{'at most ' if worst.unknown else ''}{counted(worst.headroom, 'byte')}"
            sentence += f". That leaves `{worst.op.name}` {spare} to spare. {words}"
            marks = (*self._marks_of([lowest.tensor, *pushers]), self._mark(worst.op, "tightest"))
            yield Finding("little headroom", Role.WARNING, sentence, marks, worst.headroom, action)

    def _hole_above(self, lowest: Buffer, moment: Moment) -> int:
        spans = [
            (each.address, each.address + each.size) for each in moment.live if each.address >= lowest.address
        ]
        return max(start - end for (_, end), (start, _) in pairwise([*spans, (self._device.l1.size, 0)]))

    def _late_frees(self) -> Iterator[Finding]:
        flow, sharing, found = self._flow, sharing_of(self._flow), []
        blocks = self._function.blocks()
        seen: set[int] = set()
        for late in (each for block in blocks for each in reversed(list(late_frees(flow, sharing, block)))):
            tensor, group = flow.tensors.get(late.value), sharing.get(late.value, late.value)
            if tensor is None or tensor.real.on_host or id(group) in seen:
                continue
            seen.add(id(group))  # a buffer goes with the last of its handles
            size, in_l1 = footprint(tensor.real, self._device), tensor.real.place is Place.L1
            if not in_l1 and size.total_bytes < _LATE_IN_DRAM_BYTES:
                continue
            meanwhile = (
                f"`{late.work[0].name}` runs" if len(late.work) == 1 else f"{len(late.work):,} ops run"
            )
            sentence = (
                f"`{late.value.name}` is dead after line {late.last_use.line}, but freed late, on line "
                f"{late.free.line}: it holds {size.bytes_per_bank:,} bytes of each "
                f"{'bank of L1' if in_l1 else 'bank of DRAM'} while {meanwhile}. "
                f"`{_FREE_EARLY.spelling}` frees it at once."
            )
            marks = (self._mark(late.free, "freed"), self._mark(late.last_use, "last use"))
            finding = Finding("freed late", Role.WARNING, sentence, marks, size.bytes_per_bank, _FREE_EARLY)
            found.append((in_l1, finding))
        found.sort(key=lambda each: (not each[0], -(each[1].bytes or 0)))
        return (finding for _, finding in found[:_MOST_OF_A_KIND])

    def _padding(self) -> Iterator[Finding]:
        alike: dict[TensorSpec, list[Tensor]] = defaultdict(list)
        for tensor in self._tensors:
            alike[tensor.real].append(tensor)
        sizes = {spec: (_data_bytes(spec), footprint(spec, self._device).total_bytes) for spec in alike}
        wasted = {
            spec: padded - data for spec, (data, padded) in sizes.items() if padded >= PADDED_TIMES * data > 0
        }
        for spec in sorted(wasted, key=lambda each: -wasted[each] * len(alike[each]))[:_MOST_OF_A_KIND]:
            if wasted[spec] < _PADDED_BYTES:
                continue
            (data, padded), who = sizes[spec], first_of(alike[spec])
            cause = (
                f"tiles pad it to {format_shape(spec.padded_shape)}" if spec.tiled else "each row is aligned"
            )
            words, action = self._unpadding(spec, alike[spec])
            if not (words or spec.tiled):
                continue  # short rows are what some ops want
            sentence = (
                f"{who}, {format_shape(spec.shape)} {spec.dtype}, has {format_bytes(data)} of data but takes "
                f"{format_bytes(padded)} of {spec.place}: {cause}. {words}"
            )
            marks = tuple(self._marks_of(alike[spec]))
            yield Finding("padding", Role.WARNING, sentence.strip(), marks, wasted[spec], action)

    def _unpadding(self, spec: TensorSpec, tensors: Sequence[Tensor]) -> tuple[str, AddPass | None]:
        """Compute ops need their tiles, so only a tensor between layout ops can simply change its form."""
        flow, other = self._flow, spec.with_tiling(not spec.tiled)

        def size(of: TensorSpec) -> int:
            return footprint(of.with_memory(DRAM) if of.memory.is_sharded else of, self._device).total_bytes

        makers = [flow.producer(each) for each in tensors]
        ends = (*makers, *(user for each in tensors for user in flow.users(each)))
        is_between_layout_ops = all(op in flow.conversions for op in ends)
        if is_between_layout_ops and not spec.dtype.is_block_float and 2 * size(other) <= size(spec):
            layout, label = ("tile", "Tile it") if other.tiled else ("row_major", "Keep it row-major")
            action = override_pass(flow, list(filter(None, makers)), layout, label)
            return _offer(f"As {other.layout} it would take {format_bytes(size(other))}", action)
        if not spec.tiled:
            return "", None
        axes = list(spec.shape)
        longest = axes.pop(axes.index(max(axes)))
        shape = min((*axes, longest), (prod(axes), longest), key=lambda each: size(spec.with_shape(each)))
        if 2 * (better := size(spec.with_shape(shape))) > size(spec):
            return "", None
        words = f"With its long axis last, as {format_shape(shape)}, it would take {format_bytes(better)}."
        return words, None


def _data_bytes(spec: TensorSpec) -> int:
    return prod(spec.shape) * spec.dtype.tile_bytes // 1024
