// RUN: irlens opt %s -p 'tile-linalg{sizes=2 op=softmax}' 2>&1 | FileCheck %s
// CHECK: note: nothing is tiled: no structured op is a `linalg.softmax`; that op has no indexing maps to tile by
// CHECK-NOT: did you mean
func.func @main(%a: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %d = linalg.sub ins(%a, %a : tensor<4x8xf32>, tensor<4x8xf32>) outs(%a : tensor<4x8xf32>) -> tensor<4x8xf32>
  %s = linalg.softmax dimension(1) ins(%d : tensor<4x8xf32>) outs(%a : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %s : tensor<4x8xf32>
}
