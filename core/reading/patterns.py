"""The scanner's regular expressions.

One match takes a whole op, so Python runs once for each op and not once for each token. Every repeat is
possessive or atomic: no input makes a pattern backtrack. A repeated group has to be atomic, since `re`
mismatches a possessive one before Python 3.11.5.
"""

import re

from irlens.core.reading.tokens import COMMENT, GAP, STRING, VALUE

_WORD = r"[A-Za-z_][\w$.]*+"
_DOTTED = r"[A-Za-z_][\w$]*+\.[\w$][\w$.]*+"
_GENERIC = rf"{STRING}\s*+\("
_RESULT = rf"{VALUE}(?>[ \t]*+:[ \t]*+\d++(?![\w.])|)"
# A list goes in one piece, or a look-ahead for results would read the rest of it again for each value.
_VALUES = rf"{_RESULT}(?>(?:{GAP},{GAP}{_RESULT})*)"
_RESULTS = rf"{_VALUES}{GAP}={GAP}"
_NOT_AN_OP = r"(?!(?:max|min|affine_map|affine_set|true|false|dense)(?![\w$.]))"

# Ops without results that may be written without their dialect. Any other bare word at the start of a
# line, such as `ins` or `attributes`, continues the op above.
_BARE_OP = (
    r"(?:return|module(?!\()|(?:for|if|switch)(?= +%)|func|call|call_indirect|yield"
    r"|unrealized_conversion_cast|br|cond_br"
    r"|apply_patterns|apply_cse|apply_dce|apply_licm|annotate|foreach|include|print|sequence"
    r"|named_sequence|rewrite|replace|erase|apply_native_constraint|apply_native_rewrite|verbatim"
    r"|apply_conversion_patterns|apply_registered_pass|alternatives|foreach_match|with_pdl_patterns"
    r"|call_opaque|assign|declare_func|await|split_handle|merge_handles|num_associations|operation"
    r"|do(?=\s*+\{)|(?:await_all|add_to_group|verify|cast|select|(?:get|test)_\w++)(?= +%)"
    r"|(?:global|field|class)(?= +(?>(?:\w++ +)*)@)"
    r")(?![\w$.])(?![ \t]*+=)"
)
# In the middle of a line, only what is never a keyword or an argument of the op before it.
_OP_IN_MID_LINE = (
    r'return\b|yield(?= *+[%}])|call(?= ++@)|(?:call_opaque|verbatim)(?= ++")|module(?= *+[{@]| attributes)'
    r"|(?:call_indirect|assign|rewrite|erase)(?= ++%)"
)
_AFTER_AN_OP = r"(?:(?<=[)>}] )|(?<=[if]\d\d ))"

# `{llvm.noalias}` is a unit attribute, while `{ gpu.terminator }` and a name on its own line are ops.
_LONE_OP = (
    r"(?=[\w$.]++" + GAP + r"\})"
    r"(?:(?i:return)(?![\w$.])|[\w$.]*(?i:yield|\.return|terminator|unreachable|_end|\.end|\.merge|\.barrier|\.reduce)(?![\w$.])"
    r"|transform\.apply_)"
)
_REGION_BODY = (
    rf"(?:{GAP}(?:\^|{_RESULTS}|{_GENERIC}|{_LONE_OP}|(?:{_DOTTED}|{_BARE_OP}){GAP}(?![=,}}]))"
    rf"|[ \t]*+(?>{COMMENT}|)\r?\n{GAP}(?:\}}|\Z|{_DOTTED}[ \t]*+(?>{COMMENT}|)\r?\n{GAP}\}}))"
)

# As with `STRING`, weights are passed over by looking for one character.
_LONG_LIST = r"(?<=dense<)\[[\d.,eE+\- \[\]]{1000}[^>]*+(?<=\])"
_PLAIN_INSIDE = rf'[^"(){{}}\[\]/]++|{STRING}|{COMMENT}|/|{_LONG_LIST}'


def _groups(depth: int) -> str:
    """Balanced brackets that hold no region. Deeper ones are left to the scanner's loop."""
    inside = f"{_PLAIN_INSIDE}|{_groups(depth - 1)}" if depth > 1 else _PLAIN_INSIDE
    return rf"(?:[(\[]|\{{(?!{_REGION_BODY}))(?>(?:{inside})*)[)\]}}]"


