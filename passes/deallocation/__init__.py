"""What follows bufferization: freeing buffers, and dropping results that are only arguments."""

PASSES = {
    "buffer-deallocation": "deallocate:DeallocateBuffers",
    "buffer-deallocation-pipeline": "deallocate:DeallocateBuffers",
    "drop-equivalent-buffer-results": "equivalent_results:DropEquivalentBufferResults",
}
