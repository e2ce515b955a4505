"""When a run is in which of the model's layers."""

from dataclasses import replace

import numpy as np

from irlens.core.reading.layers.hierarchy import drawn_in_layers, layers_of
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.scanner import outline_of
from irlens.core.records.trace import EventKind, LayerSpan, Run


def with_layer_spans(run: Run, text: str) -> Run:
    """Runs of blocks, and a layer that is most of the model, are marked by their parts."""
    layers, trace = layers_of(outline_of(text)), run.trace
    if not (models := drawn_in_layers(layers)):
        return run
    numbers: dict[Layer, int] = {}

    def number_of(op: int) -> int:
        found = layers.vertex_of(op)
        if not found or found[0] not in models or found[1].is_shared:
            return -1
        size, path = found[0].root.size, found[0].around(found[1], singles=True)
        layer = next((each for each in path if each.repeats == 1 and 2 * each.size <= size), None)
        return numbers.setdefault(layer, len(numbers)) if layer else -1

    by_origin = np.array([number_of(each.site.op) if each.site else -1 for each in trace.origins], int)
    owners = by_origin[trace.event_rows["origin"]]
    is_work = np.isin(trace.event_rows["kind"], (EventKind.COMPUTE, EventKind.COPY))
    events = np.flatnonzero((owners >= 0) & is_work)
    lasts = np.flatnonzero(np.diff(owners[events], append=-1))
    # What is allocated between two layers is for the second.
    ends = [*(events[lasts[:-1]] + 1).tolist(), trace.event_count]
    names = [layer.label for layer in numbers]
    spans = (
        LayerSpan(names[owner], start, end)
        for owner, start, end in zip(owners[events[lasts]], [0, *ends], ends, strict=False)
    )
    return replace(run, layers=tuple(spans))
