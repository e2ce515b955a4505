"""Phrases that the terminal, the picture and the inspector share."""

from collections.abc import Iterable, Iterator

from irlens.core.bufferization.placement import Shared
from irlens.core.bufferization.view.cases import Case
from irlens.core.bufferization.view.cost import format_size, format_sum, size_of
from irlens.core.bufferization.view.memory import Storage, Touch
from irlens.core.bufferization.view.survey import Survey
from irlens.core.bufferization.view.tensors import Operand
from irlens.core.ir.bufferizable.model import UNKNOWN, model_of
from irlens.core.ir.opaque import op_name
from irlens.core.reading.memory_spaces import WORKGROUP
from irlens.core.records.bufferization import Argument, Function
from irlens.core.records.steps import BUFFERIZE
from irlens.core.support.phrasing import counted

_ASSUMPTIONS = {
    "declaration": "has no body, so a call is taken to read and write each tensor, unless declared otherwise",
    "recursive": "is recursive or reaches recursion, so a call is taken to read and write each tensor",
    "filtered": "is not analysed: it copies at each write, and a call is taken to read and write each tensor",
    "boundary": "keeps tensors in its signature, so its arguments are not writable",
}
_MOST_LINES = 4


def summary(survey: Survey, cases: list[Case]) -> str:
    def tally(outcome: str, noun: str, plural: str = "") -> str:
        totals = [case.cost.total for case in cases if case.outcome == outcome]
        return f"{counted(len(totals), noun, plural)} ({format_sum(totals)})" if totals else ""

    made = [each.cost.total for each in survey.memory.storages if each.is_allocated]
    operands, assumed = survey.tensors.operands, sum(case.outcome == "out of place" for case in cases)
    in_place = sum(each.decision.in_place for each in operands)
    parts = (
        tally("copy", "copy", "copies") or "No copies",
        tally("new buffer", "new buffer without a copy", "new buffers without a copy"),
        made and f"{counted(len(made), 'allocation')} ({format_sum(made)})",
        operands and f"{in_place:,} of {counted(len(operands), 'tensor operand')} in place",
        assumed and f"{assumed:,} out of place in ops that stay on tensors",
    )
    return "; ".join(str(part) for part in parts if part) + "."


def basis(survey: Survey) -> str:
    """What the decisions rest on."""
    if not survey.tensors.operands:
        return ""
    if survey.spec is None:
        options = "across function boundaries, with allocations allowed out of loops"
    elif survey.spec not in survey.request.next_passes:
        is_next = not survey.options.init_tensor_elimination
        first = "no other pass" if is_next else "only the elimination of empty tensors"
        options = f"as {survey.spec.name} would, if {first} came first"
        if survey.spec.name == BUFFERIZE and not survey.spec.options:
            options += ", and with its default options, since the log does not give them"
    else:
        options = f"with the options of the next {survey.spec.name}"
        if survey.request.next_passes[0] is not survey.spec:
            options += "; the passes before it may change this"
    unknown = {each.op for each in survey.tensors.operands if model_of(each.op, survey.options) is UNKNOWN}
    assumed = f" {counted(len(unknown), 'unknown op is', 'unknown ops are')} assumed to read and write."
    on_host = any(op_name(each.op).startswith("flow.") for each in survey.tensors.operands)
    stream = " Stream places the tensors between dispatches; its copies are not predicted." * on_host
    return f"Analysed {options}.{assumed if unknown else ''}{stream}"


def access(operand: Operand) -> str:
    decision = operand.decision
    if decision.use.assumed:
        return "may be read and written"
    if decision.writes:
        return "updated" if decision.reads else "overwritten"
    return "read" if decision.reads else "passed on" if operand.aliases else "not read"


def argument_effects(argument: Argument) -> str:
    words = ["read"] * argument.read + ["written"] * argument.written
    if results := argument.returned_as:
        verb = "returned" if results == argument.equivalent_to else "may be returned"
        words.append(f"{verb} as result {', '.join(map(str, results))}")
    return ", ".join(words) or "not read"


def buffer_facts(shared: Shared) -> str:
    return format_size(size_of(shared.values[0])) + ("" if shared.writable else ", not writable")


def buffer_effects(storage: Storage) -> str:
    sure = [touch for touch in storage.touches if not touch.assumed]
    words = ["read"] * any(each.reads for each in sure) + ["written"] * any(each.writes for each in sure)
    if len(words) < 2 and len(sure) < len(storage.touches):
        words.append("passed to an op that may read and write it")
    words += ["returned"] * bool(storage.returns) + ["freed"] * bool(storage.frees)
    return ", ".join(words) or "unused"


def assumption(function: Function) -> str:
    return _ASSUMPTIONS.get(
        function.assumed if function.analysed or function.assumed == "declaration" else "filtered", ""
    )


def on_lines(lines: Iterable[int]) -> str:
    distinct = list(dict.fromkeys(lines))
    shown = ", ".join(map(str, distinct[:_MOST_LINES])) + (", …" if len(distinct) > _MOST_LINES else "")
    return f"{'line' if len(distinct) == 1 else 'lines'} {shown}"


def storage_size(storage: Storage) -> str:
    """With how often it is allocated, and where."""
    if storage.space == storage.kind:
        return format_size(storage.cost.size)
    if storage.space == WORKGROUP:  # it is set aside once, however often its op runs
        return f"{format_size(storage.cost.size)} of workgroup memory"
    size = str(storage.cost) if storage.is_allocated else format_size(storage.cost.size)
    return f"{size}, in {storage.space} memory" if storage.space else size


def lifetime(storage: Storage) -> str:
    used = f"last used on line {storage.last_use}" if storage.touches else "never read or written"
    if not storage.is_allocated:
        return buffer_effects(storage)
    if storage.returns:
        return f"returned on {on_lines(each.line for each in storage.returns)}"
    if storage.frees:
        return f"{used}, freed on {on_lines(each.line for each in storage.frees)}"
    if storage.space == WORKGROUP:
        return f"{used}, held until the kernel ends"
    if storage.kind == "heap" and (seen := [each.site.line for each in storage.touches if each.assumed]):
        return f"{used}, not known whether freed: that is up to the op on {on_lines(seen)}"
    return f"{used}, {'on the stack' if storage.kind == 'stack' else 'not freed'}"


def touch_verb(touch: Touch) -> str:
    if touch.assumed:
        return "may be read and written"
    return "read" if not touch.writes else "updated" if touch.reads else "written"


def touch_phrases(touches: Iterable[Touch]) -> Iterator[str]:
    """Those of one kind together: `read by 16 × vector.load from line 40`."""
    lines: dict[tuple[str, str], list[int]] = {}
    for touch in touches:
        lines.setdefault((touch_verb(touch), op_name(touch.op)), []).append(touch.site.line)
    for (verb, name), own in lines.items():
        who = f"{name}, line" if len(own) == 1 else f"{len(own)} × {name} from line"
        yield f"{verb} by {who} {own[0]}"
