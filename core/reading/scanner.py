"""Builds the outline of a text. It never raises: what it cannot read becomes a fault, and it goes on."""

from functools import lru_cache

from irlens.core.reading import patterns
from irlens.core.reading.outline import Alias, Block, Op, Outline, Region
from irlens.core.reading.patterns import end_of
from irlens.core.records.source import Diagnostic
from irlens.core.support.collector import collector_paused

_MAX_FAULTS = 100
_BUILTIN_OPS = frozenset({"module", "unrealized_conversion_cast"})
# Inside an op of one of these dialects, a name without a dialect is from the same one.
_DEFAULT_DIALECTS = frozenset(
    {"func", "transform", "pdl", "emitc", "async", "irdl", "shape", "test", "util", "vm"}
)


@lru_cache(maxsize=8)
def outline_of(text: str) -> Outline:
    """The outline of a text, shared between callers: do not change it."""
    return scan(text)


def scan(text: str) -> Outline:
    with collector_paused():
        return _Scanner(text).run()


def _with_dialect(name: str, parent: Op | None) -> str:
    if name in _BUILTIN_OPS:
        return f"builtin.{name}"
    if name == "func" and (parent is None or parent.dialect not in ("emitc", "shape")):
        return "func.func"
    while parent is not None and parent.dialect not in _DEFAULT_DIALECTS:
        parent = parent.parent
    return f"{parent.dialect if parent else 'func'}.{name}"


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        top = Region(None, 0, len(text))
        self.outline = Outline(text, top, [], {}, [], [])
        self.block = Block(top, "", 0, 0)
        top.blocks.append(self.block)
        self.brackets: list[int] = []  # offsets of those that the current op has open
        self.outer_brackets: list[list[int]] = []  # the same for each enclosing op
        self.line, self.line_offset = 1, 0
        self.names: dict[str, str] = {}

    def run(self) -> Outline:
        position = 0
        while position < len(self.text):
            position = self._read_other(self._read_ops(position))
        self._close_open_regions()
        self._check_first_word()
        if "wraps" in self.text:
            self._add_wrapped_ops()
        return self.outline

    def _add_wrapped_ops(self) -> None:
        """In `a.b wraps "c.d"(%x)`, the inner op is only listed. Its text and operands stay the outer's."""
        ops: list[Op] = []
        for op in self.outline.ops:
            op.index = len(ops)
            ops.append(op)
            if found := patterns.WRAPPED_OP.match(self.text, op.name_end):
                start, end = found.span(1)
                block = Block(Region(op, start, end), "", start, start)
                line = op.line + self.text.count("\n", op.name_end, start)
                block.ops.append(Op(len(ops), found[1].strip('"'), start, start, end, end, line, block))
                block.region.blocks.append(block)
                ops += block.ops
        self.outline.ops = ops

    def _check_first_word(self) -> None:
        """Any word reads as an op without its dialect, so prose or Python would pass for IR."""
        for op in self.outline.ops[:1]:
            word = self.text[op.start : op.name_end]
            if word.isidentifier() and not patterns.BARE_OP.match(self.text, op.start):
                message = f"expected an operation, found '{word}'; this does not look like MLIR"
                self.outline.faults.insert(0, Diagnostic(message, *self.outline.position(op.start)))

    def _read_ops(self, position: int) -> int:
        """The hot loop: consecutive ops, up to the first thing that is not the start of one."""
        text, ops, names, block = self.text, self.outline.ops, self.names, self.block
        match_op, count, siblings = patterns.OP.match, text.count, block.ops
        line, line_offset = self.line, self.line_offset
        while found := match_op(text, position):
            _, (start, _), (name_start, name_end) = found.regs
            written = text[name_start:name_end]
            if not (name := names.get(written) or self._name(written)):
                position = name_end
                break
            position = found.end()
            line += count("\n", line_offset, name_start)
            line_offset = name_start
            op = Op(len(ops), name, start, name_start, name_end, position, line, block)
            ops.append(op)
            siblings.append(op)
        self.line, self.line_offset = line, line_offset
        return position

    def _name(self, written: str) -> str:
        """Empty for a word that only goes on with the op above, as the `do` of `scf.while` does."""
        name = written.strip('"')
        if name == written and "." not in name:
            name = _with_dialect(name, self.block.region.owner)
            return "" if written == "do" and self.block.ops and name != "emitc.do" else name
        self.names[written] = name
        return name

    def _read_other(self, position: int) -> int:
        text = self.text
        position = end_of(patterns.SKIP_GAP, text, position)
        if position == len(text):
            return position
        character = text[position]
        if character == "}":
            return self._close_region(position)
        if found := patterns.BLOCK_LABEL.match(text, position):
            return self._start_block(found[1], position, found.end())
        if found := patterns.METADATA.match(text, position):
            self.outline.metadata.append(found.span())
            return found.end()
        if self.block.region.owner is None and (found := patterns.ALIAS.match(text, position)):
            end = self._read_tail(end_of(patterns.ALIAS_HEAD, text, found.end()), None)
            self.outline.aliases[found[1]] = Alias(found[1], position, found.end(), end)
            return end
        if self.block.ops:
            op = self.block.ops[-1]
            if (end := self._read_tail(op.end if self._adjoins(op, position) else position, op)) > position:
                return end
        return self._skip_line(position)

    def _adjoins(self, op: Op, position: int) -> bool:
        return end_of(patterns.SKIP_GAP, self.text, op.end) == position and self.text[position] not in "#!"

    def _read_tail(self, position: int, op: Op | None) -> int:
        """The rest of an op or alias, bracket by bracket, up to its end or into its next region."""
        text, brackets = self.text, self.brackets
        while True:
            position = end_of(patterns.INSIDE_BRACKETS if brackets else patterns.MORE_OF_OP, text, position)
            if op:
                op.end = position
            at = position if brackets else end_of(patterns.SKIP_GAP, text, position)
            character = text[at : at + 1]
            if character and character in "([{" and not text.startswith("{-#", at):
                if op and character == "{" and self._is_region(op, position, at):
                    return self._open_region(op, at)
                brackets.append(at)
            elif not brackets:
                return position
            elif character and text[brackets[-1]] + character in ("()", "[]", "{}"):
                brackets.pop()
            else:
                self._fault(brackets[-1], f"this '{text[brackets[-1]]}' is never closed")
                brackets.clear()
                return position
            position = at + 1

    def _is_region(self, op: Op, last_token_end: int, brace: int) -> bool:
        if lone := patterns.LONE_NAME.match(self.text, brace):
            follows_region = op.regions and op.regions[-1].end == last_token_end
            if follows_region or (lone[1] and op.dialect != "transform"):
                return False
        before = patterns.BEFORE_DICTIONARY.search(self.text, max(0, last_token_end - 16), last_token_end)
        return not before and patterns.REGION_START.match(self.text, brace) is not None

    def _open_region(self, op: Op, position: int) -> int:
        region = Region(op, position, len(self.text))
        op.regions += (region,)
        self.block = Block(region, "", position + 1, position + 1)
        region.blocks.append(self.block)
        self.outer_brackets.append(self.brackets)
        self.brackets = []
        return position + 1

    def _close_region(self, position: int) -> int:
        region = self.block.region
        if region.owner is None:
            self._fault(position, "this '}' closes nothing")
            return position + 1
        region.end = position + 1
        if not self.block.label and not self.block.ops:
            region.blocks.pop()
        self.block = region.owner.block
        self.brackets = self.outer_brackets.pop()
        return self._read_tail(position + 1, region.owner)

    def _close_open_regions(self) -> None:
        region = self.block.region
        if region.owner is not None:
            self._fault(region.start, f"the text ends before this region of '{region.owner.name}' is closed")
        while region.owner is not None:
            region.owner.end = len(self.text)
            region = region.owner.block.region

    def _start_block(self, label: str, start: int, end: int) -> int:
        region = self.block.region
        if not self.block.label and not self.block.ops:
            region.blocks.pop()
        self.block = Block(region, label, start, end)
        region.blocks.append(self.block)
        return end

    def _skip_line(self, position: int) -> int:
        end = self.text.find("\n", end_of(patterns.VALUE_LIST, self.text, position))
        end = len(self.text) if end < 0 else end
        found = self.text[position : min(end, position + 30)].rstrip()
        self._fault(position, f"expected an operation, found {found!r}")
        return end

    def _fault(self, offset: int, message: str) -> None:
        if len(self.outline.faults) < _MAX_FAULTS:
            self.outline.faults.append(Diagnostic(message, *self.outline.position(offset)))
