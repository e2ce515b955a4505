"""`irlens run`: simulates a function, and says what it returned and what memory it took."""

import io
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from typing import Any

import numpy as np

from irlens.app.commands.answers import Answer, answer_each, finding_data, finding_line
from irlens.app.commands.ops import ops_data, ops_lines
from irlens.app.commands.options import (
    INPUT_HELP,
    add_array_options,
    add_common_options,
    add_comparing_options,
    inputs_of,
    usage_error,
    view_settings,
)
from irlens.app.subject import Subject
from irlens.core.explain.catalog import VIEWS
from irlens.core.iree.platform import parse_platform
from irlens.core.reading.weights import weights_of
from irlens.core.reading.writing import write_atomically
from irlens.core.records.agreement import Agreement
from irlens.core.records.arrays import Arrays
from irlens.core.records.explanation import Finding
from irlens.core.records.source import Diagnostic, InputError, line_of
from irlens.core.records.stand_ins import RESTS_ON_STAND_INS
from irlens.core.records.start_up import StartUp
from irlens.core.records.trace import Buffer, Fault, Output, Run
from irlens.core.simulator.array_files import read_arrays, storable
from irlens.core.simulator.device import load_device
from irlens.core.simulator.ops_table import with_l1_use
from irlens.core.simulator.queries import TraceQueries, unknown_scratch_in_words
from irlens.core.simulator.run import simulate
from irlens.core.support.phrasing import counted, format_bytes, format_shape
from irlens.core.tenstorrent.view.advice import with_advice
from irlens.passes.inquiry.expect import agreements

_MOST_SHOWN = 8


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help=INPUT_HELP)
    add_common_options(parser)
    parser.set_defaults(prints_steps=False)
    add_array_options(parser)
    add_comparing_options(parser, "--expect")
    add("--output", metavar="OUT.npz", help="save the results, and the buffer arguments that were written")
    add("--no-values", action="store_true", help="account for memory only")
    add("--ops", action="store_true", help="list every op's cores, L1, traffic and least time")
    add("--platform", metavar="FILE", help="for IREE modules: the physical devices present, as TOML")


def run(arguments: Namespace) -> int:
    if arguments.output and (arguments.no_values or len(arguments.inputs) > 1):
        raise usage_error("--output needs one input, and a run with values")
    if arguments.expect and arguments.no_values:
        raise usage_error("--expect needs a run with values")
    saved: list[Subject] = []

    def answer(subject: Subject) -> Answer:
        device = load_device(arguments.device) if arguments.device else None
        stored = arguments.session.arrays if arguments.session else Arrays()
        arrays = inputs_of(arguments)
        expected = read_arrays(arguments.expect or (() if arguments.no_values else stored.expected))
        described = dict(view_settings(VIEWS["devices"], arguments)).get("platform")
        platform = parse_platform(described, arguments.platform or "platform") if described else None
        values, seed = not arguments.no_values, arguments.seed
        done = simulate(subject.text, arguments.function, device, arrays, values, seed, platform=platform)
        done = with_advice(done, subject.text, arguments.function)
        if arguments.output and not done.fault:
            if saved:
                raise InputError(f"{arguments.output} holds module {saved[0].module}; this one is not saved")
            _save(done, arguments.output)
            saved.append(subject)
        queries, name = TraceQueries(done.trace), subject.text_name(subject.index)
        diagnostics = [each.in_file(name) for each in done.findings]
        rows = with_l1_use(done, queries).ops
        data = {"step": subject.index, **_data(done, queries), **ops_data(rows)} if arguments.json else {}
        diagnostics += [fault.diagnostic.in_file(name) for fault in done.faults]
        if done.fault:
            data |= {"error": str(done.fault.diagnostic.in_file(name)), "fault": _fault_data(done.fault)}
        compared = []
        if expected and not done.stopped:
            if not arguments.expect:  # a session may hold them for the first results only
                expected += [None] * (len(done.results) - len(expected))
            compared = agreements(done, expected, weights_of(subject.text).abridged, arguments.tolerance)
            data |= {"expected": list(map(_agreement_data, compared))}
            diagnostics += [
                Diagnostic(each.sentence, file=name) for each in compared if each.status != "same"
            ]
        advice = (finding_line(each, name) for each in done.advice)
        lines = chain(_lines(done, queries, compared), ops_lines(rows, arguments.ops), advice)
        return Answer(data, lines, tuple(diagnostics))

    return answer_each(arguments.inputs, arguments, answer)


