"""Buffers as rows. They are read from the trace on demand, since there may be a million."""

from collections.abc import Callable

import numpy as np

from irlens.core.records.diagram import Role
from irlens.core.records.trace import Buffer
from irlens.core.simulator.queries import Numbers
from irlens.views.device.holdings import Holding, holding_of
from irlens.views.device.moment import Bank, buffer_name, describe_buffer
from irlens.views.widgets.tables import Cell, Rows

_REMARKS = {Holding.DATA: "", Holding.RESERVED: "reserved only: ", Holding.CIRCULAR: ""}


def is_culprit(bank: Bank, buffer: Buffer) -> bool:
    return bank.run.fault is not None and buffer.index in bank.run.fault.buffers


COLUMNS: dict[str, Callable[[Bank, Buffer], str]] = {
    "Buffer": lambda bank, buffer: "✕ " * is_culprit(bank, buffer) + buffer_name(buffer),
    "Line": lambda _, buffer: str(buffer.origin.site.line) if buffer.origin.site else "",
    "Bytes": lambda _, buffer: f"{buffer.bytes_per_bank:,}",
    "Of peak": lambda bank, buffer: f"{buffer.bytes_per_bank / max(bank.peak.bytes, 1):.0%}",
    "Address": lambda _, buffer: f"{buffer.address:#x}",
    "Type": lambda bank, buffer: (
        _REMARKS[holding_of(buffer, bank.core)] + (buffer.origin.type or buffer.origin.op)
    ),
}
NUMERIC = ("Line", "Bytes", "Of peak", "Address")
_TITLES = list(COLUMNS)


def largest_first(bank: Bank, indices: Numbers) -> Numbers:
    return indices[(-bank.trace.buffer_rows["bytes_per_bank"][indices]).argsort(kind="stable")]


class BufferTable(Rows):
    """Its rows are the buffers' indices."""

    _bank: Bank | None = None

    def __init__(self) -> None:
        super().__init__()
        self.reset(_TITLES, list(map(_TITLES.index, NUMERIC)), ())

    def show(self, bank: Bank, indices: Numbers) -> None:
        if bank is not self._bank or not np.array_equal(indices, self.rows):
            self._bank = bank
            self.reset(self.titles, self.numeric, indices)

    def buffer(self, row: int) -> Buffer:
        assert self._bank
        return self._bank.trace.buffer(self.rows[row])

    def cell(self, row: int, column: int) -> Cell:
        assert self._bank
        buffer = self.buffer(row)
        role = Role.BAD if is_culprit(self._bank, buffer) else Role.PLAIN
        return Cell(COLUMNS[_TITLES[column]](self._bank, buffer), role, describe_buffer(buffer))
