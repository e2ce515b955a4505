// Title: A matmul through L1
// Summary: A 1024³ matmul on buffers, spread over 64 cores, tiled along K and staged in each core's L1.
// Pipeline: tile-linalg{sizes=128,128,0 loop=forall},tile-linalg{sizes=0,0,128},promote-to-l1
// View: loops
func.func @main(%a: memref<1024x1024xf32>, %b: memref<1024x1024xf32>, %c: memref<1024x1024xf32>) {
  linalg.matmul ins(%a, %b : memref<1024x1024xf32>, memref<1024x1024xf32>) outs(%c : memref<1024x1024xf32>)
  return
}
