// RUN: irlens opt %s -p 'canonicalize{test-convergence top-down=true region-simplify=normal}' | FileCheck %s

// CHECK-DAG: #[[COMPOSED:.*]] = affine_map<(d0) -> (d0 * 4 + 1)>
// CHECK-LABEL: @tiles
// CHECK: scf.for %i
// CHECK-NEXT: %tile = tensor.extract_slice %t[%i] [4] [1] : tensor<16xf32> to tensor<4xf32>
// CHECK-NEXT: %empty = tensor.empty() : tensor<4xf32>
// CHECK-NEXT: %exp = linalg.exp ins(%tile : tensor<4xf32>) outs(%empty : tensor<4xf32>)
// CHECK-NEXT: tensor.insert_slice %exp into %out[%i] [4] [1]
func.func @tiles(%t: tensor<16xf32>) -> tensor<16xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %t, %c0 : tensor<16xf32>
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%out = %t) -> tensor<16xf32> {
    %size = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]
    %tile = tensor.extract_slice %t[%i] [%size] [1] : tensor<16xf32> to tensor<?xf32>
    %empty = tensor.empty(%size) : tensor<?xf32>
    %exp = linalg.exp ins(%tile : tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
    %next = tensor.insert_slice %exp into %out[%i] [%size] [1] : tensor<?xf32> into tensor<16xf32>
    scf.yield %next : tensor<16xf32>
  }
  return %r : tensor<16xf32>
}

// CHECK-LABEL: @remainder_and_chain
// CHECK: scf.forall (%once) in (1)
// CHECK: affine.min
// CHECK: %outer = tensor.extract_slice %t
// CHECK: %inner = tensor.extract_slice %outer
func.func @remainder_and_chain(%t: tensor<18xf32>) {
  %c1 = arith.constant 1 : index
  scf.forall (%once) in (%c1) {
    scf.forall (%i) = (0) to (18) step (4) {
      %size = affine.min affine_map<(i) -> (4, 18 - i)>(%i)
      %outer = tensor.extract_slice %t[%i] [%size] [1] : tensor<18xf32> to tensor<?xf32>
      %inner = tensor.extract_slice %outer[1] [1] [1] : tensor<?xf32> to tensor<1xf32>
      "my.use"(%inner) : (tensor<1xf32>) -> ()
    }
  }
  return
}

// CHECK-LABEL: @maps
// CHECK: affine.apply #[[COMPOSED]](%i)
// CHECK-NOT: affine.apply #{{.*}}(%a
// CHECK: return %b, %i,
func.func @maps(%i: index, %n: index) -> (index, index, index) {
  %c1 = arith.constant 1 : index
  %a = affine.apply affine_map<(d0) -> (d0 * 8)>(%i)
  %b = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 2 + s0)>(%a)[%c1]
  %c = affine.apply affine_map<(d0, d1) -> (d0 - d1 * 7)>(%a, %i)
  %d = affine.apply affine_map<(d0)[s0, s1] -> (d0 * s0 + s1)>(%i)[%n, %c1]
  return %b, %c, %d : index, index, index
}

// CHECK-LABEL: @slices
// CHECK-NEXT: %part = tensor.empty() : tensor<2xf32>
// CHECK-NEXT: return %t, %t, %part, %n
func.func @slices(%t: tensor<?xf32>, %i: index, %n: index) -> (tensor<?xf32>, tensor<?xf32>, tensor<2xf32>, index) {
  %c0 = arith.constant 0 : index
  %all = tensor.dim %t, %c0 : tensor<?xf32>
  %whole = tensor.extract_slice %t[0] [%all] [1] : tensor<?xf32> to tensor<?xf32>
  %tile = tensor.extract_slice %t[%i] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %back = tensor.insert_slice %tile into %t[%i] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %part = tensor.extract_slice %empty[%i] [2] [1] : tensor<?xf32> to tensor<2xf32>
  %size = tensor.dim %tile, %c0 : tensor<?xf32>
  return %whole, %back, %part, %size : tensor<?xf32>, tensor<?xf32>, tensor<2xf32>, index
}

// CHECK-LABEL: @buffers
// CHECK: scf.for %i = %c0 to %n step %c1 {
// CHECK-NEXT: %row = memref.subview %m[%i, 0] [1, 4] [1, 1] : memref<4x4xf32> to memref<4xf32, strided<[1], offset: ?>>
// CHECK-NEXT: linalg.fill ins(%x : f32) outs(%row :
// CHECK-NEXT: }
// CHECK-NEXT: return %m
func.func @buffers(%m: memref<4x4xf32>, %n: index, %x: f32) -> memref<4x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = bufferization.to_tensor %m : memref<4x4xf32> to tensor<4x4xf32>
  %b = bufferization.to_buffer %t : tensor<4x4xf32> to memref<4x4xf32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%same = %b, %unused = %x) -> (memref<4x4xf32>, f32) {
    %c4 = arith.constant 4 : index
    %all = memref.subview %same[0, 0] [4, 4] [1, 1] : memref<4x4xf32> to memref<4x4xf32, strided<[4, 1]>>
    %row = memref.subview %all[%i, 0] [1, %c4] [1, 1] : memref<4x4xf32, strided<[4, 1]>> to memref<?xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%row : memref<?xf32, strided<[1], offset: ?>>)
    %again = memref.subview %same[%i, 0] [1, 4] [1, 1] : memref<4x4xf32> to memref<4xf32, strided<[1], offset: ?>>
    memref.copy %row, %again : memref<?xf32, strided<[1], offset: ?>> to memref<4xf32, strided<[1], offset: ?>>
    %next = arith.addf %unused, %x : f32
    scf.yield %same, %next : memref<4x4xf32>, f32
  }
  return %r#0 : memref<4x4xf32>
}

// What would be undefined has to stay valid, and a buffer that was written is no longer its tensor.
// CHECK-LABEL: @left_alone
// CHECK: arith.divsi
// CHECK: arith.addf
// CHECK: tensor.extract_slice %t[%c7]
// CHECK: tensor.empty(%negative)
// CHECK: bufferization.to_tensor
func.func @left_alone(%t: tensor<4xf32>, %x: f32) -> (index, f32, tensor<2xf32>, tensor<?xf32>, tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %negative = arith.constant -1 : index
  %zero = arith.constant 0.0 : f32
  %q = arith.divsi %c7, %c0 : index
  %s = arith.addf %x, %zero : f32
  %outside = tensor.extract_slice %t[%c7] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %e = tensor.empty(%negative) : tensor<?xf32>
  %m = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  %u = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %q, %s, %outside, %e, %u : index, f32, tensor<2xf32>, tensor<?xf32>, tensor<4xf32>
}

// CHECK-LABEL: @isolated
// CHECK: "my.kernel"
// CHECK-NEXT: arith.constant 4 : i32
func.func @isolated() -> i32 {
  %four = arith.constant 4 : i32
  "my.kernel"() ({
    %two = arith.constant 2 : i32
    %sum = arith.addi %two, %two : i32
    "my.use"(%sum) : (i32) -> ()
  }) : () -> ()
  return %four : i32
}

// CHECK-LABEL: @branches
// CHECK-NEXT: return %y
func.func @branches(%x: i32, %y: i32) -> i32 {
  %flag = arith.constant -1 : i8
  %true = arith.constant true
  cf.assert %true, "holds"
  cf.switch %flag : i8, [default: ^end(%x : i32), 1: ^spin, -1: ^middle]
^middle:
  cf.cond_br %true, ^end(%y : i32), ^spin
^spin:
  cf.br ^round
^round:
  cf.br ^spin
^end(%r: i32):
  return %r : i32
}
