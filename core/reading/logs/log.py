"""A dump log as a timeline: indexed once by offset, and read again only where a step is asked for."""

import io
import os
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

from cachetools import LRUCache

from irlens.core.reading.files import (
    MAX_TEXT_BYTES,
    STRAY_BYTES,
    check_size,
    decode,
    read_text,
    tidy,
    unreadable,
)
from irlens.core.reading.logs.dump import Dump, as_printed, messages_in, read_dump, without_middle
from irlens.core.reading.logs.failure import late_errors
from irlens.core.reading.logs.headers import Header, find_headers
from irlens.core.reading.logs.packed import PackedLog
from irlens.core.reading.logs.placement import Placed, Placer
from irlens.core.reading.logs.source import Source, open_source
from irlens.core.reading.logs.timing import apply_report, cut_report
from irlens.core.reading.logs.tree import EMPTY_MODULE, NO_DUMP, Node, Slot, Tree
from irlens.core.reading.statements import Aliases
from irlens.core.reading.tokens import FUNCTION_ENDINGS
from irlens.core.records.source import Diagnostic, InputError
from irlens.core.records.steps import Step
from irlens.core.records.timing import Timing
from irlens.core.support.collector import collector_paused

_CACHED_BYTES = 6 << 20
_NO_DUMPS = "it holds no IR dump; make one with --mlir-print-ir-after-all"
_CUT = "the log ends in the middle of the next dump"
_BROKEN = "this dump is cut off or mixed with another thread's, so the step shows the program as it was"


class Log:
    """Step N is the log's Nth dump, put back into its module. It may be used from several threads."""

    def __init__(self, source: Source) -> None:
        self._lock = threading.RLock()
        self._start(source)

    def _start(self, source: Source) -> None:
        self._source = source
        self.edition = time.time_ns()  # a log that was rewritten gets another
        self._steps: list[Step] = []
        self._spans: list[tuple[int, int]] = []
        self._slots: list[Slot] = []  # by step, what its dump replaced
        self._names: dict[str, str] = {}  # of the passes, by class
        self.timing: Timing | None = None
        self._dumps = LRUCache[int, Dump](_CACHED_BYTES, _cache_share)
        self._tree = Tree(self._dump)
        self._placer = Placer(self._tree)
        self._alone: list[Step] = []  # the steps that what follows the last dump went to, without it
        self._first_bytes: bytes | None = source.read(0, 4096)
        self._identity = _identity(source.name)
        self._read_on()

    def __getstate__(self) -> dict[str, Any]:
        """Its index, for another process, which opens the file by its name."""
        dumps = LRUCache[int, Dump](_CACHED_BYTES, _cache_share)
        return vars(self) | {"_lock": None, "_source": self._source.name, "_dumps": dumps}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock(), _source=open_source(state["_source"]))
        self._first_bytes = None  # its digests are another process's, so it starts over if the file grows

    def is_file(self, path: str) -> bool:
        """Whether it is all that the file holds now."""
        return self._source.name == path and os.path.isfile(path) and _identity(path) == self._identity

    @property
    def steps(self) -> Sequence[Step]:
        return self._steps

    def text(self, index: int) -> str:
        """The whole program at that step."""
        with self._lock:
            return as_printed(self._tree.program(self._steps[index].index))

    def patch(self, index: int) -> tuple[str, str] | None:
        """As in `Patched`. Each text stands on its own."""

        def alone(node: Node, step: int) -> str:
            text = self._tree.render(node, step)
            return as_printed(self._dump(node.dump).prologue + text)

        with self._lock:
            slot = self._slots[index]
            old, new = slot.at(index - 1), slot.at(index)
            return (alone(old, index - 1), alone(new, index)) if slot.parent and old and new else None

    def packed(self) -> PackedLog:
        """As far as it has been read."""
        with self._lock:
            return PackedLog.of(self._source)

    def refresh(self) -> bool:
        """Follows a log that has grown, or starts over on one that was rewritten. True if anything is new."""
        with self._lock:
            source, identity = self._source, _identity(self._source.name)
            if identity is None or identity == self._identity:
                return False
            try:
                size, was, head = source.size, self._identity, self._first_bytes
                if head and was and identity[0] == was[0] and identity[1] > was[1] and not source.folders:
                    source.grow()
                    if source.size >= size and source.read(0, len(head)) == head:
                        self._identity = identity
                        self._read_on()
                        return True
                if not _has_dump(source := open_source(source.name)):
                    return False
                self._start(source)
            except OSError as error:
                raise unreadable(error, source.name) from None
            return True

    def _read_on(self) -> None:
        """Reads from the last known dump, since more of it, or of what follows it, may have come."""
        known = bool(self._spans)
        headers = find_headers(self._source, self._spans[-1][0] if known else 0)
        found = chain(headers, [(self._source.size, None)])
        for step in self._alone:
            self._steps[step.index] = step
        output, is_cut = "", False
        with collector_paused():
            for (start, header), (end, following) in pairwise(found):
                assert header
                if not self._spans:
                    output = self._text(max(start - (1 << 20), 0), start).strip("\n")
                dump = self._parse(start, end)
                if known:
                    self._spans[-1], known = (start, end), False
                    self._dumps.pop(len(self._spans) - 1, None)
                elif following is None and not dump.is_complete and self._steps:
                    is_cut = True
                    break
                else:
                    output = "\n".join(filter(None, [output, header.noise]))
                    self._add_step(header, dump, (start, end), output)
                output = dump.output
        if not self._steps:
            raise InputError(_NO_DUMPS, file=self._source.name)
        output, report = cut_report(output)
        written = late_errors(self._steps, output)
        self._alone = [self._steps[index] for index in written]
        for step in self._alone:
            self._steps[step.index] = _with_output(step, written[step.index])
        last = self._steps[-1]
        if last.before and any(each.severity == "error" for each in messages_in(written[last.index])):
            last = replace(last, failed=True)
        if is_cut:
            last = replace(last, diagnostics=(*last.diagnostics, Diagnostic(_CUT, severity="warning")))
        self._steps[-1] = last
        if report:
            self.timing = apply_report(report, self._steps, self._names)

    def _add_step(self, header: Header, dump: Dump, span: tuple[int, int], output: str) -> None:
        """`output` came before the header. A pass writes after its Before dump and before its After dump."""
        index = len(self._steps)
        self._spans.append(span)
        self._dumps[index] = dump
        if dump.is_complete or not index:
            placed = self._placer.place(index, header, dump, self._source.folders.get(span[0], ()))
        else:
            placed = Placed(self._tree.root, False, _BROKEN)
        self._slots.append(placed.slot)
        self._names[header.title] = header.name
        path = tuple(slot.label for slot in placed.slot.lineage()[1:])
        op, symbol = placed.slot.key
        if header.op and (header.op != "builtin.module" or header.symbol):
            op, symbol = header.op, header.symbol
            path = (f"{op} @{symbol}" if symbol else op,)
        step = Step(
            index,
            header.name,
            placed.changed,
            header.failed,
            scope=path[-1] if path else "",
            path=path,
            function=symbol if op.endswith(FUNCTION_ENDINGS) else "",
            before=header.before,
            uncertain=placed.uncertain,
            options=header.options,
        )
        if header.before and self._steps:
            self._steps[-1], output = _with_output(self._steps[-1], output), ""
        self._steps.append(_with_output(step, output))

    def _dump(self, index: int) -> Dump:
        if index == NO_DUMP:
            return EMPTY_MODULE
        if index not in self._dumps:
            self._dumps[index] = self._parse(*self._spans[index])
        return self._dumps[index]

    def _parse(self, start: int, end: int) -> Dump:
        dump = read_dump(self._text(start, min(end, start + MAX_TEXT_BYTES)))
        is_module = dump.body.startswith(("module", '"builtin.module', "builtin.module"))
        if (dump.prologue or dump.epilogue) and not is_module:
            # In another module these aliases would mean something else.
            aliases = Aliases(dump.prologue + dump.epilogue)
            return replace(dump, prologue="", body=aliases.spelled_out(dump.body), epilogue="")
        return dump

    def _text(self, start: int, end: int) -> str:
        text = tidy(self._source.read(start, end).decode(errors=STRAY_BYTES))
        is_padded = text[: text.find("\n")].endswith((" ", "\t"))  # as by a copy from a terminal
        return "\n".join(map(str.rstrip, text.split("\n"))) if is_padded else text


