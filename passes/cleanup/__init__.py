"""Removing dead and repeated ops, and folding what other passes leave behind."""

PASSES = {
    "canonicalize": "canonicalize:Canonicalize",
    "cse": "subexpressions:EliminateCommonSubexpressions",
    "dce": "dead_code:EliminateDeadCode",
}
