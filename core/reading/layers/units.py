"""The smallest layers: a product with its bias and reshapes, or a norm or softmax that is spelled out in ops.

A model has about the same units whatever it has been lowered to, so all later work is done on them.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, pairwise

from irlens.core.reading.layers.actions import Action, Kind, inner_actions
from irlens.core.reading.layers.graph import Graph, Vertex
from irlens.core.reading.layers.paths import Path, weights_of

_SCALING = frozenset({"add", "sub", "mul", "div"})
_WAVES = ("cos", "cosine", "sin", "sine")
_LARGEST_KERNEL, _LONGEST_SIDE = 32, 20
_LONGEST_WAIT = 6
_NORM, _LINEAR = Action(Kind.NORM, "norm"), Action(Kind.MATMUL, "linear")


@dataclass(eq=False, slots=True, repr=False)
class Unit:
    action: Action
    vertices: list[Vertex]  # the first is the one that says most
    extras: list[Vertex] = field(default_factory=list)  # what only prepares its operands
    inputs: list[Unit] = field(default_factory=list)
    users: list[Unit] = field(default_factory=list)
    path: Path = ()
    fused: tuple[Action, ...] = ()  # what else is done in its nest of loops
    role: str = ""  # such as "query"
    signature: tuple[str, ...] = ()  # what its ops compute, without shapes, weights or layout


def find_units(graph: Graph, scopes: Mapping[Vertex, Path]) -> tuple[list[Unit], list[Unit]]:
    """Those of the trunk in their order, and the side computations that several of them share."""
    side = _side_vertices(graph.data)
    aside = side | _preparations(graph.data, side)
    units = [unit for chain in _chains(graph.data, aside, scopes) for unit in _split(graph, chain)]
    units.sort(key=lambda unit: unit.vertices[0].start)
    unit_of = {vertex: unit for unit in units for vertex in unit.vertices}
    shared: list[Vertex] = []
    for vertex in reversed(graph.data):
        if vertex in aside:
            served = {unit_of.get(user) for user in vertex.users}
            if len(served) == 1 and (unit := served.pop()):
                unit_of[vertex] = unit
                unit.extras.append(vertex)
            else:
                shared.append(vertex)
    move = Kind.MOVE
    for unit in units:
        unit.path = scopes.get(unit.vertices[0], ())
        unit.signature = tuple([each.action.word for each in unit.vertices if each.action.kind > move])
        if (lead := unit.vertices[0]).op.regions and lead.op.dialect != "linalg":
            _look_into_nest(graph, unit, lead)
        for vertex in unit.vertices + unit.extras:
            for operand in vertex.inputs:
                source = unit_of.get(operand, unit)
                if source is not unit and (not source.users or source.users[-1] is not unit):
                    unit.inputs.append(source)
                    source.users.append(unit)
    return _just_in_time(units), _connected(shared[::-1])


def _look_into_nest(graph: Graph, unit: Unit, lead: Vertex) -> None:
    actions = inner_actions(graph.outline, graph.outline.ops[lead.op.index + 1 : lead.last + 1])
    if len(actions) > 1:
        unit.signature += tuple([each.word for each in actions])
        is_idiom = unit.action.kind in (Kind.NORM, Kind.SOFTMAX)
        unit.fused = tuple(
            [each for each in actions if each.kind in (Kind.ACTIVATION, Kind.NORM) or each.word == "add"]
        ) * (not is_idiom)
        if unit.action.word == "matmul" and any(
            len(each.type.shape or ()) > 1 for each in weights_of(graph, lead)
        ):
            unit.action = _LINEAR


def _just_in_time(units: list[Unit]) -> list[Unit]:
    """An input that waits, as a decoder's does for the encoder, goes to just before its first user."""
    places = {unit: float(place) for place, unit in enumerate(units)}
    for unit in units[1:]:
        if not unit.inputs and unit.users and places[unit.users[0]] > places[unit] + _LONGEST_WAIT:
            places[unit] = places[unit.users[0]] - 0.5
    return sorted(units, key=places.__getitem__)


def _side_vertices(data: Sequence[Vertex]) -> set[Vertex]:
    """Masks and positions: no product comes before them, and none takes them."""
    light: set[Vertex] = set()
    for vertex in data:
        if vertex.action.word in _WAVES:  # angles are a product of positions and frequencies
            cone = [vertex]
            for each in cone:
                cone += each.inputs if len(cone) < _LONGEST_SIDE else ()
            light.update(each for each in cone if len(cone) < _LONGEST_SIDE and not each.is_argument)
        is_near = not vertex.inputs or vertex.inputs[0].is_argument or vertex.inputs[0] in light
        if (
            is_near
            and vertex.action.kind < Kind.EMBEDDING
            and all(each.is_argument or each in light for each in vertex.inputs)
        ):
            light.add(vertex)
    side: set[Vertex] = set()
    for vertex in reversed(data) if len(light) < len(data) else ():
        if vertex in light and all(
            user in side
            or user.action.kind is Kind.EMBEDDING
            or (user not in light and _takes_aside(user, vertex))
            for user in vertex.users
        ):
            side.add(vertex)
    return side


