"""The `l1_small` pool, in which convolutions and pools keep index tables.

Its size is chosen when the device is opened, and the IR does not say it. So a run works out the least
that would do, and whether L1 can spare that.
"""

from irlens.core.records.source import Diagnostic, Site
from irlens.core.records.trace import Origin
from irlens.core.simulator.machine import Machine
from irlens.core.simulator.stop import Stop
from irlens.core.tenstorrent.runtime.work import Work


class SmallPool:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._tables: dict[Work, int] = {}  # equal ops share a cached program, and its tables
        self._first: Site | None = None
        self._headroom = machine.device.l1.capacity
        self._tightest = Origin("", None)

    def keep(self, work: Work, site: Site | None, size: int) -> None:
        self._tables[work], self._first = size, self._first or site

    def note_headroom(self, op: Origin, headroom: int) -> None:
        if 0 <= headroom < self._headroom:
            self._headroom, self._tightest = headroom, op

    def report(self) -> None:
        if not (size := sum(self._tables.values())):
            return
        message = (
            f"l1_small has to hold about {size:,} bytes of index tables for convolutions and pools; "
            "that pool is taken off the top of each core's L1"
        )
        self._machine.findings[Diagnostic.at(self._first, message, "note")] = None
        if size > self._headroom:
            cause = (
                f"runs out of L1 once l1_small is set aside: it has {self._headroom:,} bytes to spare, "
                f"and the pool takes about {size:,}"
            )
            stop = Stop("out of L1", cause, cores=(), l1_small=size, headroom=self._headroom)
            self._machine.record_fault(self._tightest.op, self._tightest.site, stop)