def _save(done: Run, path: str) -> None:
    outputs = (*done.results, *done.written_arguments, *done.printed)
    arrays: dict[str, Any] = {each.key: storable(each.value) for each in outputs if each.value is not None}
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    write_atomically(path, archive.getvalue())


def _data(done: Run, queries: TraceQueries) -> dict[str, Any]:
    trace, moved = done.trace, queries.bytes_moved()
    held = queries.occupancy(queries.l1_peak.event)
    return {
        "function": done.function,
        "device": trace.device.name,
        **({"start_up": _start_up_data(done.start_up)} if done.start_up else {}),
        "results": list(map(_output_data, done.results)),
        "written_arguments": list(map(_output_data, done.written_arguments)),
        "printed": list(map(_output_data, done.printed)),
        "stand_ins": list(map(str, done.stand_ins)),
        "peak_l1_bytes": max(queries.peak_bytes.values()),
        "peak_dram_bytes_per_bank": queries.dram_peak.bytes,
        "most_bytes_moved": max(moved.values()),
        "cores": [
            {
                "x": core.x,
                "y": core.y,
                "peak_bytes": peak,
                "bytes_moved": moved[core],
                "at_l1_peak": asdict(held[core]),
            }
            for core, peak in queries.peak_bytes.items()
        ],
        "buffers": [_buffer_data(trace.buffer(index)) for index in range(trace.buffer_count)],
        "faults": list(map(_fault_data, done.faults)),
        "unknown_scratch": [
            {"op": each.op, "line": line_of(each.site), "reason": each.unknown}
            for each in trace.unknown_scratch
        ],
        "findings": [
            *(
                {"severity": each.severity, "line": each.line, "sentence": each.message}
                for each in done.findings
            ),
            *map(_advice_data, done.advice),
        ],
    }


def _advice_data(finding: Finding) -> dict[str, Any]:
    remedy = finding.action.spelling if finding.action else None
    return {"severity": "note", "line": finding.marks[0].site.line, **finding_data(finding), "remedy": remedy}


def _agreement_data(found: Agreement) -> dict[str, Any]:
    is_infinite = found.largest_error == np.inf  # JSON has no word for it
    return asdict(found) | ({"largest_error": "inf"} if is_infinite else {})


def _start_up_data(start_up: StartUp) -> dict[str, Any]:
    return {
        "devices": {name: device.number for name, device in start_up.devices.items()},
        "created": [
            {
                "executable": each.executable,
                "variant": each.variant,
                "device": each.device.number,
                "constants": each.constants,
                "globals": start_up.holders(each),
            }
            for each in start_up.creations
        ],
        "created_later": start_up.created_later,
    }


def _output_data(output: Output) -> dict[str, Any]:
    data: dict[str, Any] = {"key": output.key, "shape": list(output.shape), "dtype": output.dtype}
    if output.handle:
        data["handle"] = output.handle
    if output.value is not None and not output.shape:
        number = output.value.item()
        # JSON has no words for these.
        data["value"] = str(number) if isinstance(number, float) and not np.isfinite(number) else number
    return data


def _buffer_data(buffer: Buffer) -> dict[str, Any]:
    origin = buffer.origin
    return {
        "line": line_of(origin.site),
        "name": origin.name,
        "space": origin.space,
        "address": buffer.address,
        "bytes_per_bank": buffer.bytes_per_bank,
        "bytes": buffer.total_bytes,
        "cores": buffer.data_cores,
        "circular": origin.circular,
        "temporary": origin.temporary,
    }


