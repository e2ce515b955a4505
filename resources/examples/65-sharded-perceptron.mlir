// Title: A sharded perceptron
// Summary: Three layers on 48, 24 and 10 of the 64 cores. Every core reserves room for every tensor,
//   but only some hold data, and fewer still run circular buffers.
// Pipeline: ttnn-decompose-layouts,ttnn-deallocate
// View: l1
#dram = #ttnn.buffer_type<dram>
#l1 = #ttnn.buffer_type<l1>
#on_48_cores = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <6x8>, memref<10x8x!ttcore.tile<32x32, bf16>, #l1>, <block_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (7,5)>]>>
#on_24_cores = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <6x4>, memref<10x12x!ttcore.tile<32x32, bf16>, #l1>, <block_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (3,5)>]>>
#on_10_cores = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <10x1>, memref<6x16x!ttcore.tile<32x32, bf16>, #l1>, <height_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (4,1)>]>>
!x = tensor<1920x512xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<60x16x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>>
!w1 = tensor<512x2048xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<16x64x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>>
!w2 = tensor<2048x1536xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<64x48x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>>
!w3 = tensor<1536x512xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<48x16x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>>
!wide = tensor<1920x2048xbf16, #on_48_cores>
!narrow = tensor<1920x1536xbf16, #on_24_cores>
!scores = tensor<1920x512xbf16, #on_10_cores>

func.func @main(%x: !x, %w1: !w1, %w2: !w2, %w3: !w3) -> (!x, !wide) {
  %sum1 = "ttnn.matmul"(%x, %w1) : (!x, !w1) -> !wide
  // The features are returned too, so they stay in L1 beside the later layers.
  %features = "ttnn.tanh"(%sum1) : (!wide) -> !wide

  %sum2 = "ttnn.matmul"(%features, %w2) : (!wide, !w2) -> !narrow
  %hidden = "ttnn.sigmoid"(%sum2) : (!narrow) -> !narrow

  // Softmax needs whole rows, so the last layer is sharded by height.
  %scores = "ttnn.matmul"(%hidden, %w3) : (!narrow, !w3) -> !scores
  %classes = "ttnn.softmax"(%scores) <{dimension = -1 : si32}> : (!scores) -> !scores
  %out = "ttnn.to_tensor_spec"(%classes) : (!scores) -> !x
  return %out, %features : !x, !wide
}
