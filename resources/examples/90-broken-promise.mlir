// Title: A pass that changes the result
// Summary: Two tensors are read from one buffer, and both promise "restrict". Bufferization believes it and
//   writes in place. Check finds that step, and shows which elements went wrong.
// Pipeline: canonicalize,one-shot-bufferize{bufferize-function-boundaries},canonicalize
// View: buffers
!buffer = memref<64x96xf32>
!grid = tensor<64x96xf32>
!patch = tensor<24x40xf32>
func.func @main(%state: !buffer, %patch: !patch) -> !grid {
  %old = bufferization.to_tensor %state restrict : !buffer to !grid
  %working = bufferization.to_tensor %state restrict writable : !buffer to !grid
  %new = tensor.insert_slice %patch into %working[16, 32] [24, 40] [1, 1] : !patch into !grid
  %like = tensor.empty() : !grid
  %change = linalg.sub ins(%new, %old : !grid, !grid) outs(%like : !grid) -> !grid
  return %change : !grid
}
