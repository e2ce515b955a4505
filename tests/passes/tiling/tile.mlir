// RUN: irlens opt %s -p 'tile-linalg{sizes=4,0}' 2>&1 | FileCheck %s
// CHECK: tile.mlir:{{[0-9]+}}:8: note: `linalg.generic` is not tiled: the index `{{.*}}` does not pick the same shape
// CHECK: note: `linalg.transpose` is not tiled: an output may overlap another operand

// CHECK-LABEL: func.func @remainder
// CHECK: scf.for %i = %c0 to %c10 step %c4 iter_args(%acc = %b)
// CHECK-NEXT: %[[SIZE:.*]] = affine.min
// CHECK-NEXT: tensor.extract_slice %a[%i, 0] [%[[SIZE]], 6]
// CHECK: linalg.exp
// CHECK-NEXT: tensor.insert_slice {{.*}} into %acc[%i, 0] [%[[SIZE]], 6]
func.func @remainder(%a: tensor<10x6xf32>, %b: tensor<10x6xf32>) -> tensor<10x6xf32> {
  %r = linalg.exp ins(%a : tensor<10x6xf32>) outs(%b : tensor<10x6xf32>) -> tensor<10x6xf32>
  return %r : tensor<10x6xf32>
}

// CHECK-LABEL: func.func @dynamic_buffers
// CHECK: %[[ROWS:.*]] = memref.dim %b, %c0
// CHECK: scf.for %i = %c0 to %[[ROWS]] step %c4 {
// CHECK: memref.subview %a[%i, 0] {{.*}} to memref<?x?xf32, strided<[?, 1], offset: ?>>
func.func @dynamic_buffers(%a: memref<?x?xf32>, %b: memref<?x?xf32>) {
  linalg.copy ins(%a : memref<?x?xf32>) outs(%b : memref<?x?xf32>)
  return
}

// CHECK-LABEL: func.func @upsample
// CHECK: tensor.extract_slice %a[%{{.*}}, 0] [2, 3]
func.func @upsample(%a: tensor<4x3xf32>, %b: tensor<8x3xf32>) -> tensor<8x3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i floordiv 2, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%a : tensor<4x3xf32>) outs(%b : tensor<8x3xf32>) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<8x3xf32>
  return %r : tensor<8x3xf32>
}

// CHECK-LABEL: func.func @declined
// CHECK-NOT: scf.for
func.func @declined(%a: tensor<8x3xf32>, %m: memref<8x8xf32>) -> tensor<8x3xf32> {
  linalg.transpose ins(%m : memref<8x8xf32>) outs(%m : memref<8x8xf32>) permutation = [1, 0]
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i mod 3, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%a : tensor<8x3xf32>) outs(%a : tensor<8x3xf32>) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<8x3xf32>
  return %r : tensor<8x3xf32>
}
