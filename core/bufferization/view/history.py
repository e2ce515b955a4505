"""The part of a pipeline's past that a copy can be followed through. It loads without xDSL."""

from collections.abc import Sequence

from irlens.core.records.steps import PassSpec

BUFFERIZE = "one-shot-bufferize"


def since_bufferization(done: Sequence[tuple[str, PassSpec, bool]]) -> tuple[tuple[str, PassSpec], ...]:
    """`ViewRequest.history`, from each pass so far: its input text, itself, and whether it is built in."""
    starts = [at for at, (_, spec, is_built_in) in enumerate(done) if is_built_in and spec.name == BUFFERIZE]
    return tuple((text, spec) for text, spec, _ in done[starts[-1] :]) if starts else ()
