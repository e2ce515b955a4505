"""IREE's dispatches, read from the outline at any stage. Start at `survey.survey_of`."""
