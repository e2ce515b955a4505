// RUN: irlens opt %s -p 'ttir-layout,convert-ttir-to-ttnn' 2>&1 | FileCheck %s
// RUN: irlens opt %s -p 'ttir-layout{memory=block-sharded grid=2,4}' | FileCheck %s --check-prefix=BLOCKS
// RUN: not irlens opt %s -p 'convert-ttir-to-ttnn' 2>&1 | FileCheck %s --check-prefix=EARLY
// RUN: not irlens opt %s -p 'ttir-layout{grid=9,9}' 2>&1 | FileCheck %s --check-prefix=GRID

// EARLY: error: the tensors of 'ttir.relu' have no layout yet; run ttir-layout first
// GRID: error: 'grid' is larger than the device
// CHECK: note: 'ttir.mystery' stays as it is: irlens has no lowering for it

// Five tiles over at most four columns make three shards of two.
// BLOCKS: <2x3>, memref<2x2x!ttcore.tile<32x32, bf16>, #l1>, <block_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (2,1)>]>>
// BLOCKS-LABEL: @sharded
// BLOCKS: ttir.to_layout %x
// BLOCKS-NEXT: "ttir.relu"
// BLOCKS: ttir.to_layout
// CHECK-LABEL: @sharded
// CHECK-NEXT: %[[TILED:.*]] = "ttnn.to_tensor_spec"(%x)
// CHECK-NEXT: "ttnn.relu"(%[[TILED]])
// CHECK-NEXT: return
func.func @sharded(%x: tensor<128x160xbf16> {ttcore.argument_type = #ttcore.argument_type<input>}) -> tensor<128x160xbf16> {
  %0 = "ttir.relu"(%x) : (tensor<128x160xbf16>) -> tensor<128x160xbf16>
  return %0 : tensor<128x160xbf16>
}

// CHECK-LABEL: @renamed
// CHECK: "ttnn.repeat"(%b) <{repeat_dims = #ttnn.shape<8x1>}>
// CHECK-NEXT: "ttnn.divide"
// CHECK-NEXT: "ttnn.pow_tensor"
// CHECK-NEXT: "ttnn.rms_norm"({{.*}}) <{epsilon = {{(1.0+e-05|9.9+[0-9]*[eE]-0?6)}} : f32, operandSegmentSizes = array<i32: 1, 0, 0>}>
// CHECK-NEXT: "ttir.mystery"
// CHECK-NEXT: "ttnn.argmax"({{.*}}) <{dim = 1 : si32, keep_dim = false}> {{.*}} -> tensor<8xi32,
func.func @renamed(%a: tensor<8x16xf32>, %b: tensor<1x16xf32>) -> tensor<8xi32> {
  %0 = "ttir.broadcast"(%b) <{broadcast_dimensions = array<i64: 8, 1>}> : (tensor<1x16xf32>) -> tensor<8x16xf32>
  %1 = "ttir.div"(%a, %0) : (tensor<8x16xf32>, tensor<8x16xf32>) -> tensor<8x16xf32>
  %2 = "ttir.pow"(%1, %a) : (tensor<8x16xf32>, tensor<8x16xf32>) -> tensor<8x16xf32>
  %3 = "ttir.rms_norm"(%2) <{normalized_shape = array<i64: 16>}> : (tensor<8x16xf32>) -> tensor<8x16xf32>
  %4 = "ttir.mystery"(%3) <{mode = #ttir.mode<odd>}> : (tensor<8x16xf32>) -> tensor<8x16xf32>
  %5 = "ttir.argmax"(%4) <{dim_arg = [1 : i32], keep_dim = false}> : (tensor<8x16xf32>) -> tensor<8xi32>
  return %5 : tensor<8xi32>
}

// CHECK-LABEL: @contraction
// CHECK-NEXT: "ttnn.permute"(%a) <{permutation = array<i64: 1, 0, 2, 3>}> {{.*}} -> tensor<2x3x4x5xf32
// CHECK-NEXT: "ttnn.reshape"{{.*}} -> tensor<2x12x5xf32
// CHECK-NEXT: "ttnn.permute"(%b) <{permutation = array<i64: 0, 2, 1>}> {{.*}} -> tensor<2x5x6xf32
// CHECK-NEXT: "ttnn.matmul"{{.*}} -> tensor<2x12x6xf32
// CHECK-NEXT: "ttnn.reshape"{{.*}} -> tensor<2x3x4x6xf32
func.func @contraction(%a: tensor<3x2x4x5xf32>, %b: tensor<2x6x5xf32>) -> tensor<2x3x4x6xf32> {
  %0 = "ttir.dot_general"(%a, %b) <{batch_dims_lhs = array<i64: 1>, batch_dims_rhs = array<i64: 0>, contract_dims_lhs = array<i64: 3>, contract_dims_rhs = array<i64: 2>}> : (tensor<3x2x4x5xf32>, tensor<2x6x5xf32>) -> tensor<2x3x4x6xf32>
  return %0 : tensor<2x3x4x6xf32>
}

// TTIR pads top, left, bottom, right; TTNN top, bottom, left, right.
// CHECK-LABEL: @convolution
// CHECK: "ttnn.reshape"(%x) {{.*}} -> tensor<1x1x128x3xbf16
// CHECK-NEXT: "ttnn.conv2d"
// CHECK-SAME: batch_size = 2 : i32
// CHECK-SAME: kernel_size = array<i32: 3, 3>, out_channels = 4 : i32, padding = array<i32: 1, 3, 2, 4>, stride = array<i32: 1, 1>
// CHECK-NEXT: "ttnn.reshape"{{.*}} -> tensor<2x10x12x4xbf16
func.func @convolution(%x: tensor<2x8x8x3xbf16>, %w: tensor<4x3x3x3xbf16>) -> tensor<2x10x12x4xbf16> {
  %0 = "ttir.conv2d"(%x, %w) <{stride = 1 : i32, padding = array<i32: 1, 2, 3, 4>, dilation = 1 : i32, groups = 1 : i32}> : (tensor<2x8x8x3xbf16>, tensor<4x3x3x3xbf16>) -> tensor<2x10x12x4xbf16>
  return %0 : tensor<2x10x12x4xbf16>
}

// CHECK-LABEL: @created
// CHECK-NEXT: %[[DEVICE:.*]] = "ttnn.get_device"
// CHECK-NEXT: "ttnn.arange"(%[[DEVICE]]) {{.*}} -> tensor<4xi32
// CHECK-NEXT: "ttnn.reshape"{{.*}} -> tensor<4x1xi32
// CHECK-NEXT: "ttnn.repeat"{{.*}}#ttnn.shape<1x3>
// CHECK-NEXT: "ttnn.constant"(%[[DEVICE]])
// CHECK-NEXT: "ttnn.to_tensor_spec"{{.*}} -> tensor<4x3xui32
// CHECK-NEXT: "ttnn.to_tensor_spec"
// CHECK-NEXT: "ttnn.embedding"
// CHECK-NEXT: "ttnn.full"(%[[DEVICE]]) {{.*}}shape = #ttnn.shape<4x3x2>
// CHECK-NEXT: "ttnn.gt"
// CHECK-NEXT: "ttnn.max"
// CHECK-NEXT: call @flip
func.func @created() -> tensor<4x3xi1> {
  %0 = "ttir.arange"() <{arange_dimension = 0 : i64, start = 0 : si64, end = 4 : si64, step = 1 : si64}> : () -> tensor<4x3xi32>
  %1 = "ttir.constant"() <{value = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0]]> : tensor<4x2xf32>}> : () -> tensor<4x2xf32>
  %2 = "ttir.embedding"(%0, %1) : (tensor<4x3xi32>, tensor<4x2xf32>) -> tensor<4x3x2xf32>
  %3 = "ttir.full"() <{fill_value = 4.5 : f32, shape = array<i32: 4, 3, 2>}> : () -> tensor<4x3x2xf32>
  %4 = "ttir.gt"(%2, %3) : (tensor<4x3x2xf32>, tensor<4x3x2xf32>) -> tensor<4x3x2xi1>
  %5 = "ttir.reduce_or"(%4) <{dim_arg = [2 : i32], keep_dim = false}> : (tensor<4x3x2xi1>) -> tensor<4x3xi1>
  %6 = call @flip(%5) : (tensor<4x3xi1>) -> tensor<4x3xi1>
  return %6 : tensor<4x3xi1>
}

// A destination is dropped where TTNN takes none.
// CHECK-LABEL: private @flip
// CHECK-NEXT: "ttnn.logical_not"(%x) :
func.func private @flip(%x: tensor<4x3xi1>) -> tensor<4x3xi1> {
  %0 = ttir.empty() : tensor<4x3xi1>
  %1 = "ttir.logical_not"(%x, %0) : (tensor<4x3xi1>, tensor<4x3xi1>) -> tensor<4x3xi1>
  return %1 : tensor<4x3xi1>
}
