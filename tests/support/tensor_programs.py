"""Seeded programs full of aliasing, slices, loops, branches and calls.

`@main() -> i64` returns a checksum. No undefined element is ever read and parallel iterations never race, so
a wrong decision to share a buffer shows as a wrong number.
"""

import random
from contextlib import contextmanager

LONG, SHORT, GRID, LOOSE = "tensor<8xi64>", "tensor<4xi64>", "tensor<2x4xi64>", "tensor<?xi64>"
FLAT = (LONG, SHORT)
_ELEMENTWISE = "affine_map<(i) -> (i)>"
_MAX_DEPTH = 2


def random_program(seed, size=10, without=()):
    """`without` names steps to leave out, such as "branch", "call", "recursion" or "vector"."""
    chance, callees, texts = random.Random(seed), [], []
    for number in range(0 if "call" in without else chance.choice([0, 0, 1, 2])):
        function = _Function(chance, callees, without)
        texts.append(function.helper(f"@f{number}", size // 2))
    return "".join([*texts, _Function(chance, callees, without).main(size)])


class _Function:
    def __init__(self, chance, callees, without):
        self.chance, self.callees = chance, callees
        self.lines, self.count, self.depth = [], 0, 0
        self.known = {kind: [] for kind in (LONG, SHORT, GRID, "i64", "index", *(("empty", t) for t in FLAT))}
        simple = "fill insert insert extract extract_slice insert_slice tile elementwise elementwise source"
        rarer = "reverse reshape cast select pad concat vector call call reduce"
        nested = "for for if if while forall switch region branch"
        self.without = without
        self.simple, self.nested = (
            [name for name in names.split() if name not in without] for names in (f"{simple} {rarer}", nested)
        )
        for number in range(4):
            self.lines.append(f"  %c{number} = arith.constant {number} : index")
            self.known["index"].append(f"%c{number}")
        for _ in range(2):
            self.define("i64", f"arith.constant {chance.randint(1, 99)} : i64")

    def main(self, size):
        self.steps(size)
        total = self.define("i64", "arith.constant 0 : i64")
        for value in self.known["i64"][2:-1]:
            total = self.mix(total, value)
        for kind in FLAT * self.chance.randint(1, 2):
            total = self.checksum(self.pick(kind), kind, total)
        return self.finish("func.func @main() -> i64", [total], ["i64"])

    def helper(self, name, size):
        takes = self.chance.choices(FLAT, k=self.chance.randint(1, 3))
        gives = [*self.chance.choices(FLAT, k=self.chance.randint(0, 2)), "i64"]
        parameters = []
        for kind in takes:
            self.known[kind].append(argument := self.name())
            marked = " {bufferization.writable = false}" if self.chance.random() < 0.15 else ""
            parameters.append(f"{argument}: {kind}{marked}")
        self.known["index"].append("%n")
        self.steps(self.chance.randint(0, size))
        if "recursion" not in self.without and self.chance.random() < 0.25:
            self.recursion(name, takes, gives)
        self.callees.append((name, takes, gives))
        head = f"func.func private {name}({', '.join(parameters)}, %n: index) -> ({', '.join(gives)})"
        return self.finish(head, [self.pick(kind) for kind in gives], gives)

    def finish(self, head, values, kinds):
        self.say(f"return {_typed(values, kinds)}")
        return "\n".join([f"{head} {{", *self.lines, "}\n"])

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def say(self, text):
        self.lines += ["  " * (self.depth + 1) + line for line in text.split("\n")]

    def define(self, kind, text):
        self.say(f"{(name := self.name())} = {text}")
        self.known.get(kind, []).append(name)
        return name

    def pick(self, kind):
        """Recent values are the likeliest; older ones make the conflicts."""
        if not self.known[kind]:
            self.step_source(kind)
        values = self.known[kind]
        return values[max(0, len(values) - 1 - int(self.chance.expovariate(0.7)))]

    def flat(self):
        kind = self.chance.choice(FLAT)
        return self.pick(kind), kind

    def overwritten(self, kind):
        if self.chance.random() < 0.6:
            return self.pick(kind)
        if not self.known["empty", kind] or self.chance.random() < 0.6:
            self.define(("empty", kind), f"tensor.empty() : {kind}")
        return self.known["empty", kind][-1]

    def index(self):
        return self.chance.choice(self.known["index"])  # from 0 to 3

    def condition(self):
        if self.chance.random() < 0.5:
            return self.define("i1", f"arith.cmpi ult, {self.index()}, {self.index()} : index")
        return self.define("i1", f"arith.trunci {self.pick('i64')} : i64 to i1")

    def mix(self, total, value):
        factor = self.define("", "arith.constant 31 : i64")
        return self.define(
            "", f"arith.addi {self.define('', f'arith.muli {total}, {factor} : i64')}, {value} : i64"
        )

    def checksum(self, tensor, kind, start):
        end, position, total = (
            self.define("", f"arith.constant {_length(kind)} : index"),
            self.name(),
            self.name(),
        )
        result = self.name()
        self.say(
            f"{result} = scf.for {position} = %c0 to {end} step %c1 iter_args({total} = {start}) -> (i64) {{"
        )
        with self.scope():
            element = self.define("", f"tensor.extract {tensor}[{position}] : {kind}")
            self.say(f"scf.yield {self.mix(total, element)} : i64")
        self.say("}")
        return result

    @contextmanager
    def scope(self, names=(), kinds=()):
        outer = {kind: list(values) for kind, values in self.known.items()}
        self.learn(names, kinds)
        self.depth += 1
        yield
        self.depth -= 1
        self.known = outer

    def learn(self, names, kinds):
        for name, kind in zip(names, kinds, strict=True):
            self.known[kind].append(name)

    def steps(self, count):
        for _ in range(count):
            is_nested = self.nested and self.depth < _MAX_DEPTH and self.chance.random() < 0.25
            getattr(self, f"step_{self.chance.choice(self.nested if is_nested else self.simple)}")()

    def step_source(self, kind=None):
        kind, element = kind or self.chance.choice(FLAT), self.pick("i64")
        choice = self.chance.randrange(5)
        if choice == 0:
            self.define(
                kind, f"arith.constant dense<{self.chance.sample(range(99), _length(kind))}> : {kind}"
            )
        elif choice == 1:
            elements = ", ".join(self.pick("i64") for _ in range(_length(kind)))
            self.define(kind, f"tensor.from_elements {elements} : {kind}")
        elif choice == 2:
            self.define(kind, f"tensor.splat {element} : {kind}")
        else:
            self.define(
                kind,
                "tensor.generate {\n^bb0(%i: index):\n  %j = arith.index_cast %i : index to i64\n"
                f"  %k = arith.addi %j, {element} : i64\n  tensor.yield %k : i64\n}} : {kind}",
            )

    def step_fill(self):
        kind = self.chance.choice(FLAT)
        self.define(
            kind,
            f"linalg.fill ins({self.pick('i64')} : i64) outs({self.overwritten(kind)} : {kind}) -> {kind}",
        )

    def step_insert(self):
        tensor, kind = self.flat()
        self.define(kind, f"tensor.insert {self.pick('i64')} into {tensor}[{self.index()}] : {kind}")

    def step_extract(self):
        tensor, kind = self.flat()
        self.define("i64", f"tensor.extract {tensor}[{self.index()}] : {kind}")

    def window(self):
        return self.chance.choice(["[0] [4] [1]", "[4] [4] [1]", "[1] [4] [2]", f"[{self.index()}] [4] [1]"])

    def step_extract_slice(self):
        self.define(SHORT, f"tensor.extract_slice {self.pick(LONG)}{self.window()} : {LONG} to {SHORT}")

    def step_insert_slice(self):
        self.put(self.pick(SHORT), self.pick(LONG), self.window())

    def put(self, part, whole, window):
        self.define(LONG, f"tensor.insert_slice {part} into {whole}{window} : {SHORT} into {LONG}")

    def step_tile(self):
        whole, window = self.pick(LONG), self.window()
        part = self.define(SHORT, f"tensor.extract_slice {whole}{window} : {LONG} to {SHORT}")
        self.update(part, SHORT)
        self.steps(self.chance.randint(0, 1))
        self.put(self.pick(SHORT), whole, window)

    def update(self, output, kind, indexing=_ELEMENTWISE, term="%o"):
        self.define(
            kind,
            f'linalg.generic {{indexing_maps = [{indexing}, {_ELEMENTWISE}], iterator_types = ["parallel"]}}'
            f" ins({self.pick(kind)} : {kind}) outs({output} : {kind}) {{\n^bb0(%a: i64, %o: i64):\n"
            f"  %b = arith.addi %a, %a : i64\n  %c = arith.subi %b, {term} : i64\n"
            f"  linalg.yield %c : i64\n}} -> {kind}",
        )

    def step_elementwise(self):
        kind = self.chance.choice(FLAT)
        if self.chance.random() < 0.5:
            self.update(self.pick(kind), kind)
        else:
            self.update(self.overwritten(kind), kind, term=self.pick("i64"))

    def step_reverse(self):
        tensor, kind = self.flat()
        self.update(tensor, kind, f"affine_map<(i) -> ({_length(kind) - 1} - i)>")

    def grid(self):
        return self.define(
            GRID, f"tensor.expand_shape {self.pick(LONG)} [[0, 1]] output_shape [2, 4] : {LONG} into {GRID}"
        )

    def step_reshape(self):
        grid = self.grid()
        if self.chance.random() < 0.5:
            self.define(SHORT, f"tensor.extract_slice {grid}[1, 0] [1, 4] [1, 1] : {GRID} to {SHORT}")
        if self.chance.random() < 0.7:
            self.define(GRID, f"tensor.insert {self.pick('i64')} into {grid}[%c1, {self.index()}] : {GRID}")
        self.define(LONG, f"tensor.collapse_shape {self.pick(GRID)} [[0, 1]] : {GRID} into {LONG}")

    def step_reduce(self):
        operands = f"ins({self.grid()} : {GRID}) outs({self.pick(SHORT)} : {SHORT})"
        body = "(%a: i64, %o: i64) {\n  %b = arith.addi %a, %o : i64\n  linalg.yield %b : i64\n}"
        self.define(SHORT, f"linalg.reduce {operands} dimensions = [0] {body}")

    def step_cast(self):
        tensor, kind = self.flat()
        loose = self.define(LOOSE, f"tensor.cast {tensor} : {kind} to {LOOSE}")
        if self.chance.random() < 0.6:
            loose = self.define(
                LOOSE, f"tensor.insert {self.pick('i64')} into {loose}[{self.index()}] : {LOOSE}"
            )
        self.define(kind, f"tensor.cast {loose} : {LOOSE} to {kind}")

    def step_select(self):
        tensor, kind = self.flat()
        self.define(kind, f"arith.select {self.condition()}, {tensor}, {self.pick(kind)} : {kind}")

    def step_pad(self):
        low, body = self.chance.randint(0, 4), f"^bb0(%i: index):\n  tensor.yield {self.pick('i64')} : i64"
        self.define(
            LONG,
            f"tensor.pad {self.pick(SHORT)} low[{low}] high[{4 - low}] {{\n{body}\n}} : {SHORT} to {LONG}",
        )

    def step_concat(self):
        self.define(
            LONG,
            f"tensor.concat dim(0) {self.pick(SHORT)}, {self.pick(SHORT)} : ({SHORT}, {SHORT}) -> {LONG}",
        )

    def step_vector(self):
        (source, read), (target, kind) = self.flat(), self.flat()
        vector = self.define(
            "", f"vector.transfer_read {source}[%c0], {self.pick('i64')} : {read}, vector<4xi64>"
        )
        start = self.index() if kind == LONG else "%c0"
        self.define(kind, f"vector.transfer_write {vector}, {target}[{start}] : vector<4xi64>, {kind}")

    def step_call(self):
        if self.callees:
            self.call(*self.chance.choice(self.callees), self.chance.choice(["%c0", "%c1", "%c2"]))

    def call(self, name, takes, gives, depth):
        arguments = ", ".join([*map(self.pick, takes), depth])
        with self.results(gives) as results:
            self.say(
                f"{results} = func.call {name}({arguments})"
                f" : ({', '.join(takes)}, index) -> ({', '.join(gives)})"
            )

    def recursion(self, name, takes, gives):
        deeper = self.define("i1", "arith.cmpi ugt, %n, %c0 : index")
        with self.results(gives) as results:
            self.say(f"{results} = scf.if {deeper} -> ({', '.join(gives)}) {{")
            with self.scope():
                self.call(name, takes, gives, self.define("", "arith.subi %n, %c1 : index"))
                self.body(gives)
            self.say("} else {")
            self.branch(gives)
            self.say("}")

    @contextmanager
    def results(self, kinds):
        names = [self.name() for _ in kinds]
        yield ", ".join(names)
        self.learn(names, kinds)

    def carried(self):
        """Kinds, initial values and block arguments."""
        kinds = [*self.chance.choices(FLAT, k=self.chance.randint(1, 2)), "i64"]
        return kinds, [self.pick(kind) for kind in kinds], [self.name() for _ in kinds]

    def body(self, kinds, end="scf.yield {}"):
        self.steps(self.chance.randint(0, 3))
        self.say(end.format(_typed([self.pick(kind) for kind in kinds], kinds)))

    def branch(self, kinds):
        with self.scope():
            self.body(kinds)

    def step_for(self):
        (kinds, initial, arguments), position = self.carried(), self.name()
        end = self.index() if self.chance.random() < 0.3 else "%c3"
        with self.results(kinds) as results:
            head = f"scf.for {position} = %c0 to {end} step %c1 iter_args({_assigned(arguments, initial)})"
            self.say(f"{results} = {head} -> ({', '.join(kinds)}) {{")
            with self.scope([position, *arguments], ["index", *kinds]):
                self.body(kinds)
            self.say("}")

    def step_while(self):
        kinds, initial, arguments = self.carried()
        kinds, count, types = [*kinds, "index"], self.name(), ", ".join([*kinds, "index"])
        with self.results(kinds) as results:
            start = _assigned([*arguments, count], [*initial, "%c0"])
            self.say(f"{results} = scf.while ({start}) : ({types}) -> ({types}) {{")
            with self.scope(arguments, kinds[:-1]):
                self.steps(self.chance.randint(0, 1))
                going = self.define("i1", f"arith.cmpi ult, {count}, %c2 : index")
                self.say(f"scf.condition({going}) {_typed([*map(self.pick, kinds[:-1]), count], kinds)}")
            received = [self.name() for _ in kinds]
            self.say(f"}} do {{\n^bb0({_declared(received, kinds)}):")
            with self.scope(received, kinds):
                self.steps(self.chance.randint(0, 3))
                count = self.define("", f"arith.addi {received[-1]}, %c1 : index")
                self.say(f"scf.yield {_typed([*map(self.pick, kinds[:-1]), count], kinds)}")
            self.say("}")

    def step_forall(self):
        kinds, position = [LONG] * self.chance.randint(1, 2), self.name()
        initial, shared = [self.pick(LONG) for _ in kinds], [self.name() for _ in kinds]
        with self.results(kinds) as results:
            head = f"scf.forall ({position}) = (0) to (8) step (4) shared_outs({_assigned(shared, initial)})"
            self.say(f"{results} = {head} -> ({', '.join(kinds)}) {{")
            with self.scope():
                window = f"[{position}] [4] [1]"
                for each in shared:
                    self.define(SHORT, f"tensor.extract_slice {each}{window} : {LONG} to {SHORT}")
                    self.update(self.pick(SHORT), SHORT)
                self.steps(self.chance.randint(0, 2))
                insertions = "".join(
                    f"  tensor.parallel_insert_slice {self.pick(SHORT)} into {each}{window}"
                    f" : {SHORT} into {LONG}\n"
                    for each in shared
                )
                self.say(f"scf.forall.in_parallel {{\n{insertions}}}")
            self.say("}")

    def choice(self, head, *later_heads):
        kinds = self.carried()[0]
        with self.results(kinds) as results:
            for text in (f"{results} = {head.format(', '.join(kinds))}", *later_heads):
                self.say(f"{text} {{")
                self.branch(kinds)
            self.say("}")

    def step_if(self):
        self.choice(f"scf.if {self.condition()} -> ({{}})", "} else")

    def step_switch(self):
        self.choice(f"scf.index_switch {self.index()} -> {{}}\ncase 1", "}\ndefault")

    def step_region(self):
        self.choice("scf.execute_region -> ({})")

    def step_branch(self):
        """A diamond, or a loop, of blocks. Only a function's own region can have several."""
        if self.depth:
            return
        (kinds, initial, arguments), label = self.carried(), f"^b{self.count}"
        if self.chance.random() < 0.5:
            self.say(f"cf.cond_br {self.condition()}, {label}_then, {label}_else")
            for side in ("then", "else"):
                self.say(f"{label}_{side}:")
                with self.scope():
                    self.body(kinds, f"cf.br {label}({{}})")
            self.say(f"{label}({_declared(arguments, kinds)}):")
            self.learn(arguments, kinds)
            return
        count, all_kinds = self.name(), [*kinds, "index"]
        self.say(f"cf.br {label}({_typed([*initial, '%c0'], all_kinds)})")
        self.say(f"{label}({_declared([*arguments, count], all_kinds)}):")
        self.learn([*arguments, count], all_kinds)
        going = self.define("i1", f"arith.cmpi ult, {count}, %c2 : index")
        self.say(f"cf.cond_br {going}, {label}_body, {label}_end")
        self.say(f"{label}_body:")
        with self.scope():
            self.steps(self.chance.randint(1, 3))
            passed = [*map(self.pick, kinds), self.define("", f"arith.addi {count}, %c1 : index")]
            self.say(f"cf.br {label}({_typed(passed, all_kinds)})")
        self.say(f"{label}_end:")


def _length(kind):
    return 8 if kind == LONG else 4


def _typed(values, kinds):
    return f"{', '.join(values)} : {', '.join(kinds)}"


def _assigned(names, values):
    return ", ".join(f"{name} = {value}" for name, value in zip(names, values, strict=True))


def _declared(names, kinds):
    return ", ".join(f"{name}: {kind}" for name, kind in zip(names, kinds, strict=True))
