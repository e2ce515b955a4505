"""How each TTIR op becomes TTNN ops, by its name without the dialect."""

from collections.abc import Callable, Sequence
from math import prod

from xdsl.ir import SSAValue

from irlens.core.tenstorrent.layout import TensorSpec
from irlens.core.tenstorrent.ops import BINARY, IN_PLACE, UNARY
from irlens.passes.tenstorrent.emitter import Properties
from irlens.passes.tenstorrent.lowering import Declined, Lowering, Operand, spell_shape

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
@_lowers("clamp", "clamp_scalar", "clamp_tensor", "cumsum", "repeat_interleave", "concatenate_heads")
def _alike(op: Lowering) -> SSAValue:
    name = op.name if op.syntax.core == "tt" else _RENAMED_SINCE_2024.get(op.name, op.name)
    return op.emit(name, op.inputs, op.properties()).value


@_lowers("pad")
def _pad(op: Lowering) -> SSAValue:
    return op.emit("pad", op.inputs, {"use_multicore": "true", **op.properties()}).value


@_lowers("mesh_shard")
def _mesh_shard(op: Lowering) -> SSAValue:
    return op.emit("mesh_shard", [*op.take(1), op.emitter.device_value(op.op)], op.properties()).value


@_lowers("scaled_dot_product_attention")
def _attention(op: Lowering) -> SSAValue:
    sizes = op.numbers("operandSegmentSizes", [])
    sizes = sizes[:-1] if op.has_destination else sizes
    segments = {"operandSegmentSizes": _i32_array(sizes)} if sizes else {}
    return op.emit(op.name, op.inputs, {**op.properties(), **segments}).value


@_lowers(*(name.removeprefix("ttir.") for name in IN_PLACE if name.startswith("ttir.")))
def _in_place(op: Lowering) -> SSAValue:
    """TTNN's has no result: the cache itself stands for it."""
    if op.op.results and (op.first_is_read_later or op.op.results[0].type != op.inputs[0].value.type):
        raise Declined("TTNN changes the cache in place, but it is still needed as it was")
    op.emitter.add(op.op, f"ttnn.{op.name}", [each.value for each in op.inputs], [], op.properties())
    return op.inputs[0].value


@_lowers("gather")
def _gather(op: Lowering) -> SSAValue:
    table, indices = op.take(2)
    shape, picked = op.result.shape, indices.spec.shape
    of_rows = {
        "collapsed_slice_dims": [0],
        "start_index_map": [0],
        "slice_sizes": [1, *shape[-1:]],
        "offset_dims": [len(shape) - 1],
    }
    if (
        table.spec.shape[1:] != shape[-1:]
        or picked not in (shape[:-1], (*shape[:-1], 1))
        or any(op.numbers(key, []) != numbers for key, numbers in of_rows.items())
    ):
        raise Declined("only a gather of whole rows of a table is an embedding")
    indices = op.reshape(indices, indices.spec.with_shape(shape[:-1]))
    return op.emit("embedding", [indices, table], {}).value


def _i32_array(numbers: Sequence[int]) -> str:
    return f"array<i32: {', '.join(str(int(number)) for number in numbers)}>"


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
    return op.create(name, {**op.properties(), "shape": spell_shape(op.result)}).value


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


@_lowers("rms_norm", "layer_norm")
def _norm(op: Lowering) -> SSAValue:
    if len(op.numbers("normalized_shape", [0])) != 1:
        raise Declined(f"ttnn.{op.name} normalizes over the last axis alone")
    given = op.numbers("operandSegmentSizes", [1, len(op.inputs) > 1, len(op.inputs) > 2])
    # TTNN's own default epsilon is far smaller.
    properties = {
        "epsilon": "1.0e-05 : f32",
        **op.properties("normalized_shape"),
        "operandSegmentSizes": _i32_array(given[:3]),
    }
    return op.emit(op.name, op.inputs, properties).value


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
    image, weight = op.take(2)
    if len(weight.spec.shape) != 4:
        raise Declined("its weights are not filters, channels, height and width")
    sizes = _image_sizes(op, image) | {"in_channels": image.spec.shape[3]}
    sizes |= {"out_channels": weight.spec.shape[0], "groups": op.numbers("groups", [1])[0]}
    window = _window(op, sizes, weight.spec.shape[2:], "i32")
    return _over_pixels(op, [*op.inputs[1:], op.emitter.device_value(op.op)], window)


