"""How each TTIR op becomes TTNN ops, by its name without the dialect."""

from collections.abc import Callable, Sequence
from math import prod

from xdsl.ir import SSAValue

from irlens.core.tenstorrent.ops import BINARY, UNARY
from irlens.passes.layouts.lowering import Declined, Lowering, Operand, shape_of

Lower = Callable[[Lowering], SSAValue]
LOWERINGS: dict[str, Lower] = {}
_RENAMED_SINCE_2024 = {"div": "divide", "pow": "pow_tensor", "slice": "slice_static"}


def _lowers(*names: str) -> Callable[[Lower], Lower]:
    def register(lower: Lower) -> Lower:
        LOWERINGS.update(dict.fromkeys(names, lower))
        return lower

    return register


@_lowers(
    *UNARY, *BINARY, "where", "matmul", "linear", "softmax", "embedding", "concat", "slice", "slice_static"
)
@_lowers("reshape", "permute", "transpose", "sum", "mean", "max", "min")
def _alike(op: Lowering) -> SSAValue:
    name = op.name if op.syntax.core == "tt" else _RENAMED_SINCE_2024.get(op.name, op.name)
    return op.emit(name, op.inputs, op.properties()).value


@_lowers("to_layout")
def _to_layout(op: Lowering) -> SSAValue:
    needs_device = op.syntax.has_destinations and not op.result.on_host
    operands = [op.take(1)[0].value, *([op.emitter.device_value(op.op)] if needs_device else [])]
    return op.emit(op.syntax.all_in_one.removeprefix("ttnn."), operands, op.emitter.request(op.result)).value


@_lowers("typecast")
def _typecast(op: Lowering) -> SSAValue:
    (source,) = op.take(1)
    if source.spec.with_dtype(op.result.dtype) != op.result:  # a TTNN cast changes nothing else
        return _to_layout(op)
    return op.emit("typecast", [source], op.emitter.request(op.result, "dtype")).value


@_lowers("empty", "zeros", "ones", "full")
def _filled(op: Lowering) -> SSAValue:
    name = "zeros" if op.name == "empty" and op.result.on_host else op.name
    return op.create(name, {**op.properties(), "shape": shape_of(op.result)}).value


@_lowers("constant")
def _constant(op: Lowering) -> SSAValue:
    return op.create("constant", op.properties()).value


@_lowers("squeeze", "unsqueeze")
def _squeeze(op: Lowering) -> SSAValue:
    return op.reshape(op.take(1)[0], op.result).value


