// a tensor keeps its value when another name for it is updated
func.func @main(%x: tensor<8xi32>, %flag: i1) -> (tensor<8xi32>, tensor<8xi32>, tensor<8xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %nine = arith.constant 9 : i32
  %own = tensor.insert %nine into %x[%c0] : tensor<8xi32>
  %head = tensor.extract_slice %own[0] [2] [1] : tensor<8xi32> to tensor<2xi32>
  %square = tensor.expand_shape %own [[0, 1]] output_shape [2, 4] : tensor<8xi32> into tensor<2x4xi32>
  %a, %b = scf.for %i = %c0 to %c4 step %c1 iter_args(%p = %own, %q = %own) -> (tensor<8xi32>, tensor<8xi32>) {
    %old = tensor.extract %q[%i] : tensor<8xi32>
    %new = arith.addi %old, %nine : i32
    %r = scf.if %flag -> tensor<8xi32> {
      %t = tensor.insert %new into %p[%i] : tensor<8xi32>
      scf.yield %t : tensor<8xi32>
    } else {
      %t = tensor.insert_slice %head into %p[%i] [2] [2] : tensor<2xi32> into tensor<8xi32>
      scf.yield %t : tensor<8xi32>
    }
    scf.yield %r, %p : tensor<8xi32>, tensor<8xi32>
  }
  %flat = tensor.collapse_shape %square [[0, 1]] : tensor<2x4xi32> into tensor<8xi32>
  return %a, %b, %flat, %head : tensor<8xi32>, tensor<8xi32>, tensor<8xi32>, tensor<2xi32>
}
// -----
// pad, generate, concat, splat and dynamic sizes
func.func @main(%x: tensor<?x3xf32>, %s: f32) -> (tensor<?x6xf32>, tensor<?x3xf32>, tensor<2x2xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %padded = tensor.pad %x low[%c2, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %s : f32
  } : tensor<?x3xf32> to tensor<?x6xf32>
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %made = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %v = tensor.extract %x[%j, %c2] : tensor<?x3xf32>
    %k = arith.index_cast %i : index to i32
    %f = arith.sitofp %k : i32 to f32
    %sum = arith.addf %v, %f : f32
    tensor.yield %sum : f32
  } : tensor<?x3xf32>
  %same = tensor.splat %s : tensor<1x3xf32>
  %all = tensor.concat dim(0) %made, %same, %x : (tensor<?x3xf32>, tensor<1x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  %e = tensor.extract %x[%c2, %c2] : tensor<?x3xf32>
  %few = tensor.from_elements %s, %e, %e, %s : tensor<2x2xf32>
  return %padded, %all, %few : tensor<?x6xf32>, tensor<?x3xf32>, tensor<2x2xf32>
}
// -----
// argmax, and a gather that a branch guards
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#same = affine_map<(i) -> (i)>
func.func @main(%x: tensor<4x9xi32>, %m: tensor<4xi32>, %at: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %r:2 = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x9xi32>) outs(%m, %at : tensor<4xi32>, tensor<4xi32>) {
  ^bb0(%v: i32, %best: i32, %where: i32):
    %j = linalg.index 1 : index
    %k = arith.index_cast %j : index to i32
    %better = arith.cmpi sgt, %v, %best : i32
    %a = arith.maxsi %v, %best : i32
    %b = arith.select %better, %k, %where : i32
    linalg.yield %a, %b : i32, i32
  } -> (tensor<4xi32>, tensor<4xi32>)
  %g = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%at : tensor<4xi32>) outs(%m : tensor<4xi32>) {
  ^bb0(%place: i32, %old: i32):
    %inside = arith.cmpi sge, %place, %zero : i32
    %i = linalg.index 0 : index
    %v = scf.if %inside -> i32 {
      %j = arith.index_cast %place : i32 to index
      %e = tensor.extract %x[%i, %j] : tensor<4x9xi32>
      scf.yield %e : i32
    } else {
      scf.yield %old : i32
    }
    linalg.yield %v : i32
  } -> tensor<4xi32>
  return %r#0, %r#1, %g : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}
