"""Seeded programs full of what passes get wrong: aliasing arguments, strides, empty and unsigned loops.

Each is defined for what `@main` passes, and prints all that it computes.
"""

from support.program_writer import Writer

N = 4  # each view is N×N
POOL = 10
DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi".split()  # noqa: SIM905
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()  # noqa: SIM905
MAPS = ["i, j", "i, j", "j, i", "i, 0", "i floordiv 2, j", "3 - i, j", "i, j mod 2", "i, i"]
STATEMENTS = (
    *("scalars", "floats", "division", "guarded_load", "switch", "affine", "accumulate", "counted", "nest"),
    *("shifted", "parallel", "elementwise", "stencil", "reduction", "matmul", "tensors", "vectors", "repeat"),
    *("scratch", "waiting", "tile"),
)


def awkward_program(seed, wanted=()):
    """Most of its statements are of the `wanted` kinds."""
    return _Awkward(seed, wanted).program()


class _Awkward(Writer):
    """A statement takes the running value, which has the element type, and gives the next one."""

    def __init__(self, seed, wanted):
        super().__init__(seed)
        self.wanted, self.depth = wanted, 0

    def program(self):
        value = "%x"
        for _ in range(self.between(2, 4)):
            value = self.statement(value)
        t, view = self.type, self.view
        constants = [f"{name} = arith.constant {text}" for text, name in self.constants.items()]
        head = f"func.func private @kernel(%a: {view}, %b: {view}, %c: {view}, %n: index, %x: {t}, %y: {t})"
        kernel = [f"{head} -> {t} {{", *constants, *self.lines, f"return {value} : {t}", "}"]
        return "\n".join([*kernel, *self.main(), ""])

    def main(self):
        t, pool = self.type, f"memref<{POOL}x{POOL}x{self.type}>"
        yield "func.func @main() {"
        for name in "pqr":
            rows = [[self.between(-9, 9) for _ in range(POOL)] for _ in range(POOL)]
            yield f"%{name} = memref.get_global @{name} : {pool}"
            self.lines.append(f'memref.global "private" @{name} : {pool} = dense<{rows}>')
        places = [
            (name, self.between(0, 2), self.between(0, 2), *self.chance.choices([1, 2], k=2))
            for name in "pqr"
        ]
        for number in range(3):
            if (sharing := self.chance.random()) < 0.15:
                places[number] = self.pick(places)
            elif sharing < 0.3:
                places[number] = (self.pick("pqr"), *places[number][1:])
        for name, (source, row, column, down, across) in zip("abc", places, strict=True):
            part = f"memref<4x4x{t}, strided<[{down * POOL}, {across}], offset: {row * POOL + column}>>"
            window = f"[{row}, {column}] [4, 4] [{down}, {across}]"
            yield f"%{name}0 = memref.subview %{source}{window} : {pool} to {part}"
            yield f"%{name} = memref.cast %{name}0 : {part} to {self.view}"
        yield f"%n = arith.constant {self.pick([0, 0, 1, 3, 4])} : index"
        yield f"%x = arith.constant {self.number()} : {t}"
        yield f"%y = arith.constant {self.pick([0, 0, 3, -2])} : {t}"
        types = ", ".join([self.view] * 3 + ["index", t, t])
        yield f"%v = func.call @kernel(%a, %b, %c, %n, %x, %y) : ({types}) -> {t}\nvector.print %v : {t}"
        for name in "pqr":
            yield f"func.call @show(%{name}) : ({pool}) -> ()"
        yield "return\n}"
        yield from self.lines[-3:]
        yield f"""func.func private @show(%m: {pool}) {{
          %zero = arith.constant 0 : i64
          %factor = arith.constant 1000003 : i64
          %sum = affine.for %i = 0 to {POOL * POOL} iter_args(%s = %zero) -> i64 {{
            %e = affine.load %m[%i floordiv {POOL}, %i mod {POOL}] : {pool}
            %w = arith.{"bitcast" if self.bits == 64 else "extsi"} %e : {t} to i64
            %t = arith.muli %s, %factor : i64
            %u = arith.addi %t, %w : i64
            affine.yield %u : i64
          }}
          vector.print %sum : i64
          return
        }}"""

    def statement(self, value):
        kinds = self.wanted if self.wanted and self.chance.random() < 0.7 else STATEMENTS
        self.depth += 1
        value = getattr(self, self.pick(kinds) if self.depth < 3 else "scalars")(value)
        self.depth -= 1
        return value

    def scalars(self, value):
        t, left, right = self.type, self.operand(value), self.operand(value)
        match self.between(0, 5):
            case 0:
                holds = self.op(f"arith.cmpi {self.pick(PREDICATES)}, {left}, {right} : {t}")
                new = self.op(f"arith.select {holds}, {self.operand(value)}, {self.operand(value)} : {t}")
            case 1:
                other = self.pick(["i1", "i4", "i8", "i32", "i64", "index"])
                new = self.cast(self.cast(left, t, other, self.pick("su")), other, t, self.pick("su"))
            case 2:
                amount = self.constant(self.between(0, self.bits - 1), t)
                new = self.op(f"arith.{self.pick(['shli', 'shrsi', 'shrui'])} {left}, {amount} : {t}")
            case 3:
                new = self.op(
                    f"arith.{self.pick(DIVISIONS)} {left}, {self.constant(self.pick([1, 2, 7, -3]), t)} : {t}"
                )
            case _:
                new = self.combine(left, right, self.operand(value))
        return self.mix(value, new)

    def floats(self, value):
        def operand():
            return self.pick(
                [own, self.constant(self.pick([0.0, -0.0, 1.0, 2.0, -3.0, "0x7F800000"]), "f32")]
            )

        own = self.op(f"arith.sitofp {self.cast('%y', self.type, 'i8')} : i8 to f32")
        name = self.pick(["addf", "subf", "mulf", "divf", "maximumf", "minimumf"])
        result = self.op(f"arith.{name} {operand()}, {operand()} : f32")
        is_nan = self.op(f"arith.cmpf {self.pick(['uno', 'une'])}, {result}, {result} : f32")
        result = self.op(f"arith.select {is_nan}, {self.constant(5.0, 'f32')}, {result} : f32")
        bits = self.op(f"arith.bitcast {result} : f32 to i32")
        return self.mix(value, self.op(f"arith.shrui {bits}, {self.constant(24, 'i32')} : i32"), "i32")

    def division(self, value):
        t = self.type

        def divide(*_):
            return self.op(f"arith.{self.pick(DIVISIONS)} %x, %y : {t}")

        safe = self.op(f"arith.cmpi ne, %y, {self.constant(0, t)} : {t}")
        if self.chance.random() < 0.5:
            return self.mix(value, self.branch(safe, self.pick([divide, lambda: self.scalars(value)]), value))
        trips = self.cast(safe, "i1", "index", "u")
        return self.loop((0, trips, 1), lambda _, carried: self.mix(carried, divide()), value)

    def guarded_load(self, value):
        far = self.op(f"arith.subi %n, {self.constant(1)} : index")
        inside = self.op(f"arith.cmpi sgt, %n, {self.constant(0)} : index")
        return self.branch(
            inside,
            lambda: self.mix(value, self.op(f"memref.load {self.buffer()}[{far}, {far}] : {self.view}")),
            value,
        )

    def switch(self, value):
        chosen = self.op(f"arith.addi %n, {self.constant(self.pick([0, 1, -1]))} : index")
        result = self.op(f"scf.index_switch {chosen} -> {self.type}")
        for case in [*(f"case {n}" for n in self.chance.sample(range(-1, 5), 2)), "default"]:
            self.lines.append(f"{case} {{")
            self.lines.append(f"scf.yield {self.statement(value)} : {self.type}\n}}")
        return result

    def affine(self, value):
        variable, carried = self.name(), self.name()
        steps = f"{self.between(-5, 1)} to {self.between(-1, 5)} step {self.between(1, 3)}"
        result = self.op(f"affine.for {variable} = {steps} iter_args({carried} = {value}) -> {self.type} {{")
        division = self.pick(["mod", "floordiv", "ceildiv"])
        index = f"(d * {self.between(-3, 3)} + s - {self.between(0, 5)}) {division} 3"
        name, results = self.pick([("apply", index), ("min", f"{index}, d"), ("max", f"{index}, -d")])
        mixed = self.mix(
            carried, self.op(f"affine.{name} affine_map<(d)[s] -> ({results})>({variable})[%n]"), "index"
        )
        self.lines.append(f"affine.store {mixed}, {self.buffer()}[{variable} mod 4, 1] : {self.view}")
        self.lines.append(f"affine.yield {mixed} : {self.type}\n}}")
        return result

    def accumulate(self, value):
        place, carries = self.place(), self.chance.random() < 0.2

        def body(variable, carried):
            new = self.mix(self.op(f"memref.load {place} : {self.view}"), variable, "index")
            if self.chance.random() < 0.5:
                new = self.mix(new, self.op(f"memref.load {self.place()} : {self.view}"))
            self.lines.append(f"memref.store {new}, {place} : {self.view}")
            return self.mix(carried, new) if carries else None

        result = self.loop(self.bounds(), body, value if carries else None)
        return result if carries else value

    def counted(self, value):
        bits, keyword = self.pick([8, 8, 16, 32]), self.pick(["", "unsigned"])
        type_, half = f"i{bits}", 1 << (bits - 1)
        lower = self.pick([0, half - 9, half + 3, 2 * half - 30] if keyword else [-5, 0, -half, half - 30])
        step = self.between(1, 6)
        upper = max(lower + self.between(-2, 4 * step), 0 if keyword else -half)

        def body(variable, carried):
            if self.chance.random() < 0.5:
                name = self.pick(["addi", "muli"])
                variable = self.op(
                    f"arith.{name} {variable}, {self.constant(self.pick([3, 100]), type_)} : {type_}"
                )
            if self.chance.random() < 0.3:
                return self.mix(carried, self.cast(variable, type_, "index", self.pick("su")), "index")
            return self.mix(carried, variable, type_)

        return self.loop((lower, upper, step), body, value, type_, keyword)

    def nest(self, value):
        inner_end, type_ = self.pick([2, 2, 3, 4]), self.pick(["index", "index", "i8"])
        step, keyword = self.pick([inner_end, inner_end, 1]), self.pick(["", "", "unsigned"])

        def outer(i, before):
            def inner(j, carried):
                if self.chance.random() < 0.5:
                    return self.mix(carried, self.op(f"arith.addi {i}, {j} : {type_}"), type_)
                return self.mix(carried, self.pick([before, "%x", "%x"]))

            return self.loop((0, inner_end, self.pick([1, 1, 2])), inner, before, type_)

        return self.loop(
            (self.pick([0, 0, step]), self.pick([0, 3, 4, 12]), step), outer, value, type_, keyword
        )

    def shifted(self, value):
        def body(variable, carried):
            for _ in range(self.between(1, 2)):
                other = self.pick(["%n", self.constant(self.between(-2, 3))])
                variable = self.op(f"arith.{self.pick(['addi', 'muli'])} {variable}, {other} : index")
            return self.mix(carried, variable, "index")

        return self.loop(self.bounds(), body, value)

    def parallel(self, value):
        t, variables = self.type, [self.name(), self.name()]
        lower, upper, step = (
            ", ".join(each if isinstance(each, str) else self.constant(each) for each in pair)
            for pair in zip(self.bounds(), self.bounds(), strict=True)
        )
        head = f"scf.parallel ({', '.join(variables)}) = ({lower}) to ({upper}) step ({step})"
        reduces, place = self.chance.random() < 0.25, f"{self.buffer()}[{', '.join(variables)}]"
        result = self.op(f"{head} init ({value}) -> {t} {{") if reduces else self.lines.append(f"{head} {{")
        new = self.pick([self.scalars, self.division])(self.op(f"memref.load {place} : {self.view}"))
        self.lines.append(f"memref.store {new}, {place} : {self.view}")
        if reduces:
            left, right = self.name(), self.name()
            self.lines.append(f"scf.reduce({new} : {t}) {{\n^bb0({left}: {t}, {right}: {t}):")
            self.lines.append(f"scf.reduce.return {self.op(f'arith.addi {left}, {right} : {t}')} : {t}\n}}")
        self.lines.append("}")
        return result or value

    def elementwise(self, value):
        first, second, output, v = self.buffer(), self.buffer(), self.buffer(), self.view
        name = self.pick(["add", "sub", "mul", "max"])
        named = [
            f"linalg.{name} ins({first}, {second} : {v}, {v}) outs({output} : {v})",
            f"linalg.copy ins({first} : {v}) outs({output} : {v})",
            f"linalg.fill ins({value} : {self.type}) outs({output} : {v})",
            f"linalg.transpose ins({first} : {v}) outs({output} : {v}) permutation = [1, 0]",
        ]
        if self.chance.random() < 0.5:
            self.lines.append(self.pick(named))
            return value

        def body(*elements):
            index = self.op(f"linalg.index {self.between(0, 1)} : index")
            return self.mix(self.combine(*elements[: self.between(2, 3)]), index, "index")

        maps = [self.pick(MAPS), self.pick(MAPS), "i, j"]
        self.generic([(first, v), (second, v)], (output, v), maps, ["parallel"] * 2, body)
        return value

    def stencil(self, value):
        source = self.buffer()
        *inputs, output = (
            self.subview((self.between(0, 1), self.between(0, 1)), (3, 3), self.pick([source, source, None]))
            for _ in range(3)
        )
        self.generic(inputs, output, ["i, j"] * 3, ["parallel"] * 2, self.combine)
        return value

    def reduction(self, value):
        sizes, written, iterators = self.pick(
            [
                ((1, 1), "0, 0", ["reduction", "reduction"]),
                ((N, 1), "i, 0", ["parallel", "reduction"]),
                ((1, N), "0, j", ["reduction", "parallel"]),
            ]
        )
        output = self.subview((0, 0), sizes)
        inputs, maps = [(self.buffer(), self.view)], ["i, j", written]
        if self.chance.random() < 0.2:
            inputs, maps = [*inputs, output], [*maps, written]
        self.generic(inputs, output, maps, iterators, self.combine)
        return value

    def matmul(self, value):
        maps = ", ".join(f"affine_map<(m, n, k) -> ({each})>" for each in ("k, m", "k, n", "m, n"))
        form, v = self.pick(["", "", f"indexing_maps = [{maps}]"]), self.view
        a, b, c = (self.buffer() for _ in range(3))
        self.lines.append(f"linalg.matmul {form} ins({a}, {b} : {v}, {v}) outs({c} : {v})")
        return value

    def tensors(self, value):
        t, kind = self.type, f"tensor<4x4x{self.type}>"
        rows = [[self.between(-9, 9) for _ in range(N)] for _ in range(N)]
        empty = self.op(f"tensor.empty() : {kind}")
        made = [self.constant(f"dense<{rows}>", kind)]
        made.append(self.op(f"linalg.fill ins({value} : {t}) outs({empty} : {kind}) -> {kind}"))
        for _ in range(self.between(2, 4)):
            first, second, output = (self.pick(made[-3:]) for _ in range(3))
            match self.between(0, 4):
                case 0:
                    inputs = f"ins({first}, {second} : {kind}, {kind})"
                    new = self.op(f"linalg.matmul {inputs} outs({output} : {kind}) -> {kind}")
                case 1:
                    part, step = f"tensor<2x2x{t}>", self.between(1, 2)
                    tile = self.op(
                        f"tensor.extract_slice {first}[1, 0] [2, 2] [{step}, 1] : {kind} to {part}"
                    )
                    window = f"[0, 1] [2, 2] [1, {step}]"
                    new = self.op(f"tensor.insert_slice {tile} into {output}{window} : {part} into {kind}")
                case 2:
                    maps, iterators = ["i, j", "j, i", "i, 0"], ["parallel", "reduction"]
                    new = self.generic(
                        [(first, kind), (second, kind)], (output, kind), maps, iterators, self.combine, kind
                    )
                case _:
                    maps, inputs = (
                        [self.pick(MAPS), self.pick(MAPS), self.pick(MAPS[:3])],
                        [(first, kind), (second, kind)],
                    )
                    body = self.combine if self.chance.random() < 0.4 else lambda *x: self.combine(*x[:2])
                    new = self.generic(inputs, (output, kind), maps, ["parallel"] * 2, body, kind)
            made.append(new)
        shown = [made[-1], self.pick(made)]

        def row(i, before):
            def column(j, carried):
                for each in shown:
                    carried = self.mix(carried, self.op(f"tensor.extract {each}[{i}, {j}] : {kind}"))
                return carried

            return self.loop((0, N, 1), column, before)

        return self.loop((0, N, 1), row, value)

    def vectors(self, value):
        t, kind = self.type, f"vector<3x{self.type}>"
        start = f"{self.buffer()}[{self.constant(1)}, {self.constant(self.between(0, 3))}]"
        read = self.op(f"vector.transfer_read {start}, {value} : {self.view}, {kind}")
        summed = self.op(f"arith.addi {read}, {self.op(f'vector.broadcast %x : {t} to {kind}')} : {kind}")
        self.lines.append(f"vector.transfer_write {summed}, {self.place()} : {kind}, {self.view}")
        how = self.pick(["add", "xor", "minui", "maxsi"])
        return self.mix(value, self.op(f"vector.reduction <{how}>, {summed} : {kind} into {t}"))

    def repeat(self, value):
        if self.chance.random() < 0.3:
            return self.loop(self.bounds(), lambda _, carried: self.statement(self.statement(carried)), value)
        self.loop(self.bounds(), lambda *_: self.statement(self.statement(value)))
        return value

    def scratch(self, value):
        kind, v = f"memref<4x4x{self.type}>", self.view
        local = self.op(f"memref.alloc() : {kind}")
        self.lines.append(f"memref.copy {self.buffer()}, {local} : {v} to {kind}")
        before = self.op(f"memref.load {(place := self.place())} : {v}")
        value = self.statement(value)
        self.lines.append(f"linalg.add ins({local}, {local} : {kind}, {kind}) outs({self.buffer()} : {v})")
        return self.mix(self.mix(value, before), self.op(f"memref.load {place} : {v}"))

    def waiting(self, value):
        t, (index, carried, result, left, kept) = self.type, (self.name() for _ in range(5))
        head = f"scf.while ({index} = %n, {carried} = {value}) : (index, {t}) -> (index, {t})"
        self.lines.append(f"{result}:2 = {head} {{")
        goes_on = self.op(f"arith.cmpi sgt, {index}, {self.constant(1)} : index")
        self.lines.append(f"scf.condition({goes_on}) {index}, {carried} : index, {t}")
        self.lines.append(f"}} do {{\n^bb0({left}: index, {kept}: {t}):")
        fewer = self.op(f"arith.subi {left}, {self.constant(1)} : index")
        self.lines.append(f"scf.yield {fewer}, {self.statement(kept)} : index, {t}\n}}")
        return f"{result}#1"

    def tile(self, value):
        """A row that stays in place and one that moves; with `%n` at 0, the first is out of bounds."""
        last = self.op(f"arith.subi %n, {self.constant(1)} : index")

        def body(variable, _):
            rows = [self.subview((self.pick([last, variable]), 0), (1, N)) for _ in range(3)]
            self.generic(rows[:2], rows[2], ["i, j"] * 3, ["parallel"] * 2, self.combine)

        self.loop((self.between(0, 1), "%n", self.between(1, 2)), body)
        return value
