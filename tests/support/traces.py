"""Runs written event by event, for what the device pictures have to show."""

from dataclasses import replace

from irlens.core.records.device import Device, Memory
from irlens.core.records.source import Site
from irlens.core.records.trace import EventKind, Fault, Origin, Run
from irlens.core.simulator.recorder import Recorder

KIB = 1024
WIDE = Device("wide", 13, 10, Memory(1536 * KIB, 64 * KIB, 16), Memory(1 << 30, 0, 32), 8)


class Script:
    def __init__(self, device=WIDE):
        self.device, self.recorder, self.made, self.origins = device, Recorder(device, 10**8), [], {}

    def origin(self, op, line, name="", circular=False):
        origin = Origin(op, Site(line, line), name, "tensor<512x512xbf16>", "l1", circular)
        if origin not in self.origins:
            self.origins[origin] = self.recorder.origin(origin)
        return self.origins[origin]

    def allocate(self, name, line, address, size, cores, data_cores=None, circular=False):
        origin, taken = self.origin("test.alloc", line, name, circular), self.recorder.core_set(cores)
        held = taken if data_cores is None else self.recorder.core_set(data_cores)
        buffer = self.recorder.buffer(origin, taken, held, address, size, size * len(cores))
        self.made.append((taken, size))
        self.recorder.event(EventKind.ALLOCATE, origin, taken, buffer, size=size)
        return buffer

    def event(self, kind, line, buffer):
        cores, size = self.made[buffer]
        self.recorder.event(kind, self.origin(f"test.{kind.name.lower()}", line), cores, buffer, size=size)

    def finish(self, fault=None):
        trace = self.recorder.finish()
        faults = (replace(fault, event=max(0, trace.event_count - 1)),) if fault else ()
        return Run("main", (), (), trace, faults, stopped=bool(fault))


def fragmented_run():
    """Sharded tensors from the top, a circular buffer from below, and at last no gap large enough."""
    script, cores, size = Script(), WIDE.cores, 300 * KIB
    tensors = [
        script.allocate(f"%t{n}", 2 + n, WIDE.l1.size - size * (n + 1), size, cores, cores[: 26 * (n + 1)])
        for n in range(4)
    ]
    queue = script.allocate("in0", 6, WIDE.l1.reserved_base, 128 * KIB, cores[:52], circular=True)
    script.event(EventKind.COMPUTE, 6, tensors[3])
    for line, buffer in ((7, tensors[0]), (8, tensors[2])):
        script.event(EventKind.FREE, line, buffer)
    script.recorder.event(
        EventKind.FAULT, script.origin("test.alloc", 9), script.recorder.core_set(cores[:4])
    )
    message = "test.alloc on core (0, 0) needs 512,000 bytes of L1, but the largest gap has 307,200 bytes"
    in_the_way = (tensors[1], tensors[3], queue)
    return script.finish(
        Fault("out of L1", message, "test.alloc", Site(9, 9), cores[:4], in_the_way, (("needed", 512000),))
    )


def long_run(rounds):
    """Two cores that allocate, fill and free a small tile again and again."""
    script = Script()
    for turn in range(rounds):
        core = WIDE.cores[turn % 2 : turn % 2 + 1]
        tile = script.allocate("%tile", 2, WIDE.l1.reserved_base + turn % 5 * 64, 64 + turn % 3 * 64, core)
        script.event(EventKind.COPY, 3, tile)
        script.event(EventKind.FREE, 4, tile)
    return script.finish()
