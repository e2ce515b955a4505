"""The figures by which layers can be coloured."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

from irlens.core.costs.tally import shares_of
from irlens.core.explain.catalog import FIGURES, VIEWS
from irlens.core.reading.frontends import import_offer
from irlens.core.reading.layers.graph import Vertex
from irlens.core.reading.layers.hierarchy import Layers
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.scanner import outline_of
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import InputError
from irlens.core.records.work import OpWork
from irlens.core.support.phrasing import format_bytes, format_count, format_time

Amounts = Sequence[tuple[int, float | None]]  # an op's outline index, and None where its share is not known


@dataclass(frozen=True, slots=True)
class Reading:
    value: float
    text: str


def readings(name: str, request: ViewRequest, layers: Layers, boxes: Sequence[Layer]) -> dict[Layer, Reading]:
    """Raises InputError, saying why, where the figure cannot be had at all."""
    if name == "weights":
        sizes = {layer: layers.model_of(layer).weight_bytes(layer) for layer in boxes}
        return {layer: Reading(size, f"weights: {format_bytes(size)}") for layer, size in sizes.items()}
    by_vertex = layers.by_vertex(_copies(request) if name == "copied-bytes" else _work(name, request))
    return {layer: _reading(name, layer, by_vertex) for layer in boxes}


def _reading(name: str, layer: Layer, by_vertex: Mapping[Vertex, list[float | None]]) -> Reading:
    amounts = [amount for vertex in layer.vertices for amount in by_vertex.get(vertex, ())]
    known = [amount for amount in amounts if amount is not None]
    value = max(known, default=0) if name == "l1-peak" else sum(known)
    text = _FORMATS.get(name, lambda size: format_bytes(round(size)))(value)
    if len(known) < len(amounts):
        text = f"at least {text}" if value else "not known"
    return Reading(value, f"{FIGURES[name]}: {text}")


_FORMATS: dict[str, Callable[[float], str]] = {
    "flop": lambda count: format_count(round(count)),
    "time": format_time,
}


def _copies(request: ViewRequest) -> Amounts:
    """Those that are written out, and those that bufferization will add."""
    if offer := import_offer(outline_of(request.text)):
        raise InputError(offer)
    written = shares_of(request.text, "copied_bytes", request.function)
    if "tensor<" not in request.text or "linalg." not in request.text:
        return list(written.items())
    forced = (each for each in VIEWS["buffers"].load().explain(request).findings if each.role is Role.BAD)
    predicted = [(each.marks[0].site.op, each.bytes) for each in forced if each.marks]
    return [*written.items(), *(each for each in predicted if each[0] not in written)]


def _work(name: str, request: ViewRequest) -> Amounts:
    ops = [(op.site.op, op) for op in _simulated(request.text, request.function, request.device) if op.site]
    field = {"l1-peak": "l1.total", "flop": "flops", "dram-bytes": "dram_bytes", "time": "least_ns"}[name]
    unknown = [(index, None) for index, op in ops if name == "l1-peak" and not op.l1.is_whole]
    return [*((index, attrgetter(field)(op)) for index, op in ops), *unknown]


@lru_cache(maxsize=2)
def _simulated(text: str, function: str | None, device: str | None) -> list[OpWork]:
    from irlens.core.costs.simulation import runs_without_values, why_work_is_unknown  # it loads xDSL
    from irlens.core.simulator.ops_table import with_l1_use

    runs = [run for run, _ in runs_without_values(text, function, device)]
    for why in filter(None, map(why_work_is_unknown, runs)):
        raise InputError(why)
    return [op for run in runs for op in with_l1_use(run).ops]
