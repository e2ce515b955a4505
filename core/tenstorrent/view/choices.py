"""What an op's menu offers for a Tenstorrent tensor: another place, sharding or dtype."""

from collections.abc import Iterator

from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import function_around
from irlens.core.records.explanation import Choice, ViewRequest
from irlens.core.support.phrasing import format_bytes
from irlens.core.tenstorrent.constraints import broken_by_tensor
from irlens.core.tenstorrent.flow import flow_of, mentions_tenstorrent
from irlens.core.tenstorrent.layout import Place
from irlens.core.tenstorrent.placement.changes import companions
from irlens.core.tenstorrent.placement.overrides import SHARDINGS, why_fixed, with_layout
from irlens.core.tenstorrent.sizes import footprint
from irlens.core.tenstorrent.system import device_for
from irlens.core.tenstorrent.view.memory import override_pass

_FLOATS, _INTEGERS = ("f32", "bf16", "bfp_bf8", "bfp_bf4"), ("si32", "u32", "u16", "u8")


def choices(request: ViewRequest, op_index: int) -> Iterator[Choice]:
    if not mentions_tenstorrent(request.text):
        return
    outline = outline_of(request.text)
    flow, op, device = flow_of(outline), outline.ops[op_index], device_for(outline, request.device)
    tensor, function = next(iter(flow.results(op)), None), function_around(op)
    if tensor and op.dialect == "ttir":
        yield Choice("Its layout can be changed once it is lowered to TTNN")
    if tensor is None or function is None or tensor.real.on_host or why_fixed(flow, tensor):
        return
    # Its views and casts move with it, or each would become a copy.
    group = companions(flow, outline.subtree(function))[tensor]
    makers = [op] if any(why_fixed(flow, each) for each in group) else [each.value.op for each in group]
    menus = {
        "Place": {"dram": "DRAM", "l1": "L1"},
        "Sharding": {kind: kind.replace("_", "-").capitalize() for kind in ("interleaved", *SHARDINGS)},
        "Dtype": {name: name for name in (_FLOATS if tensor.real.dtype.is_float else _INTEGERS)},
    }
    for title, layouts in menus.items():
        for layout, label in layouts.items():
            spec = with_layout(flow, tensor, layout, device)
            if broken_by_tensor(spec, device):
                continue
            size = format_bytes(footprint(spec, device).bytes_per_bank)
            words = f"{label}\t{size} {'on each core' if spec.place is Place.L1 else 'in each bank'}"
            ops = [op] if title == "Dtype" else list(filter(None, makers))
            yield Choice(words, override_pass(flow, ops, layout, label), title, spec == tensor.real)
