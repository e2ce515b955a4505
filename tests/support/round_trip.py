"""Round trips through the engine, judged by mlir-opt."""

from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.ir.opaque import is_opaque, op_name
from support.tools import conformance, mlir_opt


def generic_form(text):
    return mlir_opt(text, "--mlir-print-op-generic", "--mlir-print-local-scope")


def opaque_ops(program):
    return [f"{op_name(op)}: {op.reason}" for op in program.module.walk() if is_opaque(op)]


def assert_round_trip(text):
    """No op is opaque, mlir-opt sees the same program in our output, and printing is stable."""
    program = load(text)
    assert opaque_ops(program) == []
    program.module.verify()
    printed = print_program(program)
    with conformance():
        assert generic_form(printed) == generic_form(text)
    assert print_program(load(printed)) == printed