def _angles(depth: int) -> str:
    plain = rf'[^<>"(){{}}\[\]\-/%]++|->?+|{STRING}|{COMMENT}|/|{_VALUES}(?!{GAP}=)|%(?![\w$.\-])'
    inside = f"{plain}|{_LONG_LIST}|{_groups(2)}"
    return rf"<(?>(?:{inside}|{_angles(depth - 1)})*)>" if depth > 1 else rf"<(?>(?:{inside})*)>"


# A label's arguments on one line. Their locations may nest to any depth.
_LINE_OF_ARGUMENTS = rf"\((?>(?:{STRING}|(?!\):)[^\n])*)\)"
_NEW_LINE_STARTS = (
    rf"(?:{_RESULTS}{_NOT_AN_OP}[A-Za-z_]|{_GENERIC}|{_BARE_OP}|[#!][\w$.\-]++{GAP}=|\{{-#"
    rf"|\^[\w$.\-]++\s*+(?>{_groups(3)}|{_LINE_OF_ARGUMENTS}|)\s*+:)"
)
_TOKEN = "|".join(
    [
        rf"(?!{_RESULTS}(?:{_DOTTED}|{_GENERIC})){_VALUES}",
        # What follows a separator belongs to this op, whatever it looks like.
        rf"(?:[,:=]|->)(?>{GAP}(?:{_WORD}|[#!^][\w$.\-]++|{STRING})|)",
        _groups(3),
        rf"applies {_DOTTED}",  # StableHLO's short reduction names an op that is not written out
        rf"(?!{_OP_IN_MID_LINE})[A-Za-z_][\w$]*+(?!\.[\w$])",
        _angles(2),
        r"[#!^][\w$]*+(?>(?:[\w$.]++|-(?!>))*)|@[\w$.]*+|\d[\w.]*+",
        rf"(?!{_AFTER_AN_OP}{_GENERIC}){STRING}",
        r'[^\s\w%"(){}\[\]/]|/(?!/)',
    ]
)
_BODY = rf"(?>(?:(?:[ \t]*+(?![\r\n/])|{GAP}(?!{_NEW_LINE_STARTS}))(?:{_TOKEN}))*)"

OP = re.compile(rf"{GAP}((?>{_RESULTS}|))({_WORD}|{STRING}(?=\s*+\()){_BODY}")
MORE_OF_OP = re.compile(_BODY)
# Inside brackets only a line that plainly starts an op stops the match; it means that one is left open.
INSIDE_BRACKETS = re.compile(
    rf'(?>(?:[^"(){{}}\[\]/\n%]++|{STRING}|{COMMENT}|{_VALUES}|[/%]'
    rf"|\n(?![ \t]*+{_RESULTS}(?:{_DOTTED}|{_GENERIC})))*)"
)
VALUE_LIST = re.compile(_VALUES)
WRAPPED_OP = re.compile(rf"\s++wraps\s++({STRING})(?=\s*+\()")
BARE_OP = re.compile(_BARE_OP)
SKIP_GAP = re.compile(GAP)
REGION_START = re.compile(rf"\{{{_REGION_BODY}")
# After these a brace opens a dictionary, or a payload op's name, however much it looks like a region.
BEFORE_DICTIONARY = re.compile(r"(?:\battributes|\blinalg\.(?:map|reduce))\Z")
# One name in braces, which only its surroundings tell from a region with one op.
LONE_NAME = re.compile(rf"\{{{GAP}(?!{_LONE_OP}){_DOTTED}{GAP}\}}(\s*+:)?")
BLOCK_LABEL = re.compile(rf"(\^[\w$.\-]++)\s*+(?>{_groups(6)}|{_LINE_OF_ARGUMENTS}|)\s*+:")
ALIAS = re.compile(rf"([#!][\w$.\-]++){GAP}={GAP}")
ALIAS_HEAD = re.compile(rf"(?>{_WORD}|{STRING}|[#!][\w$.\-]++|)")
METADATA = re.compile(rf'\{{-#(?>(?:[^"#]++|{STRING}|(?<!\{{-)#(?!-\}}))*)#-\}}')


def end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
