// RUN: --linalg-fold-unit-extent-dims=use-rank-reducing-slices --check-meaning --max-inputs=12 --split-input-file --mlir-print-local-scope

func.func @one_row(%t: tensor<5x?xf32>, %n: index, %init: tensor<1x?xf32>) -> tensor<1x?xf32> {
  %row = tensor.extract_slice %t[3, 0] [1, %n] [1, 1] : tensor<5x?xf32> to tensor<1x?xf32>
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%row : tensor<1x?xf32>) outs(%init : tensor<1x?xf32>) {
  ^bb0(%x: f32, %y: f32):
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  } -> tensor<1x?xf32>
  return %r : tensor<1x?xf32>
}
