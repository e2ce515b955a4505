"""Walks the ops in the order in which they run, and hands each to its dialect's rule.

A tensor that has been replaced stands behind a `to_tensor` of its buffer, so ops that stay on tensors need
no special care. The wrappers that nothing uses in the end are removed.
"""

from collections import ChainMap
from collections.abc import Callable, Hashable, Sequence

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.rewriter import Rewriter as Edits

from irlens.core.bufferization.analysis import AnalysisState
from irlens.core.bufferization.relevance import Slot
from irlens.core.bufferization.rewrite.contiguity import will_be_contiguous
from irlens.core.dialects.cf.bufferize import receiving_arguments
from irlens.core.ir.bufferizable.builder import WRAPPER, Builder, Ledger
from irlens.core.ir.bufferizable.model import UNKNOWN, Access
from irlens.core.ir.bufferizable.rewriting import RULES
from irlens.core.ir.control_flow import reachable_blocks
from irlens.core.ir.opaque import op_name
from irlens.core.ir.semantics.constants import looking_through
from irlens.core.ir.semantics.memref_layouts import Layout, common_layout
from irlens.core.ir.types import is_tensor

_TO_BUFFER = "bufferization.to_buffer"
_TENSOR_NAMES = ("extracted", "inserted", "cast", "collapsed", "expanded", "padded", "generated", "cst")


