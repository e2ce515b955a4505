"""Removing dead and repeated ops, and folding what other passes leave behind."""

PASSES = {
    "canonicalize": "canonicalize:Canonicalize",
    "control-flow-hoist": "hoisting:ControlFlowHoist",
    "cse": "subexpressions:EliminateCommonSubexpressions",
    "dce": "dead_code:EliminateDeadCode",
    "licm": "hoisting:LoopInvariantCodeMotion",
}
