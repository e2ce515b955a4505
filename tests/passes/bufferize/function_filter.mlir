// RUN: irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries no-analysis-func-filter=middle}' | FileCheck %s
// RUN: not irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries}' 2>&1 | FileCheck %s --check-prefix=UNLISTED

// CHECK-LABEL: func @leaf
// CHECK-NEXT:    memref.store %x, %t
func.func @leaf(%t: tensor<8xf32>, %x: f32, %i: index) -> tensor<8xf32> {
  %u = tensor.insert %x into %t[%i] : tensor<8xf32>
  return %u : tensor<8xf32>
}

// CHECK-LABEL: func @middle
// CHECK:         memref.copy %t
// CHECK:         memref.store
// CHECK:         memref.copy
// CHECK:         call @leaf
// UNLISTED: 19:8: error: @middle cannot be analysed: 'bufferization.to_tensor' has no 'restrict'
// UNLISTED-SAME: add no-analysis-func-filter=middle
func.func @middle(%t: tensor<8xf32>, %m: memref<8xf32>, %i: index) -> tensor<8xf32> {
  %s = bufferization.to_tensor %m : memref<8xf32> to tensor<8xf32>
  %x = tensor.extract %s[%i] : tensor<8xf32>
  %u = tensor.insert %x into %t[%i] : tensor<8xf32>
  %r = call @leaf(%u, %x, %i) : (tensor<8xf32>, f32, index) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @top
// CHECK-NEXT:    memref.store %x, %t
// CHECK-NEXT:    %[[RESULT:.*]] = {{.*}}call @middle(%t,
// CHECK-NEXT:    memref.store %x, %[[RESULT]]
func.func @top(%t: tensor<8xf32>, %m: memref<8xf32>, %x: f32, %i: index) -> tensor<8xf32> {
  %u = tensor.insert %x into %t[%i] : tensor<8xf32>
  %r = call @middle(%u, %m, %i) : (tensor<8xf32>, memref<8xf32>, index) -> tensor<8xf32>
  %w = tensor.insert %x into %r[%i] : tensor<8xf32>
  return %w : tensor<8xf32>
}
