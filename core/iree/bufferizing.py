"""What the bufferization models of IREE's ops share. The ops stay opaque, so they are read as text."""

from xdsl.ir import Operation

from irlens.core.ir.opaque import OpaqueOp

STORED = "copies its source, which was computed elsewhere, to the binding"


def written(op: Operation) -> str:
    """In custom form its text, and in generic form its properties."""
    assert isinstance(op, OpaqueOp)
    return op.text or " ".join(f"{name} = {value}" for name, value in (op.properties | op.attributes).items())
