"""From tensors to buffers. The analysis and the rewrite are in `core.bufferization`, for the views' sake."""

PASSES = {
    "one-shot-bufferize": "one_shot:OneShotBufferize",
    "eliminate-empty-tensors": "empty_tensors:EliminateEmptyTensors",
}
