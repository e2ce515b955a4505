"""A way to look at the values of chosen ops while a program runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue


@dataclass(frozen=True, slots=True)
class Watch:
    """`before` is given the op's operands, and `after` what `values` then hold. Either may raise `Stop`.

    In a linalg body they may be given the values of many iterations at once.
    """

    before: Callable[[Sequence[Any]], None] | None
    after: Callable[[Sequence[Any]], None] | None
    values: Sequence[SSAValue]

    def around(self, kernel: Callable[..., Any]) -> Callable[..., Any]:
        def run(*operands: Any) -> Any:
            if self.before:
                self.before(operands)
            computed = kernel(*operands)
            if self.after:
                self.after(computed if len(self.values) > 1 else [computed])
            return computed

        return run


Observer = Callable[[Operation], Watch | None]
