"""`fit-to-device`."""

from collections.abc import Sequence
from dataclasses import dataclass

from irlens.core.ir.opaque import op_name
from irlens.core.ir.program import Program
from irlens.core.ir.types import is_tensor
from irlens.core.reading.frontends import IMPORT_PASS, needs_import
from irlens.core.records.source import InputError
from irlens.core.records.steps import PassSpec
from irlens.passes.base import Notes, Planner, option
from irlens.passes.pipeline import parse_pipeline
from irlens.passes.scheduling.groups import PIN_HELP, parse_pins
from irlens.passes.tenstorrent.backend import backend_pipeline

_PREPARE = parse_pipeline("canonicalize,simplify-linalg,linalg-fuse-elementwise-ops{no-recompute}")
_BUFFERIZE = parse_pipeline(
    "canonicalize,one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map}"
)
_STAGE = parse_pipeline("promote-to-l1,buffer-deallocation")
_INTO_L1 = (("memory", "auto"),)


@dataclass(frozen=True, kw_only=True)
class FitToDevice(Planner):
    """Tiles, fuses and bufferizes a whole model so that it runs on all cores, out of L1."""

    pin: tuple[str, ...] = option((), help=PIN_HELP)

    def __post_init__(self) -> None:
        parse_pins(self.pin)

    def expand(self, program: Program, notes: Notes) -> Sequence[PassSpec]:
        ops = list(program.module.walk())
        groups = PassSpec("form-groups", (("pin", ",".join(self.pin)),) if self.pin else ())
        tiling = (groups, PassSpec("tile-groups"))
        names = set(map(op_name, ops))
        dialects = {name.partition(".")[0] for name in names}
        if dialects & {"ttir", "ttnn"}:
            return self._for_tenstorrent(is_lowered="ttnn" in dialects)
        if any(map(needs_import, names)):
            return (PassSpec(IMPORT_PASS), *_PREPARE, *tiling, *_BUFFERIZE, *_STAGE)
        if any(is_tensor(value.type) for op in ops for value in (*op.operands, *op.results)):
            return (*_PREPARE, *tiling, *_BUFFERIZE, *_STAGE)
        return (*tiling, *_STAGE)

    def _for_tenstorrent(self, is_lowered: bool) -> Sequence[PassSpec]:
        """Its kernels tile themselves, which leaves the choice of what stays in L1."""
        if self.pin:
            raise InputError("Tenstorrent's ops have no tiles to pin; override-output-layout places them")
        if is_lowered:
            return (PassSpec("ttnn-optimizer", _INTO_L1),)
        return backend_pipeline(PassSpec("ttir-to-ttnn-backend-pipeline", _INTO_L1))
