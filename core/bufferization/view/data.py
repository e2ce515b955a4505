"""What `explain buffers --json` prints."""

from dataclasses import asdict
from typing import Any

from irlens.core.bufferization.view.cost import size_of
from irlens.core.bufferization.view.kernels import kernel_data
from irlens.core.bufferization.view.memory import Copy, Storage
from irlens.core.bufferization.view.survey import Survey
from irlens.core.bufferization.view.tensors import Operand
from irlens.core.records.bufferization import Conflict
from irlens.core.records.source import line_of

Data = dict[str, Any]


def data_of(survey: Survey) -> Data:
    tensors, memory = survey.tensors, survey.memory
    refused = [(each.decision.conflict, each.cost) for each in tensors.operands if each.cost]
    return {
        "operands": list(map(_operand, tensors.operands)),
        "conflicts": [
            _conflict(conflict) | cost.data
            for conflict, cost in sorted(refused, key=lambda pair: -pair[1].weight)
            if conflict
        ],
        "buffers": [
            {
                "function": each.function,
                "values": list(map(survey.name, each.values)),
                "bytes": size_of(each.values[0]).exact,
                "writable": each.writable,
            }
            for each in tensors.buffers
        ],
        "functions": [
            {
                "name": each.name,
                "line": site.line,
                "analysed": each.analysed,
                "assumed": each.assumed or None,
                "arguments": list(map(asdict, each.arguments)),
                "calls": [{"line": line_of(call.site), "callee": call.callee} for call in each.calls],
            }
            for site, each in tensors.shown_functions.items()
        ],
        "memrefs": [_storage(survey, each) for each in memory.storages],
        "kernels": kernel_data(survey),
        "copies": [_copy(survey, each) for each in sorted(memory.copies, key=lambda each: -each.cost.weight)],
    }


def _operand(operand: Operand) -> Data:
    decision = operand.decision
    return {
        "line": operand.site.line,
        "operand": decision.use.operand,
        "in_place": decision.in_place,
        "reason": decision.reason,
        "op": decision.use.op,
        "value": decision.use.value.name,
        "cause": decision.cause,
        "new_buffer": decision.new_buffer,
        "assumed": decision.use.assumed,
        **(operand.cost.data if operand.cost else {}),
    }


def _conflict(conflict: Conflict) -> Data:
    return {
        "definition": line_of(conflict.definition.site),
        "write": line_of(conflict.write.site),
        "read": line_of(conflict.read.site),
        "value": conflict.definition.name,
        "loop": line_of(conflict.loop),
    }


def _storage(survey: Survey, storage: Storage) -> Data:
    return {
        "line": storage.site.line,
        "value": survey.name(storage.value),
        "kind": storage.kind,
        "memory_space": storage.space,
        **storage.cost.data,
        "views": list(map(survey.name, storage.views)),
        "last_use": storage.last_use,
        "freed": [site.line for site in storage.frees],
        "returned": bool(storage.returns),
    }


def _copy(survey: Survey, copy: Copy) -> Data:
    origin = survey.origins.get(copy.site.op)
    cause = origin and origin.cause
    conflict = cause and cause.decision and cause.decision.conflict
    return {
        "line": copy.site.line,
        "source": survey.name(copy.source),
        "target": survey.name(copy.target),
        **copy.cost.data,
        "made_by": (origin and origin.made_by) or None,
        "guessed": bool(origin and origin.guessed),
        "inferred": bool(origin and origin.inferred and cause),
        "remedy": (origin and origin.remedy) or None,
        "reason": cause and cause.reason,
        "conflict": conflict and _conflict(conflict),
    }
