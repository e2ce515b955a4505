"""What a program prints, with `vector.print` or through mlir-runner's library."""

import re
from typing import Any

import numpy as np
from xdsl.ir import Operation

from irlens.core.records.trace import Output
from irlens.core.simulator.code import Code
from irlens.core.simulator.elements import element_of
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.memrefs import contents
from irlens.core.simulator.stop import Stop

_LIBRARY = re.compile(
    r"(?:_mlir_ciface_)?print(?:Memref(?!Shape)\w+|[IUF]\d+|BF16|(Newline|Comma|Open|Close))"
)
_MOST_NOTED = 100
_MOST_PRINTED = 1_000_000


def printed(machine: Machine) -> list[Output]:
    """The values so far, in order. Punctuation and fixed text are left out."""
    return []


def is_library_print(name: str, call: Operation) -> bool:
    found = _LIBRARY.fullmatch(name)
    return found is not None and not call.results and len(call.operands) == (not found[1])


def emit_print(code: Code, op: Operation, *, unsigned: bool = False) -> None:
    machine, outputs = code.machine, code.machine.state(printed)
    if not op.operands or not machine.values:
        return
    element = element_of(op.operands[0].type)

    def record(value: Any) -> None:
        if len(outputs) == _MOST_PRINTED:
            raise Stop("limit", f"prints past the limit of {_MOST_PRINTED:,} values", limit=_MOST_PRINTED)
        machine.check_size(np.shape(contents(value)), element)
        array = element.array(contents(value)).copy()
        array = element.unsigned(array) if unsigned else array
        outputs.append(Output(f"printed{len(outputs)}", array.shape, element.name, array))
        if len(outputs) <= _MOST_NOTED:
            machine.report(op, f"prints {' '.join(str(array[()]).split())}")
        elif len(outputs) == _MOST_NOTED + 1:
            machine.report(op, f"prints more than {_MOST_NOTED} values; --output saves them all")
        if element.count_unwritten(array):
            machine.report(op, "prints memory that was never written", "warning")

    code.call(op, record, code.names(op.operands))
