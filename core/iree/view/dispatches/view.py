"""The Dispatches view."""

from irlens.core.iree.dispatches.kernels import Dispatch
from irlens.core.iree.dispatches.reasons import Boundary
from irlens.core.iree.dispatches.survey import survey_of
from irlens.core.iree.view.dispatches import wording
from irlens.core.iree.view.dispatches.picture import Picture
from irlens.core.reading.kernel_findings import usage_data
from irlens.core.records.diagram import Diagram, Role
from irlens.core.records.dispatches import DispatchRow, columns_for
from irlens.core.records.explanation import Explanation, ViewRequest
from irlens.core.support.collector import collector_paused
from irlens.core.support.tables import table


@collector_paused()
def explain(request: ViewRequest) -> Explanation:
    survey = survey_of(request.text, request.function)
    if not survey.dispatches:
        return Explanation({"dispatches": [], "edges": []}, (wording.NOTHING,))
    rows = wording.rows_of(survey, request.log_step)
    data = {
        "dispatches": [_data(*pair) for pair in zip(survey.dispatches, rows, strict=True)],
        "edges": list(map(_edge_data, survey.boundaries)),
    }
    columns = columns_for(rows)
    cells = [[each.title for each in columns], *([each.text(row) for each in columns] for row in rows)]
    lines = table(cells, [number for number, each in enumerate(columns) if each.format])
    boundaries = sorted(survey.boundaries, key=lambda each: each.crossing.consumer.is_at_start_up)
    findings = [*wording.memory_findings(survey), *(wording.boundary_finding(survey, e) for e in boundaries)]
    findings.sort(key=lambda finding: finding.role is not Role.BAD)
    return Explanation(data, (*lines, wording.summary(survey)), tuple(findings))


def draw(request: ViewRequest) -> Diagram:
    survey = survey_of(request.text, request.function)
    if not survey.dispatches:
        return Diagram("Dispatches", empty=wording.NOTHING)
    return Picture(survey, request.in_sight).draw()


def _data(dispatch: Dispatch, row: DispatchRow) -> dict[str, object]:
    memory = dispatch.memory
    return {
        "name": row.name,
        "line": row.site.line,
        "ops": dispatch.op_names,
        "tile_sizes": dispatch.tiling[1] or None,
        "stack_bytes": row.stack_bytes,
        "shared_bytes": row.shared_bytes,
        "exported": row.is_exported,
        "executable": dispatch.executable or None,
        "variant": dispatch.variant or None,
        "launches": [site.line for site in row.launches],
        "layer": row.layer or None,
        "inputs": wording.shapes(dispatch, written=False),
        "outputs": wording.shapes(dispatch, written=True),
        "bytes_in": row.bytes_in,
        "bytes_out": row.bytes_out,
        "iterations": row.iterations,
        "stack": memory and usage_data(memory.stack),
        "shared": memory and usage_data(memory.shared),
    }


def _edge_data(boundary: Boundary) -> dict[str, object]:
    crossing = boundary.crossing
    return {
        "producer": crossing.producer.dispatch.name,
        "consumer": crossing.consumer.dispatch.name,
        "producer_line": crossing.producer.op.line,
        "consumer_line": crossing.consumer.op.line,
        "bytes": crossing.bytes,
        "verdict": boundary.verdict,
        "cause": boundary.cause,
        "reason": boundary.reason,
    }
