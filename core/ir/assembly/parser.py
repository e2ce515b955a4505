"""Parses ops with the outline as a guide: whatever fails is read again as an opaque op."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import IntegerAttr, UnitAttr, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.parser import ForwardDeclaredValue, Parser, UnresolvedOperand
from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Span

from irlens.core.ir.assembly.attribute_parser import AttributeParser
from irlens.core.ir.assembly.causes import XDSL_FAILURES, cause_of
from irlens.core.ir.assembly.echo import prints_as_written
from irlens.core.ir.assembly.opaque_reader import GuessedArgument, read_opaque
from irlens.core.ir.assembly.scopes import is_used_too_early, may_hide_names
from irlens.core.ir.assembly.syntax import RENAMED, SYNTAX, UPGRADES
from irlens.core.ir.context import find_op, know_dialect, may_be_misspelled
from irlens.core.ir.verbatim import UNKNOWN_TYPE, differ
from irlens.core.reading.outline import Op, Outline
from irlens.core.reading.weights import Weights

MAX_DEPTH = 256
_PLAIN_OPERAND = re.compile(r"%([0-9]++|[A-Za-z_]\w*+)")
_PLAIN_OPERANDS = re.compile(rf"(?:{_PLAIN_OPERAND.pattern}, )*{_PLAIN_OPERAND.pattern} :")
_NOT_DEFINED = "irlens has no definition of it"


class OpParser(AttributeParser):
    def __init__(
        self, context: Context, outline: Outline, weights: Weights, skipped: set[int], reasons: dict[int, str]
    ) -> None:
        super().__init__(context, outline, weights)
        self.reasons = reasons  # why each op, by index, has to be opaque
        self.guessed: set[SSAValue] = set()  # values of opaque ops whose type no typed use has fixed yet
        self.depth = 0
        self.depths: dict[str, int] = {}  # of the region that defines each visible name
        self._skipped = skipped
        self._nodes = {op.start: op for op in outline.ops}
        self._classes: dict[str, type[Operation] | None] = {}
        self._hidden: list[tuple[str, tuple[SSAValue, ...] | None, int]] = []
        self._waiting: dict[str, dict[int, tuple[SSAValue, int]]] = {}  # uses ahead of their definition
        self._built: list[Operation] = []
        self._open: list[Op] = []  # the op being read, after those around it
        self._early_uses: list[tuple[Operation, SSAValue, int]] = []

    def parse_top(self) -> list[Operation]:
        ops = []
        for node in self.outline.top_ops:
            if node.index not in self._skipped:
                self._resume_from(node.start)
                ops.append(self._parse_node(node))
        for name, uses in self._waiting.items():
            for value, offset in uses.values():
                if value.first_use is not None:
                    raise self.broken(f"use of undefined value %{name}", offset)
        for user, value, offset in self._early_uses:
            if is_used_too_early(value, user):
                raise self.broken(f"{self.source.names[value]} is used before it is defined", offset)
        return ops

    def parse_optional_operation(self) -> Operation | None:
        while node := self._nodes.get(self.pos):
            if node.index not in self._skipped:
                return self._parse_node(node)
            self._resume_from(node.end)
        return None

    def _parse_node(self, node: Op) -> Operation:
        names = self._parse_op_result_list()
        count = sum(size for _, size in names)
        self._open.append(node)
        op = self._try_known(node) if node.index not in self.reasons else None
        if op is None:
            op = read_opaque(self, node)
        self._open.pop()
        if names and count != len(op.results):
            message = f"'{node.name}' has {len(op.results)} results, but {count} are named"
            raise self.broken(message, node.start)
        self.source.ops[node.index] = op
        self._built.append(op)
        first = 0
        for span, size in names:
            self._register_ssa_definition(span.text[1:], op.results[first : first + size], span)
            first += size
        return op

    def _parse_op_result_list(self) -> list[tuple[Span, int]]:
        if self.word[:1] != "%":
            return []
        state = self._parser_state
        if state.lexer.input.content.startswith(" = ", state.lexer.pos):  # nearly every op
            state.lexer.pos += 2
            return [(self._consume_token().span, 1)]
        names = [self._parse_op_result()]
        while self.accept(","):
            names.append(self._parse_op_result())
        self.parse_punctuation("=", " after operation result list")
        return names

    def parse_optional_unresolved_operand(self) -> UnresolvedOperand | None:
        if self.word[:1] != "%":
            return None
        span = self._consume_token().span
        if self.word[:1] != "#":
            return UnresolvedOperand(span, 0)
        self._resume_from(span.start)
        return super().parse_optional_unresolved_operand()

    def go_to(self, offset: int) -> None:
        self._resume_from(offset)

    @contextmanager
    def seeing(self, values: Mapping[str, SSAValue]) -> Iterator[None]:
        """Makes the arguments of a region that has been read visible once more."""
        added = {name: (value,) for name, value in values.items() if name not in self.ssa_values}
        self.ssa_values |= added
        try:
            yield
        finally:
            for name in added:
                del self.ssa_values[name]

    def block_labelled(self, start: int, end: int) -> Block:
        """The block that the label at these offsets names, which may come later in the text."""
        return self._get_block_from_name(Span(start, end, self.lexer.input))

    def op_class(self, name: str) -> type[Operation] | None:
        if name not in self._classes:
            is_known = know_dialect(self.ctx, name.partition(".")[0]) and "." in name
            self._classes[name] = find_op(self.ctx, RENAMED.get(name, name)) if is_known else None
        return self._classes[name]

    def _try_known(self, node: Op) -> Operation | None:
        kind = self.op_class(node.name)
        if kind is None:
            self.reasons[node.index] = _NOT_DEFINED
            return None
        built = len(self._built)
        try:
            self._consume_token()
            return self._parse_known(node, kind)
        except XDSL_FAILURES as error:
            is_at_end = isinstance(error, ParseError) and error.span.start >= node.end
            if is_at_end and SYNTAX.get(kind.name):
                raise self.broken(f"'{node.name}' is cut short: {cause_of(error)}", node.end) from None
            self.reasons[node.index] = f"irlens cannot read this form of it ({cause_of(error)})"
        for abandoned in self._built[built:]:
            abandoned.operands = ()
        del self._built[built:]
        return None

    def _parse_known(self, node: Op, kind: type[Operation]) -> Operation:
        syntax, is_generic = SYNTAX.get(kind.name), self.outline.is_generic(node)
        if is_generic:
            op = self.parse_generic(kind)
            if upgrade := UPGRADES.get(kind.name):
                upgrade(op)
        else:
            op = syntax.parse(self, kind) if syntax else kind.parse(self)
            op.location = self.parse_optional_location() or op.location
        self._built.append(op)
        if self.pos < node.end:
            self.raise_error(f"unexpected '{self.word}'")
        if not syntax and may_be_misspelled(kind.name):
            if is_generic:
                self.source.generic.add(kind.name)
            elif not prints_as_written(op, self.outline, node, self.source):
                raise ValueError("it would be printed differently")
        return op

    def parse_generic(self, kind: type[Operation]) -> Operation:
        operands = self.parse_op_args_list()
        successors = self.parse_optional_successors() or []
        properties = self.parse_optional_properties_dict()
        regions = self.parse_region_list()
        attributes = self.parse_optional_attr_dict()
        self.require(":")
        position, signature = self.pos, self.parse_function_type()
        if issubclass(kind, IRDLOperation):
            if "operand_segment_sizes" in attributes:
                attributes["operandSegmentSizes"] = attributes.pop("operand_segment_sizes")
            for name in kind.get_irdl_definition().properties:
                if name in attributes:
                    properties[name] = attributes.pop(name)
        return kind.create(
            operands=self.resolve_operands(operands, signature.inputs.data, position),
            result_types=signature.outputs.data,
            properties=properties,
            attributes=attributes,
            location=self.parse_optional_location(),
            successors=successors,
            regions=regions,
        )

    def parse_optional_region(self, arguments: Sequence[Parser.Argument] | None = None) -> Region | None:
        start = self.pos
        if not self.accept("{"):
            return None
        if self.depth >= MAX_DEPTH:
            raise self.broken(f"regions are nested more than {MAX_DEPTH} deep", start)
        outer, first_hidden = (self.blocks, self.forward_block_references), len(self._hidden)
        self.blocks, self.forward_block_references = {}, defaultdict(list)
        self.depth += 1
        try:
            return self._parse_blocks(arguments)
        finally:
            self.depth -= 1
            self.blocks, self.forward_block_references = outer
            while len(self._hidden) > first_hidden:
                name, values, self.depths[name] = self._hidden.pop()
                if values is None:
                    del self.ssa_values[name]
                else:
                    self.ssa_values[name] = values

    def _parse_blocks(self, arguments: Sequence[Parser.Argument] | None) -> Region:
        region = Region()
        if arguments or self.word[:1] not in "^}":
            entry = Block(arg_types=[argument.type for argument in arguments or ()])
            for value, argument in zip(entry.args, arguments or (), strict=True):
                self._register_ssa_definition(argument.name.text[1:], (value,), argument.name)
                value.location = argument.location or value.location
                if isinstance(argument, GuessedArgument):
                    self.guessed.add(value)
            self._parse_block_body(entry)
            region.add_block(entry)
        while not self.accept("}"):
            region.add_block(self._parse_block())
        for name, spans in self.forward_block_references.items():
            raise self.broken(f"there is no block ^{name} in this region", spans[0].start)
        if arguments is not None and not region.blocks:
            region.add_block(Block())
        return region

    def _register_ssa_definition(self, name: str, values: Sequence[SSAValue], span: Span) -> None:
        hidden = self.ssa_values.get(name)
        if hidden is not None and not any(map(may_hide_names, self._open[self.depths[name] : self.depth])):
            raise self.broken(f"%{name} is already defined", span.start)
        self._hidden.append((name, hidden, self.depths.get(name, 0)))
        self.ssa_values[name], self.depths[name] = tuple(values), self.depth
        for number, value in enumerate(values):
            self.source.names[value] = f"%{name}" if len(values) == 1 else f"%{name}#{number}"
            value._name = None if name[0].isdigit() else name  # the setter would drop a suffix such as `_0`
        for number, (early, offset) in self._waiting.pop(name, {}).items():
            if number >= len(values):
                raise self.broken(f"%{name} has no result {number}", offset)
            if early not in self.guessed:
                self._settle_type(values[number], early.type, offset)
            self._early_uses += [(use.operation, values[number], offset) for use in early.uses]
            early.replace_all_uses_with(values[number])

    def use(self, name: str, number: int, type: Attribute | None, offset: int) -> SSAValue:
        """The value `%name#number`, which has to have `type` if one is given."""
        values = self.ssa_values.get(name)
        if values is None:
            uses = self._waiting.setdefault(name, {})
            if number not in uses:
                uses[number] = (ForwardDeclaredValue(UNKNOWN_TYPE), offset)
                self.guessed.add(uses[number][0])
            value = uses[number][0]
        elif number < len(values):
            value = values[number]
        else:
            raise self.broken(f"%{name} has no result {number}", offset)
        if type is not None:
            self._settle_type(value, type, offset)
        return value

    def _settle_type(self, value: SSAValue, type: Attribute, offset: int) -> None:
        if value in self.guessed:
            self.guessed.remove(value)
            value._type = type
        elif value._type is not type and differ(value.type, type):
            name = self.source.names.get(value, "this value")
            raise self.broken(f"{name} is used as {type}, but its type is {value.type}", offset)

    def resolve_operand(self, operand: UnresolvedOperand, type: Attribute | None) -> Any:
        return self.use(operand.span.text[1:], operand.index, type, operand.span.start)

    def parse_rest(self, kind: Any) -> dict[str, Attribute]:
        """An op's dictionary, after any properties that newer versions of MLIR write outside it."""
        entries = self.parse_optional_properties_dict() if self.word == "<" else {}
        self.source.spellings |= {(kind.name, name): "<>" for name in entries}
        known = kind.get_irdl_definition().properties
        while self.word in known or (entries and self.word == ","):
            lead, name = "," if self.accept(",") else "", self.parse_identifier()
            form = "({})" if self.accept("(") else " = {}" if self.accept("=") else ""
            number = self.parse_optional_integer(allow_boolean=False) if form else None
            if number is not None:
                entries[name] = IntegerAttr(number, i64)
            else:
                entries[name] = self.parse_attribute() if form else UnitAttr()
            if form == "({})":
                self.require(")")
            self.source.spellings[kind.name, name] = f"{lead} {name}{form}"
        if self.word == "{" and all(region.start != self.pos for region in self._open[-1].regions):
            entries |= self.parse_optional_attr_dict()
            for name in known.keys() & entries.keys():
                self.source.spellings.setdefault((kind.name, name), "")
        return entries

    def parse_keyword_attributes(self) -> dict[str, Attribute]:
        return self.parse_optional_attr_dict() if self.accept("attributes") else {}

    def listed(self, opening: str, parse: Callable[[], Any]) -> list[Any]:
        """A comma-separated list in `(`, `[` or `{`."""
        delimiter = self.Delimiter((opening, {"(": ")", "[": "]", "{": "}"}[opening]))
        return self.parse_comma_separated_list(delimiter, parse)

    def parse_operand_list(self) -> list[UnresolvedOperand]:
        """None or more operands. A comma that no operand follows is left for the caller."""
        operands: list[UnresolvedOperand] = []
        resume = None
        while operand := self.parse_optional_unresolved_operand():
            operands.append(operand)
            resume = self.pos
            if not self.accept(","):
                return operands
        if resume is not None:
            self._resume_from(resume)
        return operands

    def parse_type_list(self) -> list[Attribute]:
        types: list[Attribute] = [self.parse_type()]
        while self.accept(","):
            types.append(self.parse_type())
        return types

    def parse_typed_operands(self) -> list[SSAValue]:
        """`%a, %b : A, B`, or nothing."""
        position, text = self.pos, self.lexer.input.content
        if plain := _PLAIN_OPERANDS.match(text, position):  # in one match, and not token by token
            uses = [(x[1], 0, x.start()) for x in _PLAIN_OPERAND.finditer(text, position, plain.end())]
            self._resume_from(plain.end())
        elif operands := self.parse_operand_list():
            uses = [(each.operand_name, each.index, each.span.start) for each in operands]
            self.require(":")
        else:
            return []
        types = self.parse_type_list()
        if len(types) != len(uses):
            raise self.broken(f"{len(uses)} operands are given {len(types)} types", position)
        return [
            self.use(name, number, type, at) for (name, number, at), type in zip(uses, types, strict=True)
        ]

    def parse_arrow_types(self) -> list[Attribute]:
        """`-> A`, `-> (A, B)` or nothing."""
        if not self.accept("->"):
            return []
        return self.listed("(", self.parse_type) if self.word == "(" else self.parse_type_list()
