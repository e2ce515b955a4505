#semi = affine_map<(d0)[s0] -> (d0 * s0 - (d0 + 1) floordiv s0, -d0 + 3, d0 - (s0 mod 4) * 2)>
#set = affine_set<(d0)[s0] : (d0 - 2 >= 0, s0 - d0 == 0, d0 <= 9)>
memref.global "private" constant @g : memref<2xf32> = dense<[1.0, 0xFF800000]> {alignment = 64}
memref.global @u : memref<2xi32> = uninitialized
func.func private @external(i32 {a.b}) -> (i32 {a.c = 1})
func.func @scalars(%a: i32, %x: f32, %c: i1, %i: index) -> i32 {
  %0 = arith.addi %a, %a overflow<nsw, nuw> : i32
  %1 = arith.divsi %a, %a exact : i32
  %2 = arith.truncf %x to_nearest_even : f32 to bf16
  %3 = arith.extf %x fastmath<fast> : f32 to f64
  %4 = arith.cmpf ult, %x, %x fastmath<nnan,ninf> : f32
  %5:2 = arith.addui_extended %a, %a : i32, i1
  %6 = math.fpowi %x, %a : f32, i32
  %7 = math.isnan %x : f32
  %8 = arith.remf %x, %x : f32
  %9 = ub.poison : f32
  %10 = arith.constant dense<[true, false]> : vector<2xi1>
  %11 = arith.constant 0x7FC00001 : f32
  %12 = index.constant 4
  %13 = index.cmp slt(%i, %12)
  %14 = index.add %i, %12
  %15 = arith.trunci %a overflow<nsw> : i32 to i8
  %f = func.constant @external : (i32) -> i32
  %16 = func.call_indirect %f(%a) : (i32) -> i32
  cf.assert %c, "no"
  cf.cond_br %c, ^late, ^early(%a : i32)
^early(%b: i32):
  cf.switch %b : i32, [default: ^early(%b : i32), 1: ^late]
^late:
  %17 = call @external(%a) : (i32) -> i32
  return %17 : i32
}
func.func @tensors(%t: tensor<4x8xf32>, %x: f32, %i: index, %r: tensor<4xf32>, %p: tensor<2x4x2x2xf32>) {
  %0 = tensor.generate %i {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<?xf32>
  %1 = tensor.pad %t nofold low[0, %i] high[1, 1] {
  ^bb0(%j: index, %k: index):
    tensor.yield %x : f32
  } : tensor<4x8xf32> to tensor<5x?xf32>
  %2 = tensor.expand_shape %0 [[0, 1]] output_shape [%i, 2] : tensor<?xf32> into tensor<?x2xf32>
  %3 = tensor.concat dim(0) %r, %r : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %4 = tensor.splat %x[%i] : tensor<?xf32>
  %5 = linalg.softmax dimension(1) ins(%t : tensor<4x8xf32>) outs(%t : tensor<4x8xf32>) -> tensor<4x8xf32>
  %6 = linalg.pack %t padding_value(%x : f32) inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %p : tensor<4x8xf32> -> tensor<2x4x2x2xf32>
  %7 = linalg.unpack %p outer_dims_perm = [0, 1] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %t : tensor<2x4x2x2xf32> -> tensor<4x8xf32>
  %8 = linalg.map { arith.addf } ins(%r, %r : tensor<4xf32>, tensor<4xf32>) outs(%r : tensor<4xf32>)
  %9 = linalg.reduce { arith.addf } ins(%t : tensor<4x8xf32>) outs(%r : tensor<4xf32>) dimensions = [1]
  %10:2 = linalg.reduce ins(%t, %t : tensor<4x8xf32>, tensor<4x8xf32>) outs(%r, %r : tensor<4xf32>, tensor<4xf32>) dimensions = [1]
    (%a: f32, %b: f32, %c: f32, %d: f32) {
      linalg.yield %a, %d : f32, f32
    }
  %11 = linalg.broadcast ins(%r : tensor<4xf32>) outs(%t : tensor<4x8xf32>) dimensions = [1]
  %12 = linalg.transpose ins(%p : tensor<2x4x2x2xf32>) outs(%p : tensor<2x4x2x2xf32>) permutation = [2, 1, 3, 0]
  %13 = linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%r, %r : tensor<4xf32>, tensor<4xf32>) outs(%r : tensor<4xf32>) -> tensor<4xf32>
  %14 = linalg.contract indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (m)>] ins(%t, %t : tensor<4x8xf32>, tensor<4x8xf32>) outs(%r : tensor<4xf32>) -> tensor<4xf32>
  %s = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<4x4xf32>
  %15 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>] ins(%t, %t : tensor<4x8xf32>, tensor<4x8xf32>) outs(%s : tensor<4x4xf32>) -> tensor<4x4xf32>
  %16 = bufferization.to_buffer %r read_only : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
  return
}
func.func @loops(%m: memref<8x8xf32>, %n: index, %x: f32, %c: i1, %a: i32) {
  %0 = affine.for %i = max #semi(%n)[%n] to %n step 2 iter_args(%s = %x) -> f32 {
    %v = affine.load %m[%i + symbol(%n) * 2, %i floordiv 2] : memref<8x8xf32>
    affine.if #set(%i)[%n] {
      affine.store %v, %m[0, %i] : memref<8x8xf32>
    }
    affine.yield %v : f32
  }
  %1 = affine.parallel (%i, %j) = (0, max(%n, 1)) to (8, symbol(%n)) step (2, 1) reduce ("maximumf") -> f32 {
    affine.yield %x : f32
  }
  %2:2 = affine.delinearize_index %n into (4, %n) : index, index
  %3 = affine.linearize_index disjoint [%2#0, %2#1] by (4, %n) : index
  %4 = affine.max #semi(%n)[%3]
  %5 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%l: f32, %r: f32):
      scf.reduce.return %l : f32
    }
  }
  scf.forall (%i, %j) = (1, 0) to (%n, 4) step (2, 1) {
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  scf.for unsigned %i = %a to %a step %a : i32 {
  }
  scf.index_switch %n
  case 2 {
    scf.yield
  }
  default {
  }
  %6 = scf.while (%w = %a) : (i32) -> f32 {
    scf.condition(%c) %x : f32
  } do {
  ^bb0(%y: f32):
    scf.yield %a : i32
  }
  return
}
func.func @buffers(%m: memref<8x8xf32>, %l: memref<4xi32, 1>, %i: index, %x: f32, %a: i32, %k: vector<4xi1>) {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<8x8xf32> to memref<8x8xf32, strided<[1, 8]>>
  %1 = memref.realloc %l(%i) : memref<4xi32, 1> to memref<?xi32, 1>
  %2 = memref.atomic_rmw maxs %a, %l[%i] : (i32, memref<4xi32, 1>) -> i32
  %3 = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %x : f32
  }
  %4 = vector.transfer_read %m[%i, %i], %x, %k {permutation_map = affine_map<(i, j) -> (i)>} : memref<8x8xf32>, vector<4xf32>
  vector.mask %k { vector.transfer_write %4, %m[%i, %i] {in_bounds = [true]} : vector<4xf32>, memref<8x8xf32> } : vector<4xi1>
  %5 = vector.outerproduct %4, %4 : vector<4xf32>, vector<4xf32>
  %6 = vector.multi_reduction <add>, %5, %4 [1] : vector<4x4xf32> to vector<4xf32>
  %7 = vector.reduction <maximumf>, %6, %x : vector<4xf32> into f32
  %8 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %4, %4, %x : vector<4xf32>, vector<4xf32> into f32
  %9:4 = vector.to_elements %4 : vector<4xf32>
  %10 = vector.extract %5[%i, 1] : f32 from vector<4x4xf32>
  %11 = vector.insert %4, %5 [2] : vector<4xf32> into vector<4x4xf32>
  %12 = vector.extract_strided_slice %4 {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %13 = vector.transpose %5, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  vector.print %x : f32
  return
}

