// Title: A perceptron layer, from tensors to L1
// Summary: Matmul, bias and ReLU: tiled over the cores and along K, fused, bufferized, staged in L1,
//   freed and simulated.
// Pipeline: linalg-fuse-elementwise-ops,tile-linalg{sizes=64,128,0 loop=forall},
//   tile-linalg{sizes=0,0,128},fuse-producers,fuse-consumers,
//   one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},
//   promote-to-l1,buffer-deallocation
// View: loops
// Select: linalg.matmul
#matrix = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (j)>
func.func @main(%x: tensor<512x768xf32>, %w: tensor<768x1024xf32>, %bias: tensor<1024xf32>)
    -> tensor<512x1024xf32> {
  %zero = arith.constant 0.0 : f32
  %sums = tensor.empty() : tensor<512x1024xf32>
  %output = tensor.empty() : tensor<512x1024xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%sums : tensor<512x1024xf32>) -> tensor<512x1024xf32>
  %product = linalg.matmul ins(%x, %w : tensor<512x768xf32>, tensor<768x1024xf32>)
      outs(%zeros : tensor<512x1024xf32>) -> tensor<512x1024xf32>
  %biased = linalg.generic {indexing_maps = [#matrix, #row, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<512x1024xf32>, tensor<1024xf32>) outs(%output : tensor<512x1024xf32>) {
  ^bb0(%p: f32, %b: f32, %out: f32):
    %sum = arith.addf %p, %b : f32
    linalg.yield %sum : f32
  } -> tensor<512x1024xf32>
  %relu = linalg.generic {indexing_maps = [#matrix, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%biased : tensor<512x1024xf32>) outs(%output : tensor<512x1024xf32>) {
  ^bb0(%v: f32, %out: f32):
    %positive = arith.maximumf %v, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<512x1024xf32>
  return %relu : tensor<512x1024xf32>
}
