// RUN: irlens opt %s -p 'promote-to-l1' | FileCheck %s
// RUN: irlens opt %s -p 'promote-to-l1,promote-to-l1' | FileCheck %s
!whole = memref<8x8xf32>
!row = memref<1x8xf32, strided<[8, 1], offset: ?>>

// One stay in L1 serves both ops, and what is overwritten is not fetched.
// CHECK-LABEL: func.func @two_ops
// CHECK: %c_l1 = memref.alloc() : memref<1x8xf32, 1>
// CHECK-NEXT: linalg.fill {{.*}} outs(%c_l1
// CHECK-NEXT: linalg.exp ins(%c_l1 : {{.*}}) outs(%c_l1
// CHECK-NEXT: memref.copy %c_l1, %row
// CHECK-NEXT: memref.dealloc %c_l1
func.func @two_ops(%c: !whole, %x: f32) {
  scf.forall (%i) in (8) {
    %row = memref.subview %c[%i, 0] [1, 8] [1, 1] : !whole to !row
    linalg.fill ins(%x : f32) outs(%row : !row)
    linalg.exp ins(%row : !row) outs(%row : !row)
  }
  return
}

// The loop writes %a, so its tile has to be fetched anew each time; %c stays throughout.
// CHECK-LABEL: func.func @written_in_the_loop
// CHECK: memref.copy %sum, %c_l1
// CHECK: scf.for
// CHECK: memref.store
// CHECK: memref.copy %first, %a_l1
// CHECK: }
// CHECK-NEXT: memref.copy %c_l1, %sum
func.func @written_in_the_loop(%a: !whole, %c: !whole, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %first = memref.subview %a[%c0, 0] [1, 8] [1, 1] : !whole to !row
    %sum = memref.subview %c[%c0, 0] [1, 8] [1, 1] : !whole to !row
    memref.store %x, %a[%c0, %i] : !whole
    linalg.add ins(%first, %sum : !row, !row) outs(%sum : !row)
  }
  return
}
