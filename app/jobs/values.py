"""The job of the Values pane."""

from __future__ import annotations

import re
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from irlens.core.records.arrays import Arrays, Port, Values
from irlens.core.records.source import InputError
from irlens.core.support.phrasing import format_shape

if TYPE_CHECKING:
    from irlens.core.records.trace import Output

_MOST_SHOWN = 6
_NAME = re.compile(r'(?:loc\()+"([^"]{1,60})"[()]')  # as exporters give it, in the argument's location


def run_values(text: str, function: str | None, device: str | None, arrays: Arrays) -> Values:
    """A run that fails still lists the arguments and results, so that an array can be replaced."""
    from irlens.core.ir import live
    from irlens.core.reading.scanner import outline_of
    from irlens.core.reading.symbols import expand_aliases
    from irlens.core.simulator.arguments import data_type
    from irlens.core.simulator.array_files import read_arrays
    from irlens.core.simulator.calls import result_types
    from irlens.core.simulator.entry import entry_function, find_entry
    from irlens.core.simulator.run import simulate
    from irlens.passes.inquiry.expect import agreements

    name = function or entry_function(outline_of(text))
    entry = find_entry(program := live.shared(text, name), name)

    def named(parameter: Any) -> str:
        given = _NAME.match(expand_aliases(program.outline, str(parameter.location)))
        return program.value_name(parameter) + (f" {given[1]}" if given else "")

    parameters = entry.regions[0].blocks[0].args
    arguments = tuple(Port(named(each), _worded(data_type(each))) for each in parameters)
    declared = tuple(Port(f"result{n}", _worded(each)) for n, each in enumerate(result_types(entry)))
    try:
        run = simulate(text, name, device, read_arrays(arrays.inputs))
        if run.stopped:
            return Values(name, arguments, declared, run.faults[-1].diagnostic, bool(run.stand_ins))
        outputs = [each for each in (*run.results, *run.written_arguments) if not each.handle]
        expected = [array for array, _ in zip_longest(read_arrays(arrays.expected), outputs)]
        found = {each.key: each for each in agreements(run, expected, program.outline.text)}
    except InputError as error:
        return Values(name, arguments, declared, error.diagnostic)
    results = tuple(
        Port(each.key, f"{format_shape(each.shape)} {each.dtype}".strip(), _first(each), found.get(each.key))
        for each in outputs
    )
    return Values(name, arguments, results, None, bool(run.stand_ins))


def _worded(type: object) -> str:
    from irlens.core.reading.types import shaped_type

    shaped = shaped_type(str(type))
    return f"{format_shape(shaped.shape)} {shaped.element}" if shaped and shaped.shape else str(type)


def _first(output: Output) -> str:
    assert output.value is not None
    return ", ".join(map(str, output.value.flat[:_MOST_SHOWN])) + ", …" * (output.value.size > _MOST_SHOWN)
