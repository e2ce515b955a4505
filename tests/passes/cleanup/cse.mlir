// RUN: irlens opt %s -p cse | FileCheck %s

#id = affine_map<(i) -> (i)>
// CHECK-LABEL: @payloads
// CHECK-COUNT-1: tensor.empty
// CHECK-NOT: tensor.empty
// CHECK: %sum = linalg.generic
// CHECK: %other = linalg.generic
// CHECK-NOT: linalg.generic
// CHECK: return %sum, %sum, %other
func.func @payloads(%t: tensor<4xf32>, %x: f32, %y: f32) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %e1 = tensor.empty() : tensor<4xf32>
  %e2 = tensor.empty() : tensor<4xf32>
  %sum = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%t : tensor<4xf32>) outs(%e1 : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    %s = arith.addf %a, %x : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  %again = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%t : tensor<4xf32>) outs(%e2 : tensor<4xf32>) {
  ^bb0(%c: f32, %d: f32):
    %s = arith.addf %c, %x : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  %other = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%t : tensor<4xf32>) outs(%e2 : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    %s = arith.addf %a, %y : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  return %sum, %again, %other : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @reads
// CHECK: return %a, %a, %c, %d, %p, %q
func.func @reads(%m: memref<f32>, %n: memref<f32>, %if: i1) -> (f32, f32, f32, f32, memref<f32>, memref<f32>) {
  %a = memref.load %m[] : memref<f32>
  %p = memref.alloc() : memref<f32>
  %q = memref.alloc() : memref<f32>
  %b = memref.load %m[] : memref<f32>
  scf.if %if {
    memref.store %a, %n[] : memref<f32>
  }
  %c = memref.load %m[] : memref<f32>
  "my.op"() : () -> ()
  %d = memref.load %m[] : memref<f32>
  return %a, %b, %c, %d, %p, %q : f32, f32, f32, f32, memref<f32>, memref<f32>
}

// CHECK-LABEL: @dominance
// CHECK: "my.use"(%top, %left)
// CHECK: "my.use"(%right)
func.func @dominance(%x: i32, %y: i32, %if: i1) {
  %top = arith.addi %x, %y : i32
  "my.use"(%top) : (i32) -> ()
  cf.cond_br %if, ^left, ^right
^left:
  %swapped = arith.addi %y, %x : i32
  %left = arith.subi %x, %y : i32
  "my.use"(%swapped, %left) : (i32, i32) -> ()
  cf.br ^right
^right:
  %right = arith.subi %x, %y : i32
  "my.use"(%right) : (i32) -> ()
  return
}

// CHECK-LABEL: @kept_apart
// CHECK: "my.use"(%inside)
// CHECK: return %zero, %negative, %first, %second
func.func @kept_apart() -> (f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %negative = arith.constant -0.0 : f32
  "my.kernel"() ({
    %inside = arith.constant 0.0 : f32
    "my.use"(%inside) : (f32) -> ()
  }) : () -> ()
  %first = "my.random"() : () -> f32
  %second = "my.random"() : () -> f32
  return %zero, %negative, %first, %second : f32, f32, f32, f32
}
