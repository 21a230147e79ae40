// RUN:
!square = tensor<4x4xf32>
#transposed = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]

func.func @every_form(%a: !square, %v: tensor<4xf32>, %bytes: tensor<4x4xi8>, %tiles: tensor<2x2x2x2xf32>) {
  %0 = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes, %a : tensor<4x4xi8>, !square) outs(%a : !square) -> !square
  %1 = linalg.matmul indexing_maps = #transposed ins(%a, %a : !square, !square) outs(%a : !square) -> !square
  %2 = linalg.contract indexing_maps = #transposed ins(%a, %a : !square, !square) outs(%a : !square) -> !square
  %3 = linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%a, %a : !square, !square) outs(%a : !square) -> !square
  %4 = linalg.map { arith.mulf {fastmath = #arith.fastmath<fast>} } ins(%a, %a : !square, !square) outs(%a : !square)
  %5 = linalg.reduce { arith.addf } ins(%a : !square) outs(%v : tensor<4xf32>) dimensions = [1]
  %6 = linalg.reduce ins(%a : !square) outs(%v : tensor<4xf32>) dimensions = [0] (%x: f32, %sum: f32) {
    %less = arith.subf %x, %sum : f32
    linalg.yield %less : f32
  }
  %7 = linalg.broadcast ins(%v : tensor<4xf32>) outs(%a : !square) dimensions = [0] {note}
  %8 = linalg.softmax dimension(0) ins(%a : !square) outs(%a : !square) -> !square
  %9 = linalg.pack %a outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %tiles : !square -> tensor<2x2x2x2xf32>
  %10 = linalg.generic {doc = "counts", indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%v : tensor<4xf32>) attrs = {note} {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f32
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
