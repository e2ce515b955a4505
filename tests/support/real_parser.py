"""What MLIR's own parser finds in a text, read from its generic output without the outline."""

import re

GENERIC_WITH_LOCATIONS = ("--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope")
_START = re.compile(r'( *)(?:%[^=]*= )?"([^"]+)"\(')
_LOCATION = re.compile(r' loc\("[^"]*":(\d+):(\d+)\)$')


def located_ops(generic):
    """Name, line, column and last printed line of each op that has a place in the parsed text."""
    open_ops = {}
    for printed in generic.splitlines():
        start = _START.match(printed)
        indent = len(printed) - len(printed.lstrip())
        if start:
            open_ops[indent] = start[2]
        if (start or printed.lstrip().startswith("}")) and (place := _LOCATION.search(printed)):
            yield open_ops[indent], int(place[1]), int(place[2]), printed


def written_ops(text, generic):
    """Name and line of each op, in the order of the text. An op not spelled at its location is implicit."""
    lines, found = text.split("\n"), set()
    for name, line, column, _ in located_ops(generic):
        word = re.match(r'"?([\w$.]+)', lines[line - 1].encode()[column - 1 :].decode()) if line else None
        if word and (name == word[1] or name.endswith(f".{word[1]}")):
            found.add((line, column, name))
    return [(name, line) for line, _, name in sorted(found)]
