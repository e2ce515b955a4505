"""The loops, indexing maps and payload of each named structured op of MLIR 22.

A row is `loops: operand, … -> output`, with a letter for each loop. In a convolution or pooling, `d h w` run
over the output and `D H W` over the window, and the first operand is read at `h * stride + H * dilation`. A
loop that the output lacks is a reduction.
"""

from dataclasses import dataclass
from functools import cached_property

from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap


@dataclass(frozen=True)
class Row:
    loops: str
    operands: tuple[str, ...]
    payload: str  # `mac`, `quantized`, or the binary function of a pooling

    @cached_property
    def window(self) -> str:
        """The letters that strides and dilations apply to, in their order."""
        return "".join(letter for letter in "dhw" if letter.upper() in self.loops)

    def maps(self, strides: list[int], dilations: list[int]) -> tuple[AffineMap, ...]:
        def index(letter: str, is_image: bool) -> AffineExpr:
            loop = AffineDimExpr(self.loops.index(letter))
            if not is_image or letter not in self.window:
                return loop
            at = self.window.index(letter)
            return loop * strides[at] + AffineDimExpr(self.loops.index(letter.upper())) * dilations[at]

        return tuple(
            AffineMap(len(self.loops), 0, tuple(index(letter, n == 0) for letter in letters))
            for n, letters in enumerate(self.operands)
        )


_PRODUCTS = {
    "dot": "k: k, k -> ",
    "matvec": "mk: mk, k -> m",
    "vecmat": "nk: k, kn -> n",
    "matmul": "mnk: mk, kn -> mn",
    "matmul_transpose_a": "mnk: km, kn -> mn",
    "matmul_transpose_b": "mnk: mk, nk -> mn",
    "mmt4d": "mnkabc: mkac, nkbc -> mnab",
    "batch_matvec": "bmk: bmk, bk -> bm",
    "batch_vecmat": "bnk: bk, bkn -> bn",
    "batch_matmul": "bmnk: bmk, bkn -> bmn",
    "batch_matmul_transpose_a": "bmnk: bkm, bkn -> bmn",
    "batch_matmul_transpose_b": "bmnk: bmk, bnk -> bmn",
    "batch_reduce_matmul": "bmnk: bmk, bkn -> mn",
    "batch_mmt4d": "zmnkabc: zmkac, znkbc -> zmnab",
    "conv_1d": "wW: w, W -> w",
    "conv_2d": "hwHW: hw, HW -> hw",
    "conv_3d": "dhwDHW: dhw, DHW -> dhw",
    "conv_1d_nwc_wcf": "nwfWc: nwc, Wcf -> nwf",
    "conv_1d_ncw_fcw": "nfwcW: ncw, fcW -> nfw",
    "conv_2d_nhwc_hwcf": "nhwfHWc: nhwc, HWcf -> nhwf",
    "conv_2d_nhwc_fhwc": "nhwfHWc: nhwc, fHWc -> nhwf",
    "conv_2d_nchw_fchw": "nfhwcHW: nchw, fcHW -> nfhw",
    "conv_2d_ngchw_fgchw": "ngfhwcHW: ngchw, fgcHW -> ngfhw",
    "conv_2d_ngchw_gfchw": "ngfhwcHW: ngchw, gfcHW -> ngfhw",
    "conv_2d_nhwgc_gfhwc": "nhwgfHWc: nhwgc, gfHWc -> nhwgf",
    "conv_3d_ndhwc_dhwcf": "ndhwfDHWc: ndhwc, DHWcf -> ndhwf",
    "conv_3d_ncdhw_fcdhw": "nfdhwcDHW: ncdhw, fcDHW -> nfdhw",
    "depthwise_conv_1d_nwc_wc": "nwcW: nwc, Wc -> nwc",
    "depthwise_conv_1d_ncw_cw": "nwcW: ncw, cW -> ncw",
    "depthwise_conv_1d_nwc_wcm": "nwcmW: nwc, Wcm -> nwcm",
    "depthwise_conv_2d_nhwc_hwc": "nhwcHW: nhwc, HWc -> nhwc",
    "depthwise_conv_2d_nchw_chw": "nhwcHW: nchw, cHW -> nchw",
    "depthwise_conv_2d_nhwc_hwcm": "nhwcmHW: nhwc, HWcm -> nhwcm",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwDHWc: ndhwc, DHWc -> ndhwc",
    "depthwise_conv_3d_ncdhw_cdhw": "ndhwDHWc: ncdhw, cDHW -> ncdhw",
    "depthwise_conv_3d_ndhwc_dhwcm": "ndhwmDHWc: ndhwc, DHWcm -> ndhwcm",
}
# These take two zero points after their inputs.
_QUANTIZED = {"quantized_matmul": "matmul", "quantized_batch_matmul": "batch_matmul"} | {
    f"{name}_q": name
    for name in (
        *("conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc", "conv_2d_nchw_fchw", "conv_2d_ngchw_gfchw"),
        *("conv_2d_nhwgc_gfhwc", "conv_3d_ndhwc_dhwcf"),
        *("depthwise_conv_2d_nhwc_hwc", "depthwise_conv_2d_nhwc_hwcm"),
    )
}
_POOLINGS = {
    "nwc": ("nwcW: nwc, W -> nwc", "sum max min max_unsigned min_unsigned"),
    "ncw": ("ncwW: ncw, W -> ncw", "sum max"),
    "nhwc": ("nhwcHW: nhwc, HW -> nhwc", "sum max min max_unsigned min_unsigned"),
    "nchw": ("nchwHW: nchw, HW -> nchw", "sum max"),
    "ndhwc": ("ndhwcDHW: ndhwc, DHW -> ndhwc", "sum max min"),
}
_FUNCTIONS = {"sum": "add", "max": "max_signed", "min": "min_signed"}


def _row(text: str, payload: str) -> Row:
    loops, _, operands = text.replace("->", ", , ," if payload == "quantized" else ",").partition(":")
    return Row(loops, tuple(each.strip() for each in operands.split(",")), payload)


ROWS = {
    **{f"linalg.{name}": _row(text, "mac") for name, text in _PRODUCTS.items()},
    **{f"linalg.{name}": _row(_PRODUCTS[plain], "quantized") for name, plain in _QUANTIZED.items()},
    **{
        f"linalg.pooling_{layout}_{kind}": _row(text, _FUNCTIONS.get(kind, kind))
        for layout, (text, kinds) in _POOLINGS.items()
        for kind in kinds.split()
    },
}
# Before MLIR 21 these named their function in `fun`, which has these defaults.
OLD_ELEMENTWISE = {"linalg.elemwise_unary": "exp", "linalg.elemwise_binary": "add"}
# The function that each of the other named ops applies to its inputs, element by element.
ELEMENTWISE = {
    f"linalg.{name}": _FUNCTIONS.get(name, name)
    for name in (
        *("exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square"),
        *("tanh", "erf", "add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf", "select"),
    )
}
