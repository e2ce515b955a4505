"""Layers from the names that the exporter left, and from its call stacks."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from irlens.core.reading.layers.actions import Kind, action_named
from irlens.core.reading.layers.graph import Graph, Vertex
from irlens.core.reading.layers.layer import Layer
from irlens.core.reading.layers.paths import (
    Path,
    common_path,
    location_of,
    scope_path,
    weight_path,
    weights_of,
)
from irlens.core.reading.layers.structure import arrange, cells, finish, leaf
from irlens.core.reading.layers.units import Unit
from irlens.core.reading.locations import Frame

_SAMPLE = 40
_NEARLY_ALL = 0.85
_FEW_UNITS = 6  # in a named layer; more are given a structure
_ANY_FUNCTION = ("forward", "__call__", "call", "apply", "<lambda>", "<module>", "wrapper", "_call_impl")


def scopes_of(graph: Graph) -> dict[Vertex, Path]:
    """Empty unless most ops have a scope, and not all the same one."""
    sample = graph.data[:: len(graph.data) // _SAMPLE + 1]
    if 3 * sum(bool(scope_path(location_of(graph, vertex).names)) for vertex in sample) < len(sample):
        return _plain_scopes(graph) if any(location_of(graph, vertex).names for vertex in sample) else {}
    scopes = {vertex: scope_path(location_of(graph, vertex).names) for vertex in graph.data}
    for vertex, scope in scopes.items():  # an op that a pass made may have lost its location
        if scope or not vertex.inputs:
            continue
        if vertex.action.kind is Kind.MOVE or not location_of(graph, vertex).names:
            scopes[vertex] = scopes.get(vertex.inputs[-1], ())
    return scopes if len(set(scopes.values())) > 1 else {}


def _plain_scopes(graph: Graph) -> dict[Vertex, Path]:
    """A bare name is a layer's if several ops share it, and it is not what one op was called before."""
    scopes = {vertex: location_of(graph, vertex).names[:1] for vertex in graph.data}
    names = {name for scope in scopes.values() for name in scope}
    with_products = {scope for vertex, scope in scopes.items() if vertex.action.kind >= Kind.MATMUL}
    are_ops = any(action_named(name.rstrip("0123456789._")).kind is not Kind.OTHER for name in names)
    are_layers = 1 < len(names) <= min(len(scopes) / 2, 2 * len(with_products))
    return scopes if are_layers and not are_ops and not any("/" in name for name in names) else {}


