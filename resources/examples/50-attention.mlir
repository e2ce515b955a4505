// Title: An attention block
// Summary: Scores, a softmax by rows and the weighted sum. Tiled by rows of queries, all of it fuses into
//   one loop, and the 512×512 scores never exist whole.
// Pipeline: tile-linalg{op=contract sizes=8 loop=forall},tile-linalg{op=contract sizes=0,128},
//   fuse-consumers,fuse-producers,
//   one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},
//   promote-to-l1,buffer-deallocation
// View: fusion
// Step: 2
#matrix = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
!tokens = tensor<512x64xf32>
!scores = tensor<512x512xf32>
!rows = tensor<512xf32>
func.func @main(%queries: !tokens, %keys: !tokens, %values: !tokens) -> !tokens {
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %scale = arith.constant 0.125 : f32
  %like_scores = tensor.empty() : !scores
  %like_rows = tensor.empty() : !rows
  %like_tokens = tensor.empty() : !tokens

  %no_scores = linalg.fill ins(%zero : f32) outs(%like_scores : !scores) -> !scores
  %scores = linalg.contract indexing_maps = [
        affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%queries, %keys : !tokens, !tokens) outs(%no_scores : !scores) -> !scores

  %no_peaks = linalg.fill ins(%lowest : f32) outs(%like_rows : !rows) -> !rows
  %peaks = linalg.reduce { arith.maximumf } ins(%scores : !scores) outs(%no_peaks : !rows) dimensions = [1]
  %weights = linalg.generic {indexing_maps = [#matrix, #row, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%scores, %peaks : !scores, !rows) outs(%like_scores : !scores) {
  ^bb0(%score: f32, %peak: f32, %out: f32):
    %below = arith.subf %score, %peak : f32
    %scaled = arith.mulf %below, %scale : f32
    %weight = math.exp %scaled : f32
    linalg.yield %weight : f32
  } -> !scores
  %no_totals = linalg.fill ins(%zero : f32) outs(%like_rows : !rows) -> !rows
  %totals = linalg.reduce { arith.addf } ins(%weights : !scores) outs(%no_totals : !rows) dimensions = [1]

  %no_sums = linalg.fill ins(%zero : f32) outs(%like_tokens : !tokens) -> !tokens
  %sums = linalg.matmul ins(%weights, %values : !scores, !tokens) outs(%no_sums : !tokens) -> !tokens
  %attended = linalg.generic {indexing_maps = [#matrix, #row, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%sums, %totals : !tokens, !rows) outs(%like_tokens : !tokens) {
  ^bb0(%sum: f32, %total: f32, %out: f32):
    %share = arith.divf %sum, %total : f32
    linalg.yield %share : f32
  } -> !tokens
  return %attended : !tokens
}