def _fault_data(fault: Fault) -> dict[str, Any]:
    return {
        "kind": fault.kind,
        "op": fault.op,
        "message": fault.message,
        "line": line_of(fault.site),
        "cores": fault.cores,
        "buffers": fault.buffers,
        "numbers": dict(fault.numbers),
    }


def _lines(done: Run, queries: TraceQueries, compared: list[Agreement]) -> Iterator[str]:
    device, peak = done.trace.device, queries.l1_peak
    if done.start_up:
        yield from _start_up_lines(done.start_up)
        if done.start_up.failure:
            return
    where = "" if done.start_up else f" on {device.name}"
    where += f", {RESTS_ON_STAND_INS}" if done.stand_ins else ""
    yield f"@{done.function}{where}{', up to the fault' if done.stopped else ''}"
    for output in (*done.results, *done.written_arguments):
        yield f"  {output.key}: {_describe(output)}"
    yield from (f"  {each.sentence}" for each in compared)
    if done.start_up:
        yield f"Executables created after start-up: {done.start_up.created_later:,}"
        if not done.trace.buffer_count:
            return
    if peak.bytes:
        sharing = sum(size == peak.bytes for size in queries.peak_bytes.values())
        where = f"core {peak.core}" if sharing == 1 else f"each of {counted(sharing, 'core')}"
        share = f"{peak.bytes / device.l1.capacity:.0%} of {device.l1.capacity:,}"
        yield f"L1 peak: {peak.bytes:,} bytes on {where} ({share})"
        largest = sorted(peak.buffers, key=lambda buffer: -buffer.bytes_per_bank)
        for buffer in largest[:_MOST_SHOWN]:
            origin = buffer.origin
            line = f", line {origin.site.line}" if origin.site else ""
            kind = " (temporary)" if origin.temporary else ""
            yield f"  {buffer.bytes_per_bank:>11,}  {origin.name or origin.op}{line}: {origin.type}{kind}"
        if len(largest) > _MOST_SHOWN:
            yield f"  and {counted(len(largest) - _MOST_SHOWN, 'smaller buffer')}"
        if any(each.reserved_only for each in queries.occupancy(peak.event).values()):
            yield f"  At that moment {queries.describe_sharing(peak.event)}."
    elif done.trace.buffer_count or done.fault:
        yield "L1 peak: 0 bytes"
    else:
        yield "No buffers: tensors take no device memory until they are bufferized or have a layout."
    if unknown := done.trace.unknown_scratch:
        is_full = any(fault.kind == "out of L1" for fault in done.faults)
        verdict = "The peak may be higher" if is_full else "Whether it fits in L1 is not known"
        yield f"{verdict}: {unknown_scratch_in_words(unknown)}."
    if dram := queries.dram_peak.bytes:
        yield f"DRAM peak: {dram:,} bytes in each of {counted(device.dram_banks, 'bank')}"
    if moved := sum(queries.bytes_moved().values()):
        yield f"Copied: {format_bytes(moved)}; the most is {queries.busiest_copier}"


def _start_up_lines(start_up: StartUp) -> Iterator[str]:
    yield f"Start-up{', up to the fault' if start_up.failure else ''}"
    yield from (f"  @{name} is {device}" for name, device in start_up.devices.items())
    for creation in start_up.creations:
        holders = " and ".join(f"@{name}" for name in start_up.holders(creation))
        yield f"  created {creation}{holders and f', for {holders}'}"


def _describe(output: Output) -> str:
    type_ = f"{format_shape(output.shape)} {output.dtype}".strip()
    if output.value is None:
        return f"{type_}, {output.handle}" if output.handle else type_
    if not output.shape:
        return f"{type_} = {output.value[()]!s}"
    first = ", ".join(map(str, output.value.flat[:_MOST_SHOWN]))
    return f"{type_} = [{first}{', …' if output.value.size > _MOST_SHOWN else ''}]"
