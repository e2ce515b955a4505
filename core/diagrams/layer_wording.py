"""The few lines that stand for a layer in a picture."""

from collections.abc import Iterable

from irlens.core.reading.layers.actions import Kind
from irlens.core.reading.layers.graph import Graph, Vertex
from irlens.core.reading.layers.hierarchy import Model
from irlens.core.reading.layers.layer import Layer, contents_of
from irlens.core.reading.layers.paths import Weight
from irlens.core.records.diagram import Line, Role
from irlens.core.support.phrasing import counted, format_bytes, format_shape

_MOST_SHAPES = 2
_LONGEST_CONTENTS = 48


def role_of_layer(layer: Layer) -> Role:
    if layer.differs:
        return Role.WARNING
    if layer.kind >= Kind.EMBEDDING:
        return Role.COMPUTE
    return Role.VIEW if layer.kind <= Kind.MOVE else Role.PLAIN


def layer_lines(model: Model, layer: Layer, shown: Layer, is_open: bool, with_size: bool) -> list[Line]:
    """`shown` is the repeat that is drawn, or the layer itself."""
    size = counted(shown.size, "op") + " each" * (layer.repeats > 1) if with_size else ""
    if weights := with_size and model.weight_bytes(layer):
        size += f" · {format_bytes(weights)} of weights" + " in all" * (layer.repeats > 1)
    contents = "" if is_open else _contents(shown)
    texts = [contents if contents != layer.name else "", shapes_through(model.graph, layer), size]
    if is_open and shown is not layer:
        texts.append(f"drawn: {shown.label}")
    lines = [*map(Line, texts), Line(layer.differs, stressed=True)]
    return [line for line in lines if line.text]


def _contents(layer: Layer) -> str:
    """By its parts where they have names of their own, and else by its ops."""
    parts = layer.parts
    if layer.name.startswith("stage") and parts and all(part.is_block for part in parts):
        return f"{parts[-1].name.rstrip('0123456789.')} ×{sum(part.repeats for part in parts)}"
    names = [f"{part.name} ×{part.repeats}" if part.repeats > 1 else part.name for part in parts]
    if any(part.units[0].role for part in parts if len(part.units) == 1):
        names = [name for name in names if name not in ("matmul", "add", "mul")]
    text = ", ".join(dict.fromkeys(names))
    is_telling = any(part.is_block or (not part.is_named and "," not in part.name) for part in parts)
    is_telling &= len(parts) > 1 and len(text) <= _LONGEST_CONTENTS and not any("," in name for name in names)
    is_telling &= 2 * sum(name[-1].isdigit() for name in names) <= len(names)
    return text if is_telling else contents_of(layer.units)


def shapes_through(graph: Graph, layer: Layer) -> str:
    """Such as `1×3×224×224 → 1×64×56×56`. Masks and indices are left out where there is more."""
    inside = set(layer.vertices)
    main = [vertex for unit in layer.units for vertex in unit.vertices]
    outputs = [vertex for vertex in main if not inside.issuperset(vertex.users)] or main[-1:]
    return " → ".join(map(_listed, (shapes_into(graph, layer), _shapes(graph, outputs[::-1])))).strip()


def shapes_into(graph: Graph, layer: Layer) -> list[str]:
    inside = set(layer.vertices)
    inputs = [each for vertex in layer.vertices for each in vertex.inputs if each not in inside]
    trunk = {vertex for unit in layer.units for each in unit.inputs for vertex in each.vertices}
    return _shapes(graph, [each for each in inputs if each in trunk] or inputs)


def _shapes(graph: Graph, vertices: Iterable[Vertex]) -> list[str]:
    return list(dict.fromkeys(filter(None, (shape_of(graph, each) for each in dict.fromkeys(vertices)))))


def _listed(shapes: list[str]) -> str:
    return shapes[0] + f" and {len(shapes) - 1} more" if len(shapes) > _MOST_SHAPES else ", ".join(shapes)


def shape_of(graph: Graph, vertex: Vertex) -> str:
    type = graph.type_of(vertex)
    return format_shape(type.shape) if type and type.shape else ""


def weight_line(weight: Weight) -> str:
    """Such as `query.bias 384 f32, 1.5 KiB`."""
    source, type = weight.vertex, weight.type
    argument = (
        weight.graph.outline.text[source.start : source.end].partition(":")[0] if source.is_argument else ""
    )
    name = ".".join(weight.name.split(".")[-2:]) or argument or "weight"
    return f"{name} {format_shape(type.shape or ())} {type.element}, {format_bytes(type.bytes)}"
