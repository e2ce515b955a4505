"""The memref dialect."""

from collections.abc import Callable, Sequence
from operator import mul

from xdsl.dialects import builtin
from xdsl.ir import Attribute, Operation

from irlens.core.dialects.memref.ops import ATOMIC_KINDS
from irlens.core.ir.assembly.directives import mixed
from irlens.core.ir.attributes import attribute, numbers_of, operand_groups
from irlens.core.ir.semantics.slices import reassociation
from irlens.core.simulator.activity import Activity
from irlens.core.simulator.calls import Calls
from irlens.core.simulator.code import EXECUTION, START_UP, Code
from irlens.core.simulator.elements import element_of, fixed_shape, result_sizes
from irlens.core.simulator.emitting import reshaping
from irlens.core.simulator.emitting.accesses import emit_load, emit_store, gather
from irlens.core.simulator.emitting.combiners import KIND_OF_OP, Combiner
from irlens.core.simulator.emitting.elementwise import KERNELS
from irlens.core.simulator.machine import MODULE, SCOPE, Machine
from irlens.core.simulator.memrefs import MemRef, Sizes, row_major, window
from irlens.core.simulator.stop import UNKNOWN, Stop, unsupported
from irlens.core.simulator.weights import constant_value

EXECUTION.register("memref.cast", "memref.memory_space_cast")(reshaping.emit_cast)
EXECUTION.register("memref.dim")(reshaping.emit_dim)
EXECUTION.register("memref.rank")(reshaping.emit_rank)
KERNELS.register("memref.load")(gather)


def copier(machine: Machine, op: Operation) -> Callable[[MemRef, MemRef], None]:
    copied = machine.state(Activity).copy(op)

    def copy(source: MemRef, target: MemRef) -> None:
        given, written = source.read(), target.write()
        reshaping.check_same_shape(source.shape, target.shape)
        if machine.values:
            written[...] = given
        copied(source, target)

    return copy


def freer(machine: Machine, op: Operation) -> Callable[[MemRef], None]:
    origin = machine.origin(op)

    def free(memref: MemRef) -> None:
        allocation = memref.allocation
        if allocation.owner in (SCOPE, MODULE) and not allocation.freed:
            cause = f"frees {allocation}, which belongs to {allocation.owner}"
            raise Stop("undefined", cause, buffers=[allocation.index])
        machine.memory.free(allocation, origin, machine.core)

    return free


def atomic_combiner(number: int, type_: Attribute) -> Combiner:
    """For one of `ATOMIC_KINDS`, each of which is named after an op of arith."""
    kind = ATOMIC_KINDS[number]
    name = f"arith.{kind}i" if kind.endswith(("s", "u")) else f"arith.{kind}"
    return Combiner(KIND_OF_OP.get(name) or kind, element_of(type_))


@EXECUTION.register("memref.alloc", "memref.alloca")
def _alloc(code: Code, op: Operation) -> None:
    result, owner = op.results[0], SCOPE if op.name == "memref.alloca" else ""
    sizes = code.tuple_of(result_sizes(op, operand_groups(op)[0]))
    code.call(op, code.machine.allocator(op, result, result.type, owner), [sizes])


@EXECUTION.register("memref.realloc")
def _realloc(code: Code, op: Operation) -> None:
    machine, result = code.machine, op.results[0]
    allocate, copy, free = machine.allocator(op, result, result.type), copier(machine, op), freer(machine, op)

    def realloc(old: MemRef, shape: Sizes) -> MemRef:
        new, common = allocate(shape), [min(*shape, *old.shape)]
        copy(old.view(common, old.strides, old.offset), new.view(common, new.strides, new.offset))
        free(old)
        return new

    code.call(op, realloc, [code.name(op.operands[0]), code.tuple_of(result_sizes(op, op.operands[1:]))])


@EXECUTION.register("memref.dealloc")
def _dealloc(code: Code, op: Operation) -> None:
    code.call(op, freer(code.machine, op))