def _takes_aside(user: Vertex, vertex: Vertex) -> bool:
    if user.action.kind is Kind.ATTENTION:
        return vertex in user.inputs[3:]
    return user.action.kind < Kind.EMBEDDING and len(user.inputs) > 1


def _preparations(data: Sequence[Vertex], side: set[Vertex]) -> set[Vertex]:
    """Pads and reshapes that only lead up to a product with weights."""
    found: set[Vertex] = set()
    for vertex in reversed(data):
        if vertex.action.kind is Kind.MOVE and len(vertex.users) == 1 and vertex not in side:
            user = vertex.users[0]
            takes_it = user.action.kind >= Kind.MATMUL or user.action.kind is Kind.POOL
            if user in found or (takes_it and len(user.inputs) == 1):
                found.add(vertex)
    return found


def _chains(data: Sequence[Vertex], aside: set[Vertex], scopes: Mapping[Vertex, Path]) -> list[list[Vertex]]:
    """Each product or meeting of paths, with the light ops that depend on it alone."""
    chains: list[list[Vertex]] = []
    chain_of: dict[Vertex, list[Vertex]] = {}
    heavy = Kind.EMBEDDING
    for vertex in data:
        if vertex in aside:
            continue
        inputs = [each for each in vertex.inputs if each not in aside] if vertex.action.kind < heavy else []
        chain = chain_of.get(inputs[0]) if inputs else None
        if len(inputs) > 1 and any(chain_of.get(each) is not chain for each in inputs):
            chain = _forked_at_entry(inputs, chain_of)
        if chain is None or (scopes and scopes[vertex] != scopes[chain[0]]):
            chains.append(chain := [])
        chain.append(vertex)
        chain_of[vertex] = chain
    return chains


def _forked_at_entry(inputs: list[Vertex], chain_of: Mapping[Vertex, list[Vertex]]) -> list[Vertex] | None:
    """The chain that these are of, if the others are its own input, as that of a norm is used twice."""
    chain = chain_of.get(max(inputs, key=lambda vertex: vertex.start))
    if chain is None or chain[0].action.kind >= Kind.EMBEDDING or len(chain[0].inputs) != 1:
        return None
    is_own = all(chain_of.get(each) is chain or each is chain[0].inputs[0] for each in inputs)
    return chain if is_own else None


def _pieces(chain: list[Vertex]) -> Iterator[list[Vertex]]:
    """Cuts wherever one value carries all that the rest of the chain needs."""
    last_use = {each: position for position, vertex in enumerate(chain) for each in vertex.inputs}
    start = 0
    reach = max([last_use[each] for each in chain[0].inputs], default=0)
    for position, vertex in enumerate(chain):
        if reach <= position:
            yield chain[start : position + 1]
            start = position + 1
        reach = max(reach, last_use.get(vertex, 0))


def _split(graph: Graph, chain: list[Vertex]) -> list[Unit]:
    if len(chain) == 1:
        return [Unit(_refined(graph, chain[0]), chain)]
    units: list[Unit] = []
    scalings: list[Vertex] = []  # with the moves among them; what they are depends on how many follow
    for piece in _pieces(chain):
        action = piece[0].action if len(piece) == 1 else _idiom(piece)
        if not units:
            units.append(Unit(_refined(graph, piece[0]) if action.kind >= Kind.MATMUL else action, piece))
        elif action.kind is Kind.MOVE or (action.word in _SCALING and _takes_scaling(units[-1], action)):
            scalings += piece
        else:
            _settle(units, scalings)
            scalings, last = [], units[-1]
            if last.action.word == "exp" and action.word == "sum" and len(piece) > 1:
                last.action, action = Action(Kind.REDUCTION, "centre"), Action(Kind.SOFTMAX, "softmax")
            if last.action.kind is Kind.MOVE or _completes(last.action, action):
                last.action = last.action if last.action.kind is Kind.SOFTMAX else action
                last.vertices += piece
            else:
                units.append(Unit(action, piece))
    _settle(units, scalings)
    return _with_batch_norms(units) if len(units) > 2 else units


def _with_batch_norms(units: list[Unit]) -> list[Unit]:
    """Taking a mean away, then scaling and shifting, is a batch norm whose statistics are fixed."""
    found: list[Unit] = []
    for is_scaling, group in groupby(
        units, lambda unit: unit.action.word in _SCALING and len(unit.vertices[0].inputs) == 1
    ):
        members = list(group)
        if is_scaling and len(members) > 2 and members[0].action.word == "sub":
            members = [Unit(_NORM, [vertex for unit in members for vertex in unit.vertices])]
        found += members
    return found


def _takes_scaling(unit: Unit, action: Action) -> bool:
    is_spelled_out = len(unit.vertices) > 1 and unit.action.word == "gelu"
    is_mean = unit.action.kind in (Kind.REDUCTION, Kind.POOL) and action.word in ("div", "mul")
    return unit.action.kind >= Kind.NORM or is_spelled_out or is_mean


