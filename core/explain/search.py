"""One search over a step's layers, weights, values, ops and attributes."""

from collections.abc import Iterator
from itertools import chain, islice

from irlens.core.diagrams.layer_wording import weight_line
from irlens.core.diagrams.op_wording import plain_text, result_names
from irlens.core.reading.layers.actions import written_name
from irlens.core.reading.layers.hierarchy import Layers, layers_of, words_in
from irlens.core.reading.outline import Op
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import ops_in
from irlens.core.records.layers import Hit
from irlens.core.support.phrasing import counted

MOST_HITS = 200
_MOST_OF_A_KIND = 80
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CONTEXT = 24


def search(text: str, query: str, function: str | None = None) -> list[Hit]:
    """Layers come first, and those whose own name matches before those inside them."""
    layers, query = layers_of(outline_of(text)), query.strip()
    ops = ops_in(layers.outline, function)
    if query.startswith("%"):
        return list(islice(_values(layers, ops, query), MOST_HITS))
    wanted = [str(_ORDINALS.index(word)) if word in _ORDINALS else word for word in words_in(query)]
    kinds = (
        _layers(layers, wanted, function),
        _weights(layers, wanted, function),
        _ops(layers, ops, query.lower()),
    )
    found = list(islice(chain(*(islice(hits, _MOST_OF_A_KIND) for hits in kinds)), MOST_HITS))
    if function is None and layers.left_out:
        title = f"Layers not searched in {counted(layers.left_out, 'function')}"
        found.append(Hit("note", title, "Choose a smaller function to search its layers and weights", None))
    return found if query else []


def _matches(wanted: list[str], words: list[str]) -> bool:
    """In any order. A word may be cut short, and a number may not."""
    return all(
        any(word == each or (not each.isdigit() and word.startswith(each)) for word in words)
        for each in wanted
    )


def _layers(layers: Layers, wanted: list[str], function: str | None) -> Iterator[Hit]:
    found = []
    for layer in layers.walk(function) if wanted else ():
        role = layer.units[0].role if len(layer.units) == 1 else ""
        own = words_in(f"{layer.label} {role} {'projection' * bool(role)}")
        if _matches(wanted, own + words_in(layer.path)) and any(_matches([each], own) for each in wanted):
            found.append(layer)
    for layer in sorted(found, key=lambda layer: layer.path.count("/")):
        aside = f"×{layer.repeats}" if layer.repeats > 1 else counted(layer.size, "op")
        yield Hit("layer", layer.path, aside, layer.units[0].vertices[0].op.index, layer.path)


def _weights(layers: Layers, wanted: list[str], function: str | None) -> Iterator[Hit]:
    for model in layers.models_of(function) if wanted else ():
        for vertex, weights in model.weights.items():
            for weight in weights:
                if weight.name and _matches(wanted, words_in(weight.name)):
                    yield Hit("weight", weight.name, weight_line(weight).rpartition(", ")[2], vertex.op.index)


def _values(layers: Layers, ops: list[Op], query: str) -> Iterator[Hit]:
    text = layers.outline.text
    named = [(result_names(layers.outline, op), op) for op in ops if query in text[op.start : op.name_start]]
    for names, op in sorted(named, key=lambda pair: query not in pair[0].split(", ")):
        yield Hit("value", f"{names} = {op.name}", f"line {op.line}", op.index)


def _ops(layers: Layers, ops: list[Op], query: str) -> Iterator[Hit]:
    """By name or by what they do, and then by anything else in their own text."""
    outline = layers.outline
    words = {vertex.op: vertex.action.word for model in layers.models for vertex in model.graph.data}
    others = []
    for op in ops:
        name, word = written_name(outline, op), words.get(op, "")
        if query in name.lower() or query in word:
            yield Hit("op", name if query in name.lower() else f"{name}: {word}", f"line {op.line}", op.index)
        else:
            others.append(op)
    for op in others:
        end = min(op.head_end, op.name_end + 2000)
        if query in outline.text[op.name_end : end].lower():
            own = plain_text(outline, op)
            if (at := own.lower().find(query)) >= 0:
                quoted = own[at : at + len(query) + _CONTEXT]
                yield Hit("attribute", f"{op.name} …{quoted}", f"line {op.line}", op.index)
