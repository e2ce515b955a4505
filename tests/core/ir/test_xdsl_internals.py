"""What irlens needs of xDSL beyond its public names. These fail first when a new xDSL moves something."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from xdsl.builder import ImplicitBuilder
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.dialects.linalg.ops import MatmulOp
from xdsl.ir import Block, Operation, Region, Use
from xdsl.parser import Parser
from xdsl.printer import Printer

import irlens.core
import irlens.passes
from irlens.core.ir.context import adopt_all

_VALUE = Block(arg_types=[builtin.i32]).args[0]
PRIVATE = {
    "parser": (
        Parser(Context(), "x"),
        "_consume_token _current_token _get_block_from_name _parse_block _parse_block_body _parser_state "
        "_parse_extended_type_or_attribute _parse_memref_attrs _parse_op_result_list _resume_from "
        "_parse_op_result "
        "_parse_optional_builtin_parametrized_type _register_ssa_definition",
    ),
    "printer": (Printer(), "_indent _print_new_line _print_op_properties _write"),
    "value": (_VALUE, "_name _type"),
    "op": (arith.AddiOp(_VALUE, _VALUE), "_next_op _operands _operand_uses _prev_op _successors"),
    "block": (_VALUE.block, "_args _attach_op _first_op _last_op _next_block"),
    "region": (Region(), "_first_block _last_block"),
    "blocks": (Region().blocks, "_region"),
    "operands": (arith.AddiOp(_VALUE, _VALUE).operands, "_op"),
    "use": (Use(None, 0), "_index _next_use _operation _prev_use"),
    "dialect": (func.Func, "_interfaces"),
}


@pytest.mark.parametrize("owner", PRIVATE)
def test_the_private_names_are_there(owner):
    example, names = PRIVATE[owner]
    assert [name for name in names.split() if not hasattr(example, name)] == []


def test_no_other_private_name_of_the_ir_is_used():
    listed = {name for _, names in PRIVATE.values() for name in names.split()}
    ir = {name for each in (_VALUE, PRIVATE["op"][0], Block(), Operation) for name in dir(each)}
    sources = (
        file for top in (irlens.core, irlens.passes) for file in Path(top.__file__).parent.rglob("*.py")
    )
    used = {
        name for file in sources for name in re.findall(r"(?<!self)\.(_[a-z]\w*)", file.read_text("utf-8"))
    }
    assert (used & ir) - listed == set()


def test_the_shortcuts_do_what_xdsls_own_methods_do():
    script = """
from xdsl.dialects import test
from xdsl.ir import Block, Region
def op(*regions, operands=()):
    return test.TestOp(operands=operands, result_types=[test.TestType("t")] * 2, regions=regions)
first, exit = op(), Block([op(), op()])
branch = test.TestTermOp(operands=first.results, successors=[exit])
top = op(Region([Block([first, op(Region(Block([op(), op()]))), branch]), exit]), Region())
place = list(top.walk()).index
print([[place(x) for x in top.walk(reverse=a, region_first=b)] for a in (False, True) for b in (False, True)])
print([len(x.regions) for x in top.walk()], branch.operands[-1].index, branch.operands[:1].types)
branch.successors = []
print(exit.first_use, len(branch.successors), first == branch, {first: 1}[branch.prev_op.prev_op])
print([place(x) for x in exit.ops if not x.detach()], exit.first_op)
branch.operands[1] = first.results[0]
print([use.index for use in first.results[0].uses], first.results[1].first_use, branch.operand_types)
print(branch.parent_op() is top, top.parent_op(), first.results[0].owner is first, first.location)
for wrong in (first.results[0].erase, lambda: exit.add_op(first), lambda: exit.add_op(top)):
    try:
        wrong()
    except ValueError as error:
        print(str(error)[:40])
first.results[0].erase(safe_erase=False)
print(type(branch.operands[0]).__name__)
from xdsl.dialects import arith, builtin
from xdsl.traits import IsTerminator, Pure
print([x.has_trait(t) for x in (branch, arith.AddiOp) for t in (IsTerminator, Pure, Pure())])
print(arith.AddiOp.create().properties, len({builtin.TensorType(builtin.f32, [n]) for n in (1, 2, 1)}))
from xdsl.builder import ImplicitBuilder
with ImplicitBuilder(body := Block(arg_types=[builtin.i32])) as (x,):
    arith.MuliOp(arith.AddiOp(x, x), x)
print([each.name for each in body.ops])
"""
    own, ours = (
        subprocess.check_output([sys.executable, "-c", start + script], text=True)
        for start in ("", "import irlens.core.ir.context")
    )
    assert ours == own


def test_a_named_op_that_is_built_implicitly_keeps_its_body_to_itself():
    adopt_all()
    with ImplicitBuilder(block := Block(arg_types=[builtin.MemRefType(builtin.f32, [2, 2])] * 3)) as (
        a,
        b,
        c,
    ):
        matmul = MatmulOp([a, b], [c])
    assert list(block.ops) == [matmul]
    assert [op.name for op in matmul.body.ops] == ["arith.mulf", "arith.addf", "linalg.yield"]


def test_a_pass_finds_xdsls_classes_changed_whatever_was_read_before():
    script = """
from xdsl.dialects import memref, scf, vector
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.registry import create_pass
create_pass(parse_pipeline("cse")[0])
print(*{kind.verify_.__qualname__ for kind in (memref.SubviewOp, scf.ForOp, vector.LoadOp)})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "adopt.<locals>.verify\n"
