// RUN: irlens opt %s -p buffer-deallocation | FileCheck %s
// RUN: irlens opt %s -p buffer-deallocation-pipeline 2>&1 | FileCheck %s --check-prefix=NOTES

!m = memref<8xf32>
!half = memref<4xf32, strided<[1], offset: 4>>
func.func private @use(!m)
func.func private @make() -> !m

// CHECK-LABEL: @last_use
// CHECK: linalg.fill
// CHECK-NEXT: memref.dealloc %a
// CHECK-NEXT: %b = call @make
// CHECK-NEXT: %token = "my.start"
// CHECK-NEXT: "my.wait"
// CHECK-NEXT: memref.dealloc %b
// CHECK-NEXT: scf.forall
// CHECK: call @use(%local)
// CHECK-NEXT: memref.dealloc %local
func.func @last_use(%x: f32) {
  %a = memref.alloc() : !m
  %view = memref.subview %a[4] [4] [1] : !m to !half
  linalg.fill ins(%x : f32) outs(%view : !half)
  %b = call @make() : () -> !m
  %token = "my.start"(%b) : (!m) -> !my.token
  "my.wait"(%token) : (!my.token) -> ()
  scf.forall (%i) in (4) {
    %local = memref.alloc() : !m
    func.call @use(%local) : (!m) -> ()
  }
  return
}

// CHECK-LABEL: @replaced_in_a_loop
// CHECK-NOT: i1
// CHECK: memref.copy %old, %new
// CHECK-NEXT: memref.dealloc %old
// CHECK-NEXT: scf.yield %new :
// CHECK: call @use(%last)
// CHECK-NEXT: memref.dealloc %last
// CHECK-NEXT: return
func.func @replaced_in_a_loop(%n: index) {
  %first = memref.alloc() : !m
  %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> !m {
    %new = memref.alloc() : !m
    memref.copy %old, %new : !m to !m
    scf.yield %new : !m
  }
  call @use(%last) : (!m) -> ()
  return
}

// CHECK-LABEL: @one_of_two
// CHECK: scf.if
// CHECK-NEXT: memref.dealloc %b
// CHECK: else
// CHECK-NEXT: memref.dealloc %a
// CHECK-NOT: memref.
// CHECK: return %r
func.func @one_of_two(%if: i1) -> !m {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %r = scf.if %if -> !m {
    scf.yield %a : !m
  } else {
    scf.yield %b : !m
  }
  return %r : !m
}

// CHECK-LABEL: @perhaps_owned
// CHECK: %r, %owned = scf.if
// CHECK: call @use(%r)
// CHECK-NEXT: scf.if %owned {
// CHECK-NEXT: memref.dealloc %r
func.func @perhaps_owned(%if: i1, %given: !m) {
  %r = scf.if %if -> !m {
    %new = memref.alloc() : !m
    scf.yield %new : !m
  } else {
    scf.yield %given : !m
  }
  call @use(%r) : (!m) -> ()
  return
}

// CHECK-LABEL: @given_away
// CHECK: memref.reinterpret_cast {{.*}} offset: [4], sizes: [4], strides: [1]
// CHECK-NEXT: memref.copy %given
// CHECK: memref.copy %a, %[[SECOND:.*]] :
// CHECK-NEXT: return {{.*}}, %a, %[[SECOND]]
func.func @given_away(%given: !half) -> (!half, !m, !m) {
  %a = memref.alloc() : !m
  return %given, %a, %a : !half, !m, !m
}

// CHECK-LABEL: @partly_freed
// CHECK: memref.dealloc %a
// CHECK-NEXT: } else {
// CHECK-NEXT: memref.dealloc %a
// CHECK: %grown = memref.realloc
// CHECK-NEXT: memref.dealloc %grown
// CHECK-NEXT: return
func.func @partly_freed(%if: i1) {
  %a = memref.alloc() : !m
  scf.if %if {
    memref.dealloc %a : !m
  }
  %b = memref.alloc() : !m
  %grown = memref.realloc %b : !m to memref<16xf32>
  return
}

// CHECK-LABEL: @consumes
// CHECK-LABEL: @kept_elsewhere
// CHECK-NOT: memref.dealloc
// NOTES: note: %stored is not freed: 'memref.store' may keep or free it
// NOTES: note: %behind is not freed: it may be in use after 'func.return'
func.func private @consumes(%m: !m) {
  memref.dealloc %m : !m
  return
}
func.func @kept_elsewhere(%table: memref<!m>) -> tensor<8xf32> {
  %stored = memref.alloc() : !m
  memref.store %stored, %table[] : memref<!m>
  %consumed = memref.alloc() : !m
  call @consumes(%consumed) : (!m) -> ()
  %behind = memref.alloc() : !m
  %t = bufferization.to_tensor %behind : !m to tensor<8xf32>
  return %t : tensor<8xf32>
}
