"""Replaces an op by ops that are written as MLIR text, which reads better than calls that build them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from xdsl.dialects.builtin import ContainerType
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from irlens.core.ir.assembly.loader import load
from irlens.core.ir.building.editing import redirect, remove, replace_op
from irlens.core.ir.building.motion import move_before
from irlens.core.ir.semantics.nesting import end_of
from irlens.core.ir.types import shape_of

Size = int | str  # a number, or the name of an index
Dims = Sequence[int]

_PAYLOAD = "payload"


@dataclass(frozen=True, slots=True)
class Value:
    name: str
    element: str
    sizes: tuple[Size, ...] | None = None  # None for a scalar

    @property
    def shape(self) -> tuple[Size, ...]:
        return self.sizes or ()

    @property
    def type(self) -> str:
        sizes = "".join(f"{size if isinstance(size, int) else '?'}x" for size in self.shape)
        return self.element if self.sizes is None else f"tensor<{sizes}{self.element}>"


Indexed = tuple[Value, Dims]  # an operand, with the loops that index it


class Template:
    def __init__(self, op: Operation) -> None:
        self.op = op
        self._lines: list[str] = []
        self._numbers = count()
        self.operands = [self._operand(f"%arg{n}", each) for n, each in enumerate(op.operands)]

    def name(self) -> str:
        return f"%{next(self._numbers)}"

    def write(self, *lines: str) -> None:
        self._lines += lines

    def add(self, text: str) -> str:
        self.write(f"{(name := self.name())} = {text}")
        return name

    def index(self, size: Size) -> str:
        return size if isinstance(size, str) else self.add(f"arith.constant {size} : index")

    def empty(self, sizes: Sequence[Size], element: str, fill: str = "") -> Value:
        type_, dynamic = Value("", element, tuple(sizes)).type, (x for x in sizes if isinstance(x, str))
        name = self.add(f"tensor.empty({', '.join(dynamic)}) : {type_}")
        if fill:
            number = self.add(f"arith.constant {fill} : {element}")
            name = self.add(f"linalg.fill ins({number} : {element}) outs({name} : {type_}) -> {type_}")
        return Value(name, element, tuple(sizes))

    def generic(self, inputs: Sequence[Indexed], outputs: Sequence[Indexed], *body: str) -> list[Value]:
        """In the body the operands are `%in0` and `%out0` on."""
        loops = sorted({dim for _, dims in (*inputs, *outputs) for dim in dims})

        def dims_of(dims: Dims) -> str:
            return ", ".join(f"d{loops.index(dim)}" for dim in dims)

        maps = ", ".join(f"affine_map<({dims_of(loops)}) -> ({dims_of(d)})>" for _, d in (*inputs, *outputs))
        kinds = ", ".join('"parallel"' if dim in outputs[0][1] else '"reduction"' for dim in loops)
        arguments = [f"%in{n}: {each.element}" for n, (each, _) in enumerate(inputs)]
        arguments += [f"%out{n}: {each.element}" for n, (each, _) in enumerate(outputs)]
        ins, outs = (typed([each for each, _ in group]) for group in (inputs, outputs))
        results = [Value(self.name(), each.element, each.sizes) for each, _ in outputs]
        self.write(
            f"{', '.join(each.name for each in results)} = linalg.generic",
            f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({ins}) outs({outs}) {{",
            f"^bb0({', '.join(arguments)}):",
            *body,
            f"}} -> ({', '.join(each.type for each in results)})",
        )
        return results

    def payload(self, *arguments: str) -> str:
        """The right side of a line that stands for the op's own region."""
        block = self.op.regions[0].block
        inputs, outputs = (", ".join(map(str, x)) for x in (block.arg_types, end_of(block).operand_types))
        return f"func.call @{_PAYLOAD}({', '.join(arguments)}) : ({inputs}) -> ({outputs})"

    def replace(self, *results: Value) -> None:
        op, parameters = self.op, ", ".join(f"{each.name}: {each.type}" for each in self.operands)
        head = f"func.func @f({parameters}) -> ({', '.join(each.type for each in results)}) {{"
        text = "\n".join([head, *self._lines, f"return {typed(results)}", "}"])
        function = load(text).module.body.ops.first
        assert function is not None
        *made, end = function.regions[0].block.ops
        for parameter, operand in zip(function.regions[0].block.args, op.operands, strict=True):
            redirect(parameter, operand)
        move_before(made, op)
        for inner in [inner for each in made for inner in each.walk()]:
            inner.location = op.location
            if inner.name == "func.call":
                self._inline_payload(inner)
        replace_op(op, end.operands)
        remove(end)

    def _inline_payload(self, call: Operation) -> None:
        block = self.op.regions[0].block
        values: dict[SSAValue, SSAValue] = dict(zip(block.args, call.operands, strict=True))
        *ops, end = block.ops
        Rewriter.insert_op([each.clone(values) for each in ops], InsertPoint.before(call))
        replace_op(call, [values.get(each, each) for each in end.operands])

    def _operand(self, name: str, value: SSAValue) -> Value:
        if not isinstance(value.type, ContainerType):
            return Value(name, str(value.type))
        sizes = [
            self.add(f"tensor.dim {name}, {self.index(axis)} : {value.type}") if size is None else size
            for axis, size in enumerate(shape_of(value))
        ]
        return Value(name, str(value.type.get_element_type()), tuple(sizes))


def typed(values: Sequence[Value]) -> str:
    return f"{', '.join(each.name for each in values)} : {', '.join(each.type for each in values)}"