func.func @transfers(%far: memref<16 x 4 x f32>, %near: memref<4xf32, 1>, %tag: memref<1xi32>, %n: index, %c: i1) {
  affine.for %i = 0 to 16 {
    affine.prefetch %far[%i + 1, symbol(%n)], read, locality<2>, data : memref<16x4xf32>
    affine.dma_start %far[%i, 0], %near[0], %tag[%i mod 2], %n, %n, %n : memref<16x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
  }
  memref.prefetch %near[%n], write, locality<0>, instr : memref<4xf32, 1>
  memref.dma_start %near[%n], %far[%n, %n], %n, %tag[%n] : memref<4xf32, 1>, memref<16x4xf32>, memref<1xi32>
  %apart:2 = memref.distinct_objects %far, %tag : memref<16x4xf32>, memref<1xi32>
  %wide = arith.constant -2.5 : f80
  cf.cond_br %c weights([1, 99]), ^rare, ^rare
^rare:
  return
}

func.func @winograd(%filter: tensor<1x3x3x2xf32>, %out: tensor<4x4x2x1xf32>) -> tensor<4x4x2x1xf32> {
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<1x3x3x2xf32>) outs(%out : tensor<4x4x2x1xf32>) -> tensor<4x4x2x1xf32>
  return %0 : tensor<4x4x2x1xf32>
}

ml_program.global private mutable @state(dense<[1.0, 2.0]> : tensor<2xf32>) : tensor<2xf32> {a.b}
ml_program.global public @weights(#ml_program.extern<tensor<2xf32>>) : tensor<2xf32>
ml_program.global private mutable @unset : i32
func.func @globals() -> tensor<2xf32> {
  %0 = ml_program.global_load @state : tensor<2xf32> {c.d}
  %1 = ml_program.global_load_const @weights : tensor<2xf32>
  ml_program.global_store @state = %1 : tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func @only_asserts(%x: tensor<4xi1>, %y: tensor<4xf32>) -> tensor<4xf32> {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%x : tensor<4xi1>) {
  ^bb0(%in: i1):
    cf.assert %in, "is set"
    linalg.yield
  }
  return %y : tensor<4xf32>
}
