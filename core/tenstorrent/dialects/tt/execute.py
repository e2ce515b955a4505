"""What `ttcore` was called until June 2025."""

from irlens.core.simulator.code import EXECUTION, HANDLES
from irlens.core.tenstorrent.dialects.ttcore.execute import load_cached

EXECUTION.register("tt.load_cached")(load_cached)
HANDLES.register("tt.device")(lambda machine, _: machine.device)
