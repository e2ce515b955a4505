"""The tensors that go into and out of a dispatch."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from irlens.core.reading.kinds import role_of
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import expand_aliases
from irlens.core.reading.types import ShapedType, shaped_type
from irlens.core.reading.value_types import type_of
from irlens.core.reading.values import Use, Value, values_of
from irlens.core.records.diagram import Role

REGION = "flow.dispatch.region"

_ACCESSED = re.compile(r"![\w.]*dispatch\.tensor<\s*(readonly|writeonly|readwrite)\s*:\s*(.*)>", re.S)
_BINDING = re.compile(r"\bbinding\s*[(=]\s*(\d{1,6})")
_BEFORE_OFFSET = re.compile(r"(\boffset\(|\[)\s*\Z")
_FETCHES = ("dispatch.tensor.load", ".load_from_buffer", ".tie_shape", ".assume_alignment", "_barrier")
_HOLDS_NO_DATA = ("tensor.empty", "linalg.fill")


@dataclass(frozen=True, slots=True, eq=False)
class Port:
    value: Value  # as the ops inside know it
    type: ShapedType | None
    reads: bool
    writes: bool
    argument: int | None = None  # of the function or body; for a dispatch region, the result that it gives
    binding: int | None = None
    offset: Value | None = None  # into its binding

    @property
    def bytes(self) -> int | None:
        return self.type.bytes if self.type else None


def accessed_tensor(type: str) -> tuple[str, ShapedType | None] | None:
    """The access and the tensor of a `!iree_tensor_ext.dispatch.tensor<readonly:tensor<…>>`."""
    found = _ACCESSED.fullmatch(type)
    return found and (found[1], shaped_type(found[2]) or shaped_type(f"tensor<{found[2]}>"))


def ports_of(outline: Outline, kernel: Op) -> list[Port] | None:
    """None once the kernel is lowered so far that its buffers have no types."""
    if kernel.name == REGION:
        return list(_of_region(outline, kernel))
    if kernel.dialect in ("llvm", "spirv", "gpu", "tt") or not kernel.regions[0].blocks:
        return None
    values = values_of(outline)
    arguments = values.entry_arguments(kernel)
    types = [type_of(outline, each) or "" for each in arguments]
    bindings = [each for each, type in zip(arguments, types, strict=True) if type == "!stream.binding"]
    ports = [
        _port(outline, each, type, "", argument=each.number)
        for each, type in zip(arguments, types, strict=True)
        if accessed_tensor(type)
    ]
    for op in outline.subtree(kernel):
        if op.name.endswith(".binding.subspan") and (results := values.results[op.index]) and results[0].uses:
            uses, text = values.operands[op.index], expand_aliases(outline, outline.own_text(op))
            before = ((use, outline.text[use.start - 8 : use.start]) for use in uses)
            offset = next((use.value for use, words in before if _BEFORE_OFFSET.search(words)), None)
            if uses and (source := uses[0].value) in bindings:
                place = {"argument": source.number, "binding": bindings.index(source)}
            else:
                place = {"binding": int(found[1])} if (found := _BINDING.search(text)) else {}
            flags = text.rpartition("flags(")[2].partition(")")[0] if "flags(" in text else ""
            type = type_of(outline, results[0]) or ""
            ports.append(_port(outline, results[0], type, flags, offset, **place))
    return ports


def uses_of(outline: Outline, kernel: Op, value: Value) -> list[Use]:
    """Where the kernel does more with a port than fetch it or take a view of it."""
    values, found = values_of(outline), []
    pending = [value]
    for each in pending:
        for use in each.uses:
            if kernel.start < use.start < kernel.end and not use.op.name.endswith(".dim"):
                is_passed = use.op.name.endswith(_FETCHES) or (
                    role_of(use.op.name) is Role.VIEW and "insert" not in use.op.name
                )
                if not is_passed:
                    found.append(use)
                elif use is values.operands[use.op.index][0]:
                    pending += [result for result in values.results[use.op.index] if result not in pending]
    return found


def is_stored_into(outline: Outline, use: Use) -> bool:
    """Whether the op only writes this operand."""
    op = use.op
    if op.name.endswith(("store", "store_to_buffer", "transfer_write", ".copy", "insert_slice")):
        return use in values_of(outline).operands[op.index][1:2]
    has_outs = op.dialect in ("linalg", "iree_linalg_ext", "scf")
    return has_outs and "outs(" in outline.text[op.name_end : use.start]


def _port(
    outline: Outline, value: Value, type: str, flags: str, offset: Value | None = None, **place: int
) -> Port:
    access, shaped = accessed_tensor(type) or ("readonly" if "ReadOnly" in flags else "", shaped_type(type))
    reads = access == "readonly"
    if access in ("readwrite", ""):
        kernel = value.op if value.is_argument else next(value.op.ancestors(), None) if value.op else None
        uses = uses_of(outline, kernel, value) if kernel else []
        reads = not all(is_stored_into(outline, use) for use in uses)
        if not access and uses and not any(is_stored_into(outline, use) for use in uses):
            access = "readonly" if all(role_of(use.op.name) is not Role.PARALLEL for use in uses) else ""
    return Port(value, shaped, reads, access != "readonly", offset=offset, **place)


def _of_region(outline: Outline, region: Op) -> Iterator[Port]:
    values = values_of(outline)
    inside = outline.subtree(region)[1:]
    used = dict.fromkeys(use.value for op in inside for use in values.operands[op.index])
    for value in used:
        is_outer = not region.start <= value.start < region.end
        is_data = value.op is None or value.is_argument or value.op.name not in _HOLDS_NO_DATA
        if is_outer and is_data and (shaped := shaped_type(type_of(outline, value) or "")):
            yield Port(value, shaped, True, False)
    body = region.regions[0 if outline.is_generic(region) else -1]  # the custom form has its count first
    ends = [block.ops[-1] for block in body.blocks if block.ops]
    for number, use in enumerate(values.operands[ends[-1].index] if ends else ()):
        yield Port(use.value, shaped_type(type_of(outline, use.value) or ""), False, True, number)
