"""The costs of every step of an IREE log, against outlining each of its distinct dumps once."""

import re
from collections.abc import Iterator

from make_logs import kept_log
from measure import Ratio, best_time

from irlens.core.costs import prediction, simulation
from irlens.core.costs.series import timeline_costs
from irlens.core.costs.tally import tally_of_piece
from irlens.core.reading.logs.log import Log, log_from_text
from irlens.core.reading.scanner import outline_of, scan


def measure() -> Iterator[Ratio]:
    text = kept_log("two.log", 2).read_text()
    log = log_from_text(text)
    dumps = list(dict.fromkeys(re.split(r"// -----// IR Dump .*\n", text)[1:]))
    outlining = best_time(lambda: [len(scan(dump).ops) for dump in dumps], repeats=5)
    costing = best_time(lambda: _cost_afresh(log), repeats=5)
    yield Ratio("costs of each step of an 8 MB log / outlining each distinct dump", costing, outlining, 2)


def _cost_afresh(log: Log) -> None:
    runs = simulation.runs_without_values, simulation.l1_use, simulation.work_done
    for cached in (tally_of_piece, outline_of, *runs, prediction.bufferized):
        cached.cache_clear()
    list(timeline_costs(log))
