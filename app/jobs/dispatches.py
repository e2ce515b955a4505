"""The job behind the table of dispatches."""

from irlens.core.records.dispatches import DispatchRow


def dispatch_table(text: str, function: str | None) -> tuple[list[DispatchRow], str]:
    """The rows, and a sentence on them or on why there are none."""
    from irlens.core.iree.dispatches.survey import survey_of
    from irlens.core.iree.view.dispatches import wording

    survey = survey_of(text, function)
    return wording.rows_of(survey), wording.summary(survey) if survey.dispatches else wording.NOTHING
