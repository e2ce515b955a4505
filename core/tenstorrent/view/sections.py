"""The inspector's sections for a Tenstorrent op: its layout in words, its shards on the grid, its chain."""

from collections.abc import Iterator

from irlens.core.reading.outline import Op
from irlens.core.reading.scanner import outline_of
from irlens.core.records.device import Device
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.inspection import Cell, GridFigure, Link, Row, Section
from irlens.core.support.phrasing import counted, format_bytes, format_shape
from irlens.core.tenstorrent.chains.verdicts import Chain
from irlens.core.tenstorrent.chains.wording import contrast, short_name
from irlens.core.tenstorrent.constraints import broken_by_tensor
from irlens.core.tenstorrent.decomposition import rule_named
from irlens.core.tenstorrent.flow import Flow, Tensor, flow_of, mentions_tenstorrent
from irlens.core.tenstorrent.layout import TILE, Place, TensorSpec
from irlens.core.tenstorrent.ops import RULE_ATTRIBUTE, Move
from irlens.core.tenstorrent.sizes import Share, bank_count, footprint, memory_of, shares, tensor_bytes
from irlens.core.tenstorrent.system import device_for, device_in
from irlens.core.tenstorrent.view.findings import VERDICT_ROLES
from irlens.core.tenstorrent.view.view import survey

_MOST_TENSORS = 4


def sections(request: ViewRequest, op_index: int) -> Iterator[Section]:
    if not mentions_tenstorrent(request.text):
        return
    outline = outline_of(request.text)
    flow, op, device = flow_of(outline), outline.ops[op_index], device_for(outline, request.device)
    arguments = map(flow.tensors.get, flow.values.all_arguments(op))
    tensors = flow.results(op) or list(filter(None, arguments)) or flow.inputs(op)
    for tensor in [tensor for tensor in tensors if tensor.has_layout][:_MOST_TENSORS]:
        title = f"Layout of {tensor.value.name}"
        yield Section(title, tuple(_layout_rows(tensor, device)), _figure(tensor.real, device))
    if op in flow.conversions:
        found = survey(request)
        chain = next((c for c in found.chains if flow.conversions[op] in c.conversions), None)
        rows = list(_chain_rows(flow, chain)) if chain else []
        if (conversion := flow.conversions[op]).move is Move.ALL_IN_ONE:
            plan = found.context.plan(conversion.source, conversion.result)
            steps = " → ".join(short_name(step.name) for step in plan.steps) or "nothing"
            rows.append(Row("Becomes", steps, (f"rule {plan.rule}: {plan.reason}",)))
        yield Section("Chain", (*rows, *_rule_rows(flow, op)))
    elif op.dialect == "ttnn":
        yield Section("Decomposition", tuple(_rule_rows(flow, op)))
    if op.name.endswith((".get_device", ".device")) or ".system_desc" in outline.own_text(op):
        yield Section("Device", tuple(_device_rows(device, bool(request.device or device_in(outline)))))


def _layout_rows(tensor: Tensor, device: Device) -> Iterator[Row]:
    spec = tensor.real
    if tensor.typed.is_guess:
        yield Row("", f"{tensor.typed.encoding} is never defined, so this is a default.", role=Role.WARNING)
    if spec != tensor.typed.spec:
        said, real = contrast(tensor.typed.spec, spec)
        yield Row("", f"The type says {said}, but the tensor is {real}.", role=Role.WARNING)
    if why := broken_by_tensor(spec, device):
        yield Row("", f"The device cannot hold it: {why}.", role=Role.BAD)
    yield Row("Place", str(spec.memory), ("in the small pool",) if spec.memory.buffer == "l1_small" else ())
    tiles = format_shape(size // TILE for size in spec.extent)
    padded = (
        f", padded to {format_shape(spec.padded_shape)}" if spec.padded_shape[-2:] != spec.shape[-2:] else ""
    )
    notes = (f"{tiles} tiles{padded}",) if spec.tiled else (f"{format_shape(spec.extent)} elements",)
    yield Row("Form", f"{spec.layout}, {spec.dtype}", notes)
    yield Row("Size", format_bytes(tensor_bytes(spec)))
    if spec.on_host:
        return
    if spec.memory.is_sharded:
        in_tiles = (f"{format_shape(size // TILE for size in spec.shard)} tiles",) if spec.tiled else ()
        yield Row("Shard", f"{format_shape(spec.shard)} elements", in_tiles)
    size = footprint(spec, device)
    pages = f"{counted(size.pages_per_bank, 'page')} of {size.page_bytes:,} bytes"
    capacity, reserved = memory_of(spec.place, device).capacity, f"{size.bytes_per_bank:,} bytes"
    role = Role.BAD if size.bytes_per_bank > capacity else Role.PLAIN
    if spec.place is Place.L1:
        share = f"{size.bytes_per_bank / capacity:.1%} of L1, reserved on every core"
        yield Row("Each core", reserved, (pages, share), role=role)
    else:
        yield Row("Each bank", reserved, (pages,), role=role)


def _figure(spec: TensorSpec, device: Device) -> GridFigure | None:
    if spec.on_host:
        return None
    in_l1, reserved = spec.place is Place.L1, footprint(spec, device).bytes_per_bank
    columns, rows = (device.columns, device.rows) if in_l1 else (device.dram_banks, 1)
    cells = tuple(
        Cell(
            share.core.x,
            share.core.y,
            str(number) if spec.memory.is_sharded else "",
            Role.MEMORY,
            share.data_bytes / (reserved or 1),
            _tooltip(share, in_l1, reserved),
        )
        for number, share in enumerate(shares(spec, device))
        if share.core.x < columns and share.core.y < rows
    )
    banks = counted(bank_count(spec.place, device), "core" if in_l1 else "DRAM bank")
    order = (
        " The hardware deals pages to cores in another order." if in_l1 and not spec.memory.is_sharded else ""
    )
    return GridFigure(columns, rows, cells, f"Data on {len(cells)} of {banks}.{order}")


def _tooltip(share: Share, in_l1: bool, reserved: int) -> str:
    lines = [f"core {share.core}" if in_l1 else f"bank {share.core.x}"]
    if share.rows:
        lines.append(f"rows {share.rows[0]}–{share.rows[-1]}, columns {share.columns[0]}–{share.columns[-1]}")
    return "\n".join([*lines, f"{share.data_bytes:,} of {reserved:,} bytes hold data"])


def _chain_rows(flow: Flow, chain: Chain) -> Iterator[Row]:
    reason = chain.reason.replace("`", "")
    yield Row("Verdict", chain.verdict.value, (reason,), role=VERDICT_ROLES[chain.verdict])
    links = tuple(
        Link(short_name(each.op.name), flow.outline.site(each.op)) for each in chain.conversions[:12]
    )
    yield Row("Ops", links=links)
    yield Row("Moves", format_bytes(chain.bytes_moved))


def _rule_rows(flow: Flow, op: Op) -> Iterator[Row]:
    name = flow.attributes(op).get(RULE_ATTRIBUTE, "").strip('"')
    if rule := rule_named(name):
        yield Row("Rule", name, (rule.reason,))


def _device_rows(device: Device, is_given: bool) -> Iterator[Row]:
    yield Row("Chip", device.name, () if is_given else ("the default: the IR describes no system",))
    yield Row("Cores", f"{device.columns} across, {device.rows} down")
    yield Row(
        "L1", f"{device.l1.capacity:,} bytes on each core", (f"from address {device.l1.reserved_base:,}",)
    )
    yield Row("DRAM", f"{counted(device.dram_banks, 'bank')} of {format_bytes(device.dram.size)}")
