"""The user's own inputs and expected results, and what a run makes of them. Holding them needs no NumPy."""

from dataclasses import dataclass
from pathlib import Path

from irlens.core.records.agreement import Agreement
from irlens.core.records.source import Diagnostic, InputError

MOST_BYTES = 256 << 20


@dataclass(frozen=True, slots=True)
class ArrayFile:
    name: str  # it is shown, and never opened
    npy: bytes

    @classmethod
    def at(cls, path: str) -> "ArrayFile":
        try:
            with open(path, "rb") as file:
                data = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}", file=path) from None
        if len(data) > MOST_BYTES:
            raise InputError("it is larger than 256 MiB, the limit for an array in a session", file=path)
        if not data.startswith(b"\x93NUMPY"):
            raise InputError("this is not a .npy file; save each array with numpy.save", file=path)
        return cls(Path(path).name, data)


@dataclass(frozen=True, slots=True)
class Arrays:
    """By position. None is a random input, or a result that is not compared."""

    inputs: tuple[ArrayFile | None, ...] = ()
    expected: tuple[ArrayFile | None, ...] = ()

    def otherwise(self, stored: "Arrays") -> "Arrays":
        return Arrays(self.inputs or stored.inputs, self.expected or stored.expected)


@dataclass(frozen=True, slots=True)
class Port:
    """An argument or a result of the function that is run."""

    name: str
    type: str
    first_values: str = ""
    agreement: Agreement | None = None


@dataclass(frozen=True, slots=True)
class Values:
    function: str
    arguments: tuple[Port, ...]
    results: tuple[Port, ...]
    failure: Diagnostic | None = None
    on_stand_ins: bool = False
