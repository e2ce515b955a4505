"""Seeded buffer programs in which it is hard to tell who owns what.

`@main() -> i64` returns a checksum. Buffers are written through any of their aliases and read afterwards,
so that a copy in the wrong place changes the number.
"""

import random
from contextlib import contextmanager

PLAIN, ANY = "memref<4xi64>", "memref<4xi64, strided<[?], offset: ?>>"
_GLOBAL = f'memref.global "private" @table : {PLAIN} = dense<[1, 2, 3, 4]>\n'


def buffer_program(seed, size=8):
    chance, callees = random.Random(seed), []
    texts = [_Function(chance, callees).helper(f"@f{n}", size // 2) for n in range(chance.randint(0, 2))]
    return "".join([_GLOBAL, *texts, _Function(chance, callees).main(size)])


class _Function:
    def __init__(self, chance, callees):
        self.chance, self.callees, self.count, self.depth, self.itself = chance, callees, 0, 0, None
        self.lines = [f"%c{n} = arith.constant {n} : index" for n in range(4)]
        self.lines.append("%k = arith.constant 31 : i64")
        self.buffers = []

    def main(self, size):
        self.lines.append("%sum = memref.alloca() : memref<i64>\nmemref.store %k, %sum[] : memref<i64>")
        self.allocate()
        self.steps(size, branching=True)
        self.touch()
        return self.finish("func.func @main() -> i64", f"return {self.total()} : i64")

    def helper(self, name, size):
        takes, gives = self.chance.randint(1, 2), self.chance.randint(1, 2)
        self.buffers += [self.name() for _ in range(takes)]
        parameters = ", ".join(["%sum: memref<i64>", "%n: index", *(f"{x}: {ANY}" for x in self.buffers)])
        self.itself = name, takes, gives
        self.steps(size, branching=True)
        self.callees.append(self.itself)
        visibility = self.chance.choice(["private ", "private ", ""])
        header = f"func.func {visibility}{name}({parameters}) -> ({_types(gives)})"
        return self.finish(header, f"return {self.picks(gives)} : {_types(gives)}")

    def finish(self, header, end):
        return "\n".join([f"{header} {{", *self.lines, end, "}\n"])

    def name(self, sigil="%v"):
        self.count += 1
        return f"{sigil}{self.count}"

    def define(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def receive(self, count, text):
        names = [self.name() for _ in range(count)]
        self.lines.append(f"{', '.join(names)} = {text}")
        return names

    def pick(self):
        return self.chance.choice(self.buffers[-self.chance.choice([1, 3, 100]) :])

    def picks(self, count):
        return ", ".join(self.pick() for _ in range(count))

    def total(self):
        return self.define("memref.load %sum[] : memref<i64>")

    def index(self):
        """From 0 to 2, and different each time."""
        whole = self.define(f"arith.index_cast {self.touch()} : i64 to index")
        return self.define(f"arith.remui {whole}, %c3 : index")

    def condition(self):
        return self.define(f"arith.cmpi {self.chance.choice(['eq', 'ne'])}, {self.index()}, %c1 : index")

    @contextmanager
    def scope(self, *arguments):
        outer = self.buffers
        self.buffers, self.depth = [*outer, *arguments], self.depth + 1
        yield
        self.buffers, self.depth = outer, self.depth - 1

    def steps(self, count, branching=False):
        choices = [self.allocate] * 3 + [self.touch, self.view, self.select, self.call, self.other]
        if self.depth < 2:
            choices += [self.loop, self.choice, self.choice, self.repeat, self.switch, self.region]
            choices += [self.parallel, self.freed, self.recursion] + [self.diamond, self.cycle] * branching
        for _ in range(count):
            self.chance.choice(choices)()

    def body(self, count, *arguments, end="scf.yield", branching=False):
        with self.scope(*arguments):
            self.steps(self.chance.randint(0, 3), branching)
            self.lines.append(f"{end} {self.picks(count)} : {_types(count)}")

    def filled(self, op, type):
        buffer = self.define(f"{op}() : {type}")
        self.lines.append(f"linalg.fill ins({self.total()} : i64) outs({buffer} : {type})")
        return buffer

    def keep(self, buffer, type):
        self.buffers.append(self.define(f"memref.cast {buffer} : {type} to {ANY}"))

    def allocate(self):
        self.keep(self.filled("memref.alloc", PLAIN), PLAIN)

    def view(self):
        whole, part = self.filled("memref.alloc", "memref<8xi64>"), "memref<4xi64, strided<[1], offset: 2>>"
        self.keep(self.define(f"memref.subview {whole}[2] [4] [1] : memref<8xi64> to {part}"), part)

    def other(self):
        on_stack = not self.itself and not self.depth and self.chance.random() < 0.5
        get_global = f"memref.get_global @table : {PLAIN}"
        self.keep(self.filled("memref.alloca", PLAIN) if on_stack else self.define(get_global), PLAIN)

    def freed(self):
        buffer = self.filled("memref.alloc", PLAIN)
        self.lines.append(f"memref.copy {self.pick()}, {buffer} : {ANY} to {PLAIN}")
        free = f"memref.dealloc {buffer} : {PLAIN}"
        self.lines.append(f"scf.if {self.condition()} {{\n{free}\n}}" if self.chance.random() < 0.5 else free)

    def touch(self):
        old = self.define(f"memref.load {self.pick()}[%c1] : {ANY}")
        scaled = self.define(f"arith.muli {self.total()}, %k : i64")
        new = self.define(f"arith.addi {scaled}, {old} : i64")
        self.lines.append(f"memref.store {new}, %sum[] : memref<i64>")
        self.lines.append(f"memref.store {new}, {self.pick()}[%c1] : {ANY}")
        return new

    def select(self):
        self.buffers.append(self.define(f"arith.select {self.condition()}, {self.picks(2)} : {ANY}"))

    def invoke(self, callee, depth):
        name, takes, gives = callee
        types = f"(memref<i64>, index, {_types(takes)}) -> ({_types(gives)})"
        self.buffers += self.receive(gives, f"func.call {name}(%sum, {depth}, {self.picks(takes)}) : {types}")

    def call(self):
        if self.callees:
            self.invoke(self.chance.choice(self.callees), "%c1")

    def recursion(self):
        if self.itself:
            deeper = self.define("arith.cmpi ne, %n, %c0 : index")
            results = self.receive(1, f"scf.if {deeper} -> ({ANY}) {{")
            with self.scope():
                self.invoke(self.itself, self.define("arith.subi %n, %c1 : index"))
                self.body(1)
            self.lines.append("} else {")
            self.close(results, 1)

    def close(self, results, *arguments, **options):
        self.body(*arguments, **options)
        self.lines.append("}")
        self.buffers += results

    def carried(self):
        names = [self.name() for _ in range(self.chance.randint(1, 3))]
        return names, ", ".join(f"{name} = {self.pick()}" for name in names)

    def loop(self):
        trips, (names, inits) = self.index(), self.carried()
        header = f"{self.name()} = %c0 to {trips} step %c1 iter_args({inits}) -> ({_types(len(names))})"
        self.close(self.receive(len(names), f"scf.for {header} {{"), len(names), *names)

    def repeat(self):
        trips, (names, inits), turn, gives = (
            self.index(),
            self.carried(),
            self.name(),
            self.chance.randint(1, 2),
        )
        types = f"(index, {_types(len(names))}) -> (index, {_types(gives)})"
        _, *results = self.receive(gives + 1, f"scf.while ({turn} = %c0, {inits}) : {types} {{")
        more = self.define(f"arith.cmpi ult, {turn}, {trips} : index")
        with self.scope(*names):
            self.steps(self.chance.randint(0, 2))
            self.lines.append(f"scf.condition({more}) {turn}, {self.picks(gives)} : index, {_types(gives)}")
        self.lines.append("} do {")
        turn, after = self.name(), [self.name() for _ in range(gives)]
        self.label(self.name("^b"), after, turn)
        following = self.define(f"arith.addi {turn}, %c1 : index")
        with self.scope(*after):
            self.steps(self.chance.randint(0, 2))
            self.lines.append(
                f"scf.yield {following}, {self.picks(len(names))} : index, {_types(len(names))}"
            )
        self.lines.append("}")
        self.buffers += results

    def choice(self):
        count = self.chance.randint(1, 2)
        results = self.receive(count, f"scf.if {self.condition()} -> ({_types(count)}) {{")
        self.body(count)
        self.lines.append("} else {")
        self.close(results, count)

    def switch(self):
        results = self.receive(1, f"scf.index_switch {self.index()} -> {ANY}\ncase 1 {{")
        self.body(1)
        self.lines.append("} default {")
        self.close(results, 1)

    def region(self):
        self.close(self.receive(1, f"scf.execute_region -> {ANY} {{"), 1, branching=True)

    def parallel(self):
        self.lines.append(f"scf.forall ({self.name()}) in (1) {{")
        with self.scope():
            self.steps(2)
        self.lines.append("}")

    def label(self, block, buffers, turn=None):
        arguments = [f"{turn}: index"] * bool(turn) + [f"{name}: {ANY}" for name in buffers]
        self.lines.append(f"{block}({', '.join(arguments)}):" if arguments else f"{block}:")

    def diamond(self):
        side, join, result = self.name("^b"), self.name("^b"), self.name()
        # The cast is there because mlir-opt cannot read its own `default: ^bb1(%0#1 : …)`.
        passed = self.define(f"memref.cast {self.pick()} : {ANY} to {ANY}")
        direct = f"{join}({passed} : {ANY})"
        if self.chance.random() < 0.7:
            self.lines.append(f"cf.cond_br {self.condition()}, {side}, {direct}")
        else:
            flag = self.define(f"arith.index_cast {self.index()} : index to i32")
            cases = f"default: {direct}, 1: {side}, 2: {join}({self.pick()} : {ANY})"
            self.lines.append(f"cf.switch {flag} : i32, [{cases}]")
        self.label(side, [])
        with self.scope():
            self.steps(2, branching=True)
            self.lines.append(f"cf.br {join}({self.pick()} : {ANY})")
        self.label(join, [result])
        self.buffers.append(result)

    def cycle(self):
        head, after, turn, carried, trips = (
            self.name("^b"),
            self.name("^b"),
            self.name(),
            self.name(),
            self.index(),
        )
        self.lines.append(f"cf.br {head}(%c0, {self.pick()} : index, {ANY})")
        self.label(head, [carried], turn)
        self.buffers.append(carried)
        self.depth += 1
        self.steps(2, branching=True)
        self.depth -= 1
        more = self.define(f"arith.cmpi ult, {turn}, {trips} : index")
        following = self.define(f"arith.addi {turn}, %c1 : index")
        self.lines.append(f"cf.cond_br {more}, {head}({following}, {self.pick()} : index, {ANY}), {after}")
        self.label(after, [])


def _types(count):
    return ", ".join([ANY] * count)