@EXECUTION.register("memref.alloca_scope")
def _alloca_scope(code: Code, op: Operation) -> None:
    with code.scope(op):
        code.region(op.regions[0], code.names(op.results))


@EXECUTION.register("memref.copy")
def _copy(code: Code, op: Operation) -> None:
    code.call(op, copier(code.machine, op))


@EXECUTION.register("memref.load")
def _load(code: Code, op: Operation) -> None:
    emit_load(code, op, op.operands[0], code.names(op.operands[1:]))


@EXECUTION.register("memref.store")
def _store(code: Code, op: Operation) -> None:
    emit_store(code, op, code.name(op.operands[0]), op.operands[1], code.names(op.operands[2:]))


@EXECUTION.register("memref.atomic_rmw")
def _atomic(code: Code, op: Operation) -> None:
    value, target, *indices = op.operands
    combiner = atomic_combiner(numbers_of(op, "kind"), target.type)
    emit_load(code, op, target, code.names(indices), is_atomic=True)
    combined = f"{code.bind(combiner.combine_scalars)}{code.tuple_of([op.results[0], value])}"
    emit_store(code, op, combined, target, code.names(indices), is_atomic=True)


@EXECUTION.register("memref.assume_alignment", "memref.distinct_objects", "memref.prefetch")
def _hint(code: Code, op: Operation) -> None:
    code.assign(code.names(op.results), code.names(op.operands[: len(op.results)]))


def _globals(machine: Machine) -> dict[Operation, MemRef | Stop]:
    return {}


@START_UP.register("memref.global")
def _global(machine: Machine, op: Operation) -> None:
    """A global that cannot be set up stops the run only where it is used."""
    type_, initial = attribute(op, "type"), attribute(op, "initial_value")
    try:
        allocate = machine.allocator(op, f"@{attribute(op, 'sym_name').data}", type_, MODULE)
        if initial is None and machine.values:
            raise unsupported("the global is defined elsewhere")
        is_set = machine.values and not isinstance(initial, builtin.UnitAttr)
        value = constant_value(machine, initial) if is_set else None
    except Stop as stop:
        machine.state(_globals)[op] = stop
        return
    memref = machine.state(_globals)[op] = allocate(fixed_shape(type_) or ())
    if value is not None:
        memref.array[...] = value
    memref.allocation.constant = attribute(op, "constant") is not None


@EXECUTION.register("memref.get_global")
def _get_global(code: Code, op: Operation) -> None:
    memref = code.machine.state(_globals)[code.machine.state(Calls).symbol(op, attribute(op, "name"))]
    if isinstance(memref, Stop):
        raise memref
    code.assign(code.names(op.results), [code.bind(memref)])


@EXECUTION.register("memref.subview")
def _subview(code: Code, op: Operation) -> None:
    parts, arguments = reshaping.slice_arguments(code, op)
    kept = [axis for axis in range(len(parts.sizes)) if axis not in parts.dropped]

    def subview(source: MemRef, offsets: Sizes, sizes: Sizes, strides: Sizes) -> MemRef:
        window(source, offsets, sizes, strides)
        return source.view(
            [sizes[axis] for axis in kept],
            [strides[axis] * source.strides[axis] for axis in kept],
            source.offset + sum(map(mul, offsets, source.strides)),
        )

    code.call(op, subview, [code.name(op.operands[0]), *arguments])


@EXECUTION.register("memref.collapse_shape")
def _collapse_shape(code: Code, op: Operation) -> None:
    groups = reassociation(op)

    def stride_of(source: MemRef, group: Sequence[int]) -> int:
        axes = [axis for axis in group if source.shape[axis] > 1] or group[-1:]
        tight = [source.strides[axes[-1]] * each for each in row_major([source.shape[axis] for axis in axes])]
        if 0 not in source.shape and tight != [source.strides[axis] for axis in axes]:
            raise Stop(
                "undefined", f"collapses dimensions that are not contiguous: strides {list(source.strides)}"
            )
        return source.strides[axes[-1]]

    def collapse(source: MemRef) -> MemRef:
        strides = [stride_of(source, group) for group in groups]
        return source.view(reshaping.collapsed(source.shape, groups), strides, source.offset)

    code.call(op, collapse)


