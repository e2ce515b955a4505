// Title: A padded convolution
// Summary: Scale, pad, convolve and ReLU, tiled by rows and columns. The input tiles overlap, and the
//   Fusion view says what each level recomputes.
// Pipeline: tile-linalg{op=conv_2d_nhwc_hwcf sizes=0,8,8 loop=forall},
//   tile-linalg{op=conv_2d_nhwc_hwcf sizes=0,4},fuse-producers,fuse-consumers,canonicalize,
//   one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},
//   canonicalize,promote-to-l1,buffer-deallocation
// View: fusion
// Step: 2
#image = affine_map<(n, y, x, c) -> (n, y, x, c)>
func.func @main(%image: tensor<1x64x64x16xf32>, %filter: tensor<3x3x16x32xf32>) -> tensor<1x64x64x32xf32> {
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %like_image = tensor.empty() : tensor<1x64x64x16xf32>
  %scaled = linalg.generic {
      indexing_maps = [#image, #image], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%image : tensor<1x64x64x16xf32>) outs(%like_image : tensor<1x64x64x16xf32>) {
  ^bb0(%pixel: f32, %out: f32):
    %product = arith.mulf %pixel, %half : f32
    linalg.yield %product : f32
  } -> tensor<1x64x64x16xf32>
  %padded = tensor.pad %scaled low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %y: index, %x: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x64x64x16xf32> to tensor<1x66x66x16xf32>
  %empty = tensor.empty() : tensor<1x64x64x32xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x64x64x32xf32>) -> tensor<1x64x64x32xf32>
  %features = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : tensor<1x66x66x16xf32>, tensor<3x3x16x32xf32>)
      outs(%zeros : tensor<1x64x64x32xf32>) -> tensor<1x64x64x32xf32>
  %relu = linalg.generic {
      indexing_maps = [#image, #image], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%features : tensor<1x64x64x32xf32>) outs(%empty : tensor<1x64x64x32xf32>) {
  ^bb0(%value: f32, %out: f32):
    %positive = arith.maximumf %value, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<1x64x64x32xf32>
  return %relu : tensor<1x64x64x32xf32>
}
