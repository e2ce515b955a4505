"""Describes one op. A view adds to it with `sections(request, op_index)` in its package's `sections.py`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from irlens.core.diagrams.op_wording import body_summary, result_names
from irlens.core.explain.catalog import VIEWS
from irlens.core.explain.dataflow.folding import has_scalar_body
from irlens.core.explain.inspection.attributes import attribute_rows
from irlens.core.explain.inspection.origin import layer_path, location_rows
from irlens.core.explain.inspection.value_rows import defined_row, operand_rows
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.symbols import function_name_around, symbol_of
from irlens.core.reading.values import values_of
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.inspection import Inspection, Row, Section
from irlens.core.records.source import InputError

_MAX_ROWS = 40


def inspect(request: ViewRequest, op_index: int) -> Inspection:
    outline = outline_of(request.text)
    if not 0 <= op_index < len(outline.ops):
        raise InputError("that op is not in this step")
    op, values, added = outline.ops[op_index], values_of(outline), list(_from_views(request, op_index))
    sections = [
        *(section for section in added if section.leads),
        *(section for section in added if section.figure),
        _section("Operands", operand_rows(outline, op)),
        _section("Results", (defined_row(outline, each) for each in values.results[op_index])),
        _section("Arguments", (defined_row(outline, each) for each in values.all_arguments(op))),
        Section("Body", (Row("", body_summary(outline, op)),) if has_scalar_body(op) else ()),
        *(section for section in added if not section.figure and not section.leads),
        _section("Attributes", attribute_rows(outline, op)),
        _section("Location", location_rows(outline, op)),
    ]
    symbol = symbol_of(outline, op)
    return Inspection(
        outline.site(op),
        f"{op.name} @{symbol}" if symbol else op.name,
        _whereabouts(outline, op),
        tuple(section for section in sections if section.rows or section.figure),
    )


def _section(title: str, rows: Iterator[Row]) -> Section:
    kept = list(islice(rows, _MAX_ROWS + 1))
    if len(kept) > _MAX_ROWS:
        kept[-1] = Row("", notes=(f"Only the first {_MAX_ROWS} are shown.",))
    return Section(title, tuple(kept))


def _whereabouts(outline: Outline, op: Op) -> str:
    last = outline.last_line(op)
    lines = f"line {op.line}" if last == op.line else f"lines {op.line}–{last}"
    function = function_name_around(outline, op)
    places = (function and f"in @{function}", layer_path(outline, op))
    return " · ".join(filter(None, (result_names(outline, op), lines, *places)))


def _from_views(request: ViewRequest, op_index: int) -> Iterator[Section]:
    for view in VIEWS.values():
        if module := view.extra("sections"):
            with suppress(InputError):  # the view's own pane says why it cannot use this text
                yield from module.sections(request, op_index)
