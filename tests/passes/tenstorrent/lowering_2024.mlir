// RUN: irlens opt %s -p 'ttir-load-system-desc,ttir-implicit-device,ttir-layout,convert-ttir-to-ttnn' | FileCheck %s

#any = #tt.operand_constraint<dram|l1|tile|any_device>
#strips = #tt.operand_constraint<l1|height_sharded|tile>

// CHECK: #device = #tt.device<workerGrid = #tt.grid<8x8
// CHECK: #[[STRIPS:.*]] = #tt.layout<(d0, d1) -> (d0, d1), undef, <3x1>, memref<1x2x!tt.tile<32x32, f32>, #l1>, height_sharded>
// CHECK: module attributes {tt.device = #device, tt.system_desc = #system_desc}

// An operand constraint that rules DRAM out is obeyed, and the op keeps its destination and its old name.
// CHECK-LABEL: @constrained
// CHECK: %[[DEVICE:.*]] = "ttnn.get_device"() {{.*}} -> !tt.device<#device>
// CHECK-NEXT: %[[X:.*]] = "ttnn.composite_to_layout"(%x, %[[DEVICE]]) {{.*}}<<height_sharded>, <l1>, <<1x2>>>{{.*}} -> tensor<96x64xf32, #[[STRIPS]]>
// CHECK-NEXT: %[[Y:.*]] = "ttnn.composite_to_layout"(%x, %[[DEVICE]]) {{.*}}<<interleaved>, <dram>, <<3x2>>>
// CHECK-NEXT: %[[ROOM:.*]] = "ttnn.empty"(%[[DEVICE]])
// CHECK-NEXT: "ttnn.div"(%[[X]], %[[Y]], %[[ROOM]]) <{operandSegmentSizes = array<i32: 2, 1>}>
// CHECK-NEXT: "ttnn.composite_to_layout"({{.*}}<<none>, <system_memory>, <<96x64>>>
func.func @constrained(%x: tensor<96x64xf32>) -> tensor<96x64xf32> {
  %0 = tensor.empty() : tensor<96x64xf32>
  %1 = "ttir.div"(%x, %x, %0) <{operandSegmentSizes = array<i32: 2, 1>, operand_constraints = [#strips, #any, #strips]}> : (tensor<96x64xf32>, tensor<96x64xf32>, tensor<96x64xf32>) -> tensor<96x64xf32>
  return %1 : tensor<96x64xf32>
}

// CHECK-LABEL: @convolution
// CHECK: %[[FLAT:.*]] = "ttnn.reshape"
// CHECK-NEXT: %[[ROOM:.*]] = "ttnn.empty"(%[[DEVICE:.*]]) <
// CHECK-NEXT: "ttnn.conv2d"(%[[FLAT]], %w, %[[ROOM]], %[[DEVICE]]) {{.*}}kernel_height = 3 : i32{{.*}}padding_height = 1 : i32, padding_width = 0 : i32
func.func @convolution(%x: tensor<1x8x8x3xbf16>, %w: tensor<4x3x3x3xbf16>) -> tensor<1x8x6x4xbf16> {
  %0 = tensor.empty() : tensor<1x8x6x4xbf16>
  %1 = "ttir.conv2d"(%x, %w, %0) <{stride_height = 1 : si32, stride_width = 1 : si32, dilation_height = 1 : si32, dilation_width = 1 : si32, groups = 1 : si32, padding_top = 1 : si32, padding_bottom = 1 : si32, padding_left = 0 : si32, padding_right = 0 : si32, operand_constraints = [#any, #any, #any]}> : (tensor<1x8x8x3xbf16>, tensor<4x3x3x3xbf16>, tensor<1x8x6x4xbf16>) -> tensor<1x8x6x4xbf16>
  return %1 : tensor<1x8x6x4xbf16>
}

// CHECK-LABEL: @broadcast
// CHECK: "ttnn.reshape"{{.*}} -> tensor<4x1xf32
// CHECK-NEXT: "ttnn.repeat"{{.*}}#ttnn.shape<1x5>
func.func @broadcast(%x: tensor<4xf32>) -> tensor<4x5xf32> {
  %0 = tensor.empty() : tensor<4x5xf32>
  %1 = "ttir.broadcast"(%x, %0) <{dimension = [0], operand_constraints = [#any, #any]}> : (tensor<4xf32>, tensor<4x5xf32>) -> tensor<4x5xf32>
  return %1 : tensor<4x5xf32>
}
