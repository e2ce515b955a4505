// RUN: not irlens opt %s -p 'one-shot-bufferize' 2>&1 | FileCheck %s
// CHECK: error: 'math.exp' cannot be bufferized: {{.*}} convert-elementwise-to-linalg
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %e = math.exp %a : tensor<4xf32>
  return %e : tensor<4xf32>
}
