"""Everything that the Buffers view knows of one step, worked out once for words, picture and inspector."""

from dataclasses import replace
from functools import cached_property, lru_cache

from xdsl.ir import Attribute, Operation, SSAValue

from irlens.core.bufferization.foreign import (
    ELIMINATE,
    eliminates_first,
    foreign_options,
    iree_bufferizer_for,
    next_bufferization,
    spec_of,
)
from irlens.core.bufferization.view.memory import Memory
from irlens.core.bufferization.view.origins import Origin, origins_of
from irlens.core.bufferization.view.remedies import Remedies
from irlens.core.bufferization.view.tensors import Tensors
from irlens.core.ir import live
from irlens.core.ir.bufferizable.options import WHOLE_PROGRAM, options_of
from irlens.core.ir.semantics.nesting import nearest_site, owner_of
from irlens.core.reading.outline import Op
from irlens.core.reading.symbols import function_around, is_function, ops_in
from irlens.core.reading.types import short_type
from irlens.core.records.explanation import ViewRequest
from irlens.core.records.source import Site
from irlens.core.records.steps import BUFFERIZE, IREE_BUFFERIZE, PassSpec, is_bufferizer
from irlens.core.support.collector import collector_paused
from irlens.core.support.memo import per_object


class Survey:
    def __init__(self, request: ViewRequest) -> None:
        self.request = request
        self.spec = _bufferizer(request)
        is_own = self.spec in request.next_passes and self.spec and self.spec.name == BUFFERIZE
        options = (options_of if is_own else foreign_options)(self.spec) if self.spec else WHOLE_PROGRAM
        if self.spec and eliminates_first(self.spec, request):
            options = replace(options, init_tensor_elimination=True)
        self.options = options
        # The filter may name functions that the chosen one does not need.
        loaded = None if options.no_analysis_func_filter else request.function
        load = live.private if options.init_tensor_elimination else live.shared
        self.program = load(request.text, loaded)
        self.outline = self.program.outline
        self.shown = {op.index for op in ops_in(self.outline, request.function)}
        self.memory = Memory(self.program, self.shown)
        self.tensors = Tensors(self.program, options, self.shown)
        if self.tensors.operands and not self.tensors.errors:
            self.tensors.rehearse(loaded, options, self.shown)
        is_coming = any(each.name.endswith(ELIMINATE) for each in request.next_passes)
        self.remedies = Remedies(request.text, loaded, options, not (is_coming or request.log_step))

    @cached_property
    def origins(self) -> dict[int, Origin]:
        copies = [copy.site.op for copy in self.memory.copies]
        return origins_of(self.request, copies) if copies else {}

    def name(self, value: SSAValue) -> str:
        return self.program.value_name(value)

    def type(self, value: SSAValue) -> str:
        return _short(value.type)

    def site(self, item: Operation | SSAValue) -> Site | None:
        return nearest_site(self.program, item if isinstance(item, Operation) else owner_of(item))

    def function_at(self, site: Site | None) -> Op | None:
        """The function that the op is, or is in."""
        op = self.outline.ops[site.op] if site else None
        return op if op is None or is_function(op) else function_around(op)


@per_object
def _short(type_: Attribute) -> str:
    return short_type(str(type_)).removeprefix("memref ").removesuffix(" : i64")


def _bufferizer(request: ViewRequest) -> PassSpec | None:
    """The next one of the pipeline or the log, or else IREE's for one of its dispatches."""
    if spec := next((each for each in request.next_passes if is_bufferizer(each.name)), None):
        return spec
    own = iree_bufferizer_for(request.text)
    step = request.log_step and next_bufferization(*request.log_step, request.function)
    # A header without options says nothing, and a model is cut into dispatches before IREE bufferizes it.
    if step and (own if step.name == IREE_BUFFERIZE else step.options or step.failed):
        return spec_of(step)
    return own


@lru_cache(maxsize=2)
def survey_of(request: ViewRequest) -> Survey:
    with collector_paused():
        return Survey(request)
