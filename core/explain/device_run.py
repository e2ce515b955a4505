"""A run with all that the Device pane and the report show of it."""

from collections.abc import Sequence

from irlens.core.records.arrays import ArrayFile
from irlens.core.records.trace import Run


def run_on_device(
    text: str, function: str | None, device: str | None, inputs: Sequence[ArrayFile | None] = ()
) -> Run:
    # The window names this job, and loads no xDSL.
    from irlens.core.simulator.array_files import read_arrays
    from irlens.core.simulator.layer_spans import with_layer_spans
    from irlens.core.simulator.ops_table import with_l1_use
    from irlens.core.simulator.run import simulate
    from irlens.core.tenstorrent.view.advice import with_advice

    # The pane shows memory and work. In TTNN that never depends on values, which many ops cannot give.
    run = simulate(text, function, device, read_arrays(inputs), values='"ttnn.' not in text)
    return with_advice(with_layer_spans(with_l1_use(run), text), text, function)