def _spread(op: Lowering, source: Operand, shape: Sequence[int]) -> SSAValue:
    """Views the source as `shape`, then repeats it up to the result."""
    if tuple(shape) == op.result.shape:
        return op.reshape(source, op.result).value
    if tuple(shape) != source.spec.shape:
        source = op.reshape(source, op.shaped(shape, source.spec))
    counts = "x".join(str(whole // (part or 1)) for whole, part in zip(op.result.shape, shape, strict=True))
    return op.emit("repeat", [source], {"repeat_dims": f"#ttnn.shape<{counts}>"}).value


@_lowers("broadcast", "repeat")
def _broadcast(op: Lowering) -> SSAValue:
    (source,), rank = op.take(1), len(op.result.shape)
    sizes = source.spec.shape
    # In 2024 it names the axes that the input's go to; otherwise those are the last ones.
    axes = op.numbers("dimension", range(rank - len(sizes), rank))
    if len(sizes) == rank:
        axes = list(range(rank))
    if len(axes) != len(sizes) or axes != sorted(set(axes)) or not all(0 <= axis < rank for axis in axes):
        raise Declined("its dimensions do not fit its input")
    return _spread(op, source, [sizes[axes.index(axis)] if axis in axes else 1 for axis in range(rank)])


@_lowers("arange")
def _arange(op: Lowering) -> SSAValue:
    shape, (axis,) = op.result.shape, _axes(op.numbers("arange_dimension", [0])[:1], len(op.result.shape))
    properties = op.properties("arange_dimension")
    if len(shape) == 1:
        return op.create("arange", properties).value
    line = op.create("arange", properties, op.shaped([shape[axis]]))
    return _spread(op, line, [size if n == axis else 1 for n, size in enumerate(shape)])


def _axes(written: Sequence[int], rank: int) -> list[int]:
    if not all(-rank <= axis < rank for axis in written):
        raise Declined(f"it names an axis that a tensor of rank {rank} lacks")
    return [axis % rank for axis in written]


@_lowers("reduce_or", "reduce_and")
def _reduce_truth(op: Lowering) -> SSAValue:
    (source,) = op.take(1)
    if source.spec.dtype.name != "i1" or op.result.dtype.name != "i1":
        source = op.emit("logical_or", [source, source], {}, source.spec.with_dtype(op.result.dtype))
    return op.emit("max" if op.name == "reduce_or" else "min", [source], op.properties()).value


@_lowers("argmax")
def _argmax(op: Lowering) -> SSAValue:
    (source,) = op.take(1)
    axes = op.numbers("dim_arg", [])
    if 1 < len(axes) < len(source.spec.shape):
        raise Declined("ttnn.argmax reduces one axis or all")
    dim = {"dim": f"{axes[0]} : i32"} if len(axes) == 1 else {}
    return op.emit("argmax", [source], {**op.properties("dim_arg"), **dim, "use_multicore": "false"}).value


@_lowers("rms_norm")
def _rms_norm(op: Lowering) -> SSAValue:
    if len(op.numbers("normalized_shape", [0])) != 1:
        raise Declined("ttnn.rms_norm normalizes over the last axis alone")
    given = op.numbers("operandSegmentSizes", [1, len(op.inputs) > 1, len(op.inputs) > 2])
    segments = f"array<i32: {', '.join(str(int(size)) for size in given[:3])}>"
    # TTNN's own default epsilon is far smaller.
    properties = {
        "epsilon": "1.0e-05 : f32",
        **op.properties("normalized_shape"),
        "operandSegmentSizes": segments,
    }
    return op.emit("rms_norm", op.inputs, properties).value


@_lowers("dot_general")
def _dot_general(op: Lowering) -> SSAValue:
    """Brings each side to batch × rows × columns."""
    sides = []
    for source, side in zip(op.take(2), ("lhs", "rhs"), strict=True):
        rank = len(source.spec.shape)
        batch, summed = (_axes(op.numbers(f"{kind}_dims_{side}", []), rank) for kind in ("batch", "contract"))
        rest = [axis for axis in range(rank) if axis not in (*batch, *summed)]
        sides.append((source, batch, (rest, summed) if side == "lhs" else (summed, rest)))
    matrices = []
    for source, batch, groups in sides:
        sizes, order = source.spec.shape, [*batch, *groups[0], *groups[1]]
        if order != sorted(order):
            permutation = {"permutation": f"array<i64: {', '.join(map(str, order))}>"}
            source = op.emit(
                "permute", [source], permutation, op.shaped([sizes[n] for n in order], source.spec)
            )
        shape = (*(sizes[axis] for axis in batch), *(prod(sizes[axis] for axis in group) for group in groups))
        matrices.append(
            source if shape == source.spec.shape else op.reshape(source, op.shaped(shape, source.spec))
        )
    shape = (*matrices[0].spec.shape[:-1], matrices[1].spec.shape[-1])
    flags = {} if op.syntax.has_destinations else {"transpose_a": "false", "transpose_b": "false"}
    product = op.emit("matmul", matrices, flags, op.result if shape == op.result.shape else op.shaped(shape))
    return op.reshape(product, op.result).value


@_lowers("conv2d")
def _conv2d(op: Lowering) -> SSAValue:
    """TTNN takes the image flattened to rows of pixels, and its sizes as attributes."""
    image, weight = op.take(2)
    if any(len(spec.shape) != 4 for spec in (image.spec, weight.spec, op.result)) or op.has(
        "flattened_compat_info"
    ):
        raise Declined("it needs an NHWC image that has not been flattened")
    layout = {"batch_dim": 0, "height_dim": 1, "width_dim": 2, "channel_dim": 3}
    if any(op.numbers(key, [axis]) != [axis] for key, axis in layout.items()):
        raise Declined("its image is not NHWC")
    (batch, height, width, channels), filters = image.spec.shape, weight.spec.shape[0]
    sizes = {"batch_size": batch, "input_height": height, "input_width": width, "in_channels": channels}
    sizes |= {"out_channels": filters, "groups": op.numbers("groups", [1])[0]}
    window = _window_2024(op, weight) if op.has("stride_height") else _window(op, weight)
    properties = {**{key: f"{size} : i32" for key, size in sizes.items()}, **window}
    flat = op.reshape(image, op.shaped([1, 1, batch * height * width, channels], image.spec))
    operands: list[Operand | SSAValue] = [flat, *op.inputs[1:], op.emitter.device_value(op.op)]
    rows = op.shaped([1, 1, prod(op.result.shape[:3]), filters])
    return op.reshape(op.emit("conv2d", operands, properties, rows), op.result).value


def _window(op: Lowering, weight: Operand) -> dict[str, str]:
    lists = {key: (op.numbers(key, [1]) * 2)[:2] for key in ("stride", "dilation")}
    padding = op.numbers("padding", [0])
    if len(padding) not in (1, 2, 4):
        raise Declined("its padding has neither one, two nor four numbers")
    top, left, bottom, right = (padding * 4)[:4]
    lists |= {"kernel_size": list(weight.spec.shape[2:]), "padding": [top, bottom, left, right]}
    return {key: f"array<i32: {', '.join(map(str, sizes))}>" for key, sizes in lists.items()}


def _window_2024(op: Lowering, weight: Operand) -> dict[str, str]:
    top, bottom, left, right = (
        op.numbers(f"padding_{side}", [0])[0] for side in ("top", "bottom", "left", "right")
    )
    if (top, left) != (bottom, right):
        raise Declined("the TTNN of its time pads opposite sides alike")
    sizes = {"padding_height": top, "padding_width": left}
    for side, kernel in zip(("height", "width"), weight.spec.shape[2:], strict=True):
        sizes[f"kernel_{side}"] = kernel
        sizes |= {f"{key}_{side}": op.numbers(f"{key}_{side}", [1])[0] for key in ("stride", "dilation")}
    return {key: f"{size} : i32" for key, size in sizes.items()}
