"""The findings about memory, for a run. Those that its trace and text rule out are not searched for."""

import re
from dataclasses import replace
from itertools import pairwise
from math import prod

from irlens.core.reading.outline import Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.weights import weights_of
from irlens.core.records.trace import Run, Trace
from irlens.core.support.rounding import round_up
from irlens.core.tenstorrent.flow import flow_of
from irlens.core.tenstorrent.layout import TILE
from irlens.core.tenstorrent.ops import DEALLOCATIONS
from irlens.core.tenstorrent.placement.replay import LITTLE_HEADROOM
from irlens.core.tenstorrent.view.memory import PADDED_TIMES, memory_findings

_SHAPE = re.compile(r"tensor<((?:\d{1,18}x)*)")
_FREED = re.compile(r"%[\w$.-]+")


def with_advice(run: Run, text: str, function: str | None) -> Run:
    if '"ttnn.' not in text:
        return run
    outline, is_tight = outline_of(weights_of(text).abridged), _may_be_tight(run.trace) or bool(run.faults)
    if not (is_tight or _may_be_padded(outline) or _may_free_late(outline)):
        return run
    found = memory_findings(flow_of(outline), function, run.trace.device, may_be_tight=is_tight)
    return replace(run, advice=tuple(found))


def _may_be_tight(trace: Trace) -> bool:
    """Whether the lowest tensor of all comes near the largest circular buffers of all."""
    l1, lowest, circular = trace.device.l1, trace.device.l1.size, 0
    for number, address, size in set(trace.buffer_rows[["origin", "address", "bytes_per_bank"]].tolist()):
        origin = trace.origins[number]
        if origin.circular:
            circular = max(circular, size)
        elif origin.space == "l1":
            lowest = min(lowest, address)
    return lowest - l1.reserved_base - circular < LITTLE_HEADROOM * l1.capacity


def _may_be_padded(outline: Outline) -> bool:
    planes = ([1, 1, *map(int, each.split("x")[:-1])][-2:] for each in set(_SHAPE.findall(outline.text)))
    return any(prod(round_up(size, TILE) for size in each) >= PADDED_TIMES * prod(each) for each in planes)


def _may_free_late(outline: Outline) -> bool:
    """Whether some free does not follow an op that names its tensor."""
    names: list[str] = []
    for before, op in pairwise(outline.ops):
        if op.name in DEALLOCATIONS:
            if before.name not in DEALLOCATIONS:
                names = _FREED.findall(outline.text, before.start, before.end)
            if (freed := _FREED.search(outline.text, op.start, op.end)) and freed[0] not in names:
                return True
    return False
