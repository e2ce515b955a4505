"""The pieces that generated programs are made of: constants, casts, loops and generics on three views."""

import json
import random
from itertools import count

BINARY = "addi subi muli andi ori xori minsi maxsi minui maxui".split()  # noqa: SIM905


class Writer:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick, self.between = self.chance.choice, self.chance.randint
        self.bits = self.pick([8, 16, 32, 64])
        self.type = f"i{self.bits}"
        self.view = f"memref<{self.pick(['4x4', '4x4', '?x?'])}x{self.type}, strided<[?, ?], offset: ?>>"
        self.lines, self.constants, self.numbers = [], {}, count()

    def name(self):
        return f"%v{next(self.numbers)}"

    def op(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def constant(self, value, type_="index"):
        return self.constants.setdefault(f"{value} : {type_}", self.name())

    def number(self):
        half = 1 << (self.bits - 1)
        return self.pick([0, 1, -1, 2, 5, -7, half - 1, -half, self.between(-half, half - 1)])

    def operand(self, value):
        return self.pick(
            [value, "%y", self.constant(self.number(), self.type), self.constant(self.number(), self.type)]
        )

    def buffer(self):
        return self.pick(["%a", "%b", "%c"])

    def place(self):
        return f"{self.buffer()}[{self.constant(self.between(0, 1))}, {self.constant(self.between(0, 1))}]"

    def cast(self, value, source, target, sign="s"):
        if source == target:
            return value
        if "index" in (source, target):
            name = "index_cast" if sign == "s" else "index_castui"
        else:
            name = f"ext{sign}i" if int(source[1:]) < int(target[1:]) else "trunci"
        return self.op(f"arith.{name} {value} : {source} to {target}")

    def mix(self, value, other, type_=None):
        """In a way that shows the order."""
        other = self.cast(other, type_ or self.type, self.type, self.pick("su"))
        scaled = self.op(f"arith.muli {value}, {self.constant(3, self.type)} : {self.type}")
        return self.op(f"arith.addi {scaled}, {other} : {self.type}")

    def loop(self, bounds, body, value=None, type_="index", keyword=""):
        """`body` takes the variable and the carried value."""
        variable, carried, result = self.name(), self.name(), self.name()
        lower, upper, step = (
            each if isinstance(each, str) else self.constant(each, type_) for each in bounds
        )
        head = f"scf.for {keyword} {variable} = {lower} to {upper} step {step}"
        head = f"{result} = {head} iter_args({carried} = {value}) -> {self.type}" if value else head
        self.lines.append(f"{head} : {type_} {{")
        last = body(variable, carried)
        self.lines.append(f"scf.yield {last} : {self.type}\n}}" if value else "}")
        return result

    def bounds(self):
        return self.between(0, 1), self.pick(["%n", 0, 2, 3, 4, 4]), self.pick([1, 1, 2, 3])

    def branch(self, condition, then, otherwise):
        result = self.op(f"scf.if {condition} -> {self.type} {{")
        self.lines.append(
            f"scf.yield {then()} : {self.type}\n}} else {{\nscf.yield {otherwise} : {self.type}\n}}"
        )
        return result

    def generic(self, inputs, output, maps, iterators, body, kind=None, loops="i, j"):
        """Operands are pairs of a name and a type."""
        maps = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
        names, types = (", ".join(each) for each in zip(*inputs, strict=True))
        sizes = ", ".join(str(self.between(0, 3)) for _ in iterators)
        head = (
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = {json.dumps(iterators)}}}"
            f" ins({names} : {types}) outs({output[0]} : {output[1]})"
            f" attrs = {{test_tile_sizes = array<i32: {sizes}>}} {{"
        )
        result = self.op(head) if kind else self.lines.append(head)
        arguments = [self.name() for _ in range(len(inputs) + 1)]
        self.lines.append(f"^bb0({', '.join(f'{each}: {self.type}' for each in arguments)}):")
        self.lines.append(
            f"linalg.yield {body(*arguments)} : {self.type}\n}}" + (f" -> {kind}" if kind else "")
        )
        return result

    def combine(self, *values):
        result = values[0]
        for other in values[1:]:
            pair = ", ".join(self.chance.sample([result, other], 2))
            is_plain = self.chance.random() < 0.7
            result = (
                self.op(f"arith.{self.pick(BINARY)} {pair} : {self.type}")
                if is_plain
                else self.mix(other, result)
            )
        return result

    def subview(self, offsets, sizes, source=None):
        shape = "x".join(map(str, sizes))
        type_ = f"memref<{shape}x{self.type}, strided<[?, ?], offset: ?>>"
        window = f"[{offsets[0]}, {offsets[1]}] {list(sizes)} [1, 1]"
        return self.op(f"memref.subview {source or self.buffer()}{window} : {self.view} to {type_}"), type_
