"""The geometry of a convolution or pool, from the attributes of any period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from irlens.core.tenstorrent.attributes import Attributes, Malformed, axes_of

Pair = tuple[int, int]  # for height and width
Axes = tuple[int, ...]
_IN_ORDER = (0, 1, 2, 3)
_SIZES = ("batch_size", "input_height", "input_width")


@dataclass(frozen=True, slots=True)
class Window:
    kernel: Pair
    stride: Pair
    dilation: Pair
    padding: tuple[Pair, Pair]  # top and bottom, left and right
    output_padding: Pair = (0, 0)
    groups: int = 1
    ceil_mode: bool = False
    image_axes: Axes = _IN_ORDER  # where the operand has its batch, height, width and channels
    result_axes: Axes = _IN_ORDER
    weight_axes: Axes = _IN_ORDER  # where the weights have their filters, channels, height and width
    flattened: tuple[int, ...] = ()  # batch, height and width, if the operand is 1×1×pixels×channels

    @property
    def is_padded(self) -> bool:
        return any(map(any, self.padding))

    def span(self, axis: int) -> int:
        """Its height or width in the image, gaps included."""
        return (self.kernel[axis] - 1) * self.dilation[axis] + 1


def window_of(
    name: str, attributes: Attributes, image: Sequence[int], weights: Sequence[int] | None = None
) -> Window:
    """`image` and `weights` are shapes. A pool has no weights."""
    if len(image) != 4 or (weights is not None and len(weights) != 4):
        raise Malformed("its image and weights are not of rank 4")
    if name == "ttir.pooling":
        window = _pooling(attributes)
    elif name == "ttir.convolution" and weights:
        window = _convolution(attributes, weights)
    else:
        window = _two_dimensional(name, attributes, weights)
    if min(*window.kernel, *window.stride, *window.dilation, window.groups) < 1:
        raise Malformed("its kernel, stride, dilation and groups are not all positive")
    if min(*window.padding[0], *window.padding[1], *window.output_padding) < 0:
        raise Malformed("its padding is negative")
    for axes in (window.image_axes, window.result_axes, window.weight_axes):
        if sorted(axes) != list(_IN_ORDER):
            raise Malformed("it does not name each of its four axes once")
    return window


def _pair(attributes: Attributes, key: str, default: int | None) -> Pair:
    """In 2024 height and width each had an attribute of their own."""
    if attributes.has(f"{key}_height"):
        return attributes.integer(f"{key}_height"), attributes.integer(f"{key}_width")
    written = attributes.integers(key, None if default is None else [default])
    if len(written) not in (1, 2):
        raise Malformed(f"its '{key}' has neither one number nor two")
    return written[0], written[-1]


def _padding(name: str, attributes: Attributes) -> tuple[Pair, Pair]:
    written = attributes.integers("padding", [])
    if attributes.has("padding_top"):
        top, left, bottom, right = (
            attributes.integer(f"padding_{side}", 0) for side in ("top", "left", "bottom", "right")
        )
    elif len(written) != 4:
        top, left, bottom, right = _pair(attributes, "padding", 0) * 2
    elif name.startswith("ttnn.conv"):  # unlike TTIR, and unlike TTNN's pools
        top, bottom, left, right = written
    else:
        top, left, bottom, right = written
    return (top, bottom), (left, right)


def _two_dimensional(name: str, attributes: Attributes, weights: Sequence[int] | None) -> Window:
    named = enumerate(("batch_dim", "height_dim", "width_dim", "channel_dim"))
    axes = tuple(axes_of([attributes.integer(key, axis) for axis, key in named], 4))
    flattened = attributes.integers("flattened_compat_info", [])
    if attributes.has("input_height"):
        flattened = [attributes.integer(key, -1 if key == "batch_size" else None) for key in _SIZES]
    if len(flattened) not in (0, 3):
        raise Malformed("it does not say what its image was before it was flattened")
    kernel_key = "kernel_size" if attributes.has("kernel_size") else "kernel"
    return Window(
        (weights[2], weights[3]) if weights else _pair(attributes, kernel_key, None),
        _pair(attributes, "stride", 1),
        _pair(attributes, "dilation", 1),
        _padding(name, attributes),
        _pair(attributes, "output_padding", 0),
        attributes.integer("groups", 1),
        attributes.flag("ceil_mode"),
        axes,
        axes,
        flattened=tuple(flattened),
    )


def _convolution(attributes: Attributes, weights: Sequence[int]) -> Window:
    """The general op that StableHLO's became until the end of 2025."""
    layout = dict(re.findall(r"(\w+)\s*=\s*([\dx]+)", attributes.text("convolution_layout")))

    def axes(*keys: str) -> Axes:
        return tuple(int(axis) for key in keys for axis in layout.get(key, "").split("x") if axis)

    image, result = (
        axes(f"{side}_batch", f"{side}_spatial_dimensions", f"{side}_feature") for side in ("input", "output")
    )
    weight = axes("kernel_output_feature", "kernel_input_feature", "kernel_spatial_dimensions")
    padding = attributes.integers("padding", [0] * 4)
    if len(weight) != 4 or max(weight) > 3 or len(padding) != 4:
        raise Malformed("it is not over two dimensions")
    factors = {*attributes.integers("input_dilation", [1]), attributes.integer("batch_group_count", 1)}
    if factors != {1} or "true" in attributes.text("window_reversal"):
        raise Malformed("it dilates its input, reverses its window or groups its batch")
    window = Window(
        (weights[weight[2]], weights[weight[3]]),
        _pair(attributes, "window_strides", 1),
        _pair(attributes, "weight_dilation", 1),
        ((padding[0], padding[1]), (padding[2], padding[3])),
        groups=attributes.integer("feature_group_count", 1),
    )
    return replace(window, image_axes=image, result_axes=result, weight_axes=weight)


def _pooling(attributes: Attributes) -> Window:
    """StableHLO's `reduce_window`, which has a window, a stride and padding on every axis."""
    sizes = attributes.integers("window_dimensions")
    strides, gaps, bases = (
        attributes.integers(key, [1] * 4) for key in ("window_strides", "window_dilations", "base_dilations")
    )
    padding = attributes.integers("padding", [0] * 8)
    if [len(each) for each in (sizes, strides, gaps, padding)] != [4, 4, 4, 8] or set(bases) != {1}:
        raise Malformed("it is not over two dimensions of an image")
    sides = list(zip(padding[::2], padding[1::2], strict=True))
    moving = [axis for axis in range(4) if (sizes[axis], strides[axis], sides[axis]) != (1, 1, (0, 0))]
    if len(moving) > 2:
        raise Malformed("it is over more than two dimensions")
    y, x = sorted([*moving, *(axis for axis in (2, 1, 3) if axis not in moving)][:2])
    batch, channels = (axis for axis in range(4) if axis not in (y, x))
    window = Window((sizes[y], sizes[x]), (strides[y], strides[x]), (gaps[y], gaps[x]), (sides[y], sides[x]))
    return replace(window, image_axes=(batch, y, x, channels), result_axes=(batch, y, x, channels))
