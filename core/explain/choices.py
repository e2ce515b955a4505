"""The passes that an op's menu offers. A view adds to them with `choices.py: choices(request, op_index)`."""

from irlens.core.explain.catalog import VIEWS
from irlens.core.records.explanation import Choice, ViewRequest


def choices(request: ViewRequest, op_index: int) -> list[Choice]:
    modules = filter(None, (view.extra("choices") for view in VIEWS.values()))
    return [each for module in modules for each in module.choices(request, op_index)]
