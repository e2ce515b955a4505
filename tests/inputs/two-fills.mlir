// Two products that start from equal fills. Once cse has merged those, the second needs a copy.
!rows = tensor<32x48xf32>
!square = tensor<48x48xf32>
func.func @main(%x: !rows, %first: !square, %second: !square) -> !rows {
  %nothing = arith.constant 0.0 : f32

  %room = tensor.empty() : !rows
  %start = linalg.fill ins(%nothing : f32) outs(%room : !rows) -> !rows
  %product = linalg.matmul ins(%x, %first : !rows, !square) outs(%start : !rows) -> !rows
  %hidden = linalg.map ins(%product : !rows) outs(%product : !rows)
    (%element: f32, %old: f32) {
      %bent = math.tanh %element : f32
      linalg.yield %bent : f32
    }

  %more_room = tensor.empty() : !rows
  %restart = linalg.fill ins(%nothing : f32) outs(%more_room : !rows) -> !rows
  %result = linalg.matmul ins(%hidden, %second : !rows, !square) outs(%restart : !rows) -> !rows
  return %result : !rows
}
