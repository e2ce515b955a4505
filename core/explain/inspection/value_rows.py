"""Operands, results and arguments: their decoded types, producers and users."""

from collections.abc import Iterator

from irlens.core.diagrams.op_wording import literal_of
from irlens.core.explain.dataflow.carrying import initial_values
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.types import shaped_type
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Value, values_of
from irlens.core.records.diagram import Role
from irlens.core.records.inspection import Link, Row
from irlens.core.support.phrasing import format_bytes, format_shape
from irlens.core.tenstorrent.decoding import decode_type

_MAX_USERS = 8
_MAX_TYPE = 400


def operand_rows(outline: Outline, op: Op) -> Iterator[Row]:
    for use in values_of(outline).operands[op.index]:
        value = use.value
        text, notes = _decoded(outline, value)
        if value.op is None:
            yield Row(value.name, text, (*notes, "not defined in this text"), role=Role.WARNING)
            continue
        links = [_link(outline, "argument of" if value.is_argument else "from", value.op)]
        start = initial_values(outline, value.op).get(value) if value.is_argument else None
        if start and start.op and not start.is_argument:
            links.append(_link(outline, "starts from", start.op))
        yield Row(value.name, text, notes, tuple(links))


def defined_row(outline: Outline, value: Value) -> Row:
    """For a result or an argument, with its users."""
    text, notes = _decoded(outline, value)
    users = sorted({use.op for use in value.uses}, key=lambda user: user.index)
    if not users:
        notes += ("never used",)
    elif len(users) > _MAX_USERS:
        notes += (f"the first {_MAX_USERS} of {len(users):,} users:",)
    return Row(value.name, text, notes, tuple(_link(outline, "to", user) for user in users[:_MAX_USERS]))


def _link(outline: Outline, relation: str, op: Op) -> Link:
    return Link(f"{relation} {op.name}, line {op.line}", outline.site(op))


def _decoded(outline: Outline, value: Value) -> tuple[str, tuple[str, ...]]:
    written = type_of(outline, value)
    shaped = shaped_type(written or "")
    literal = literal_of(outline, value)
    suffix = f" = {literal}" if literal else ""
    if shaped is None:
        return (written or "type not written")[:_MAX_TYPE] + suffix, ()
    shape = "unranked" if shaped.shape is None else format_shape(shaped.shape) or "rank 0"
    size = "" if shaped.bytes is None else f" · {format_bytes(shaped.bytes)}"
    extras = {
        "layout" if shaped.kind == "memref" else "encoding": shaped.layout,
        "memory space": shaped.memory_space,
    }
    notes = tuple(f"{name} {extra[:_MAX_TYPE]}" for name, extra in extras.items() if extra)
    if (tenstorrent := decode_type(written or "")) and tenstorrent.written_shard:
        notes = (f"typed {tenstorrent.spec}",)
    return f"{shaped.kind} {shape} {shaped.element[:_MAX_TYPE]}{suffix}{size}", notes
