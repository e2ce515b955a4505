"""Seeded layers with producers and consumers around one root op, tiled in several levels."""

import random
from dataclasses import dataclass

import numpy as np

from support.programs import transformed


@dataclass(frozen=True)
class Layer:
    """The root has the attribute `root`, its elementwise input `input` and its fill `init`."""

    text: str
    iterators: str
    inputs: list


def layer(seed, *, dynamic=False, padded=None):
    chance = random.Random(seed)
    m, n, k = (chance.randint(5, 11) for _ in range(3))
    is_convolution = chance.random() < 0.3
    padded = chance.random() < 0.3 if padded is None else padded
    low, high = ([chance.randint(0, 3) * padded for _ in range(2)] for _ in range(2))
    weights = (chance.randint(2, 3), chance.randint(2, 3)) if is_convolution else (k, n)
    read = (m + weights[0] - 1, n + weights[1] - 1) if is_convolution else (m, k)
    low, high = (
        [min(each, (size - 1) // 2) for each, size in zip(side, read, strict=True)] for side in (low, high)
    )
    source = tuple(size - a - b for size, a, b in zip(read, low, high, strict=True))
    shapes = [source, weights, (m, n), (n,)]

    def tensor(*shape):
        return f"tensor<{''.join('?x' if dynamic else f'{size}x' for size in shape)}f32>"

    def empty(name, like, shape, rank=2):
        sizes = [
            f"{name}_{dim} = tensor.dim {like}, %c{dim} : {tensor(*shape)}" for dim in range(rank * dynamic)
        ]
        operands = ", ".join(f"{name}_{dim}" for dim in range(rank * dynamic))
        return "\n".join([*sizes, f"{name} = tensor.empty({operands}) : {tensor(*shape[:rank])}"])

    def generic(maps, kinds):
        spelled = ", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps)
        return f'linalg.generic {{indexing_maps = [{spelled}], iterator_types = ["parallel", "{kinds}"]}}'

    out, rows, pad = tensor(m, n), tensor(m), ""
    if padded:
        pad = f"""%padded = tensor.pad %scaled low{low} high{high} {{
  ^bb0(%y: index, %z: index):
    %edge = arith.index_cast {chance.choice(["%y", "%z", "%c1"])} : index to i32
    %value = arith.sitofp %edge : i32 to f32
    tensor.yield %value : f32
  }} : {tensor(*source)} to {tensor(*read)}"""
    returned = chance.choice([["%biased"], ["%sums"], ["%centred"], ["%product", "%biased"]])
    types = ", ".join(rows if name == "%sums" else out for name in returned)
    text = f"""
func.func @main({", ".join(f"%arg{i}: {tensor(*shape)}" for i, shape in enumerate(shapes))}) -> ({types}) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  {empty("%e0", "%arg0", source)}
  %scaled = {generic(["i, j"] * 2, "parallel")} ins(%arg0 : {tensor(*source)})
      outs(%e0 : {tensor(*source)}) attrs = {{input}} {{
  ^bb0(%x: f32, %o: f32):
    %i = linalg.index {chance.randint(0, 1)} : index
    %w = arith.index_cast %i : index to i32
    %f = arith.sitofp %w : i32 to f32
    %y = arith.addf %x, %f : f32
    linalg.yield %y : f32
  }} -> {tensor(*source)}
  {pad}
  {empty("%e1", "%arg2", (m, n))}
  %init = linalg.fill {{init}} ins(%one : f32) outs({chance.choice(["%e1", "%arg2"])} : {out}) -> {out}
  %product = linalg.{"conv_2d" if is_convolution else "matmul"} {{root}}
      ins({"%padded" if padded else "%scaled"}, %arg1 : {tensor(*read)}, {tensor(*weights)})
      outs(%init : {out}) -> {out}
  {empty("%e2", "%product", (m, n))}
  %biased = {generic(["i, j", "j", "i, j"], "parallel")} ins(%product, %arg3 : {out}, {tensor(n)})
      outs({chance.choice(["%e2", "%product"])} : {out}) attrs = {{bias}} {{
  ^bb0(%x: f32, %b: f32, %o: f32):
    %y = arith.addf %x, %b : f32
    linalg.yield %y : f32
  }} -> {out}
  {empty("%e3", "%arg2", (m, n), rank=1)}
  %ones = linalg.fill ins(%one : f32) outs(%e3 : {rows}) -> {rows}
  %sums = linalg.reduce {{ arith.addf }} ins(%biased : {out}) outs(%ones : {rows}) dimensions = [1]
  %centred = {generic(["i, j", "i", "i, j"], "parallel")} ins(%biased, %sums : {out}, {rows})
      outs(%e2 : {out}) {{
  ^bb0(%x: f32, %s: f32, %o: f32):
    %y = arith.subf %x, %s : f32
    linalg.yield %y : f32
  }} -> {out}
  return {", ".join(returned)} : {types}
}}
"""
    numbers = np.random.default_rng(seed)
    inputs = [numbers.integers(-3, 4, shape).astype(np.float32) for shape in shapes]
    return Layer(text, "pprr" if is_convolution else "ppr", inputs)


def levels(seed, iterators):
    """Two or three rounds of tiling, each a kind of loop and its sizes. The first cuts a parallel loop."""
    chance, rounds = random.Random(seed), []
    for largest in (5, 3, 2)[: chance.randint(2, 3)]:
        loop = chance.choice(["for", "forall"])
        sizes = [
            chance.choice([0, largest, largest - 1]) * (kind == "p" or loop == "for") for kind in iterators
        ]
        if not any(sizes if rounds else sizes[:2]):
            sizes[0] = largest
        rounds.append((loop, sizes))
    return rounds


def tiled_by_mlir(text, rounds, order=None):
    """`order` is that of the loops of the first round, which has to be a `for`."""
    script, handle = [], "%root"
    for number, (loop, sizes) in enumerate(rounds):
        count = 1 + (1 if loop == "forall" else sum(map(bool, sizes)))
        script.append(
            f"%t{number}:{count} = transform.structured.tile_using_{loop} {handle} tile_sizes {sizes}"
            f"{f' interchange = {list(order)}' if order and not number else ''}"
            f" : (!transform.any_op) -> ({', '.join(['!transform.any_op'] * count)})"
        )
        handle = f"%t{number}#0"
    return transformed(text, "\n".join(script))


def tiling_pipeline(rounds):
    return ",".join(f"tile-linalg{{sizes={','.join(map(str, sizes))} loop={loop}}}" for loop, sizes in rounds)
