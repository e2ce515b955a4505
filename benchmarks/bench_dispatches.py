"""The Dispatches view has to stay near the cost of reading its text."""

from collections.abc import Iterator
from itertools import count

from measure import Ratio, best_time

from irlens.core.iree.view.dispatches.view import explain
from irlens.core.reading.scanner import outline_of
from irlens.core.reading.values import values_of
from irlens.core.records.explanation import ViewRequest

_TYPE = "tensor<64x64xf32>"
_REGION = f"""
  %v{{next}} = flow.dispatch.region -> ({_TYPE}) {{{{
    %m = linalg.matmul ins(%v{{n}}, %w : {_TYPE}, {_TYPE}) outs(%w : {_TYPE}) -> {_TYPE}
    %x = linalg.exp ins(%m : {_TYPE}) outs(%m : {_TYPE}) -> {_TYPE}
    flow.return %x : {_TYPE}
  }}}}"""
_runs = count()


def _model(regions: int) -> str:
    """A new text each time, which no cache knows."""
    body = "".join(_REGION.format(n=n, next=n + 1) for n in range(regions))
    header = f"util.func @main{next(_runs)}(%v0: {_TYPE}, %w: {_TYPE}) -> {_TYPE}"
    return f"{header} {{{body}\n  util.return %v{regions} : {_TYPE}\n}}"


def measure() -> Iterator[Ratio]:
    few = best_time(lambda: explain(ViewRequest(_model(100))))
    many = best_time(lambda: explain(ViewRequest(_model(1000))))
    reading = best_time(lambda: values_of(outline_of(_model(1000))))
    yield Ratio("explaining 1,000 dispatches / reading their ops and values", many, reading, at_most=10)
    yield Ratio("explaining 1,000 dispatches / 100", many, few, at_most=15)
