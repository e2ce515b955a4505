"""IR lines reduced to what they mean: no names, comments, locations, aliases or spacing."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from irlens.core.reading.tokens import ALIAS_USE, ANGLES, FUNCTION_ENDINGS, STRING_OR_COMMENT
from irlens.core.reading.weights import Weights

_MAX_ALIAS = 20_000  # characters; an alias that grows by more when spelled out is known by its hash
_HIDDEN = str.maketrans("%^#!() \t{}", "\1\2\3\4\5\6\7\16\17\20")
_ALIAS_LINE = re.compile(
    rf"\n[ \t]*+([#!][\w$.\-]++)[ \t]*+=[ \t]*+((?>[#!][\w$.]++{ANGLES}|)[^\n]*+)",
)
_ALIAS_USE = re.compile(ALIAS_USE)
NAME = re.compile(r"[%^][\w$.\-]*+")
_VALUE = re.compile(r"(%[\w$.\-]*+)")
_BLOCK = re.compile(r"\^[\w$.\-]*+")
_SPELLING = re.compile(r"func\.(?=return\b|call\b)|builtin\.(?=module\b)|#(?<=\(#)[\w.]++(?=<)")
_AFFINE = re.compile(
    r"(?<=affine_(?:map|set)<)\(([\w\s,]*+)\)\s*+(?:\[([\w\s,]*+)\])?(?>(?:->|>=|<=|[^<>])*)"
)
_WORD = re.compile(r"[A-Za-z_]\w*+")
_FLOAT = re.compile(r'"[^"]*+"|(?<![\w.])\d++\.\d*+(?>[eE][-+]?\d++|)')
_TOKEN = re.compile(r'"[^"\n]*+"|[%^][\w$.\-]++|[#!@]?[\w$.]++(?>(?<=\de)[-+]\d++|)|\S')
_STARTS = re.compile(
    r'%[%,:\d\s]*+=\s*+[A-Za-z_"]|\^|\}|\{-#|"[^"]*+"\s*+\(|[A-Za-z_][\w$]*+\.[\w$]'
    r"|(?:return|module|func|call|yield|br|cond_br)\b"
)
_ASSIGNED = re.compile(r"(?>:\d++|)(?>(?:\s*+,\s*+%(?>:\d++|))*)\s*+(?:\)\s*+(?:=|in\b)|=(?!=))")
_FUNCTION = rf'"?[\w.]+(?:{"|".join(map(re.escape, FUNCTION_ENDINGS))})\b'
_IS_FUNCTION = re.compile(_FUNCTION)
FUNCTION_START = re.compile(rf"\n(?=[ \t]*+{_FUNCTION})")


def _parentheses(depth: int) -> str:
    inside = rf"[^()\n]++|{_parentheses(depth - 1)}" if depth else r"[^()\n]++"
    return rf"\((?>(?:{inside})*)\)"


LOCATION = re.compile(rf"loc(?<![\w.$%#@]loc){_parentheses(40)}")


class Shape(NamedTuple):
    """What all statements that differ only in their names have in common."""

    key: str
    defines: tuple[bool, ...]  # for each name in it
    starts: bool  # False where a line continues the one above
    is_function: bool


class Token(NamedTuple):
    key: str
    line: int
    start: int
    end: int


class Aliases:
    """The aliases of a text, each spelled out when it is first used."""

    def __init__(self, text: str) -> None:
        self.written = {name: value.replace("\n", " ") for name, value in _ALIAS_LINE.findall("\n" + text)}
        self._spelled: dict[str, str] = {}
        self._depth = 0

    def agree_with(self, other: "Aliases") -> bool:
        """Whether the same line means the same in both texts."""
        theirs = other.written
        return all(
            theirs.get(name, value) == value or value.startswith("loc(")
            for name, value in self.written.items()
        )

    def expand(self, text: str, hidden: bool = False) -> str:
        """With `hidden`, the strings that it brings in are masked as those of `text` are."""
        if not self.written:
            return text
        return _ALIAS_USE.sub((lambda use: _hide_strings(self._spell(use))) if hidden else self._spell, text)

    def spelled_out(self, text: str) -> str:
        """`text` as IR that needs no aliases. Locations that use them are dropped."""
        return self.expand(LOCATION.sub(lambda loc: "" if "#" in loc[0] else loc[0], text))

    def _spell(self, use: re.Match[str]) -> str:
        name = use[0]
        if name not in self._spelled and name in self.written and self._depth < 100:
            self._spelled[name] = name
            self._depth += 1
            value = self.expand(self.written[name])
            self._depth -= 1
            is_short = len(value) < len(self.written[name]) + _MAX_ALIAS
            self._spelled[name] = value if is_short else f"<{hash(value)}>"
        return self._spelled.get(name, name)


@dataclass(slots=True)
class Statements:
    """An op up to its region, a block's label or a closing brace is one statement, however wrapped."""

    shapes: list[Shape]
    names: list[list[str]]  # of the values and blocks in each
    lines: list[int]  # where each starts
    more_lines: dict[int, list[int]]  # for those that are wrapped
    written: list[str]
    first_line: int
    aliases: Aliases

    def lines_of(self, index: int) -> list[int]:
        return [self.lines[index], *self.more_lines.get(index, ())]

    def tokens(self, index: int) -> list[Token]:
        """An alias gives the tokens of what it stands for, all with its own place."""
        tokens = []
        for line in self.lines_of(index):
            text = _hide_strings(self.written[line - self.first_line])
            text = LOCATION.sub(lambda loc: " " * len(loc[0]), text)
            # Renaming keeps the number of tokens, but not their columns.
            words = _TOKEN.findall(_number_dimensions(text))
            for found, word in zip(_TOKEN.finditer(text), words, strict=False):
                if word[0] in "#!":
                    keys = _TOKEN.findall(_respell(self.aliases.expand(word, hidden=True)))
                else:
                    keys = [word[0] if word[0] in "%^" else _respell(word)]
                tokens += [Token(key, line, *found.span()) for key in keys]
        return tokens


