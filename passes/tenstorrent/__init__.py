"""Tenstorrent's TTIR and TTNN: assigning layouts, lowering, and tidying the layout ops."""

PASSES = {
    "ttir-load-system-desc": "setup:LoadSystemDesc",
    "ttir-implicit-device": "setup:RegisterDevice",
    "ttcore-register-device": "setup:RegisterDevice",
    "tt-register-device": "setup:RegisterDevice",
    "ttcore-mark-functions-as-forward": "setup:MarkFunctionsAsForward",
    "ttir-layout": "assign:AssignLayouts",
    "ttnn-layout": "assign:AssignLayouts",
    "convert-ttir-to-ttnn": "convert:ConvertTtirToTtnn",
    "ttnn-fold-layouts": "fold:FoldLayouts",
    "ttnn-decompose-layouts": "decompose:DecomposeLayouts",
    "ttnn-decompose-composite-layouts": "decompose:DecomposeLayouts",
    "ttnn-optimizer": "optimize:Optimizer",
    "name-lines": "setup:NameLines",
    "ttnn-deallocate": "deallocate:Deallocate",
}
PIPELINES = {"ttir-to-ttnn-backend-pipeline": "backend:backend_pipeline"}
