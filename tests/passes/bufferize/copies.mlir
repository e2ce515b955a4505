// RUN: irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}' | FileCheck %s

// CHECK-LABEL: func @old_contents_are_read
// CHECK:         %[[NEW:.*]] = memref.alloc() {alignment = 64 : i64} : memref<8xf32>
// CHECK-NEXT:    memref.copy %t, %[[NEW]]
// CHECK-NEXT:    memref.store %x, %[[NEW]][%i]
// CHECK-NEXT:    return %t, %[[NEW]]
func.func @old_contents_are_read(%t: tensor<8xf32>, %x: f32, %i: index) -> (tensor<8xf32>, tensor<8xf32>) {
  %u = tensor.insert %x into %t[%i] : tensor<8xf32>
  return %t, %u : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: func @overwriting_needs_no_copy
// CHECK:         %[[SIZE:.*]] = memref.dim %t
// CHECK-NEXT:    %[[NEW:.*]] = memref.alloc(%[[SIZE]])
// CHECK-NEXT:    linalg.fill ins(%x : f32) outs(%[[NEW]] : memref<?xf32>)
func.func @overwriting_needs_no_copy(%t: tensor<?xf32>, %x: f32) -> (tensor<?xf32>, tensor<?xf32>) {
  %u = linalg.fill ins(%x : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  return %t, %u : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: func @a_diagonal_keeps_the_rest
// CHECK:         memref.copy %t
func.func @a_diagonal_keeps_the_rest(%t: tensor<4x4xf32>, %x: f32) -> (tensor<4x4xf32>, tensor<4x4xf32>) {
  %u = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      outs(%t : tensor<4x4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  return %t, %u : tensor<4x4xf32>, tensor<4x4xf32>
}

// CHECK-LABEL: func @only_the_slice_is_copied
// CHECK:         %[[PART:.*]] = memref.subview %t[2] [4] [1]
// CHECK-NEXT:    %[[NEW:.*]] = memref.alloc() {{.*}} : memref<4xf32>
// CHECK-NEXT:    memref.copy %[[PART]], %[[NEW]]
func.func @only_the_slice_is_copied(%t: tensor<8xf32>, %x: f32, %i: index) -> (tensor<8xf32>, tensor<4xf32>) {
  %s = tensor.extract_slice %t[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %u = tensor.insert %x into %s[%i] : tensor<4xf32>
  return %t, %u : tensor<8xf32>, tensor<4xf32>
}

// CHECK-LABEL: func @memory_space_is_kept
// CHECK-SAME:      -> (memref<4xf32, 1>, memref<4xf32, 1>)
// CHECK:         memref.copy {{.*}} : memref<4xf32, 1> to memref<4xf32, 1>
func.func @memory_space_is_kept(%x: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %a = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<4xf32>
  %t = linalg.fill ins(%x : f32) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %t, %u : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func @collapsing_a_slice_with_gaps
// CHECK:         memref.copy
// CHECK-NEXT:    memref.collapse_shape {{.*}} : memref<2x2xf32> into memref<4xf32>
func.func @collapsing_a_slice_with_gaps(%t: tensor<4x4xf32>) -> tensor<4xf32> {
  %s = tensor.extract_slice %t[0, 0] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32>
  %c = tensor.collapse_shape %s [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  return %c : tensor<4xf32>
}

// CHECK-LABEL: func @masked_write
// CHECK:         memref.copy %t, %[[NEW:.*]] :
// CHECK-NEXT:    vector.mask %m {
// CHECK-NEXT:      vector.transfer_write %v, %[[NEW]]
func.func @masked_write(%t: tensor<4xf32> {bufferization.writable = false}, %v: vector<4xf32>, %m: vector<4xi1>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %u = vector.mask %m { vector.transfer_write %v, %t[%c0] : vector<4xf32>, tensor<4xf32> } : vector<4xi1> -> tensor<4xf32>
  return %u : tensor<4xf32>
}

// CHECK-LABEL: func @tiles_stay_where_they_are
// CHECK-NOT:     memref.alloc
// CHECK:         scf.forall (%i) = (0) to (8) step (4) {
// CHECK-NEXT:      %[[TILE:.*]] = memref.subview %t[%i]
// CHECK-NEXT:      scf.for %j = %c0 to %n step %c1 {
// CHECK-NEXT:        memref.store %x, %[[TILE]][%j]
// CHECK-NOT:     memref.copy
// CHECK:         return %t
func.func @tiles_stay_where_they_are(%t: tensor<8xf32>, %x: f32, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) = (0) to (8) step (4) shared_outs(%o = %t) -> tensor<8xf32> {
    %s = tensor.extract_slice %o[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %done = scf.for %j = %c0 to %n step %c1 iter_args(%part = %s) -> tensor<4xf32> {
      %u = tensor.insert %x into %part[%j] : tensor<4xf32>
      scf.yield %u : tensor<4xf32>
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %o[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}
