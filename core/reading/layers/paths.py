"""Where the exporter says that an op belongs: the scopes in its location, and the names of its weights."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from irlens.core.reading.layers.actions import Kind
from irlens.core.reading.layers.graph import Graph, Vertex
from irlens.core.reading.locations import Location, location_in
from irlens.core.reading.types import ShapedType

Path = tuple[str, ...]

_WEIGHT_NAME = re.compile(r'@"?([\w$.]++)|dense_resource<"?([^>"]++)|\w\.name = "([^"]++)"|loc\("([^"]++)"\)')
_MADE_UP = re.compile(r"torch_tensor|__auto\.constant|onnx_|__elided__|^_*\d*$|^_*constant_|^p\d+\.\d+$")
_NOISE = re.compile(
    r"^(getattr_|[lL]__self___|_+params?\.|__auto\.|params(?=\[)|_)+|\.parametrizations|\.original$"
)
_OWN_NAME = re.compile(r"(\.(weight|bias|original|kernel|scale|gamma|beta|w|b|(running_)?(mean|var)))+$")
_FLATTENED = re.compile(r"(?<!running)_++")
_TRANSFORM = re.compile(r"(p?jit|pmap|xla_call|checkpoint|remat\d?|while|body|cond)\b")
_DOTTED = re.compile(r"[A-Za-z_]\w*(\.\d+)*(\.[A-Za-z_]\w*(\.\d+)*)+")
_NUMBERED = re.compile(r"\d+(?![^.])|[^.]+(?:\.\d+(?![^.]))?")


class Weight(NamedTuple):
    graph: Graph
    vertex: Vertex
    type: ShapedType

    @property
    def name(self) -> str:
        """Empty where the exporter made one up."""
        source, outline = self.vertex, self.graph.outline
        start = source.start if source.is_argument else source.op.name_end
        found = _WEIGHT_NAME.search(outline.text, start, min(source.end, start + 600))
        name = next(filter(None, found.groups())) if found and (source.is_argument or not found[4]) else ""
        if source.is_argument and not name:
            name = next(iter(location_in(outline, source.start, source.end).names), "")
        return "" if _MADE_UP.search(name) else _NOISE.sub("", name)


def weights_of(graph: Graph, vertex: Vertex) -> list[Weight]:
    """The stored tensors that an op uses. One number repeated is a weight only as a factor of a product."""
    weights, text = [], graph.outline.text
    for source in graph.sources(vertex):
        if source.action.kind:
            continue
        head_end = min(source.end, source.start + 300)
        opening = -1 if source.is_argument else text.find("dense<", source.start, head_end)
        is_splat = opening >= 0 and text[opening + 6] not in '["'
        if is_splat and vertex.action.kind < Kind.MATMUL:
            continue
        if (type := graph.type_of(source)) and len(type.shape or ()) > is_splat:
            weights.append(Weight(graph, source, type))
    return weights


@lru_cache(maxsize=4096)
def weight_path(name: str) -> Path:
    """`encoder.layer.0.dense.weight`, `['encoder']['dense']['kernel']` and `encoder_0_dense_weight` alike."""
    if "." not in name and not name.endswith(("weight", "bias", "mean", "var", "]")) and "/" not in name:
        return ()
    if "[" in name or "/" in name:
        name = ".".join(re.findall(r"\w+", name))
    elif "." not in name:
        name = _FLATTENED.sub(".", name)
    module, is_weight = _OWN_NAME.subn("", name)
    return tuple(_NUMBERED.findall(module if is_weight else name.rpartition(".")[0]))


def location_of(graph: Graph, vertex: Vertex) -> Location:
    op = vertex.op
    return location_in(graph.outline, op.regions[-1].end if op.regions else op.name_end, op.end)


@lru_cache(maxsize=4096)
def scope_path(names: tuple[str, ...]) -> Path:
    """The scopes around an op, outermost first, from the names in its location."""
    modules = [name for name in reversed(names) if "::" in name and not name.startswith(("aten", "onnx"))]
    if modules:
        parts = [part.rpartition("::")[2] for name in modules for part in name.split("/") if "::" in part]
    elif scoped := next((name for name in names if "/" in name), None):
        parts = [part for part in scoped.split("/")[:-1] if not _TRANSFORM.match(part)]
    else:
        parts = [name for name in names[:1] if _DOTTED.fullmatch(name) and ".dc." not in name]
    return tuple(_NUMBERED.findall(".".join(filter(None, parts))))


def common_path(paths: Sequence[Path]) -> Path:
    levels = takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
    return tuple([names[0] for names in levels])
