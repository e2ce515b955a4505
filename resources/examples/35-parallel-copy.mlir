// Title: A copy spread over the cores
// Summary: A low-rank update returns the old state beside the new one, so 4 MiB have to be
//   copied. As a memref.copy, one core would move them all. With use-linalg-copy the copy can be tiled,
//   and each of 64 cores moves 64 KiB.
// Pipeline: one-shot-bufferize{bufferize-function-boundaries
//    function-boundary-type-conversion=identity-layout-map use-linalg-copy},
//   tile-linalg{sizes=128,128 loop=forall op=generic}
// View: l1
!state = tensor<1024x1024xf32>
func.func @main(%state: !state, %u: tensor<1024x16xf32>, %v: tensor<16x1024xf32>) -> (!state, !state) {
  %updated = linalg.matmul ins(%u, %v : tensor<1024x16xf32>, tensor<16x1024xf32>)
      outs(%state : !state) -> !state
  return %state, %updated : !state, !state
}
