"""The sentence that goes with each decision."""

from irlens.core.records.bufferization import Cause, Conflict, Use, Value
from irlens.core.records.source import on_line


def _op(use: Use) -> str:
    return f"`{use.op}`{on_line(use.site)}"


def _assumptions(*uses: Use) -> str:
    names = list(dict.fromkeys(f"`{use.op}`" for use in uses if use.assumed))
    if not names:
        return ""
    stay, are = ("stays", "is") if len(names) == 1 else ("stay", "are")
    return f" ({' and '.join(names)} {stay} on tensors and {are} assumed to read and write)"


def in_place(use: Use, reads: bool, writes: bool) -> str:
    name = f"`{use.value.name}`"
    if writes:
        verb = "updates" if reads else "overwrites"
        return f"{_op(use)} {verb} {name} in place: nothing needs its old contents later{_assumptions(use)}."
    return (
        f"{_op(use)} only reads {name}." if reads else f"{_op(use)} neither reads nor writes {name} itself."
    )


def refusal(
    cause: Cause, function: str, use: Use, write: Use, conflict: Conflict | None, culprit: Value | None
) -> str:
    name = f"`{use.value.name}`"
    if conflict:
        return _conflict(conflict)
    if culprit and cause == "parallel":
        at_once = f"from several parallel iterations at once{_assumptions(write)}"
        return f"{_op(write)} would write `{culprit.name}` {at_once}."
    if culprit:
        return f"{_op(write)} would write `{culprit.name}`, {_read_only(culprit)}{_assumptions(write)}."
    if cause == "loop-carried":
        return (
            f"{_op(use)} carries {name} round its loop, but that is not the buffer that the iteration "
            "received and may be shared with another tensor."
        )
    if cause == "returned":
        return (
            f"`@{function}` is recursive, so its callers expect results of their own, and {name}"
            f"{on_line(use.site)} is read-only or returned twice."
        )
    where = f"`@{function}`" if function else "The module"
    return f"{where} is not analysed, so {_op(use)} gets a new buffer for {name}{_assumptions(use)}."


def _conflict(conflict: Conflict) -> str:
    write, read = conflict.write, conflict.read
    if conflict.loop:
        reader = f"line {read.site.line}" if read.site else f"`{read.op}`"
        rest = f"{reader} reads again in the next iteration of the loop{on_line(conflict.loop)}"
    elif read.site == write.site:
        rest = f"it still needs as operand {read.operand}"
    else:
        rest = f"line {read.site.line} still reads" if read.site else f"`{read.op}` still reads"
    return (
        f"{_op(write)} would overwrite `{conflict.definition.name}`, which {rest}{_assumptions(write, read)}."
    )


def _read_only(value: Value) -> str:
    if value.is_argument:
        if value.op.endswith(".func"):
            return "an argument that is not writable"
        return f"a block argument of `{value.op}`, which is not writable"
    return {
        "arith.constant": "a constant, which is not writable",
        "ml_program.global_load": "a global, which only a store may change",
        "bufferization.to_tensor": "whose buffer is not marked writable",
        "iree_codegen.load_from_buffer": "whose binding is read-only",
        "iree_tensor_ext.dispatch.tensor.load": "whose binding is read-only",
        "func.call": "the result of a call, which may not be writable",
    }.get(value.op, f"the result of `{value.op}`, which is not known to be writable")
