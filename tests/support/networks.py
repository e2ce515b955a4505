"""Small networks in the forms that exporters give them: by hand, or from a seed."""

import random
from dataclasses import dataclass
from math import prod


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple

    @property
    def type(self):
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}f32>"


class Network:
    def __init__(self):
        self.arguments, self.lines = (
            [],
            ["%zero = arith.constant 0.0 : f32", "%one = arith.constant 1.0 : f32"],
        )

    def text(self, *results):
        arguments = ", ".join(f"{each.name}: {each.type}" for each in self.arguments)
        names, types = (", ".join(getattr(each, part) for each in results) for part in ("name", "type"))
        body = "\n  ".join([*self.lines, f"return {names} : {types}"])
        return f"func.func @main({arguments}) -> ({types}) {{\n  {body}\n}}\n"

    def input(self, *shape):
        self.arguments.append(Value(f"%arg{len(self.arguments)}", shape))
        return self.arguments[-1]

    def op(self, shape, text):
        value = Value(f"%v{len(self.lines)}", tuple(shape))
        self.lines.append(f"{value.name} = {text.replace('TYPE', value.type)}")
        return value

    def empty(self, shape):
        return self.op(shape, "tensor.empty() : TYPE")

    def zeros(self, shape):
        return self.op(shape, f"linalg.fill ins(%zero : f32) outs({self.empty(shape).name} : TYPE) -> TYPE")

    def named(self, name, inputs, shape):
        names, types = (", ".join(getattr(each, part) for each in inputs) for part in ("name", "type"))
        return self.op(
            shape, f"linalg.{name} ins({names} : {types}) outs({self.zeros(shape).name} : TYPE) -> TYPE"
        )

    def generic(self, inputs, indices, output, body, reduces=None):
        """The body reads `%a`, `%b` and `%out`, and makes `%r`. `indices` ends with the output's."""
        loops = [f"d{n}" for n in range(max(len(each.shape) for each in (*inputs, output)))]
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(each)})>" for each in indices)
        kinds = ", ".join('"reduction"' if n == reduces else '"parallel"' for n in range(len(loops)))
        names, types = (", ".join(getattr(each, part) for each in inputs) for part in ("name", "type"))
        arguments = ", ".join(f"%{name}: f32" for name in (*"ab"[: len(inputs)], "out"))
        return self.op(
            output.shape,
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({names} : {types}) "
            f"outs({output.name} : TYPE) {{\n  ^bb0({arguments}):\n    {body}\n"
            "    linalg.yield %r : f32\n  } -> TYPE",
        )

    def map(self, body, *inputs):
        """Broadcasts as NumPy does, to the shape of the first input."""
        shape = inputs[0].shape
        indices = [
            [
                "0" if size != shape[dim] else f"d{dim}"
                for dim, size in enumerate(each.shape, len(shape) - len(each.shape))
            ]
            for each in (*inputs, inputs[0])
        ]
        return self.generic(inputs, indices, self.empty(shape), body)

    def arith(self, name, first, second):
        return self.map(f"%r = arith.{name}f %a, %b : f32", first, second)

    def tanh(self, x):
        return self.map("%r = math.tanh %a : f32", x)

    def total(self, x, axis=-1):
        """Keeps the dimension, with size 1."""
        axis, loops = axis % len(x.shape), [f"d{n}" for n in range(len(x.shape))]
        kept = [*loops[:axis], "0", *loops[axis + 1 :]]
        zeros = self.zeros((*x.shape[:axis], 1, *x.shape[axis + 1 :]))
        return self.generic([x], [loops, kept], zeros, "%r = arith.addf %a, %out : f32", axis)

    def transpose(self, x, order):
        empty = self.empty([x.shape[dim] for dim in order])
        operands = f"ins({x.name} : {x.type}) outs({empty.name} : TYPE)"
        return self.op(empty.shape, f"linalg.transpose {operands} permutation = {list(order)}")

    def expand(self, x, dim, sizes):
        shape = (*x.shape[:dim], *sizes, *x.shape[dim + 1 :])
        groups = _groups(len(shape), dim, len(sizes))
        return self.op(
            shape, f"tensor.expand_shape {x.name} {groups} output_shape {list(shape)} : {x.type} into TYPE"
        )

    def collapse(self, x, dim, count):
        shape = (*x.shape[:dim], prod(x.shape[dim : dim + count]), *x.shape[dim + count :])
        groups = _groups(len(x.shape), dim, count)
        return self.op(shape, f"tensor.collapse_shape {x.name} {groups} : {x.type} into TYPE")

    def concat(self, first, second):
        shape = (*first.shape[:-1], first.shape[-1] + second.shape[-1])
        operands = f"{first.name}, {second.name} : ({first.type}, {second.type})"
        return self.op(shape, f"tensor.concat dim({len(shape) - 1}) {operands} -> TYPE")

    def pack(self, x, blocks, order=None):
        """`blocks` gives the block's size for each dimension that is packed."""
        order = order or range(len(x.shape))
        shape = (*(-(-x.shape[dim] // blocks.get(dim, 1)) for dim in order), *blocks.values())
        padding = "padding_value(%one : f32) " * any(x.shape[dim] % size for dim, size in blocks.items())
        into = f"into {self.empty(shape).name} : {x.type} -> TYPE"
        return self.op(shape, f"linalg.pack {x.name} {padding}{_layout(blocks, order)} {into}")

    def unpack(self, x, shape, blocks, order=None):
        into = f"into {self.empty(shape).name} : {x.type} -> TYPE"
        return self.op(shape, f"linalg.unpack {x.name} {_layout(blocks, order or range(len(shape)))} {into}")

    def softmax(self, x):
        operands = f"ins({x.name} : TYPE) outs({self.empty(x.shape).name} : TYPE)"
        return self.op(x.shape, f"linalg.softmax dimension({len(x.shape) - 1}) {operands} -> TYPE")

    def matmul(self, x, w):
        name = "matmul" if len(x.shape) == 2 else "batch_matmul"
        return self.named(name, [x, w], (*x.shape[:-1], w.shape[-1]))

    def pad(self, x, amount):
        shape, sides = (*x.shape[:2], *(size + 2 * amount for size in x.shape[2:])), [0, 0, amount, amount]
        body = "{\n  ^bb0(%i: index, %j: index, %k: index, %l: index):\n    tensor.yield %zero : f32\n  }"
        return self.op(shape, f"tensor.pad {x.name} low{sides} high{sides} {body} : {x.type} to TYPE")

    def windowed(self, name, x, window, channels, stride):
        sizes = [(size - window.shape[-1]) // stride + 1 for size in x.shape[2:]]
        strides = f"{{dilations = dense<1> : vector<2xi64>, strides = dense<{stride}> : vector<2xi64>}}"
        return self.named(f"{name} {strides}", [x, window], (x.shape[0], channels, *sizes))

    def conv(self, x, channels, size, stride=1, padding=0):
        weights = self.input(channels, x.shape[1], size, size)
        return self.windowed(
            "conv_2d_nchw_fchw", self.pad(x, padding) if padding else x, weights, channels, stride
        )

    def pool(self, x):
        return self.windowed("pooling_nchw_max", self.pad(x, 1), self.empty((3, 3)), x.shape[1], 2)

    def batch_norm(self, x):
        """As torch-mlir has it: the scale is worked out after the convolution, under an assertion."""
        spread = self.map(
            "%s = arith.mulf %a, %a : f32\n    %r = arith.addf %s, %one : f32", self.input(x.shape[1])
        )
        check = '%ok = arith.cmpf one, %a, %zero : f32\n    cf.assert %ok, "zero"\n    '
        scale = self.map(check + "%r = arith.divf %one, %a : f32", spread)
        return self.arith("mul", x, self.expand(scale, 0, (x.shape[1], 1, 1)))

    def norm(self, x):
        centred = self.arith("sub", x, self.total(x))
        squares = self.total(self.arith("mul", centred, centred))
        return self.arith(
            "mul", centred, self.map("%s = arith.addf %a, %one : f32\n    %r = math.rsqrt %s : f32", squares)
        )

    def dense(self, x, size, is_transposed=False):
        shape = (x.shape[-1], size)
        weights = self.transpose(self.input(*shape[::-1]), (1, 0)) if is_transposed else self.input(*shape)
        return self.arith("add", self.matmul(x, weights), self.input(size))

    def attention(self, x, heads, width):
        def split(order):
            return self.transpose(self.expand(self.dense(x, heads * width), 1, (heads, width)), order)

        weights = self.softmax(self.tanh(self.matmul(split((1, 0, 2)), split((1, 2, 0)))))
        return self.collapse(self.transpose(self.matmul(weights, split((1, 0, 2))), (1, 0, 2)), 1, 2)


def _layout(blocks, order):
    tiles = f"inner_dims_pos = {list(blocks)} inner_tiles = {list(blocks.values())}"
    return f"outer_dims_perm = {list(order)} {tiles}"


def _groups(rank, dim, count):
    return (
        [[n] for n in range(dim)] + [list(range(dim, dim + count))] + [[n] for n in range(dim + count, rank)]
    )


def network(seed):
    """Some convolutions, then some layers of a transformer."""
    chance, net = random.Random(seed), Network()
    pick = chance.choice
    if seed % 2:
        x = net.input(pick([1, 2]), pick([3, 8]), pick([7, 12]), pick([8, 10]))
        for _ in range(pick([1, 2])):
            size = pick([1, 3])
            y = net.conv(x, pick([x.shape[1], 6, 16]), size, pick([1, 1, 2]), size // 2)
            y = pick([net.batch_norm, net.tanh, net.pool, lambda y: y])(y)
            x = net.tanh(net.arith("add", y, x)) if y.shape == x.shape else y
        x = net.collapse(net.tanh(net.collapse(x, 2, 2)), 0, 2)
    else:
        x = net.input(pick([1, 6, 13, 32]), pick([8, 20, 48]))
    layers = [
        lambda x: net.tanh(net.dense(x, pick([5, 24, 64]), pick([False, True]))),
        lambda x: net.arith("mul", y := net.dense(x, pick([16, 30])), net.tanh(y)),
        lambda x: net.arith("add", x, net.dense(net.norm(x), x.shape[1], True)),
        lambda x: net.attention(x, pick([2, 3]), pick([4, 6])),
        lambda x: net.concat(net.tanh(x), net.dense(x, 8)),
        lambda x: net.arith("sub", x, net.total(x, 0)),
        lambda x: net.collapse(net.tanh(net.expand(net.dense(x, 24), 1, (4, 6))), 0, 2),
        lambda x: net.unpack(net.tanh(net.pack(x, {1: 4, 0: 2}, (1, 0))), x.shape, {1: 4, 0: 2}, (1, 0)),
        net.norm,
        net.softmax,
    ]
    for _ in range(pick([1, 2])):
        x = pick(layers)(x)
    return net.text(x)