@EXECUTION.register("memref.expand_shape")
def _expand_shape(code: Code, op: Operation) -> None:
    groups = reassociation(op)

    def expand(source: MemRef, shape: Sizes) -> MemRef:
        reshaping.check_reshape(source.shape, shape)
        reshaping.check_same_shape(source.shape, reshaping.collapsed(shape, groups))
        strides = [
            outer * inner
            for outer, group in zip(source.strides, groups, strict=True)
            for inner in row_major([shape[axis] for axis in group])
        ]
        return source.view(shape, strides or row_major(shape), source.offset)

    code.call(op, expand, [code.name(op.operands[0]), reshaping.expanded_sizes(code, op)])


@EXECUTION.register("memref.reshape")
def _reshape(code: Code, op: Operation) -> None:
    fixed, has_values = fixed_shape(op.results[0].type), code.machine.values

    def reshape(source: MemRef, sizes: MemRef) -> MemRef:
        shape = fixed if fixed is not None else sizes.read().tolist() if has_values else UNKNOWN.refuse()
        reshaping.check_reshape(source.shape, shape)
        return source.checked_view(source.element, shape, row_major(shape), source.offset, source.base)

    code.call(op, reshape)


@EXECUTION.register("memref.transpose")
def _transpose(code: Code, op: Operation) -> None:
    order = [result.position for result in attribute(op, "permutation").data.results]

    def transpose(source: MemRef) -> MemRef:
        shape, strides = ([each[axis] for axis in order] for each in (source.shape, source.strides))
        return source.view(shape, strides, source.offset)

    code.call(op, transpose)


@EXECUTION.register("memref.reinterpret_cast")
def _reinterpret_cast(code: Code, op: Operation) -> None:
    (source,), *dynamic = operand_groups(op)
    arguments = [
        code.tuple_of(mixed(attribute(op, f"static_{name}"), operands))
        for name, operands in zip(("offsets", "sizes", "strides"), dynamic, strict=True)
    ]

    def reinterpret(memref: MemRef, offsets: Sizes, sizes: Sizes, strides: Sizes) -> MemRef:
        return memref.checked_view(memref.element, sizes, strides, offsets[0], memref.base)

    code.call(op, reinterpret, [code.name(source), *arguments])


@EXECUTION.register("memref.view")
def _view(code: Code, op: Operation) -> None:
    element, (source, shift, *sizes) = element_of(op.results[0].type), op.operands
    if element.bits > 64:
        raise unsupported(f"{element.name} has no fixed bytes here")

    def view(memref: MemRef, first_byte: int, shape: Sizes) -> MemRef:
        base = memref.base + memref.offset + first_byte
        return memref.checked_view(element, shape, row_major(shape), 0, base)

    code.call(op, view, [*code.names([source, shift]), code.tuple_of(result_sizes(op, sizes))])


@EXECUTION.register("memref.extract_strided_metadata")
def _strided_metadata(code: Code, op: Operation) -> None:
    def metadata(source: MemRef) -> tuple[MemRef | int, ...]:
        base = source.view((), (), 0) if source.allocation.total_bytes else source
        return base, source.offset, *source.shape, *source.strides

    code.call(op, metadata)


@EXECUTION.register("memref.extract_aligned_pointer_as_index")
def _pointer(code: Code, op: Operation) -> None:
    # Addresses repeat from core to core, and programs compare pointers to tell buffers apart.
    code.call(op, lambda source: ((source.allocation.index + 1) << 40) + source.base)
