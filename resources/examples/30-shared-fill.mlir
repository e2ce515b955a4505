// Title: Why is there a copy?
// Summary: A gated unit accumulates two projections, each into its own zeros. After cse they share one
//   fill, which the first matmul would overwrite before the second has read it. Switch cse off and the
//   copy is gone.
// Pipeline: cse,
//   one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}
// View: buffers
// Step: 1
!activations = tensor<64x256xf32>
!weights = tensor<256x512xf32>
!hidden = tensor<64x512xf32>
func.func @main(%x: !activations, %w_gate: !weights, %w_up: !weights) -> !hidden {
  %zero = arith.constant 0.0 : f32
  %gate_room = tensor.empty() : !hidden
  %zeros = linalg.fill ins(%zero : f32) outs(%gate_room : !hidden) -> !hidden
  %gate = linalg.matmul ins(%x, %w_gate : !activations, !weights) outs(%zeros : !hidden) -> !hidden
  %up_room = tensor.empty() : !hidden
  %more_zeros = linalg.fill ins(%zero : f32) outs(%up_room : !hidden) -> !hidden
  %up = linalg.matmul ins(%x, %w_up : !activations, !weights) outs(%more_zeros : !hidden) -> !hidden
  %gated = linalg.mul ins(%gate, %up : !hidden, !hidden) outs(%up : !hidden) -> !hidden
  return %gated : !hidden
}