// -----
// named ops with strides, casts and broadcasts
func.func @main(%x: tensor<1x7x7x2xi8>, %k: tensor<2x2x2x3xi8>, %o: tensor<1x3x3x3xi32>, %w: tensor<2x2xi32>,
    %p: tensor<1x2x2x3xi32>, %v: tensor<5xf32>, %s: tensor<f32>, %m: tensor<4x5xf32>)
    -> (tensor<1x2x2x3xi32>, tensor<f32>, tensor<4x5xf32>) {
  %c = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
    ins(%x, %k : tensor<1x7x7x2xi8>, tensor<2x2x2x3xi8>) outs(%o : tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32>
  %pooled = linalg.pooling_nhwc_sum ins(%c, %w : tensor<1x3x3x3xi32>, tensor<2x2xi32>)
    outs(%p : tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi32>
  %dot = linalg.dot ins(%v, %v : tensor<5xf32>, tensor<5xf32>) outs(%s : tensor<f32>) -> tensor<f32>
  %wide = linalg.broadcast ins(%v : tensor<5xf32>) outs(%m : tensor<4x5xf32>) dimensions = [0]
  %mapped = linalg.map { arith.subf } ins(%wide, %m : tensor<4x5xf32>, tensor<4x5xf32>) outs(%m : tensor<4x5xf32>)
  return %pooled, %dot, %mapped : tensor<1x2x2x3xi32>, tensor<f32>, tensor<4x5xf32>
}
// -----
// maps that overlap, reverse and divide, and operands that share memory
func.func @main(%x: memref<8xi32>, %k: memref<3xi32>, %sum: memref<10xi32>, %y: memref<8xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i + j)>],
      iterator_types = ["reduction", "reduction"]} ins(%x, %k : memref<8xi32>, memref<3xi32>) outs(%sum : memref<10xi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    %0 = arith.muli %a, %b : i32
    %1 = arith.addi %0, %c : i32
    linalg.yield %1 : i32
  }
  linalg.generic {indexing_maps = [affine_map<(i) -> (7 - i)>, affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%x, %k : memref<8xi32>, memref<3xi32>) outs(%y : memref<8xi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    %0 = arith.subi %a, %b : i32
    linalg.yield %0 : i32
  }
  %low = memref.subview %x[0] [7] [1] : memref<8xi32> to memref<7xi32, strided<[1]>>
  %high = memref.subview %x[1] [7] [1] : memref<8xi32> to memref<7xi32, strided<[1], offset: 1>>
  linalg.add ins(%low, %high : memref<7xi32, strided<[1]>>, memref<7xi32, strided<[1], offset: 1>>)
    outs(%high : memref<7xi32, strided<[1], offset: 1>>)
  return
}
// -----
// views of memrefs, and globals
memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
func.func @main(%x: memref<4x6xi32>, %bytes: memref<32xi8>, %y: memref<3x2xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %table = memref.get_global @table : memref<2x3xi32>
  %row = memref.subview %x[2, 0] [1, 6] [1, 1] : memref<4x6xi32> to memref<6xi32, strided<[1], offset: 12>>
  %split = memref.expand_shape %row [[0, 1]] output_shape [2, 3]
    : memref<6xi32, strided<[1], offset: 12>> into memref<2x3xi32, strided<[3, 1], offset: 12>>
  memref.copy %table, %split : memref<2x3xi32> to memref<2x3xi32, strided<[3, 1], offset: 12>>
  %words = memref.view %bytes[%c8][] : memref<32xi8> to memref<2x3xi32>
  %turned = memref.transpose %words (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  memref.copy %turned, %y : memref<3x2xi32, strided<[1, 3]>> to memref<3x2xi32>
  %flat = memref.collapse_shape %x [[0, 1]] : memref<4x6xi32> into memref<24xi32>
  %diagonal = memref.reinterpret_cast %flat to offset: [1], sizes: [4], strides: [7]
    : memref<24xi32> to memref<4xi32, strided<[7], offset: 1>>
  %v = memref.load %flat[%c8] : memref<24xi32>
  %old = memref.atomic_rmw addi %v, %y[%c1, %c1] : (i32, memref<3x2xi32>) -> i32
  linalg.fill ins(%old : i32) outs(%diagonal : memref<4xi32, strided<[7], offset: 1>>)
  return %old : i32
}
// -----
// while, switches, reductions and recursion
func.func private @fibonacci(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.switch %n : i32, [default: ^more, 0: ^done(%n : i32), 1: ^done(%one : i32)]
^more:
  %a = arith.subi %n, %one : i32
  %b = arith.subi %a, %one : i32
  %x = call @fibonacci(%a) : (i32) -> i32
  %y = call @fibonacci(%b) : (i32) -> i32
  %sum = arith.addi %x, %y : i32
  cf.br ^done(%sum : i32)
^done(%result: i32):
  return %result : i32
}
func.func @main(%x: memref<3x5xi32>) -> (i32, i32, index) {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c3 = index.constant 3
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %w:2 = scf.while (%n = %one, %total = %ten) : (i32, i32) -> (i32, i32) {
    %go = arith.cmpi slt, %n, %ten : i32
    scf.condition(%go) %total, %n : i32, i32
  } do {
  ^bb0(%total: i32, %n: i32):
    %f = func.call @fibonacci(%n) : (i32) -> i32
    %more = arith.addi %total, %f : i32
    %next = arith.addi %n, %one : i32
    scf.yield %next, %more : i32, i32
  }
  %p = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c3) step (%c1, %c1) init (%ten) -> i32 {
    %v = scf.index_switch %i -> i32
    case 1 { scf.yield %ten : i32 }
    default {
      %e = memref.load %x[%i, %j] : memref<3x5xi32>
      scf.yield %e : i32
    }
    scf.reduce(%v : i32) {
    ^bb0(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }
  }
  %less = index.cmp ult(%c1, %c3)
  %half = index.ceildivs %c3, %c1
  %chosen = arith.select %less, %half, %c0 : index
  return %w#0, %p, %chosen : i32, i32, index
}
// -----
// affine loops, conditions and indices
func.func @main(%x: memref<6x6xi32>, %y: memref<36xi32>) -> i32 {
  affine.for %i = 0 to 6 {
    affine.for %j = max affine_map<(i) -> (0, i - 2)>(%i) to min affine_map<(i) -> (6, i + 3)>(%i) step 2 {
      affine.if affine_set<(i, j) : (i - j >= 0, j mod 2 == 0)>(%i, %j) {
        %v = affine.load %x[%i floordiv 2, 5 - %j] : memref<6x6xi32>
        %n = affine.linearize_index [%j, %i] by (6, 6) : index
        %parts:2 = affine.delinearize_index %n into (9, 4) : index, index
        memref.store %v, %y[%n] : memref<36xi32>
        memref.store %v, %x[%parts#1, %j] : memref<6x6xi32>
      }
    }
  }
  %most = affine.parallel (%i, %j) = (0, 1) to (6, 5) step (1, 2) reduce ("addi") -> i32 {
    %v = affine.load %x[%i, %j] : memref<6x6xi32>
    affine.yield %v : i32
  }
  return %most : i32
}
// -----
// vector transfers that pad, turn and mask
func.func @main(%x: memref<3x5xf32>, %y: memref<4x4xf32>, %z: memref<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant 7.0 : f32
  %turned = vector.transfer_read %x[%c1, %c3], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<3x5xf32>, vector<4x3xf32>
  %mask = vector.create_mask %c3, %c3 : vector<4x3xi1>
  vector.transfer_write %turned, %y[%c0, %c1], %mask : vector<4x3xf32>, memref<4x4xf32>
  %a = vector.load %x[%c1, %c0] : memref<3x5xf32>, vector<4xf32>
  %b = vector.broadcast %pad : f32 to vector<4xf32>
  %c = vector.fma %a, %b, %a : vector<4xf32>
  %d = vector.shuffle %c, %a [7, 0, 2, 5] : vector<4xf32>, vector<4xf32>
  %e = vector.extract %turned[1, 1] : f32 from vector<4x3xf32>
  %f = vector.insert %e, %d[2] : f32 into vector<4xf32>
  vector.store %f, %z[%c3] : memref<8xf32>, vector<4xf32>
  %steps = arith.constant dense<[3, 0, 9, 1]> : vector<4xi32>
  %some = arith.constant dense<[true, true, false, true]> : vector<4xi1>
  %g = vector.gather %x[%c1, %c0][%steps], %some, %b
    : memref<3x5xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %z[%c0][%steps], %some, %g : memref<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %sum = vector.reduction <add>, %f, %pad : vector<4xf32> into f32
  return %sum : f32
}
