"""MLIR's syntax for the unrealized cast."""

from xdsl.dialects import builtin

from irlens.core.ir.assembly.formats import Format
from irlens.core.ir.assembly.syntax import adopt

adopt(builtin.UnrealizedConversionCastOp, Format("(? $0 : @0?) to @r{}"))
