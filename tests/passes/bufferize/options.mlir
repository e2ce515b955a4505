// RUN: irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries}' | FileCheck %s --check-prefix=INFER
// RUN: irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=fully-dynamic-layout-map}' | FileCheck %s --check-prefix=DYNAMIC
// RUN: irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries use-linalg-copy use-alloca buffer-alignment=0}' | FileCheck %s --check-prefix=STACK
// RUN: irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries use-encoding-for-memory-space}' | FileCheck %s --check-prefix=ENCODING
// RUN: irlens opt %s -p 'one-shot-bufferize{unknown-type-conversion=identity-layout-map}' | FileCheck %s --check-prefix=INSIDE
// RUN: irlens opt %s -p 'one-shot-bufferize{dialect-filter=tensor}' | FileCheck %s --check-prefix=FILTER
// RUN: irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries test-analysis-only print-conflicts dump-alias-sets}' | FileCheck %s --check-prefix=MARKS
// RUN: not irlens opt %s -p 'one-shot-bufferize{bufferize-function-boundaries must-infer-memory-space}' 2>&1 | FileCheck %s --check-prefix=SPACE

// INFER:      func @f(%t: memref<8xf32, strided<[?], offset: ?>>, {{.*}}) -> (f32, f32, memref<4xf32>)
// DYNAMIC:    -> (f32, f32, memref<4xf32, strided<[?], offset: ?>>)
// ENCODING:   memref.alloc() {alignment = 64 : i64} : memref<4xf32, 3>

// STACK:      %[[NEW:.*]] = memref.alloca() : memref<8xf32>
// STACK-NEXT: linalg.generic {{.*}}["parallel"]} ins(%t : {{.*}}) outs(%[[NEW]] : memref<8xf32>)
// STACK:      %[[RETURNED:.*]] = memref.alloc() : memref<4xf32>
// STACK:      return {{.*}}, %[[RETURNED]]

// INSIDE:     func @f(%t: tensor<8xf32>
// INSIDE:     bufferization.to_buffer %t read_only : tensor<8xf32> to memref<8xf32>
// INSIDE:     bufferization.to_tensor

// FILTER:     memref.store
// FILTER:     linalg.fill {{.*}} -> tensor<4xf32, 3

// MARKS:      %t: tensor<8xf32> {bufferization.access = "read"}
// MARKS-SAME: "C_0[DEF: bbArg 0]"
// MARKS:      tensor.insert {{.*}}__inplace_operands_attr__ = ["none", "false", "none"]
// MARKS-NEXT: tensor.extract {{.*}}"C_0[READ: 0]"
// MARKS:      tensor.empty() {__opresult_alias_set_attr__ = {{\[}}["%e", "%r"]]}

// SPACE:      error: 'tensor.empty' needs a buffer whose memory space cannot be inferred
func.func @f(%t: tensor<8xf32>, %x: f32, %i: index) -> (f32, f32, tensor<4xf32, 3>) {
  %u = tensor.insert %x into %t[%i] : tensor<8xf32>
  %old = tensor.extract %t[%i] : tensor<8xf32>
  %new = tensor.extract %u[%i] : tensor<8xf32>
  %e = tensor.empty() : tensor<4xf32, 3>
  %r = linalg.fill ins(%x : f32) outs(%e : tensor<4xf32, 3>) -> tensor<4xf32, 3>
  return %old, %new, %r : f32, f32, tensor<4xf32, 3>
}
