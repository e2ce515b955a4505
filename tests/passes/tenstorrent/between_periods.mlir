// In 2025 `ttnn.to_layout` was both the all-in-one op and a primitive, and ops asked with attributes.
// RUN: irlens opt %s -p 'ttcore-register-device{mock-system-desc-arch=blackhole},ttnn-decompose-layouts,ttnn-decompose-layouts' | FileCheck %s

#host = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<64x64xsi32, #ttnn.buffer_type<system_memory>>>
#shards = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <2x1, (d0, d1) -> (0, d0, d1)>, memref<1x2x!ttcore.tile<32x32, f32>, #ttnn.buffer_type<l1>>, <height_sharded>>

// CHECK: #system_desc = #ttcore.system_desc<{{.*}}arch = <blackhole>, grid = 10x13
// CHECK: ttcore.device @default_device = <workerGrid = #ttcore.grid<10x13
// CHECK-LABEL: @f
// CHECK-NEXT: "ttnn.get_device"
// CHECK-NEXT: "ttnn.to_device"(%x, {{.*}}<height_sharded>, #ttnn.shard_spec<<[#ttnn.core_range<(3,3), (4,3)>]>, <32x64>
// CHECK-SAME: {irlens.rule = "current/upload"}
// CHECK-SAME: -> tensor<64x64xi32,
// CHECK-NEXT: "ttnn.to_layout"({{.*}}) <{layout = #ttnn.layout<tile>}>
// CHECK-NEXT: "ttnn.typecast"({{.*}}) <{dtype = #ttcore.supportedDataTypes<f32>}> {{.*}} -> tensor<64x64xf32, #shards> loc("here")
// CHECK-NEXT: return
func.func @f(%x: tensor<64x64xi32, #host>) -> tensor<64x64xf32, #shards> {
  %0 = "ttnn.to_layout"(%x) <{dtype = #ttcore.supportedDataTypes<f32>, layout = #ttnn.layout<tile>, memory_config = #ttnn.memory_config<#ttnn.buffer_type<l1>, <height_sharded>, #ttnn.shard_spec<<[#ttnn.core_range<(3,3), (4,3)>]>, <32x64>, <row_major>>>}> : (tensor<64x64xi32, #host>) -> tensor<64x64xf32, #shards> loc("here")
  return %0 : tensor<64x64xf32, #shards>
}