def _settle(units: list[Unit], scalings: list[Vertex]) -> None:
    """After a convolution, scaling and shifting is a batch norm whose statistics are fixed."""
    last, words = units[-1], [each.action.word for each in scalings if each.action.kind > Kind.MOVE]
    if last.action.kind is Kind.CONV and len(words) > 1:
        first = next(number for number, each in enumerate(scalings) if each.action.kind > Kind.MOVE)
        last.vertices += scalings[:first]
        units.append(Unit(_NORM, scalings[first:]))
    else:
        last.vertices += scalings
        if last.action.word == "sum" and words:
            last.action = Action(Kind.REDUCTION, "mean")


def _completes(earlier: Action, later: Action) -> bool:
    if earlier.word == "centre":
        return later.kind in (Kind.NORM, Kind.SOFTMAX) or later.word == "exp"
    if (earlier.word, later.word) in (("softmax", "sum"), ("sum", "norm")):  # as fusion leaves them
        return True
    return later.word in ("clamp", "relu6") and earlier.word in ("relu", "clamp")


def _idiom(piece: list[Vertex]) -> Action:
    """What a fork and its join compute together."""
    actions = [each.action for each in piece if each.action.kind > Kind.MOVE]
    if not actions:
        return piece[0].action
    words, strongest = {word for each in actions for word in each.word.split(", ")}, max(actions)
    reduces = any(each.kind is Kind.REDUCTION for each in actions)
    if strongest.kind >= Kind.NORM:
        return strongest
    if reduces and "exp" in words:
        return Action(Kind.SOFTMAX, "log softmax" if "log" in words else "softmax")
    if reduces and words & {"sqrt", "rsqrt"}:
        return _NORM
    if reduces and actions[-1].word == "sub":
        return Action(Kind.REDUCTION, "centre")
    if "mul" in words and (words & {"erf", "erfc"} or ("tanh" in words and len(actions) > 4)):
        return Action(Kind.ACTIVATION, "gelu")
    if words == {"sigmoid", "mul"}:
        return Action(Kind.ACTIVATION, "silu")
    if {"neg", "concat", "mul"} <= words:
        return Action(Kind.OTHER, "rotary")
    if words == {"compare", "select"}:
        return Action(Kind.ACTIVATION, "relu")
    if strongest.kind in (Kind.REDUCTION, Kind.POOL):
        return strongest
    return Action(Kind.OTHER, summary(tuple(actions)))


@lru_cache(maxsize=256)
def summary(actions: tuple[Action, ...], most: int = 4) -> str:
    """The distinct words in order; of too many, those that say most."""
    kinds = {
        word: each.kind for each in dict.fromkeys(actions) for word in each.word.split(", ") if word != "…"
    }
    kept = sorted(kinds, key=lambda word: -kinds[word])[:most]
    return ", ".join(word for word in kinds if word in kept) + (", …" if len(kinds) > most else "")


def _refined(graph: Graph, vertex: Vertex) -> Action:
    action = vertex.action
    if action.kind is Kind.MATMUL:
        return _LINEAR if len(vertex.inputs) < 2 else action
    if action.kind is not Kind.CONV:
        return action
    shapes = [each.shape for each in graph.types_in(vertex) if each.shape and len(each.shape) > 2]
    if vertex.op.dialect == "scf":
        stored = [each.type.shape or () for each in weights_of(graph, vertex)]
        shapes = [(None, 1), *(shape for shape in stored if len(shape) > 2)]  # a tile tells no more
    if len(shapes) < 2:
        return action
    image, weight = shapes[:2]
    sizes = [a for a, b in pairwise(weight) if a and a == b and a <= _LARGEST_KERNEL]
    is_depthwise = "depthwise" in vertex.op.name or (weight[1] == 1 != weight[0] and 1 not in image[1:])
    word = ("depthwise " if is_depthwise else "") + action.word
    return Action(action.kind, f"{word} {min(sizes)}×{min(sizes)}" if sizes else word)


def _connected(vertices: list[Vertex]) -> list[Unit]:
    parts: dict[Vertex, list[Vertex]] = {}
    for vertex in vertices:
        joined = list({id(part): part for each in vertex.inputs if (part := parts.get(each))}.values())
        part = parts[vertex] = joined[0] if joined else []
        for other in joined[1:]:
            part += other
            parts.update(dict.fromkeys(other, part))
        part.append(vertex)
    distinct = {id(part): part for part in parts.values()}.values()
    return [Unit(Action(Kind.OTHER, _side_name(part)), part) for part in distinct]


def _side_name(part: list[Vertex]) -> str:
    actions = [each.action for each in part if each.action.kind > Kind.MOVE] or [part[0].action]
    users = [user for each in part for user in each.users]
    after = [later.action for user in users for each in (user, *user.users) for later in (each, *each.users)]
    is_mask = any(
        each.kind in (Kind.SOFTMAX, Kind.ATTENTION) or each == (Kind.REDUCTION, "max") for each in after
    )
    if any(each.word in _WAVES for each in actions):
        return "positions"
    return "mask" if is_mask else summary(tuple(actions))
