"""What a built-in pass is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import Operation

from irlens.core.ir.assembly.loader import Program
from irlens.core.records.pass_options import option
from irlens.core.records.source import Diagnostic
from irlens.core.records.steps import PassSpec

__all__ = ["Notes", "Pass", "Planner", "TextPass", "option"]


class Notes:
    """What a pass declined to do, and why. Lines are those of the text that the pass was given."""

    def __init__(self, program: Program, device: str | None = None) -> None:
        self._program, self._device = program, device
        self.diagnostics: list[Diagnostic] = []
        self.reads_device = False

    @property
    def device(self) -> str | None:
        """The one chosen for the run, by name or file. None leaves it to the IR, else the default."""
        self.reads_device = True
        return self._device

    def decline(self, op: Operation | None, reason: str) -> None:
        self.diagnostics.append(Diagnostic.at(self._program.site(op) if op else None, reason, "note"))


@dataclass(frozen=True, kw_only=True)
class Pass(ABC):
    """A frozen dataclass whose fields are its options; the first line of its docstring is its summary.

    An option may be a `bool`, `int`, `float`, `str`, a `Literal` of strings, a tuple of one of these, or
    optional. `tile_sizes` is spelled `tile-sizes`. Raise `InputError` in `__post_init__` for options that
    do not go together.
    """

    @abstractmethod
    def run(self, program: Program, notes: Notes) -> None:
        """Rewrites `program.module`. An `InputError` fails the step."""

    def needs_text(self, program: Program) -> bool:
        """False if it reads no outline, and sites only for messages. The step before may then stay unprinted.

        If it has a note or an error after all, that step is made again, so this is for passes that rarely do.
        """
        return True


@dataclass(frozen=True, kw_only=True)
class TextPass(ABC):
    """As a `Pass`, for one that gives the text to another program, and so needs no module."""

    @abstractmethod
    def rewrite(self, text: str) -> str:
        """The text itself if there is nothing to do. An `InputError` fails the step."""


@dataclass(frozen=True, kw_only=True)
class Planner(Pass):
    """A pass that stands for ordinary passes which depend on the program and the device."""

    def run(self, program: Program, notes: Notes) -> None:
        """It changes nothing itself."""

    @abstractmethod
    def expand(self, program: Program, notes: Notes) -> Sequence[PassSpec]:
        """Only reads the program. A planner among the passes is expanded in its turn, on the IR by then."""
