"""Convolutions and pools. TTNN takes NHWC flattened to rows of pixels, and the sizes as attributes."""

from collections.abc import Sequence
from math import prod

from xdsl.ir import SSAValue

from irlens.core.tenstorrent.attributes import Malformed
from irlens.core.tenstorrent.windows import Window, window_of
from irlens.passes.tenstorrent.emitter import Properties
from irlens.passes.tenstorrent.lowering import Lowering, Made, Operand, i32_array, lowers, spell_shape


@lowers("conv2d", "conv_transpose2d", "convolution")
def _convolution(op: Lowering) -> Made:
    image, weight = op.take(2)
    window = window_of(f"ttir.{op.name}", op, image.spec.shape, weight.spec.shape)
    name, filters = "conv2d" if op.name == "convolution" else op.name, _result_sizes(op, window)[3]
    sizes = {"in_channels": image.spec.shape[window.image_axes[3]], "out_channels": filters}
    (top, bottom), (left, right) = window.padding
    properties = _geometry(op, window, sizes | {"groups": window.groups}, "i32", [top, bottom, left, right])
    if name == "conv_transpose2d":
        properties["output_padding"] = i32_array(window.output_padding)
        if (top, left) == (bottom, right):
            properties["padding"] = i32_array([top, left])
    weights = [
        op.permuted(weight, window.weight_axes),
        *(op.viewed(b, [1, 1, 1, filters]) for b in op.inputs[2:]),
    ]
    return _over_pixels(op, name, window, [*weights, op.emitter.device_value(op.op)], properties)


@lowers("max_pool2d", "avg_pool2d", "pooling")
def _pool(op: Lowering) -> Made:
    (image,), method = op.take(1), op.text("pooling_method")
    if len(op.op.results) > 1:
        raise Malformed("it pools several tensors at once")
    window = window_of(f"ttir.{op.name}", op, image.spec.shape)
    name = "max_pool2d" if op.name == "max_pool2d" or "Max" in method else "avg_pool2d"
    (top, bottom), (left, right) = window.padding
    channels = {"channels": image.spec.shape[window.image_axes[3]]}
    properties = {
        **_geometry(op, window, channels, "si32", [top, left, bottom, right]),
        "ceil_mode": str(window.ceil_mode).lower(),
        **{key: each for key, each in op.properties().items() if key == "count_include_pad"},
    }
    devices = [op.emitter.device_value(op.op)] if op.syntax.has_destinations else []
    pooled = _over_pixels(op, name, window, devices, properties)
    if "Sum" not in method:
        return pooled
    scalar = op.shaped([1])
    area = {"fill_value": f"{prod(window.kernel)}.0 : f32", "shape": spell_shape(scalar)}
    return op.emit("multiply", [pooled, op.create("full", area, scalar)], {})


@lowers("upsample2d")
def _upsample(op: Lowering) -> Made:
    return op.emit("upsample", op.take(1), {"mode": '"nearest"', **op.properties()})


def _result_sizes(op: Lowering, window: Window) -> list[int]:
    """As NHWC."""
    if len(op.result.shape) != 4:
        raise Malformed("its result is not of rank 4")
    return [op.result.shape[axis] for axis in window.result_axes]


def _over_pixels(
    op: Lowering, name: str, window: Window, rest: Sequence[Operand | SSAValue], properties: Properties
) -> Operand:
    image, sizes = op.permuted(op.inputs[0], window.image_axes), _result_sizes(op, window)
    rows = op.viewed(image, [1, 1, prod(image.spec.shape[:3]), image.spec.shape[3]])
    back = [window.result_axes.index(axis) for axis in range(4)]
    flat, is_nhwc = (1, 1, prod(sizes[:3]), sizes[3]), back == sorted(back)
    # Shards are of the flattened tensor anyway, so where the two have the same rows, they suit both.
    spec = op.result.with_shape(flat)
    is_alike = is_nhwc and spec.extent == op.result.extent
    made = op.emit(name, [rows, *rest], properties, spec if is_alike else op.shaped(flat))
    return op.permuted(made if is_nhwc else op.viewed(made, sizes), back, op.result)


def _geometry(
    op: Lowering, window: Window, sizes: dict[str, int], type: str, padding: Sequence[int]
) -> dict[str, str]:
    image = window.flattened or [op.inputs[0].spec.shape[axis] for axis in window.image_axes[:3]]
    sizes = sizes | dict(zip(("batch_size", "input_height", "input_width"), image, strict=True))
    pairs = {"stride": window.stride, "dilation": window.dilation}
    if not op.has("stride_height"):
        lists = {**pairs, "kernel_size": window.kernel, "padding": padding}
        scalars = {key: f"{size} : {type}" for key, size in sizes.items()}
        return scalars | {key: i32_array(numbers) for key, numbers in lists.items()}
    # Early on, height and width each had an attribute of their own.
    (top, bottom), (left, right) = window.padding
    if (top, left) != (bottom, right):
        raise Malformed("the TTNN of its time pads opposite sides alike")
    for key, (height, width) in {**pairs, "kernel": window.kernel, "padding": (top, left)}.items():
        sizes |= {f"{key}_height": height, f"{key}_width": width}
    return {key: f"{size} : {type}" for key, size in sizes.items()}
