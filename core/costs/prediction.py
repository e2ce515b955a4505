"""What bufferization would make of tensor IR, found by doing it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from irlens.core.bufferization.rewrite.module import bufferize
from irlens.core.ir import live
from irlens.core.ir.assembly.printer import reprinted
from irlens.core.ir.bufferizable.options import WHOLE_PROGRAM, Options, options_of
from irlens.core.records.bufferization import CopyCause
from irlens.core.records.source import InputError
from irlens.core.records.steps import BUFFERIZE, PassSpec


@dataclass(frozen=True, slots=True)
class Prediction:
    text: str
    causes: tuple[CopyCause, ...]  # one for each copy


def predict(text: str, function: str | None, next_passes: Sequence[PassSpec]) -> Prediction:
    """With the options of the next `one-shot-bufferize`, if there is one. Raises `InputError`."""
    spec = next((each for each in next_passes if each.name.endswith(BUFFERIZE)), None)
    try:
        options = replace(options_of(spec), create_deallocs=False) if spec else WHOLE_PROGRAM
    except InputError:  # an option that only the user's tool has
        options = WHOLE_PROGRAM
    return bufferized(text, function, options)


@lru_cache(maxsize=16)
def bufferized(text: str, function: str | None, options: Options) -> Prediction:
    program = live.private(text, function)
    causes = bufferize(program, options)
    live.publish(later := (printed := reprinted(program)).text, printed)
    return Prediction(later, tuple(causes.values()))
