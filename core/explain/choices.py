"""The passes that an op's menu offers. A view adds to them with `choices.py: choices(request, op_index)`."""

from importlib import import_module
from importlib.util import find_spec

from irlens.core.explain.catalog import VIEWS
from irlens.core.records.explanation import Choice, ViewRequest


def choices(request: ViewRequest, op_index: int) -> list[Choice]:
    names = (f"irlens.core.{view.package}.choices" for view in VIEWS.values())
    return [
        each for name in names if find_spec(name) for each in import_module(name).choices(request, op_index)
    ]