def read_statements(text: str, aliases: Aliases, first_line: int = 1) -> Statements:
    plain = _hide_strings(text)
    if aliases.written:
        plain = _ALIAS_LINE.sub(lambda alias: "\n" * alias[0].count("\n"), "\n" + plain)[1:]
    plain = aliases.expand(LOCATION.sub("", plain), hidden=True)
    if "^" in plain:
        names, masked = NAME.findall(plain), _BLOCK.sub("^", _VALUE.sub("%", plain))
    else:
        pieces = _VALUE.split(plain)
        names, masked = pieces[1::2], "%".join(pieces[::2])
    read = Statements([], [], [], {}, text.split("\n"), first_line, aliases)
    lines = masked.split("\n")
    shapes = {line: _shape(line) for line in set(lines)}
    used, last = 0, ""
    wrapped: dict[int, str] = {}
    for number, line in enumerate(lines, first_line):
        shape = shapes[line]
        if not shape.key:
            continue
        own = names[used : (used := used + len(shape.defines))]
        goes_on = not shape.starts or (shape.key[0] == "}" and _in_attributes(read, last))
        if goes_on and 0 < len(last) < 4000:
            last += " " + line
            wrapped[len(read.shapes) - 1] = last
            read.names[-1] += own
            read.more_lines.setdefault(len(read.lines) - 1, []).append(number)
        else:
            last = line
            read.shapes.append(shape)
            read.names.append(own)
            read.lines.append(number)
    for index, whole in wrapped.items():
        read.shapes[index] = _shape(whole)
    return read


def meaning_of(text: str, aliases: Aliases) -> str:
    """A piece of IR with all that the diff ignores taken out."""
    plain = LOCATION.sub("", _hide_strings(Weights(text).abridged))
    return _respell("".join(NAME.sub("%", aliases.expand(plain, hidden=True)).split()))


def _in_attributes(read: Statements, last: str) -> bool:
    is_wrapped = len(read.lines) - 1 in read.more_lines
    return is_wrapped and last.count("{") > last.count("}") and not last.rstrip().endswith("{")


def _hide_strings(text: str) -> str:
    """Drops comments, and hides in strings the signs that mean something outside them. Columns stay."""
    if '"' not in text and "//" not in text:
        return text
    return STRING_OR_COMMENT.sub(lambda found: (found[1] or "").translate(_HIDDEN), text)


def _number_dimensions(text: str) -> str:
    """`affine_map<(i)[n] -> (i + n)>` as the printer names them: `(d0)[s0] -> (d0 + s0)`."""

    def renamed(affine: re.Match[str]) -> str:
        names = {
            name: f"{letter}{place}"
            for letter, declared in (("d", affine[1]), ("s", affine[2] or ""))
            for place, name in enumerate(_WORD.findall(declared))
        }
        if all(old == new for old, new in names.items()):
            return affine[0]
        return _WORD.sub(lambda word: names.get(word[0], word[0]), affine[0])

    return _AFFINE.sub(renamed, text) if "affine_" in text else text


def _respell(text: str) -> str:
    """One spelling for what people write differently from the printer."""
    text = _number_dimensions(text)
    if "." not in text or len(text) > 20_000:
        return text
    return _FLOAT.sub(
        lambda found: found[0] if found[0][0] == '"' else repr(float(found[0])), _SPELLING.sub("", text)
    )


def _shape(line: str) -> Shape:
    return _short_shape(line) if len(line) < 1000 else _short_shape.__wrapped__(line)


@lru_cache(maxsize=20_000)
def _short_shape(line: str) -> Shape:
    line = line.strip()
    is_function = bool(_IS_FUNCTION.match(line))
    has_arguments = line.endswith("{")
    defines = tuple(
        is_function
        or line[0] == "^"
        or (has_arguments and line.startswith(":", sign.end()))
        or (sign[0] == "%" and bool(_ASSIGNED.match(line, sign.end())))
        for sign in re.finditer("[%^]", line)
    )
    return Shape("".join(_respell(line).split()), defines, bool(_STARTS.match(line)), is_function)
