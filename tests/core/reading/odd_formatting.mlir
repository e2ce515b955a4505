// Each module is valid for mlir-opt, and laid out in a way that could mislead a scanner.
module attributes {
  transform.with_named_sequence
} {
  transform.named_sequence @main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match
        ops{["func.func"]} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.tiling_canonicalization
      transform.apply_patterns.canonicalization
    } {apply_cse} : !transform.any_op
    %a, %b:2
      = transform.structured.tile_using_for %f tile_sizes [2, 3]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
func.func @one_line(%x: f32) -> f32 { %y = arith.negf %x : f32 return %y : f32 }
func.func @empty() { return }
func.func private @declared(i32 {llvm.noundef})
  attributes { llvm.emit_c_interface }
// -----
func.func @payloads(%a: tensor<4xf32>, %s: tensor<f32>) -> tensor<f32> {
  %m = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} }
    ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>)
  %r = linalg.reduce { arith.mulf } ins(%m : tensor<4xf32>) outs(%s : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
// -----
func.func @launch(%n: index, %never: i1) {
  gpu.launch blocks(%i, %j, %k) in (%gi = %n, %gj = %n, %gk = %n)
             threads(%u, %v, %w) in (%gu = %n, %gv = %n, %gw = %n)
             module(@kernels) function(@kernel) { gpu.terminator }
  omp.parallel
    if(%never)
  { omp.terminator }
  return
}
// -----
spirv.module Logical GLSL450 {
  spirv.func @nothing() "None" { spirv.Return }
  spirv.func @choose(%c: i1) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^merge
    ^yes: spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
// -----
emitc.func @bare(%n: index, %c: i1) {
  verbatim "// } not the end {"
  for %i = %n to %n step %n {
    call_opaque "tick"(%i) : (index) -> ()
  }
  if %c {
    %v = call_opaque "get"() : () -> i32
  }
  return
}
// -----
#set = affine_set<(d0)[s0] : (d0 - 1 >= 0,
                              s0 - d0 >= 0)>
!buffer = memref<8xf32>
func.func @bounds(%m: !buffer, %n: index, %flag: i32) -> f32 {
  affine.for %i =
      max affine_map<()[s0] -> (0, s0)>()[%n] to 8 {
    affine.if #set(%i)[%n] {
    }
    else { %x = affine.load %m[%i] : !buffer }
  }
  cf.switch %flag : i32, [
    default: ^late,
    1: ^late
  ]
^early:
  return %z : f32
^late:
  %z = arith.constant 0.0
     : f32
  cf.br
    ^early
}
// -----
llvm.mlir.global internal constant @text("a \"quoted\" }\00") : !llvm.array<13 x i8>
llvm.mlir.global @made() : i32 {
  %0 = llvm.mlir.constant(1 : i32) : i32
  llvm.return %0 : i32
}
// -----
func.func @later(%x: f32) {
  %t, %v = async.execute -> !async.value<f32> { async.yield %x : f32 }
  %u = async.execute [%t] (%v as %w: !async.value<f32>) {
    %d = arith.addf %w, %w : f32
    async.yield
  }
  "some.op"() ({ "inner.op"() : () -> () }, {}) {unit.attribute} : () -> ()
  return
}
// -----
pdl.pattern @match : benefit(1) {
  %type = type
  %root = operation "some.op" -> (%type : !pdl.type)
  rewrite %root {
    erase %root
  }
}
// -----
transform.sequence failures(suppress) {
^entry(%root: !transform.any_op):
  verify %root : !transform.any_op
  get_parent_op %root : (!transform.any_op) -> !transform.any_op
  split_handle %root : (!transform.any_op) -> !transform.any_op
  apply_patterns to %root {
    transform.apply_patterns.canonicalization
  } : !transform.any_op
}
// -----
shape.function_library @rules {
  func @rule(%value: !shape.value_shape) -> !shape.shape {
    %shape = shape_of %value : !shape.value_shape -> !shape.shape
    return %shape : !shape.shape
  }
} mapping {}
emitc.file "out" {
  verbatim "// top"
  global static @count : i32
  func @nothing() { return }
}
// -----
func.func @braces(%n: index) {
  affine.for %unused = 0 to %n {}
  scf.forall (%x, %y) in (2, %n) {} {my.marked}
  scf.for %i = %n to %n step %n {
  } {
    my.marked
  }
  %empty = tensor.empty() {
    my.marked
  } : tensor<4xf32>
  %buffer = memref.alloc() {my.early_return} : memref<4xf32>
  return
}
// -----
emitc.func @until(%n: i32) {
  verbatim "first();" verbatim "second();"
  do {
    verbatim "again();"
  }
  while {
    %more = expression %n : (i32) -> i1 { %c = cmp le, %n, %n : (i32, i32) -> i1 yield %c : i1 }
    yield %more : i1
  }
  return
}
// -----
func.func @crowded(%c: i1) {
  scf.while : () -> () { scf.condition(%c) }
  do { scf.yield }
  call @crowded(%c) : (i1) -> () call @crowded(%c) : (i1) -> ()
  "a.b"() : () -> () "a.c"() : () -> i32 "d"() : () -> ()
  llvm.call_intrinsic "llvm.donothing"() : () -> ()
  return
}
async.func @waits(%t: !async.token, %g: !async.group) -> !async.token {
  await_all %g
  add_to_group %t, %g : !async.token
  return
}
// -----
module {} module @named {} module attributes {my.marked} {}
pdl.pattern : benefit(1) { %root = operation "a.b" rewrite %root { erase %root } }
