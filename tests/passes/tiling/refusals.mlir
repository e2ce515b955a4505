// RUN: not irlens opt %s -p 'tile-linalg{sizes=4,4,4 loop=forall}' 2>&1 | FileCheck %s
// CHECK: refusals.mlir:4:3: error: `linalg.matmul` is not spread over `forall`: loop 2 is a reduction
func.func @main(%a: memref<8x8xf32>, %b: memref<8x8xf32>, %c: memref<8x8xf32>) {
  linalg.matmul ins(%a, %b : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
  return
}

// RUN: irlens opt %s -p 'tile-linalg{sizes=4,4}' 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: note: nothing is tiled: no structured op has 2 loops
// RUN: irlens opt %s -p 'tile-linalg{sizes=4 op=matmull}' 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: did you mean 'linalg.matmul'?
// RUN: not irlens opt %s -p 'tile-linalg{sizes=-4}' 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: needs sizes of 0 or more
// RUN: irlens opt %s -p 'promote-to-l1' 2>&1 | FileCheck %s --check-prefix=UNTILED
// UNTILED: note: nothing is staged
