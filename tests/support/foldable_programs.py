"""Seeded programs with much to fold: constants, identities, affine maps, slices, casts and short loops.

`@main() -> i64` returns a checksum. What `@work` is given is unknown to a pass; nothing is undefined.
"""

import random

WHOLE, LOOSE = "tensor<12xi64>", "tensor<?xi64>"
_WIDTHS = {"i1": 1, "i8": 8, "i32": 32, "i64": 64, "index": 64}
_TOTAL = "addi subi muli andi ori xori minsi maxsi minui maxui"
_DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi"
_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
_FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
_MAIN = f"""func.func @main() -> i64 {{
%n = arith.constant 5 : index
%x = arith.constant -77 : i64
%t = arith.constant dense<{list(range(1, 13))}> : {WHOLE}
%sum = func.call @work(%n, %x, %t) : (index, i64, {WHOLE}) -> i64
return %sum : i64
}}
"""


def foldable_program(seed, size=14):
    return _Function(random.Random(seed)).text(size) + _MAIN


class _Function:
    def __init__(self, chance):
        self.chance, self.lines, self.count, self.depth, self.sum = chance, [], 0, 0, "%x"
        self.known = {kind: [] for kind in (*_WIDTHS, "f32", "small")}  # "small" indices do not overflow
        self.known |= {"i64": ["%x"], "index": ["%n"], "small": ["%n"], WHOLE: ["%t"]}

    def text(self, size):
        self.steps(size)
        tensor = self.pick(WHOLE)
        for place in range(12):
            self.mix(
                self.define(f"tensor.extract {tensor}[{self.constant('index', place)}] : {WHOLE}"), "i64"
            )
        header = f"func.func @work(%n: index, %x: i64, %t: {WHOLE}) -> i64 {{"
        return "\n".join([header, *self.lines, f"return {self.sum} : i64", "}\n"])

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def define(self, text, kind=None):
        self.lines.append(f"{(name := self.name())} = {text}")
        if kind:
            self.known[kind].append(name)
        return name

    def word(self, words):
        return self.chance.choice(words.split())

    def constant(self, kind, value=None):
        if kind == "f32":
            return self.define(f"arith.constant {self.word('0.0 -0.0 1.0 0.1 -2.5 3.0')} : f32")
        if value is None:
            top = 1 << _WIDTHS[kind] - 1
            value = self.chance.choice([0, 1] if kind == "i1" else [0, 0, 1, 1, -1, 2, 7, -5, top - 1, -top])
        return self.define(f"arith.constant {value} : {kind}")

    def pick(self, kind):
        if kind == "small" and self.chance.random() < 0.25:
            return self.constant("index", self.chance.randint(-4, 9))
        if kind not in (WHOLE, "small") and (not self.known[kind] or self.chance.random() < 0.45):
            return self.constant(kind)
        return self.chance.choice(self.known[kind][-3:])

    def mix(self, value, kind):
        if kind != "i64":
            cast = "index_cast" if kind == "index" else self.word("extsi extui")
            value = self.define(f"arith.{cast} {value} : {kind} to i64")
        scaled = self.define(f"arith.muli {self.sum}, {self.constant('i64', 31)} : i64")
        self.sum = self.define(f"arith.addi {scaled}, {value} : i64")

    def steps(self, count):
        choices = [self.integer] * 3 + [
            self.compare,
            self.narrow,
            self.real,
            self.affine,
            self.affine,
            self.tile,
        ]
        for _ in range(count):
            self.chance.choice(choices + [self.loop, self.tiled, self.choice] * (self.depth < 2))()

    def integer(self):
        kind, name = self.word("i1 i8 i32 i64 index"), self.word(_TOTAL)
        right = self.pick(kind)
        if kind != "i1" and self.chance.random() < 0.4:
            name = self.word(f"{_DIVISIONS} shli shrsi shrui")
            right = self.constant(kind, self.chance.choice([0, 1, 7] if "sh" in name else [1, 3, -3]))
        self.mix(self.define(f"arith.{name} {self.pick(kind)}, {right} : {kind}", kind), kind)

    def compare(self):
        kind = self.word("i1 i8 i64 index")
        truth = self.define(
            f"arith.cmpi {self.word(_PREDICATES)}, {self.pick(kind)}, {self.pick(kind)} : {kind}", "i1"
        )
        self.mix(
            self.define(f"arith.select {truth}, {self.pick(kind)}, {self.pick(kind)} : {kind}", kind), kind
        )

    def narrow(self):
        wide, kind = self.word("i64 index"), self.word("i1 i8 i32")
        cast = "trunci" if wide == "i64" else self.word("index_cast index_castui")
        self.mix(self.define(f"arith.{cast} {self.pick(wide)} : {wide} to {kind}", kind), kind)

    def real(self):
        self.define(f"arith.sitofp {self.pick('i8')} : i8 to f32", "f32")
        name = self.word("addf subf mulf maximumf minimumf")
        value = self.define(f"arith.{name} {self.pick('f32')}, {self.pick('f32')} : f32", "f32")
        self.mix(self.define(f"arith.bitcast {value} : f32 to i32"), "i32")
        self.mix(
            self.define(f"arith.cmpf {self.word(_FLOAT_PREDICATES)}, {value}, {self.pick('f32')} : f32"), "i1"
        )

    def expression(self, depth=2):
        if depth == 0 or self.chance.random() < 0.2:
            return self.word("d0 d0 d1 -3 4 8")
        operator = self.word("+ + - * floordiv ceildiv mod")
        right = self.expression(depth - 1) if operator in "+-" else self.word("1 2 4 6")
        return f"({self.expression(depth - 1)} {operator} {right})"

    def affine(self):
        name = self.word("apply apply min max")
        results = ", ".join(
            self.expression(3) for _ in range(1 if name == "apply" else self.chance.randint(1, 3))
        )
        operands = f"{self.pick('small')}, {self.pick('small')}"
        self.mix(
            self.define(f"affine.{name} affine_map<(d0, d1) -> ({results})>({operands})", "small"), "index"
        )

    def maybe_constant(self, number):
        return self.constant("index", number) if self.chance.random() < 0.6 else number

    def window(self, size):
        stride = self.chance.choice([1, 1, 2]) if size < 6 else 1
        offset = self.chance.choice([0, 11 - (size - 1) * stride])
        return self.maybe_constant(offset), self.constant("index", size), self.maybe_constant(stride)

    def tile(self):
        size = self.chance.choice([1, 4, 12])
        source, window = self.pick(WHOLE), self.window(size)
        part = self.changed(source, window, self.chance.random() < 0.7)
        target, window = self.pick(WHOLE), self.chance.choice([window, self.window(size)])
        self.define(
            f"tensor.insert_slice {part} into {target}{_spelled(window)} : {LOOSE} into {WHOLE}", WHOLE
        )

    def changed(self, source, window, is_changed=True):
        part = self.define(f"tensor.extract_slice {source}{_spelled(window)} : {WHOLE} to {LOOSE}")
        size = self.define(f"tensor.dim {part}, {self.constant('index', 0)} : {LOOSE}", "small")
        self.mix(size, "index")
        if not is_changed:
            return part
        empty = self.define(f"tensor.empty({size}) : {LOOSE}")
        filled = self.define(f"linalg.fill ins({self.pick('i64')} : i64) outs({empty} : {LOOSE}) -> {LOOSE}")
        operands = (
            f"ins({part}, {filled} : {LOOSE}, {LOOSE}) outs({self.chance.choice([part, empty])} : {LOOSE})"
        )
        return self.define(f"linalg.add {operands} -> {LOOSE}")

    def region(self, ending, **arguments):
        outer = {kind: list(values) for kind, values in self.known.items()}, self.sum
        self.sum, self.depth = arguments.pop("sum", self.sum), self.depth + 1
        for kind, value in arguments.items():
            self.known[kind].append(value)
        self.steps(self.chance.randint(0, 3))
        self.lines.append(ending())
        (self.known, self.sum), self.depth = outer, self.depth - 1

    def results(self, header):
        names = self.name(), self.name(), self.name()
        self.lines.append(f"{', '.join(names)} = {header} -> (i64, i64, {WHOLE}) {{")
        return names

    def yielding(self):
        return f"scf.yield {self.sum}, {self.pick('i64')}, {self.pick(WHOLE)} : i64, i64, {WHOLE}\n}}"

    def receive(self, total, number, tensor):
        self.sum = total
        self.known["i64"].append(number)
        self.known[WHOLE].append(tensor)

    def loop(self):
        lower, step = self.pick("small"), self.constant("index", self.chance.choice([1, 2, 4]))
        upper = self.define(
            f"arith.addi {lower}, {self.constant('index', self.chance.randint(-1, 5))} : index"
        )
        at, total, number, tensor = (self.name() for _ in range(4))
        inits = f"{total} = {self.sum}, {number} = {self.pick('i64')}, {tensor} = {self.pick(WHOLE)}"
        names = self.results(f"scf.for {at} = {lower} to {upper} step {step} iter_args({inits})")
        self.region(self.yielding, sum=total, small=at, i64=number, **{WHOLE: tensor})
        self.receive(*names)

    def choice(self):
        names = self.results(f"scf.if {self.pick('i1')}")
        self.region(self.yielding)
        self.lines.append("else {")
        self.region(self.yielding)
        self.receive(*names)

    def tiled(self):
        step, at, carried, outer = self.chance.choice([3, 4, 5, 12, 16]), self.name(), self.name(), self.sum
        bounds = [self.constant("index", each) for each in (0, 12, step)]
        start = self.define(f"tensor.cast {self.pick(WHOLE)} : {WHOLE} to {LOOSE}")
        is_parallel, saved = self.chance.random() < 0.5, {kind: list(x) for kind, x in self.known.items()}
        form = (
            "scf.forall ({}) = ({}) to ({}) step ({}) shared_outs"
            if is_parallel
            else "scf.for {} = {} to {} step {} iter_args"
        )
        result = self.define(f"{form.format(at, *bounds)}({carried} = {start}) -> ({LOOSE}) {{")
        window = at, self.define(f"affine.min affine_map<(d0) -> ({step}, 12 - d0)>({at})"), 1
        tile = self.changed(self.pick(WHOLE), window)
        place = f"{tile} into {carried}{_spelled(window)} : {LOOSE} into {LOOSE}"
        if is_parallel:
            self.lines.append(f"scf.forall.in_parallel {{\ntensor.parallel_insert_slice {place}\n}}\n}}")
        else:
            self.lines.append(f"scf.yield {self.define(f'tensor.insert_slice {place}')} : {LOOSE}\n}}")
        self.known, self.sum = saved, outer
        self.define(f"tensor.cast {result} : {LOOSE} to {WHOLE}", WHOLE)


def _spelled(window):
    return "[{}] [{}] [{}]".format(*window)
