"""`import-to-linalg`."""

from dataclasses import dataclass

from irlens.core.ir import live
from irlens.core.ir.assembly.printer import print_program
from irlens.core.ir.opaque import op_name
from irlens.core.reading.frontends import frontend_in
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.weights import weights_of
from irlens.core.records.source import InputError
from irlens.passes.base import TextPass
from irlens.passes.importing.iree import lower_with_iree
from irlens.passes.importing.linalg_ext import expand_linalg_ext
from irlens.passes.importing.tosa import in_generic_form
from irlens.passes.importing.unwrap import name_entry_main, unwrap

_IREES_OWN = ("hal.", "util.", "flow.", "stream.", "iree_", "vm.")


@dataclass(frozen=True, kw_only=True)
class ImportToLinalg(TextPass):
    """Lowers an exported model (torch, ONNX, StableHLO, TOSA) to a `func.func @main` on tensors."""

    def rewrite(self, text: str) -> str:
        weights = weights_of(text)
        dialect = frontend_in(outline := outline_of(weights.abridged))
        given = weights.restored(in_generic_form(outline)) if dialect == "TOSA" else text
        program = live.take(lower_with_iree(given, dialect) if dialect else text)
        before = None if dialect else print_program(program)
        unwrap(program.module)
        expand_linalg_ext(program)
        name_entry_main(program.module)
        for op in program.module.walk():
            if op_name(op).startswith(_IREES_OWN):
                message = f"{op_name(op)} is IREE's own, and irlens knows no upstream ops for it"
                raise InputError.at(None if dialect else program.site(op), message)
        after = print_program(program)
        return text if after == before else after
