"""Takes off what IREE puts round a model: its ABI, its functions and its globals."""

from typing import Any

from xdsl.dialects import arith, func, tensor
from xdsl.dialects.builtin import DenseResourceAttr, FunctionType, ModuleOp, StringAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import Rewriter

from irlens.core.dialects.ml_program.ops import OPS
from irlens.core.ir.assembly.syntax import assemble
from irlens.core.ir.building.builder import Builder
from irlens.core.ir.building.editing import remove, replace_op
from irlens.core.ir.opaque import op_name
from irlens.core.ir.types import is_tensor
from irlens.core.ir.verbatim import TextAttr
from irlens.core.iree.abi import callee_of, dimension_asked, imported, is_buffer_view
from irlens.core.simulator.weights import parameter_name

_ONLY_IREES = ("iree.", "inlining_policy", "torch.", "mhlo.", "jax.", "tf.", "stream.")
# Each gives back its first tensors or numbers, with a hint for IREE's own compiler.
_HINTS = (
    "hal.tensor.barrier",
    "flow.tensor.tie_shape",
    "flow.tensor.clone",
    "flow.tensor.transfer",
    "flow.tensor.barrier",
    "util.assume.int",
    "util.optimization_barrier",
)


def unwrap(module: ModuleOp) -> None:
    for op in _named(module, *_HINTS):
        replace_op(op, op.operands[: len(op.results)])
    for function in _named(module, "util.func"):
        _drop_synchronous_wrapper(function)
    for function in _named(module, "util.func"):
        _take_tensors(function)
    _replace_globals(module)
    for op in _named(module, "util.func", "util.call", "util.return"):
        _to_func(op)


def name_entry_main(module: ModuleOp) -> None:
    functions = [op for op in module.ops if isinstance(op, func.FuncOp)]
    public = [op for op in functions if op.body.blocks and op.sym_visibility in (None, StringAttr("public"))]
    if public and all(op.get_attr_or_prop("sym_name") != StringAttr("main") for op in module.ops):
        for call in _named(module, "func.call"):
            if callee_of(call) is public[0]:
                call.properties["callee"] = SymbolRefAttr("main")
        public[0].properties["sym_name"] = StringAttr("main")


def _named(root: Operation, *names: str) -> list[Any]:
    return [op for op in root.walk() if op_name(op) in names]


def _drop_synchronous_wrapper(function: Any) -> None:
    """`@f` only makes fences and waits for `@f$async`, which takes its name."""
    for call in _named(function, "util.call"):
        callee = callee_of(call)
        if callee and call.callee.string_value() == f"{function.sym_name.data}$async":
            callee.properties["sym_name"] = function.sym_name
            remove(function)
            return


def _take_tensors(function: Any) -> None:
    """An argument that the model updates in place becomes one more result."""
    body = function.body.first_block
    if body is None or not _named(function, "hal.tensor.import", "hal.tensor.export"):
        return
    updated = []
    for alias in _named(function, "hal.tensor.alias"):
        new = next(each for each in alias.operands if is_tensor(each.type))
        replace_op(alias, [new])
        updated.append(new)
    for view in [each for each in body.args if is_buffer_view(each)]:
        if made := imported(view):
            _import(view, made.type)
    for export in _named(function, "hal.tensor.export"):
        replace_op(export, [export.operands[0]])
    for argument in reversed(body.args):
        if str(argument.type).startswith("!hal.") and not argument.first_use:
            body.erase_arg(argument)
    ends = _named(function, "util.return")
    for end in ends if len(ends) == 1 else ():
        end.operands = [*end.operands, *(each for each in updated if each not in end.operands)]
    function.properties["function_type"] = FunctionType.from_lists(body.arg_types, ends[0].operand_types)


def _import(view: SSAValue, type_: Attribute) -> None:
    argument: Any = Rewriter.replace_value_with_new_type(view, type_)
    users: list[Any] = [use.operation for use in argument.uses]
    for user in users:
        if op_name(user) == "hal.tensor.import":
            argument.location = user.location  # it has the name that the exporter gave
            replace_op(user, [argument])
        elif op_name(user) == "hal.buffer_view.dim":
            builder = Builder.before(user)
            axis = builder.value(dimension_asked(user))
            replace_op(user, [builder.add(tensor.DimOp(argument, axis)).result])


def _replace_globals(module: ModuleOp) -> None:
    """One that nothing stores into is a constant. The others are the model's state."""
    uses: dict[str, list[Any]] = {}
    for op in _named(module, "util.global.load", "util.global.store"):
        uses.setdefault(op.properties["global"].string_value(), []).append(op)
    for declared in _named(module, "util.global"):
        name, value = declared.sym_name.data, declared.initial_value
        if value is not None and (parameter := parameter_name(value)):
            value = DenseResourceAttr.from_params(parameter, declared.type)
        if isinstance(value, TextAttr) or isinstance(declared.type, TextAttr):
            continue
        users = uses.get(name, [])
        if value is not None and all(op.results for op in users):
            for load in users:
                _replace(load, arith.ConstantOp(value, declared.type))
            remove(declared)
        else:
            _keep_as_state(declared, value, users)


def _keep_as_state(declared: Any, value: Attribute | None, users: list[Any]) -> None:
    kinds = {kind.name: kind for kind in OPS}
    kept = [key for key in ("sym_name", "type", "is_mutable") if key in declared.properties]
    entries = {key: declared.properties[key] for key in kept}
    entries |= {"sym_visibility": StringAttr("private")} | ({} if value is None else {"value": value})
    for op in users:
        kind = kinds["ml_program.global_load" if op.results else "ml_program.global_store"]
        operands = [[each] for each in op.operands]
        _replace(op, assemble(kind, operands, op.result_types, {"global": op.properties["global"]}))
    _replace(declared, assemble(kinds["ml_program.global"], [], [], entries))


def _to_func(op: Any) -> None:
    if op.name == "util.return":
        if op.parent_op().name != "util.initializer":
            _replace(op, func.ReturnOp(*op.operands))
    elif op.name == "util.call":
        _replace(op, func.CallOp(op.callee, op.operands, op.result_types))
    else:
        is_public = op.sym_visibility in (None, StringAttr("public"))
        body = op.detach_region(op.body)
        made = func.FuncOp(op.sym_name.data, op.function_type, body, None if is_public else "private")
        made.attributes |= {key: x for key, x in op.attributes.items() if not key.startswith(_ONLY_IREES)}
        _replace(op, made)


def _replace(old: Operation, new: Operation) -> None:
    replace_op(old, Builder.before(old).add(new).results)
