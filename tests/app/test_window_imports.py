"""The window's process stays free of xDSL, also in the code that it imports only when a command is used."""

import ast
import subprocess
import sys

from support.tools import ROOT

FOLDERS = ("app/window", "app/presenters", "app/document", "views")
IMPORT_EACH = """
import sys
for statement in sys.stdin:
    exec(statement)
    if "xdsl" in sys.modules:
        sys.exit(statement)
"""


def imports_below(node):
    """At any depth, except those for the type checker."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield ast.unparse(node)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_below(child)


def test_nothing_that_the_window_imports_brings_xdsl():
    trees = [ast.parse(path.read_bytes()) for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]
    statements = sorted({each for tree in trees for each in imports_below(tree) if "irlens" in each})
    assert "from irlens.views.device.pane import DevicePane" in statements
    done = subprocess.run(
        [sys.executable, "-c", IMPORT_EACH], input="\n".join(statements), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
