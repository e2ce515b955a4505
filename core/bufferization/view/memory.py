"""The buffers of a text: where each comes from, its views, who touches it, and how long it lives."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from xdsl.ir import Block, Operation, SSAValue

from irlens.core.bufferization.tracing import same_elements
from irlens.core.bufferization.view.cost import Cost, cost_of
from irlens.core.ir.assembly.loader import Program
from irlens.core.ir.opaque import is_opaque, op_name
from irlens.core.ir.semantics.copies import copy_ends
from irlens.core.ir.semantics.effects import Effects, own_effects
from irlens.core.ir.semantics.nesting import arguments_of
from irlens.core.ir.semantics.region_flow import forwarded_operands
from irlens.core.ir.types import is_buffer
from irlens.core.reading.kernel_memory import Usage, is_gpu_kernel, kernel_memory, space_of
from irlens.core.reading.kinds import LOOPS, is_terminator, role_of
from irlens.core.reading.memory_spaces import PRIVATE, WORKGROUP
from irlens.core.reading.symbols import is_function
from irlens.core.reading.traits import is_among, traits_of
from irlens.core.records.diagram import Role
from irlens.core.records.source import Site
from irlens.core.support.search import search

# The last two are a kernel's own.
Kind = Literal["heap", "stack", "argument", "global", "external", "workgroup", "private"]


@dataclass(frozen=True, slots=True)
class Touch:
    """What one op does to one buffer, through any of its views."""

    op: Operation
    site: Site
    reads: bool
    writes: bool
    assumed: bool


@dataclass(eq=False, slots=True)
class Storage:
    value: SSAValue
    site: Site
    kind: Kind
    cost: Cost
    space: str | None = None  # the name of its memory space, if that is one of a GPU's
    views: list[SSAValue] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)
    frees: list[Site] = field(default_factory=list)
    returns: list[Site] = field(default_factory=list)
    last_use: int = 0  # a line; that of the end of a loop which uses it in every iteration

    @property
    def is_allocated(self) -> bool:
        return self.kind in ("heap", "stack")


@dataclass(frozen=True, slots=True)
class Copy:
    op: Operation
    site: Site
    source: SSAValue
    target: SSAValue
    cost: Cost

    @property
    def is_idle(self) -> bool:
        return same_elements(self.source, self.target)


class Memory:
    """`shown` holds the outline indices of the ops to report on."""

    def __init__(self, program: Program, shown: set[int]) -> None:
        self._program = program
        self.storages: list[Storage] = []
        self.copies: list[Copy] = []
        self.behind: defaultdict[SSAValue, list[Storage]] = defaultdict(list)  # several after a branch
        ops = [(op, site) for op in program.module.walk() if (site := program.site(op)) and site.op in shown]
        onward: defaultdict[SSAValue, list[SSAValue]] = defaultdict(list)
        for op, _ in ops:
            for source, view in _flows(op):
                if holds_buffer(source) and holds_buffer(view):
                    onward[source].append(view)
        views = {view for each in onward.values() for view in each}
        for op, site in ops:
            for value in filter(holds_buffer, (*arguments_of(op), *op.results)):
                if value not in views:
                    self._add_storage(value, op, site, onward)
        for op, site in ops:
            if any(map(holds_buffer, op.operands)):
                self._add_uses(op, site)

    def _add_storage(
        self, value: SSAValue, op: Operation, site: Site, onward: dict[SSAValue, list[SSAValue]]
    ) -> None:
        made = traits_of(op_name(op)).storage
        kind: Kind = "external" if made is None or made == "tensor" else made
        kind = "argument" if isinstance(value.owner, Block) else kind
        outline = self._program.outline
        written = outline.ops[site.op]
        if kind == "argument" and written.dialect == "gpu" and is_gpu_kernel(outline, written):
            memory, name = kernel_memory(outline, written), self._program.value_name(value)
            owned: dict[Kind, Usage] = {"workgroup": memory.shared, "private": memory.stack}
            kind = next((k for k, usage in owned.items() if any(b.name == name for b in usage.buffers)), kind)
        space = kind if kind in (WORKGROUP, PRIVATE) else space_of(outline, written, str(value.type))
        storage = Storage(value, site, kind, cost_of(op, value), space, last_use=site.line)
        reached = list(search([value], lambda each: onward.get(each, ())))
        for each in reached:
            self.behind[each].append(storage)
        storage.views = reached[1:]
        self.storages.append(storage)

    def _add_uses(self, op: Operation, site: Site) -> None:
        if ends := copy_ends(op):
            self.copies.append(Copy(op, site, *ends, cost_of(op, *ends)))
        written = self._program.outline.ops[site.op]
        if is_terminator(written):
            is_return = written.parent and is_function(written.parent)
            for storage in self._behind(op.operands) if is_return else ():
                storage.returns.append(site)
                storage.last_use = max(storage.last_use, site.line)
            return
        effects = _effects_of(op)
        if effects.unknown and not ends and (_is_unknown_view(op) or op.successors):
            return
        is_free = op_name(op).endswith(".dealloc")
        for storage in self._behind(effects.frees or (op.operands if is_free else ())):
            storage.frees.append(site)
        reads = self._behind(ends[:1] if ends else effects.reads)
        writes = self._behind(ends[1:] if ends else effects.writes)
        for storage in () if is_free else reads | writes:
            is_assumed = effects.unknown and not ends
            storage.touches.append(Touch(op, site, storage in reads, storage in writes, is_assumed))
            storage.last_use = max(storage.last_use, self._needed_until(storage, site))

    def _behind(self, values: Iterable[SSAValue]) -> dict[Storage, None]:
        return dict.fromkeys(storage for value in values for storage in self.behind.get(value, ()))

    def _needed_until(self, storage: Storage, use: Site) -> int:
        outline = self._program.outline
        op = outline.ops[use.op]
        loops = [each for each in op.ancestors() if each.name in LOOPS and each.index > storage.site.op]
        return outline.last_line(loops[-1]) if loops else op.line


def holds_buffer(value: SSAValue) -> bool:
    return is_buffer(value.type)


def _effects_of(op: Operation) -> Effects:
    """No pass relies on the traits of an opaque op, but they say what it reads and writes."""
    declared = traits_of(op_name(op)).effects if is_opaque(op) else None
    if declared is None or not (declared.reads or declared.writes):
        return own_effects(op)
    reads, writes = (
        tuple(each for at, each in enumerate(op.operands) if is_among(at, len(op.operands), places))
        for places in (declared.reads, declared.writes)
    )
    return Effects(reads, writes)


def _is_unknown_view(op: Operation) -> bool:
    return role_of(op_name(op)) is Role.VIEW and any(map(holds_buffer, op.results))


def _flows(op: Operation) -> Iterator[tuple[SSAValue, SSAValue]]:
    """Pairs of values of which the second may be the first, or a view of it."""
    if op.regions or op.successors:
        yield from ((each.source, each.target) for each in forwarded_operands(op))
    elif traits_of(op.name).selects:
        yield from ((each, op.results[0]) for each in op.operands[1:])
    elif traits_of(op.name).view or _is_unknown_view(op):
        yield from ((source, op.results[0]) for source in op.operands[:1])
