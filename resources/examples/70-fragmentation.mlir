// Title: Out of L1, with room to spare
// Summary: Two small tensors outlive the large ones that were placed before them, and split L1 in three.
//   Nine tenths of it are free, yet a tensor of half its size fits nowhere.
// View: l1
#dram = #ttnn.buffer_type<dram>
#l1 = #ttnn.buffer_type<l1>
!stored = tensor<1024x1792xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<32x56x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>>
!stored_scale = tensor<1024x256xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<32x8x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>>
!stored_cache = tensor<1024x1024xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<32x32x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>>
#large = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <8x1>, memref<4x56x!ttcore.tile<32x32, bf16>, #l1>, <height_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (7,0)>]>>
#small = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <8x1>, memref<4x8x!ttcore.tile<32x32, bf16>, #l1>, <height_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (7,0)>]>>
#largest = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <8x1>, memref<4x88x!ttcore.tile<32x32, bf16>, #l1>, <height_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (7,0)>]>>
!large = tensor<1024x1792xbf16, #large>
!small = tensor<1024x256xbf16, #small>
!largest = tensor<1024x2816xbf16, #largest>

func.func @main(%x: !stored, %y: !stored_scale, %cache: !stored_cache) -> (!largest, !small) {
  %input = "ttnn.to_memory_config"(%x) : (!stored) -> !large
  %scale = "ttnn.to_memory_config"(%y) : (!stored_scale) -> !small
  %hidden = "ttnn.relu"(%input) : (!large) -> !large
  %gate = "ttnn.sigmoid"(%scale) : (!small) -> !small
  "ttnn.deallocate"(%input) <{force = false}> : (!large) -> ()
  %spilled = "ttnn.to_memory_config"(%hidden) : (!large) -> !stored
  "ttnn.deallocate"(%hidden) <{force = false}> : (!large) -> ()

  // It fits if %scale and %gate are made before %input: the free space is then in one piece.
  %joined = "ttnn.concat"(%spilled, %cache) <{dim = 1 : si32}> : (!stored, !stored_cache) -> !largest
  %gated = "ttnn.multiply"(%scale, %gate) : (!small, !small) -> !small
  return %joined, %gated : !largest, !small
}
