"""The jobs behind the table of dispatches."""

from irlens.app.jobs.opening import LogName
from irlens.core.records.dispatches import DispatchRow, Milestone
from irlens.core.records.explanation import ViewRequest


def dispatch_table(request: ViewRequest) -> tuple[list[DispatchRow], str]:
    """The rows, and a sentence on them or on why there are none."""
    from irlens.core.iree.dispatches.survey import survey_of
    from irlens.core.iree.view.dispatches import wording

    survey = survey_of(request.text, request.function)
    rows = wording.rows_of(survey, request.log_step)
    return rows, wording.summary(survey) if survey.dispatches else wording.NOTHING


def dispatch_milestones(log: LogName, name: str) -> list[Milestone]:
    from irlens.core.iree.dispatches.milestones import milestones_of

    return list(milestones_of(log.opened, name))


def milestone_op(name: str, title: str, text: str) -> int | None:
    from irlens.core.iree.dispatches.milestones import op_of_milestone

    return op_of_milestone(name, title, text)
