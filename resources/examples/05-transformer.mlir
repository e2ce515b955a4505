// Title: Fit a transformer on the device
// Summary: Two layers, 384 tokens of width 768. One pass groups the ops, and gives each group the tiles with
//   the least time that fit L1. Step through what it did, or select a group and pin a runner-up.
// Pipeline: fit-to-device
// View: schedule
// Select: linalg.matmul
#matrix = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i, 0)>
#column = affine_map<(i, j) -> (j)>
#per_head = affine_map<(h, i, j) -> (h, i, j)>
!tokens = tensor<384x768xf32>
!sums = tensor<384x1xf32>
!split = tensor<384x12x64xf32>
!heads = tensor<12x384x64xf32>
!keys = tensor<12x64x384xf32>
!scores = tensor<12x384x384xf32>
!hidden = tensor<384x3072xf32>
!square = tensor<768x768xf32>
!up = tensor<768x3072xf32>
!bias = tensor<3072xf32>
!down = tensor<3072x768xf32>

func.func @main(%x_0: !tokens,
    %wq_0: !square, %wk_0: !square, %wv_0: !square, %wo_0: !square, %wup_0: !up, %bias_0: !bias, %wdown_0: !down,
    %wq_1: !square, %wk_1: !square, %wv_1: !square, %wo_1: !square, %wup_1: !up, %bias_1: !bias, %wdown_1: !down) -> !tokens {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %width = arith.constant 768.0 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  %temperature = arith.constant 0.125 : f32
  %new_tokens = tensor.empty() : !tokens
  %new_sums = tensor.empty() : !sums
  %new_split = tensor.empty() : !split
  %new_heads = tensor.empty() : !heads
  %new_keys = tensor.empty() : !keys
  %new_scores = tensor.empty() : !scores
  %new_hidden = tensor.empty() : !hidden
  %zero_tokens = linalg.fill ins(%zero : f32) outs(%new_tokens : !tokens) -> !tokens
  %zero_sums = linalg.fill ins(%zero : f32) outs(%new_sums : !sums) -> !sums
  %zero_heads = linalg.fill ins(%zero : f32) outs(%new_heads : !heads) -> !heads
  %zero_scores = linalg.fill ins(%zero : f32) outs(%new_scores : !scores) -> !scores
  %zero_hidden = linalg.fill ins(%zero : f32) outs(%new_hidden : !hidden) -> !hidden

  // Layer 0: attention
  %normed_squares_0 = linalg.generic {indexing_maps = [#matrix, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x_0 : !tokens) outs(%zero_sums : !sums) {
  ^bb0(%value: f32, %sum: f32):
    %square = arith.mulf %value, %value : f32
    %next = arith.addf %sum, %square : f32
    linalg.yield %next : f32
  } -> !sums loc("layer_0/attention/norm/squares")
  %normed_scale_0 = linalg.generic {indexing_maps = [#matrix, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%normed_squares_0 : !sums) outs(%new_sums : !sums) {
  ^bb0(%sum: f32, %_: f32):
    %mean = arith.divf %sum, %width : f32
    %safe = arith.addf %mean, %epsilon : f32
    %scale = math.rsqrt %safe : f32
    linalg.yield %scale : f32
  } -> !sums loc("layer_0/attention/norm/scale")
  %normed_0 = linalg.generic {indexing_maps = [#matrix, #row, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%x_0, %normed_scale_0 : !tokens, !sums) outs(%new_tokens : !tokens) {
  ^bb0(%value: f32, %scale: f32, %_: f32):
    %scaled = arith.mulf %value, %scale : f32
    linalg.yield %scaled : f32
  } -> !tokens loc("layer_0/attention/norm/scaled")
  %q_0 = linalg.matmul ins(%normed_0, %wq_0 : !tokens, !square) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_0/attention/query/matmul")
  %q_split_0 = tensor.expand_shape %q_0 [[0], [1, 2]] output_shape [384, 12, 64] : !tokens into !split
      loc("layer_0/attention/query/split")
  %q_heads_0 = linalg.transpose ins(%q_split_0 : !split) outs(%new_heads : !heads) permutation = [1, 0, 2]
      loc("layer_0/attention/query/transpose")
  %k_0 = linalg.matmul ins(%normed_0, %wk_0 : !tokens, !square) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_0/attention/key/matmul")
  %k_split_0 = tensor.expand_shape %k_0 [[0], [1, 2]] output_shape [384, 12, 64] : !tokens into !split
      loc("layer_0/attention/key/split")
  %k_heads_0 = linalg.transpose ins(%k_split_0 : !split) outs(%new_keys : !keys) permutation = [1, 2, 0]
      loc("layer_0/attention/key/transpose")
  %v_0 = linalg.matmul ins(%normed_0, %wv_0 : !tokens, !square) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_0/attention/value/matmul")
  %v_split_0 = tensor.expand_shape %v_0 [[0], [1, 2]] output_shape [384, 12, 64] : !tokens into !split
      loc("layer_0/attention/value/split")
  %v_heads_0 = linalg.transpose ins(%v_split_0 : !split) outs(%new_heads : !heads) permutation = [1, 0, 2]
      loc("layer_0/attention/value/transpose")
  %scores_0 = linalg.batch_matmul ins(%q_heads_0, %k_heads_0 : !heads, !keys) outs(%zero_scores : !scores) -> !scores
      loc("layer_0/attention/scores/product")
  %cooled_0 = linalg.generic {indexing_maps = [#per_head, #per_head], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%scores_0 : !scores) outs(%new_scores : !scores) {
  ^bb0(%score: f32, %_: f32):
    %scaled = arith.mulf %score, %temperature : f32
    linalg.yield %scaled : f32
  } -> !scores loc("layer_0/attention/scores/scale")
  %shares_0 = linalg.softmax dimension(2) ins(%cooled_0 : !scores) outs(%new_scores : !scores) -> !scores
      loc("layer_0/attention/softmax/shares")
  %mixed_0 = linalg.batch_matmul ins(%shares_0, %v_heads_0 : !scores, !heads) outs(%zero_heads : !heads) -> !heads
      loc("layer_0/attention/mix/product")
  %by_token_0 = linalg.transpose ins(%mixed_0 : !heads) outs(%new_split : !split) permutation = [1, 0, 2]
      loc("layer_0/attention/mix/transpose")
  %joined_0 = tensor.collapse_shape %by_token_0 [[0], [1, 2]] : !split into !tokens loc("layer_0/attention/mix/join")
  %output_0 = linalg.matmul ins(%joined_0, %wo_0 : !tokens, !square) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_0/attention/output/product")
  %y_0 = linalg.add ins(%x_0, %output_0 : !tokens, !tokens) outs(%new_tokens : !tokens) -> !tokens
      loc("layer_0/attention/output/residual")

  // Layer 0: feed-forward
  %renormed_squares_0 = linalg.generic {indexing_maps = [#matrix, #row], iterator_types = ["parallel", "reduction"]}
      ins(%y_0 : !tokens) outs(%zero_sums : !sums) {
  ^bb0(%value: f32, %sum: f32):
    %square = arith.mulf %value, %value : f32
    %next = arith.addf %sum, %square : f32
    linalg.yield %next : f32
  } -> !sums loc("layer_0/feed_forward/norm/squares")
  %renormed_scale_0 = linalg.generic {indexing_maps = [#matrix, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%renormed_squares_0 : !sums) outs(%new_sums : !sums) {
  ^bb0(%sum: f32, %_: f32):
    %mean = arith.divf %sum, %width : f32
    %safe = arith.addf %mean, %epsilon : f32
    %scale = math.rsqrt %safe : f32
    linalg.yield %scale : f32
  } -> !sums loc("layer_0/feed_forward/norm/scale")
  %renormed_0 = linalg.generic {indexing_maps = [#matrix, #row, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%y_0, %renormed_scale_0 : !tokens, !sums) outs(%new_tokens : !tokens) {
  ^bb0(%value: f32, %scale: f32, %_: f32):
    %scaled = arith.mulf %value, %scale : f32
    linalg.yield %scaled : f32
  } -> !tokens loc("layer_0/feed_forward/norm/scaled")
  %up_0 = linalg.matmul ins(%renormed_0, %wup_0 : !tokens, !up) outs(%zero_hidden : !hidden) -> !hidden
      loc("layer_0/feed_forward/up/product")
  %silu_0 = linalg.generic {indexing_maps = [#matrix, #column, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%up_0, %bias_0 : !hidden, !bias) outs(%new_hidden : !hidden) {
  ^bb0(%value: f32, %bias: f32, %_: f32):
    %biased = arith.addf %value, %bias : f32
    %negated = arith.negf %biased : f32
    %power = math.exp %negated : f32
    %divisor = arith.addf %power, %one : f32
    %gated = arith.divf %biased, %divisor : f32
    linalg.yield %gated : f32
  } -> !hidden loc("layer_0/feed_forward/up/silu")
  %down_0 = linalg.matmul ins(%silu_0, %wdown_0 : !hidden, !down) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_0/feed_forward/down/product")
  %x_1 = linalg.add ins(%y_0, %down_0 : !tokens, !tokens) outs(%new_tokens : !tokens) -> !tokens
      loc("layer_0/feed_forward/down/residual")

  // Layer 1: attention
  %normed_squares_1 = linalg.generic {indexing_maps = [#matrix, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x_1 : !tokens) outs(%zero_sums : !sums) {
  ^bb0(%value: f32, %sum: f32):
    %square = arith.mulf %value, %value : f32
    %next = arith.addf %sum, %square : f32
    linalg.yield %next : f32
  } -> !sums loc("layer_1/attention/norm/squares")
  %normed_scale_1 = linalg.generic {indexing_maps = [#matrix, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%normed_squares_1 : !sums) outs(%new_sums : !sums) {
  ^bb0(%sum: f32, %_: f32):
    %mean = arith.divf %sum, %width : f32
    %safe = arith.addf %mean, %epsilon : f32
    %scale = math.rsqrt %safe : f32
    linalg.yield %scale : f32
  } -> !sums loc("layer_1/attention/norm/scale")
  %normed_1 = linalg.generic {indexing_maps = [#matrix, #row, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%x_1, %normed_scale_1 : !tokens, !sums) outs(%new_tokens : !tokens) {
  ^bb0(%value: f32, %scale: f32, %_: f32):
    %scaled = arith.mulf %value, %scale : f32
    linalg.yield %scaled : f32
  } -> !tokens loc("layer_1/attention/norm/scaled")
  %q_1 = linalg.matmul ins(%normed_1, %wq_1 : !tokens, !square) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_1/attention/query/matmul")
  %q_split_1 = tensor.expand_shape %q_1 [[0], [1, 2]] output_shape [384, 12, 64] : !tokens into !split
      loc("layer_1/attention/query/split")
  %q_heads_1 = linalg.transpose ins(%q_split_1 : !split) outs(%new_heads : !heads) permutation = [1, 0, 2]
      loc("layer_1/attention/query/transpose")
  %k_1 = linalg.matmul ins(%normed_1, %wk_1 : !tokens, !square) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_1/attention/key/matmul")
  %k_split_1 = tensor.expand_shape %k_1 [[0], [1, 2]] output_shape [384, 12, 64] : !tokens into !split
      loc("layer_1/attention/key/split")
  %k_heads_1 = linalg.transpose ins(%k_split_1 : !split) outs(%new_keys : !keys) permutation = [1, 2, 0]
      loc("layer_1/attention/key/transpose")
  %v_1 = linalg.matmul ins(%normed_1, %wv_1 : !tokens, !square) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_1/attention/value/matmul")
  %v_split_1 = tensor.expand_shape %v_1 [[0], [1, 2]] output_shape [384, 12, 64] : !tokens into !split
      loc("layer_1/attention/value/split")
  %v_heads_1 = linalg.transpose ins(%v_split_1 : !split) outs(%new_heads : !heads) permutation = [1, 0, 2]
      loc("layer_1/attention/value/transpose")
  %scores_1 = linalg.batch_matmul ins(%q_heads_1, %k_heads_1 : !heads, !keys) outs(%zero_scores : !scores) -> !scores
      loc("layer_1/attention/scores/product")
  %cooled_1 = linalg.generic {indexing_maps = [#per_head, #per_head], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%scores_1 : !scores) outs(%new_scores : !scores) {
  ^bb0(%score: f32, %_: f32):
    %scaled = arith.mulf %score, %temperature : f32
    linalg.yield %scaled : f32
  } -> !scores loc("layer_1/attention/scores/scale")
  %shares_1 = linalg.softmax dimension(2) ins(%cooled_1 : !scores) outs(%new_scores : !scores) -> !scores
      loc("layer_1/attention/softmax/shares")
  %mixed_1 = linalg.batch_matmul ins(%shares_1, %v_heads_1 : !scores, !heads) outs(%zero_heads : !heads) -> !heads
      loc("layer_1/attention/mix/product")
  %by_token_1 = linalg.transpose ins(%mixed_1 : !heads) outs(%new_split : !split) permutation = [1, 0, 2]
      loc("layer_1/attention/mix/transpose")
  %joined_1 = tensor.collapse_shape %by_token_1 [[0], [1, 2]] : !split into !tokens loc("layer_1/attention/mix/join")
  %output_1 = linalg.matmul ins(%joined_1, %wo_1 : !tokens, !square) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_1/attention/output/product")
  %y_1 = linalg.add ins(%x_1, %output_1 : !tokens, !tokens) outs(%new_tokens : !tokens) -> !tokens
      loc("layer_1/attention/output/residual")

  // Layer 1: feed-forward
  %renormed_squares_1 = linalg.generic {indexing_maps = [#matrix, #row], iterator_types = ["parallel", "reduction"]}
      ins(%y_1 : !tokens) outs(%zero_sums : !sums) {
  ^bb0(%value: f32, %sum: f32):
    %square = arith.mulf %value, %value : f32
    %next = arith.addf %sum, %square : f32
    linalg.yield %next : f32
  } -> !sums loc("layer_1/feed_forward/norm/squares")
  %renormed_scale_1 = linalg.generic {indexing_maps = [#matrix, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%renormed_squares_1 : !sums) outs(%new_sums : !sums) {
  ^bb0(%sum: f32, %_: f32):
    %mean = arith.divf %sum, %width : f32
    %safe = arith.addf %mean, %epsilon : f32
    %scale = math.rsqrt %safe : f32
    linalg.yield %scale : f32
  } -> !sums loc("layer_1/feed_forward/norm/scale")
  %renormed_1 = linalg.generic {indexing_maps = [#matrix, #row, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%y_1, %renormed_scale_1 : !tokens, !sums) outs(%new_tokens : !tokens) {
  ^bb0(%value: f32, %scale: f32, %_: f32):
    %scaled = arith.mulf %value, %scale : f32
    linalg.yield %scaled : f32
  } -> !tokens loc("layer_1/feed_forward/norm/scaled")
  %up_1 = linalg.matmul ins(%renormed_1, %wup_1 : !tokens, !up) outs(%zero_hidden : !hidden) -> !hidden
      loc("layer_1/feed_forward/up/product")
  %silu_1 = linalg.generic {indexing_maps = [#matrix, #column, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%up_1, %bias_1 : !hidden, !bias) outs(%new_hidden : !hidden) {
  ^bb0(%value: f32, %bias: f32, %_: f32):
    %biased = arith.addf %value, %bias : f32
    %negated = arith.negf %biased : f32
    %power = math.exp %negated : f32
    %divisor = arith.addf %power, %one : f32
    %gated = arith.divf %biased, %divisor : f32
    linalg.yield %gated : f32
  } -> !hidden loc("layer_1/feed_forward/up/silu")
  %down_1 = linalg.matmul ins(%silu_1, %wdown_1 : !hidden, !down) outs(%zero_tokens : !tokens) -> !tokens
      loc("layer_1/feed_forward/down/product")
  %x_2 = linalg.add ins(%y_1, %down_1 : !tokens, !tokens) outs(%new_tokens : !tokens) -> !tokens
      loc("layer_1/feed_forward/down/residual")
  return %x_2 : !tokens
}