class FunctionRewriter:
    """Rewrites one function, or the ops of a module that are in none."""

    def __init__(self, ledger: Ledger, state: AnalysisState, function: Operation) -> None:
        self.ledger, self.state, self.options = ledger, state, ledger.options
        self.sharing = state.sharings[function]
        self.flow = self.sharing.flow
        self.same_as: dict[SSAValue, SSAValue] = {}
        self.parallel_writes: dict[Operation, tuple[Operation, set[Hashable]]] = {}
        self._contiguous: dict[SSAValue, None] = {}  # tensor arguments that got the identity layout
        self._taken: dict[SSAValue, SSAValue] = {}  # the buffers of tensors that stay

    def builder(self, anchor: Operation, origin: Operation | None = None) -> Builder:
        return Builder(self.ledger, anchor, origin)

    def root(self, buffer: SSAValue) -> SSAValue:
        """The earliest value that is sure to be this very buffer."""
        buffer = looking_through(buffer, "memref.cast")
        return self.same_as.get(buffer, buffer)

    def rewrite_region(self, region: Region, yields_buffers: bool = False) -> None:
        """With `yields_buffers`, its exits get buffers too, and the caller has to settle their types."""
        blocks = list(dict.fromkeys([*reachable_blocks(region), *region.blocks]))
        branches = [block.last_op for block in blocks if block.last_op and block.last_op.successors]
        incoming: dict[BlockArgument, list[Slot]] = {}
        converts = all(self.flow.order.places[op].model is not UNKNOWN for op in branches)
        for branch in branches if converts else ():
            for index, argument in receiving_arguments(branch).items():
                if is_tensor(argument.type):
                    incoming.setdefault(argument, []).append((branch, index))
        settled = []
        for block in blocks:
            for argument in block.args:
                if slots := incoming.get(argument):
                    settled.append((slots, layout := self._incoming_layout(argument, slots)))
                    self.retype(argument, layout)
            for op in list(block.ops):
                if op in self.flow.order.places:
                    self._rewrite(op, converts if op.successors else yields_buffers)
        for slots, layout in settled:
            self.pass_on(slots, layout)

    def _incoming_layout(self, argument: BlockArgument, slots: list[Slot]) -> Layout:
        done = [(op, index) for op, index in slots if not is_tensor(op.operands[index].type)]
        if not done:
            return self.builder(slots[0][0]).default_layout(argument.type).dynamic()
        layout = self.agreed_layout(done)
        later = [slot for slot in slots if slot not in done]
        is_plain = layout.is_contiguous and all(self.expects_contiguous(*each, argument) for each in later)
        return layout if is_plain or not later else layout.dynamic()

    def accesses(self, op: Operation) -> dict[int, Access]:
        """For each tensor operand, by its position."""
        return {index: each.access for index, each in self.flow.operands.get(op, {}).items()}

    def alias_set(self, op: Operation, index: int) -> Hashable:
        return self.sharing.alias_sets[self.flow.operands[op][index].value]

    def gets_new_buffer(self, op: Operation, index: int) -> bool:
        return self.state.decisions[op, index].new_buffer != "none"

    def keeps_buffer(self, loop: Operation, position: int) -> bool:
        """Whether the loop carries one and the same buffer at that position."""
        carries = self.flow.order.places[loop].model.carries(loop, position)
        passed = [self.flow.operands.get(each.terminator, {}).get(each.operand) for each in carries]
        return len(carries) == len(loop.regions) and all(
            operand and self.sharing.are_equivalent(carry.argument, operand.value)
            for carry, operand in zip(carries, passed, strict=True)
        )

    def expects_contiguous(self, op: Operation, index: int, *trusted: SSAValue) -> bool:
        known = ChainMap(dict.fromkeys(trusted), self._contiguous)
        return will_be_contiguous(self.state, self.flow, self.flow.operands[op][index], known)

    def may_outlast(self, tensor: SSAValue, changes_it: Callable[[Operation], bool]) -> bool:
        """Whether its buffer may be needed after such an op, or where the analysis does not look."""
        flow = self.flow
        uses = [use for value in self.sharing.alias_sets[tensor].values for use in flow.uses.get(value, ())]
        if any(use.is_assumed or use.is_of_terminator or use.op.name == _TO_BUFFER for use in uses):
            return True
        spans = [span for use in uses for span in flow.order.may_lie_between(tensor, use.place)]
        return any(
            any(low <= place.start <= high for low, high in spans) and changes_it(place.op)
            for place in flow.order.places.values()
        )

    def callee(self, call: Operation) -> Operation | None:
        return self.state.graph.callees.get(call)

    def is_recursive(self, function: Operation) -> bool:
        return function in self.state.graph.recursive

    def agreed_layout(self, slots: Sequence[Slot]) -> Layout:
        layout = common_layout([Layout.of(op.operands[index].type) for op, index in slots])
        if layout is None:
            raise self.builder(slots[-1][0]).error(
                "passes on a buffer in another memory space than the other paths"
            )
        return layout

    def pass_on(self, slots: Sequence[Slot], layout: Layout) -> None:
        for op, index in slots:
            op.operands[index] = self.builder(op).convert(op.operands[index], layout, "to pass on")

    def retype(self, argument: BlockArgument, layout: Layout) -> SSAValue:
        """Turns a tensor argument into a buffer."""
        block, tensor = argument.block, argument.type
        uses = list(argument.uses)
        if layout.is_contiguous:
            self._contiguous[argument] = None
        buffer = Edits.replace_value_with_new_type(argument, layout.type)
        if block.first_op:
            wrapper = self.wrap(self.builder(block.first_op), buffer, tensor)
            for use in uses:
                use.operation.operands[use.index] = wrapper
        return buffer

    def wrap(self, builder: Builder, buffer: SSAValue, tensor: Attribute) -> SSAValue:
        return builder.value(WRAPPER, [buffer], tensor)

    def _buffer(self, tensor: SSAValue, user: Operation) -> SSAValue:
        source = tensor.owner
        if isinstance(source, Operation) and source.name == WRAPPER:
            return source.operands[0]
        if tensor not in self._taken:
            after = source.first_op if isinstance(source, Block) else source.next_op
            builder = self.builder(after or user, user)
            layout = builder.default_layout(tensor.type)
            if self.options.unknown_type_conversion != "identity-layout-map":
                layout = layout.dynamic()
            self._taken[tensor] = builder.value(_TO_BUFFER, [tensor], layout.type, read_only=UnitAttr())
        return self._taken[tensor]

    def _operands(self, builder: Builder, op: Operation) -> list[SSAValue]:
        operands = [self._buffer(each, op) if is_tensor(each.type) else each for each in op.operands]
        for index, operand in self.flow.operands.get(op, {}).items():
            decision = self.state.decisions[op, index]
            if decision.new_buffer != "none" and not self.flow.copied_result(operand):
                operands[index] = builder.duplicate(operands[index], decision)
        return operands

    def _rewrite(self, op: Operation, converts_terminator: bool) -> None:
        model = self.flow.order.places[op].model
        is_known = model is not UNKNOWN and model.has_work(op)
        rule = RULES.get(op_name(op)) if is_known else None
        builder = self.builder(op)
        if rule:
            self._replace(builder, op, list(rule(self, builder, op, self._operands(builder, op))))
        elif is_known and op.name == WRAPPER:
            self.ledger.made.append(op)
        elif is_known and converts_terminator and op.next_op is None:
            op.operands = self._operands(builder, op)
        else:
            for region in op.regions:
                self.rewrite_region(region)

    def _replace(self, builder: Builder, op: Operation, results: list[SSAValue]) -> None:
        for index, operand in self.flow.operands.get(op, {}).items():
            decision = self.state.decisions[op, index]
            if decision.new_buffer != "none" and self.flow.copied_result(operand):
                position = op.results.index(operand.access.aliases[0].value)
                results[position] = builder.duplicate(results[position], decision)
        for old, new in zip(op.results, results, strict=True):
            is_named = old.name_hint and not old.name_hint.startswith(_TENSOR_NAMES)
            if is_named and new.name_hint is None and new.owner in builder.inserted:
                new.name_hint = old.name_hint
            wrapped = self.wrap(builder, new, old.type) if is_tensor(old.type) else new
            old.replace_all_uses_with(wrapped)
        Edits.erase_op(op)
