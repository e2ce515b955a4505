// Title: Why are these dispatches apart?
// Summary: Three of IREE's dispatch regions, with tile sizes. Each edge says how many bytes cross it and why the
//   two are apart; the Fusion view shows what is fused inside each.
// View: dispatches
#tiles = #iree_cpu.lowering_config<distribution = [32, 64, 0], vector_common_parallel = [8, 8, 0], vector_reduction = [0, 0, 8]>
util.func public @main(%x: tensor<128x256xf32>, %w1: tensor<256x512xf32>, %w2: tensor<512x64xf32>) -> tensor<128x64xf32> {
  %zero = arith.constant 0.0 : f32
  %hidden = flow.dispatch.region -> (tensor<128x512xf32>) {
    %empty = tensor.empty() : tensor<128x512xf32>
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<128x512xf32>) -> tensor<128x512xf32>
    %product = linalg.matmul {lowering_config = #tiles} ins(%x, %w1 : tensor<128x256xf32>, tensor<256x512xf32>) outs(%zeros : tensor<128x512xf32>) -> tensor<128x512xf32>
    %squashed = linalg.map { math.tanh } ins(%product : tensor<128x512xf32>) outs(%empty : tensor<128x512xf32>)
    flow.return %squashed : tensor<128x512xf32>
  }
  %logits = flow.dispatch.region -> (tensor<128x64xf32>) {
    %empty = tensor.empty() : tensor<128x64xf32>
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<128x64xf32>) -> tensor<128x64xf32>
    %product = linalg.matmul {lowering_config = #tiles} ins(%hidden, %w2 : tensor<128x512xf32>, tensor<512x64xf32>) outs(%zeros : tensor<128x64xf32>) -> tensor<128x64xf32>
    flow.return %product : tensor<128x64xf32>
  }
  %shares = flow.dispatch.region -> (tensor<128x64xf32>) {
    %empty = tensor.empty() : tensor<128x64xf32>
    %rows = linalg.softmax dimension(1) ins(%logits : tensor<128x64xf32>) outs(%empty : tensor<128x64xf32>) -> tensor<128x64xf32>
    flow.return %rows : tensor<128x64xf32>
  }
  util.return %shares : tensor<128x64xf32>
}
