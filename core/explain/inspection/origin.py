"""Where an op comes from: its layer, and its location as a call stack."""

from collections.abc import Iterator

from irlens.core.reading.layers.hierarchy import drawn_in_layers, layers_of
from irlens.core.reading.locations import location_in
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.symbols import location_of, location_start
from irlens.core.records.inspection import Row
from irlens.core.support.phrasing import shortened

_LONGEST = 600


def layer_path(outline: Outline, op: Op) -> str:
    layers = layers_of(outline)
    around = layers.around(op.index)
    return around[-1].path if around and layers.model_of(around[-1]) in drawn_in_layers(layers) else ""


def location_rows(outline: Outline, op: Op) -> Iterator[Row]:
    """Its names, and then a row for each call, innermost first."""
    location = location_in(outline, location_start(outline, op), op.end)
    yield from (Row("", shortened(name, _LONGEST)) for name in dict.fromkeys(location.names))
    for frame in dict.fromkeys(location.frames):
        folder, _, name = frame.file.rpartition("/")
        words = shortened(f"{name}:{frame.line}", _LONGEST) + f" in {frame.function}" * bool(frame.function)
        yield Row("", words, (shortened(folder, _LONGEST),) * bool(folder), source=(frame.file, frame.line))
    if not (location.names or location.frames) and (written := location_of(outline, op)):
        yield Row("", shortened(written, _LONGEST))
