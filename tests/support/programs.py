"""Seeded linalg programs, and what mlir-opt makes of them. Each is a function `@main` on tensors."""

import random
from dataclasses import dataclass

from support.runner import BUFFERIZE
from support.tools import mlir_opt


@dataclass(frozen=True)
class Generated:
    """The last op has the attribute `root`. `iterators` are its loops: `p` parallel, `r` reduction."""

    text: str
    iterators: str


def linalg_program(seed, element=None, length=None):
    """A chain of ops on a matrix. On inputs from -3 to 3 its f32 and f64 sums stay exact."""
    chance = random.Random(seed)
    chain = _Chain(chance, element or chance.choice(["f32", "f32", "f64", "i32", "i8"]))
    links = [
        chain.matmul,
        chain.elementwise,
        chain.transpose,
        chain.convolution,
        chain.pooling,
        chain.indexed,
    ]
    for _ in range((length or chance.randint(1, 3)) - 1):
        chance.choice(links)()
    chance.choice([*links, chain.reduction, chain.batch_matmul, chain.strided])()
    return chain.finish()


def tiled(program, seed):
    """The root op tiled by mlir-opt: to `scf.for`, to `scf.forall`, or fused with its producers."""
    chance = random.Random(seed)
    style = chance.choice(["for", "forall", "fuse"])
    sizes = [
        chance.choice([0, 1, 2, 3, 4]) if kind == "p" or style == "for" else 0 for kind in program.iterators
    ]
    sizes[program.iterators.index("p")] = chance.randint(2, 4)
    return tile_with_mlir(program.text, sizes, style)


def tile_with_mlir(text, sizes, style="for"):
    handles = 1 + (1 if style == "forall" else sum(map(bool, sizes)))
    name = {"for": "tile_using_for", "forall": "tile_using_forall", "fuse": "fuse"}[style]
    return transformed(
        text,
        f"%tiled:{handles} = transform.structured.{name} %root tile_sizes {list(sizes)}"
        f" : (!transform.any_op) -> ({', '.join(['!transform.any_op'] * handles)})",
    )


def transformed(text, script):
    """Applies transform ops, which may use `%module`, and `%root` for the op with the attribute `root`."""
    schedule = f"""
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%module: !transform.any_op {{transform.readonly}}) {{
    %root = transform.structured.match attributes {{root}} in %module
      : (!transform.any_op) -> !transform.any_op
    {script}
    transform.yield
  }}
}}"""
    printed = mlir_opt(text + schedule, "--transform-interpreter", "--cse")
    return printed[: printed.index("  module attributes {transform.with_named_sequence}")] + "}\n"


def bufferized(text, *later_passes):
    return mlir_opt(text, f"--pass-pipeline=builtin.module({','.join([BUFFERIZE, *later_passes])})")


