// RUN: irlens opt %s -p 'eliminate-empty-tensors' 2>&1 | FileCheck %s
// RUN: irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries init-tensor-elimination}' | FileCheck %s --check-prefix=BUFFERS

// CHECK: note: not replaced by a slice of its destination: %late is not yet defined

// CHECK-LABEL: func @into_a_slice
// CHECK-NEXT:    %[[PART:.*]] = tensor.extract_slice %t[%i, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<4xf32>
// CHECK-NEXT:    linalg.fill ins(%x : f32) outs(%[[PART]]
// BUFFERS-LABEL: func @into_a_slice
// BUFFERS-NEXT:    memref.subview
// BUFFERS-NEXT:    linalg.fill
// BUFFERS-NEXT:    return %t
func.func @into_a_slice(%t: tensor<8x4xf32>, %x: f32, %i: index) -> tensor<8x4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.insert_slice %f into %t[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
  return %r : tensor<8x4xf32>
}

// CHECK-LABEL: func @into_a_destination
// CHECK-NEXT:    linalg.fill ins(%x : f32) outs(%t
func.func @into_a_destination(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %r = bufferization.materialize_in_destination %f in %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @into_a_buffer
// CHECK-NEXT:    %[[TENSOR:.*]] = bufferization.to_tensor %m restrict writable
// CHECK-NEXT:    %f = linalg.fill ins(%x : f32) outs(%[[TENSOR]]
// CHECK-NEXT:    bufferization.materialize_in_destination %f in writable %m
// BUFFERS-LABEL: func @into_a_buffer
// BUFFERS-NEXT:    linalg.fill ins(%x : f32) outs(%m
// BUFFERS-NEXT:    return
func.func @into_a_buffer(%m: memref<4xf32>, %x: f32) {
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %f in restrict writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: func @offset_comes_too_late
// CHECK-NEXT:    tensor.empty
func.func @offset_comes_too_late(%t: tensor<8xf32>, %x: f32, %i: index) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %late = arith.addi %i, %i : index
  %r = tensor.insert_slice %f into %t[%late] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}