def is_log(path: str | os.PathLike[str]) -> bool:
    """Whether a file or folder holds IR dumps. It uses up a pipe: see `open_input`."""
    try:
        return _has_dump(open_source(os.fspath(path)))
    except (OSError, InputError):
        return False


def log_from_text(text: str) -> Log | None:
    """Pasted text as a log, if it is one."""
    source = Source(io.BytesIO(text.encode(errors="replace")))
    return Log(source) if _has_dump(source) else None


def open_input(name: str) -> Log | str:
    """A log, or else the text of an IR file. A pipe, or standard input for `-`, is read only once."""
    try:
        source = open_source(name)
        if _has_dump(source) or os.path.isdir(name):
            return Log(source)
        if name != "-" and os.path.isfile(name):
            return read_text(name)
        check_size(source.size, name)
        return decode(source.read(0, source.size), name)
    except OSError as error:
        raise unreadable(error, name) from None


def _has_dump(source: Source) -> bool:
    return next(find_headers(source), None) is not None


def _identity(name: str) -> tuple[int, int, int] | None:
    """What changes when a file or folder is written to. A pipe has none."""
    try:
        if os.path.isdir(name):
            return 0, sum(len(files) for _, _, files in os.walk(name)), 0
        status = os.stat(name)
    except OSError:
        return None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if os.path.isfile(name) else None


def _with_output(step: Step, output: str) -> Step:
    if not output.strip():
        return step
    text = without_middle("\n".join(filter(None, [step.tool_output, output])))
    return replace(step, tool_output=text, diagnostics=step.diagnostics + messages_in(output))


def _cache_share(dump: Dump) -> int:
    """Three dumps stay, however large they are."""
    return min(len(dump.body), _CACHED_BYTES // 3)
