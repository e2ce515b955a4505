"""Steps in between one of xDSL's rewrite patterns and each op that it is offered."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pkgutil import resolve_name
from typing import Any

from xdsl.ir import Operation
from xdsl.passes import ModulePass

from irlens.core.ir.program import Program
from irlens.core.ir.semantics.overlap import Overlap
from irlens.passes.base import Notes


@dataclass(frozen=True)
class Attempt:
    op: Any
    rewrite: Callable[[], None]  # as xDSL would
    overlap: Overlap


# It rewrites the op and repairs the outcome, or gives a clause that says why the op is left alone.
Mend = Callable[[Attempt], str | None]
# It gives only that clause. Where it has none, the op is rewritten as xDSL would.
Guard = Callable[[Any, Overlap], str | None]
_MENDS: dict[str, list[tuple[str, str, Mend]]] = {}


def mends(pass_name: str, pattern: str, op_name: str) -> Callable[[Mend], Mend]:
    """`pattern` is `module:Class`, or a class beside the pass. `op_name` may have a `*`."""

    def register(mend: Mend) -> Mend:
        _MENDS.setdefault(pass_name, []).append((pattern, op_name, mend))
        return mend

    return register


def guards(pass_name: str, pattern: str, op_name: str) -> Callable[[Guard], Guard]:
    """As `mends`, where there is nothing to repair."""

    def register(guard: Guard) -> Guard:
        @mends(pass_name, pattern, op_name)
        def mend(attempt: Attempt) -> str | None:
            if not (cause := guard(attempt.op, attempt.overlap)):
                attempt.rewrite()
            return cause

        return guard

    return register


@contextmanager
def mended(inner: ModulePass, program: Program, notes: Notes) -> Iterator[None]:
    """The patterns are swapped in place, so that the pass keeps its own options and order of work."""
    overlap, declined = Overlap(program.module), dict[Operation, str]()

    def intercept(original: Any, op_name: str, mend: Mend) -> Any:
        def match_and_rewrite(pattern: object, op: Operation, rewriter: object) -> None:
            attempt = Attempt(op, partial(original, pattern, op, rewriter), overlap)
            if fnmatchcase(op.name, op_name) and (cause := mend(attempt)):
                declined[op] = f"`{op.name}` is left alone: {cause}"

        return match_and_rewrite

    with ExitStack() as stack:
        for pattern, op_name, mend in _MENDS.get(inner.name, ()):
            kind = resolve_name(pattern if ":" in pattern else f"{type(inner).__module__}:{pattern}")
            stack.callback(setattr, kind, "match_and_rewrite", kind.match_and_rewrite)
            kind.match_and_rewrite = intercept(kind.match_and_rewrite, op_name, mend)
        yield
    for op, message in (*declined.items(), *overlap.assumptions()):
        notes.decline(op, message)
