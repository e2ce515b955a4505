// RUN: irlens opt %s -p dce | FileCheck %s

// CHECK-LABEL: @dead
// CHECK-NEXT: return
func.func @dead(%x: f32, %n: index, %m: memref<f32>) {
  %empty = tensor.empty(%n) : tensor<?xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %buffer = memref.alloc() : memref<f32>
  scf.for %i = %n to %n step %n {
    %read = memref.load %m[] : memref<f32>
    memref.store %read, %buffer[] : memref<f32>
  }
  memref.dealloc %buffer : memref<f32>
  return
^unreachable:
  "my.op"(%fill) : (tensor<?xf32>) -> ()
  cf.br ^unreachable
}

// CHECK-LABEL: @alive
// CHECK-NEXT: my.op
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: memref.store
// CHECK-NEXT: call
// CHECK-NEXT: scf.while
func.func @alive(%x: f32, %m: memref<f32>, %table: memref<memref<f32>>, %more: i1) {
  %unknown = "my.op"() : () -> f32
  linalg.fill ins(%x : f32) outs(%m : memref<f32>)
  %stored = memref.alloc() : memref<f32>
  memref.store %stored, %table[] : memref<memref<f32>>
  %called = func.call @external() : () -> f32
  scf.while : () -> () {
    scf.condition(%more)
  } do {
    scf.yield
  }
  return
}
func.func private @external() -> f32

// CHECK-LABEL: @arguments
// CHECK-NEXT: cf.cond_br %if, ^join(%x : f32), ^join(%y : f32)
func.func @arguments(%if: i1, %x: f32, %y: f32) -> f32 {
  %sum = arith.addf %x, %y : f32
  cf.cond_br %if, ^join(%sum, %x : f32, f32), ^join(%x, %y : f32, f32)
^join(%unused: f32, %used: f32):
  return %used : f32
}