@_lowers("max_pool2d", "avg_pool2d")
def _pool(op: Lowering) -> SSAValue:
    (image,) = op.take(1)
    if op.has("kernel_height"):
        kernel = op.numbers("kernel_height") + op.numbers("kernel_width")
    else:
        kernel = (op.numbers("kernel") * 2)[:2]
    window = _window(op, _image_sizes(op, image) | {"channels": image.spec.shape[3]}, kernel, "si32")
    flags = {key: each for key, each in op.properties().items() if key in ("ceil_mode", "count_include_pad")}
    devices = [op.emitter.device_value(op.op)] if op.syntax.has_destinations else []
    return _over_pixels(op, devices, {**window, **flags})


def _image_sizes(op: Lowering, image: Operand) -> dict[str, int]:
    if len(image.spec.shape) != 4 or len(op.result.shape) != 4 or op.has("flattened_compat_info"):
        raise Declined("it needs an NHWC image that has not been flattened")
    layout = {"batch_dim": 0, "height_dim": 1, "width_dim": 2, "channel_dim": 3}
    if any(op.numbers(key, [axis]) != [axis] for key, axis in layout.items()):
        raise Declined("its image is not NHWC")
    return dict(zip(("batch_size", "input_height", "input_width"), image.spec.shape, strict=False))


def _over_pixels(op: Lowering, rest: Sequence[Operand | SSAValue], properties: Properties) -> SSAValue:
    """TTNN takes the image flattened to rows of pixels, and its sizes as attributes."""

    def rows(spec: TensorSpec) -> TensorSpec:
        return op.shaped([1, 1, prod(spec.shape[:3]), spec.shape[3]], spec)

    flat = op.reshape(op.inputs[0], rows(op.inputs[0].spec))
    return op.reshape(op.emit(op.name, [flat, *rest], properties, rows(op.result)), op.result).value


def _window(op: Lowering, sizes: dict[str, int], kernel: Sequence[int], type: str) -> dict[str, str]:
    """The sizes and the window as attributes. Early on, each side had one of its own."""
    if op.has("stride_height"):
        return {key: f"{size} : {type}" for key, size in (sizes | _window_by_side(op, kernel)).items()}
    lists = {key: (op.numbers(key, [1]) * 2)[:2] for key in ("stride", "dilation")}
    padding = op.numbers("padding", [0])
    if len(padding) not in (1, 2, 4):
        raise Declined("its padding has neither one, two nor four numbers")
    top, left, bottom, right = (padding * 4)[:4]
    lists |= {"kernel_size": list(kernel), "padding": [top, bottom, left, right]}
    scalars = {key: f"{size} : {type}" for key, size in sizes.items()}
    return scalars | {key: _i32_array(numbers) for key, numbers in lists.items()}


def _window_by_side(op: Lowering, kernel: Sequence[int]) -> dict[str, int]:
    top, bottom, left, right = (
        op.numbers(f"padding_{side}", [0])[0] for side in ("top", "bottom", "left", "right")
    )
    if (top, left) != (bottom, right):
        raise Declined("the TTNN of its time pads opposite sides alike")
    sizes = {"padding_height": top, "padding_width": left}
    for side, size in zip(("height", "width"), kernel, strict=True):
        sizes[f"kernel_{side}"] = size
        sizes |= {f"{key}_{side}": op.numbers(f"{key}_{side}", [1])[0] for key in ("stride", "dilation")}
    return sizes
