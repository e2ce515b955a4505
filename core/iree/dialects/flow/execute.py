"""The ops of IREE's flow dialect that its importers write. Dispatches are not executed."""

from irlens.core.iree.dialects.util.execute import pass_on
from irlens.core.simulator.code import OPAQUE_EXECUTION

OPAQUE_EXECUTION.register(*(f"flow.tensor.{each}" for each in ("tie_shape", "clone", "transfer", "barrier")))(
    pass_on
)