class _Chain:
    def __init__(self, chance, element):
        self.chance, self.element = chance, element
        self.letter = "f" if "f" in element else "i"
        self.parameters, self.lines, self.iterators, self.root = [], [], "", 0
        self.shape = (self.size(), self.size())
        self.value = self.argument(*self.shape)

    def size(self):
        return self.chance.randint(3, 9)

    def type(self, *shape):
        return f"tensor<{''.join(f'{size}x' for size in shape)}{self.element}>"

    def argument(self, *shape):
        name = f"%arg{len(self.parameters)}"
        self.parameters.append(f"{name}: {self.type(*shape)}")
        return name

    def add(self, text):
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def destination(self, shape, is_read):
        if self.chance.random() < 0.4:
            return self.argument(*shape)
        empty = self.add(f"tensor.empty() : {self.type(*shape)}")
        if not is_read:
            return empty
        one = self.add(f"arith.constant {'1.0' if self.letter == 'f' else 1} : {self.element}")
        return self.add(
            f"linalg.fill ins({one} : {self.element}) outs({empty} : {self.type(*shape)})"
            f" -> {self.type(*shape)}"
        )

    def op(self, head, others, shape, iterators, tail=None):
        """`ROOT` in the head or the tail marks where the attribute goes."""
        names = ", ".join([self.value, *(self.argument(*each) for each in others)])
        types = ", ".join(self.type(*each) for each in (self.shape, *others))
        operands = (
            f"ins({names} : {types}) outs({self.destination(shape, 'r' in iterators)} : {self.type(*shape)})"
        )
        self.value = self.add(f"{head} {operands} {f'-> {self.type(*shape)}' if tail is None else tail}")
        self.shape, self.iterators, self.root = shape, iterators, len(self.lines) - 1

    def generic(self, maps, others, shape, iterators, body):
        loops = ", ".join("ijk"[: len(iterators)])
        spelled = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
        kinds = ", ".join('"parallel"' if kind == "p" else '"reduction"' for kind in iterators)
        arguments = ", ".join(f"%{name}: {self.element}" for name in [*"ab"[: 1 + len(others)], "out"])
        block = f"^bb0({arguments}):\n    {body}\n    linalg.yield %y : {self.element}"
        tail = f"attrs = {{ROOT}} {{\n  {block}\n  }}"
        head = f"linalg.generic {{indexing_maps = [{spelled}], iterator_types = [{kinds}]}}"
        self.op(head, others, shape, iterators, f"{tail} -> {self.type(*shape)}")

    def combining(self):
        extremes = ["maximumf", "minimumf"] if self.letter == "f" else ["maxsi", "minui", "xori"]
        return "arith." + self.chance.choice([f"add{self.letter}", f"sub{self.letter}", *extremes])

    def matmul(self):
        (rows, inner), columns = self.shape, self.size()
        self.op("linalg.matmul {ROOT}", [(inner, columns)], (rows, columns), "ppr")

    def batch_matmul(self):
        (batch, inner), columns = self.shape, self.size()
        expanded = self.type(batch, 1, inner)
        self.value = self.add(
            f"tensor.expand_shape {self.value} [[0], [1, 2]] output_shape [{batch}, 1, {inner}]"
            f" : {self.type(*self.shape)} into {expanded}"
        )
        self.shape = (batch, 1, inner)
        self.op("linalg.batch_matmul {ROOT}", [(batch, inner, columns)], (batch, 1, columns), "pppr")

    def elementwise(self):
        rows, columns = self.shape
        indexing, other = self.chance.choice(
            [("i, j", (rows, columns)), ("j, i", (columns, rows)), ("j", (columns,)), ("i", (rows,))]
        )
        body = f"%y = {self.combining()} %a, %b : {self.element}"
        self.generic(["i, j", indexing, "i, j"], [other], self.shape, "pp", body)

    def indexed(self):
        cast = f"arith.sitofp %n : i32 to {self.element}" if self.letter == "f" else None
        body = [
            f"%i = linalg.index {self.chance.randint(0, 1)} : index",
            f"%n = arith.index_cast %i : index to {'i32' if cast else self.element}",
            *([f"%f = {cast}"] if cast else []),
            f"%y = {self.combining()} %a, {'%f' if cast else '%n'} : {self.element}",
        ]
        self.generic(["i, j", "i, j"], [], self.shape, "pp", "\n    ".join(body))

    def transpose(self):
        self.op("linalg.transpose", [], self.shape[::-1], "pp", "permutation = [1, 0] {ROOT}")

    def window(self):
        window = tuple(self.chance.randint(1, min(3, size)) for size in self.shape)
        return window, tuple(size - each + 1 for size, each in zip(self.shape, window, strict=True))

    def convolution(self):
        window, shape = self.window()
        self.op("linalg.conv_2d {ROOT}", [window], shape, "pprr")

    def pooling(self):
        window, shape = self.window()
        body = f"%y = {self.combining()} %out, %a : {self.element}"
        self.generic(["i, j + k", "k", "i, j"], [window[1:]], (self.shape[0], shape[1]), "ppr", body)

    def strided(self):
        body = f"%y = arith.mul{self.letter} %a, %a : {self.element}"
        self.generic(["i * 2, j", "j, i"], [], (self.shape[1], (self.shape[0] + 1) // 2), "pp", body)

    def reduction(self):
        kept = self.chance.randint(0, 1)
        body = f"%y = {self.combining()} %out, %a : {self.element}"
        self.generic(["i, j", "ij"[kept]], [], (self.shape[kept],), "rp" if kept else "pr", body)

    def finish(self):
        self.lines[self.root] = self.lines[self.root].replace("ROOT", "root")
        body = "\n".join(self.lines).replace("attrs = {ROOT} ", "").replace(" {ROOT}", "")
        result = self.type(*self.shape)
        header = f"func.func @main({', '.join(self.parameters)}) -> {result}"
        return Generated(f"{header} {{\n{body}\n  return {self.value} : {result}\n}}\n", self.iterators)


def matmul_through_l1(size, tile):
    """`C += A × B` on memrefs, with one tile of C for each core and every tile staged in L1."""
    whole, local = f"memref<{size}x{size}xf32>", f"memref<{tile}x{tile}xf32, 1>"
    part = f"memref<{tile}x{tile}xf32, strided<[{size}, 1], offset: ?>>"
    sizes = f"[{tile}, {tile}] [1, 1] : {whole} to {part}"
    return f"""func.func @main(%A: {whole}, %B: {whole}, %C: {whole}) {{
  %zero = arith.constant 0 : index
  %tile = arith.constant {tile} : index
  %size = arith.constant {size} : index
  scf.forall (%i, %j) = (0, 0) to ({size}, {size}) step ({tile}, {tile}) {{
    %a = memref.alloc() : {local}
    %b = memref.alloc() : {local}
    %c = memref.alloc() : {local}
    %c_part = memref.subview %C[%i, %j] {sizes}
    memref.copy %c_part, %c : {part} to {local}
    scf.for %k = %zero to %size step %tile {{
      %a_part = memref.subview %A[%i, %k] {sizes}
      %b_part = memref.subview %B[%k, %j] {sizes}
      memref.copy %a_part, %a : {part} to {local}
      memref.copy %b_part, %b : {part} to {local}
      linalg.matmul ins(%a, %b : {local}, {local}) outs(%c : {local})
    }}
    memref.copy %c, %c_part : {local} to {part}
    memref.dealloc %a : {local}
    memref.dealloc %b : {local}
    memref.dealloc %c : {local}
  }}
  return
}}
"""
