// RUN: irlens opt %s -p 'drop-equivalent-buffer-results{modify-public-functions=false}' 2>&1 | FileCheck %s
// RUN: irlens opt %s -p drop-equivalent-buffer-results | FileCheck %s --check-prefix=PUBLIC

// CHECK: note: @public keeps its results: it is public
// CHECK-LABEL: @recursive(
// CHECK-SAME: -> (f32 {my.kept})
func.func private @recursive(%m: memref<4xf32>, %x: f32, %if: i1) -> (memref<?xf32> {my.dropped}, f32 {my.kept}) {
  %r = scf.if %if -> memref<?xf32> {
    %deeper:2 = func.call @recursive(%m, %x, %if) : (memref<4xf32>, f32, i1) -> (memref<?xf32>, f32)
    scf.yield %deeper#0 : memref<?xf32>
  } else {
    %cast = memref.cast %m : memref<4xf32> to memref<?xf32>
    scf.yield %cast : memref<?xf32>
  }
  return %r, %x : memref<?xf32>, f32
}

// CHECK-LABEL: @swapping(
// CHECK-SAME: -> memref<f32>
func.func private @swapping(%a: memref<f32>, %b: memref<f32>, %if: i1) -> memref<f32> {
  cf.cond_br %if, ^deeper, ^done
^deeper:
  %r = call @swapping(%b, %a, %if) : (memref<f32>, memref<f32>, i1) -> memref<f32>
  return %r : memref<f32>
^done:
  return %a : memref<f32>
}

// CHECK-LABEL: @public(
// CHECK-NEXT: %cast = memref.cast %m
// CHECK-NEXT: call @recursive(%m, %x, %if) : (memref<4xf32>, f32, i1) -> f32
// CHECK-NEXT: return %cast
// PUBLIC: @public(%m: memref<4xf32>, %x: f32, %if: i1) {
func.func @public(%m: memref<4xf32>, %x: f32, %if: i1) -> memref<?xf32> {
  %r:2 = call @recursive(%m, %x, %if) : (memref<4xf32>, f32, i1) -> (memref<?xf32>, f32)
  return %r#0 : memref<?xf32>
}
