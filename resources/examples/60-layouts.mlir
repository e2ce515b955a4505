// Title: Which layout ops are needed?
// Summary: A Tenstorrent block with a needless trip through the host, a lossy cast and a deliberate spill.
//   Step on to see the chains folded, split into primitive ops and freed.
// Pipeline: ttnn-fold-layouts,ttnn-decompose-layouts,ttnn-deallocate
// View: layouts
// Step: 0
#system_memory = #ttnn.buffer_type<system_memory>
#dram = #ttnn.buffer_type<dram>
#l1 = #ttnn.buffer_type<l1>
#host_rows = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<256x512xf32, #system_memory>>
#host_tiles = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<8x16x!ttcore.tile<32x32, bf16>, #system_memory>>
#dram_tiles = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<8x16x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>
#blocks = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <4x8>, memref<2x2x!ttcore.tile<32x32, bf16>, #l1>, <block_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (7,3)>]>>
#strips = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <8x1>, memref<1x16x!ttcore.tile<32x32, bf16>, #l1>, <height_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (7,0)>]>>
#strips_bfp8 = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <8x1>, memref<1x16x!ttcore.tile<32x32, bfp_bf8>, #l1>, <height_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (7,0)>]>>
!input = tensor<256x512xf32, #host_rows>
!on_host = tensor<256x512xbf16, #host_tiles>
!in_dram = tensor<256x512xbf16, #dram_tiles>
!blocks = tensor<256x512xbf16, #blocks>
!strips = tensor<256x512xbf16, #strips>
!strips_bfp8 = tensor<256x512x!ttcore.tile<32x32, bfp_bf8>, #strips_bfp8>

func.func @main(%x: !input) -> !strips {
  %device = "ttnn.get_device"() <{mesh_shape = #ttnn<mesh_shape 1x1>}> : () -> !ttnn.device

  // One all-in-one op uploads, tilizes and casts.
  %sharded = "ttnn.to_tensor_spec"(%x) : (!input) -> !blocks
  %residual = "ttnn.gelu"(%sharded) : (!blocks) -> !blocks
  %hidden = "ttnn.multiply"(%residual, %residual) : (!blocks, !blocks) -> !blocks

  // The residual waits in DRAM, which leaves L1 to the softmax.
  %parked = "ttnn.to_memory_config"(%residual) : (!blocks) -> !in_dram

  // Resharding by way of the host: the device can do this alone.
  %read = "ttnn.from_device"(%hidden) : (!blocks) -> !on_host
  %rows = "ttnn.to_device"(%read, %device) : (!on_host, !ttnn.device) -> !strips
  %scores = "ttnn.softmax"(%rows) <{dimension = -1 : si32}> : (!strips) -> !strips

  // There and back through a block float: no use, but it rounds.
  %packed = "ttnn.typecast"(%scores) : (!strips) -> !strips_bfp8
  %rounded = "ttnn.typecast"(%packed) : (!strips_bfp8) -> !strips

  %back = "ttnn.to_memory_config"(%parked) : (!in_dram) -> !strips
  %sum = "ttnn.add"(%rounded, %back) : (!strips, !strips) -> !strips
  return %sum : !strips
}
