"""The small passes with which tt-mlir's pipelines begin."""

import re
from dataclasses import dataclass
from typing import Literal

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp

from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.attributes import is_private
from irlens.core.ir.verbatim import TextAttr
from irlens.core.reading.symbols import location_of
from irlens.core.records.device import Device
from irlens.core.records.source import InputError
from irlens.core.simulator.device import load_device
from irlens.core.support.phrasing import suggestion
from irlens.core.tenstorrent.placement.overrides import INPUT_LINE
from irlens.core.tenstorrent.system import device_in
from irlens.core.tenstorrent.system_spelling import spell_device, spell_system
from irlens.passes.base import Notes, Pass, option
from irlens.passes.tenstorrent.backend import IMPLEMENTED
from irlens.passes.tenstorrent.emitter import Emitter

_OPTIMIZING = re.compile(r"enable-optimizer|optimization-level|memory-layout-analysis")


@dataclass(frozen=True, kw_only=True)
class _Describing(Pass):
    mock_system_desc_arch: Literal["wormhole_b0", "blackhole"] = option(
        "wormhole_b0", help="The chip to describe"
    )

    def _describe(self, emitter: Emitter, path: str, notes: Notes) -> Device:
        program = emitter.program
        name = notes.device or self.mock_system_desc_arch.removesuffix("_b0")
        device = device_in(program.outline) or load_device(name)
        if path and not path.startswith("%"):
            notes.decline(None, f"irlens does not read system descriptor files; the device is {device.name}")
        key = f"{emitter.syntax.core}.system_desc"
        if key not in program.module.attributes:
            text = spell_system(device, emitter.syntax)
            program.module.attributes[key] = emitter.aliased("#system_desc", text)
        return device


@dataclass(frozen=True, kw_only=True)
class LoadSystemDesc(_Describing):
    """Gives the module a system description, unless it has one."""

    path: str = option("", help="Accepted for tt-mlir's sake; the file is not read")

    def run(self, program: Program, notes: Notes) -> None:
        self._describe(Emitter(program), self.path, notes)


@dataclass(frozen=True, kw_only=True)
class RegisterDevice(_Describing):
    """Gives the module a system description and a device, unless it has them."""

    system_desc_path: str = option("", help="Accepted for tt-mlir's sake; the file is not read")
    mesh_shape: tuple[int, ...] = option((), help="Accepted for tt-mlir's sake; irlens models one chip")
    not_implemented: tuple[str, ...] = option((), help="Options of tt-mlir's pipeline to report as ignored")

    def run(self, program: Program, notes: Notes) -> None:
        for name in self.not_implemented:
            hint = (
                "; the nearest is memory=auto" if _OPTIMIZING.search(name) else suggestion(name, IMPLEMENTED)
            )
            notes.decline(None, f"irlens does not implement the option '{name}', so it is ignored{hint}")
        emitter = Emitter(program)
        syntax = emitter.syntax
        text = spell_device(self._describe(emitter, self.system_desc_path, notes), syntax)
        if any(size != 1 for size in self.mesh_shape):
            notes.decline(None, "irlens models one chip, so the device's mesh is 1x1")
        name = f"{syntax.core}.device"
        if syntax.has_destinations:
            if name not in program.module.attributes:
                program.module.attributes[name] = emitter.aliased("#device", text)
        elif all(op.name != name for op in program.module.walk()) and (
            first := _device_module(program).ops.first
        ):
            properties = {"sym_name": StringAttr("default_device"), "device_attr": TextAttr.of(text)}
            emitter.add(first, name, [], [], properties)


def _device_module(program: Program) -> ModuleOp:
    holders = (op for op in program.module.ops if op.name.endswith(".device_module"))
    modules = (op for holder in holders for op in holder.walk() if isinstance(op, ModuleOp))
    return next(modules, program.module)


@dataclass(frozen=True, kw_only=True)
class MarkFunctionsAsForward(Pass):
    """Marks each public function that has no type yet as one that runs on the device."""

    def run(self, program: Program, notes: Notes) -> None:
        for op in _device_module(program).ops:
            if isinstance(op, FuncOp) and not is_private(op):
                op.attributes.setdefault("tt.function_type", StringAttr("forward_device"))


@dataclass(frozen=True, kw_only=True)
class NameLines(Pass):
    """Gives the ops on some lines a location such as "input-line12", by which later passes find them."""

    lines: tuple[int, ...] = option(help="The lines on which the ops start")

    def run(self, program: Program, notes: Notes) -> None:
        for line in dict.fromkeys(self.lines):
            ops = [op for op in program.outline.ops if op.line == line and op.dialect in ("ttir", "ttnn")]
            if not ops:
                raise InputError(f"no TTIR or TTNN op starts on line {line}")
            for op in ops:
                inner = (location_of(program.outline, op) or "").removeprefix("loc")
                program.source.ops[op.index].location = TextAttr.of(f'loc("{INPUT_LINE}{line}"{inner})')  # type: ignore[assignment]
