"""What `ttcore` was called until June 2025."""

from irlens.core.semantics.execution.ttcore import load_cached
from irlens.core.simulator.code import EXECUTION, HANDLES

EXECUTION.register("tt.load_cached")(load_cached)
HANDLES.register("tt.device")(lambda machine, _: machine.device)
