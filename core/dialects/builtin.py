"""MLIR's syntax for the unrealized cast."""

from xdsl.dialects import builtin

from irlens.core.engine.formats import Format
from irlens.core.engine.syntax import adopt

adopt(builtin.UnrealizedConversionCastOp, Format("(? $0 : @0?) to @r{}"))