def place_by_weights(graph: Graph, units: Sequence[Unit]) -> bool:
    """Gives each unit the path of its weights or else of its neighbours, if enough weights have names."""
    products = [unit for unit in units if unit.action.kind >= Kind.MATMUL and unit.action.word != "matmul"]
    sample = [_weights_path(graph, unit) for unit in products[:: len(products) // _SAMPLE + 1]]
    if 2 * sum(map(bool, sample)) < len(sample) or len(set(sample)) < 2:
        return False
    own = {unit: _weights_path(graph, unit) for unit in units}
    later: dict[Unit, list[Path]] = {}  # those of the nearest named units that use it
    for unit in reversed(units):
        paths = [path for user in unit.users for path in ([own[user]] if own[user] else later.get(user, ()))]
        later[unit] = list(dict.fromkeys(paths))[:4]
    for unit in units:
        unit.path = own[unit] or _path_among(unit, later[unit])
    return True


def _weights_path(graph: Graph, unit: Unit) -> Path:
    paths = [weight_path(each.name) for vertex in unit.vertices for each in weights_of(graph, vertex)]
    return common_path(list(filter(None, paths)))


def _path_among(unit: Unit, later: list[Path]) -> Path:
    """A join belongs to the layer that holds its paths, and an activation to the layer before it."""
    earlier = [each.path for each in unit.inputs]
    if unit.action.word == "linear" and len(later) == 1:  # its own weight has no name
        return later[0][:-1]
    if len(earlier) == 1 and unit.action.kind not in (Kind.POOL, Kind.REDUCTION):
        return earlier[0]
    forks = [[user for user in each.users if user.path] or [each] for each in unit.inputs]
    joined = common_path([each.path for fork in forks for each in fork]) if len(earlier) > 1 else ()
    # Whatever lies on the way from a layer back into it is part of it.
    between = [common_path([before, after]) for before in earlier or [common_path(later)] for after in later]
    return max([joined, *between], key=len)


def by_paths(units: list[Unit], depth: int = -1) -> list[Layer]:
    """The layers of units whose paths are equal up to `depth`."""
    is_top = depth < 0
    depth = len(common_path([unit.path for unit in units])) if is_top else depth
    parts: list[Layer] = []
    groups = _groups(units, depth, "", len(units) * is_top)
    for is_named, group in groupby(groups, lambda part: part.is_named):
        found = list(group)
        if not is_named and len(found) > _FEW_UNITS:
            found = arrange([leaf(part.units[0]) for part in found])
        elif not is_named and len(found) < len(units):
            found = cells([leaf(part.units[0]) for part in found])
        parts += found
    return finish(parts) if len(units) > 1 else []


def _groups(units: list[Unit], depth: int, prefix: str, whole: int = 0) -> list[Layer]:
    """`whole` is the size of the model. A group that is nearly all of it is only its wrapper."""
    groups: dict[str | Unit, list[Unit]] = {}
    for unit in units:
        groups.setdefault(unit.path[depth] if len(unit.path) > depth else unit, []).append(unit)
    parts = []
    for key, members in groups.items():
        if isinstance(key, Unit):
            parts.append(Layer(key.role or key.action.word, members))
            continue
        path = common_path([unit.path for unit in members])
        start = depth - (path[depth].isdigit() and depth > 0 and not prefix)  # a bare number says too little
        name = prefix + ".".join(path[start:])
        inner = {"".join(unit.path[len(path) : len(path) + 1]) for unit in members}
        is_list = len(inner) > 1 and all(each.rpartition(".")[2].isdigit() for each in inner)
        if is_list and not name[-1].isdigit():
            parts += _groups(members, len(path), f"{name}.")  # as an encoder, which holds only its layers
        elif 0 < whole * _NEARLY_ALL < len(members) and len(inner) > 1 and not name[-1].isdigit():
            parts += _groups(members, len(path), "", whole)
        else:
            parts.append(Layer(name, members, partial(by_paths, members, len(path)), is_named=True))
    return parts


def gather_loose(graph: Graph, parts: list[Layer]) -> list[Layer]:
    """What stands before, between and after a model's blocks."""
    has_blocks = any(part.is_block for part in parts)
    groups = [(is_block, list(group)) for is_block, group in groupby(parts, lambda part: part.is_block)]
    result: list[Layer] = []
    for number, (is_block, group) in enumerate(groups):
        if is_block or len(group) == 1:
            result += group
        elif not has_blocks or (number and any(not part.units[0].inputs for part in group)):
            result += _by_calls(graph, group)
        elif number == 0:
            embeds = any(part.kind is Kind.EMBEDDING for part in group)
            result.append(Layer.around("embeddings" if embeds else "stem", _by_calls(graph, group)))
        elif number == len(groups) - 1:
            result.append(Layer.around("head", _by_calls(graph, group)))
        else:
            called = _by_calls(graph, group)
            result += called if 1 < len(called) < len(group) else [Layer.around("", group)]
    return result


def _by_calls(graph: Graph, parts: list[Layer]) -> list[Layer]:
    """Gathers neighbours that one line of the model's code has called."""
    stacks = [location_of(graph, part.units[0].vertices[0]).frames[::-1] for part in parts]
    return _by_frames(list(zip(parts, stacks, strict=True)))


def _by_frames(parts: list[tuple[Layer, tuple[Frame, ...]]]) -> list[Layer]:
    levels = zip(*(stack for _, stack in parts), strict=False)
    depth = next((depth for depth, frames in enumerate(levels) if len(set(frames)) > 1), None)
    if depth is None:
        return [part for part, _ in parts]
    result = []
    for _, group in groupby(parts, lambda pair: pair[1][depth] if len(pair[1]) > depth + 1 else pair[0]):
        members = list(group)
        function = members[0][1][depth + 1].function.rpartition(".")[2] if len(members) > 1 else ""
        name = "" if function in _ANY_FUNCTION else function
        result.append(Layer.around(name, _by_frames(members)) if len(members) > 1 else members[0][0])
    return result
