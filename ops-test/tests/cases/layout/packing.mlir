// RUN: --split-input-file --transform-interpreter --erase-schedule --canonicalize --cse --mlir-print-local-scope --check-meaning

// The result is stored with its tiles transposed.
!op = !transform.any_op
func.func @f(%a: tensor<6x8xf32>, %b: tensor<8x4xf32>, %out: tensor<6x4xf32>) -> tensor<6x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<6x8xf32>, tensor<8x4xf32>) outs(%out : tensor<6x4xf32>) -> tensor<6x4xf32>
  return %r : tensor<6x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %new = transform.structured.pack %op packed_sizes = [4, 2, 0] : (!op) -> !op
    %unpack = transform.get_consumers_of_result %new[0] : (!op) -> !op
    %t:3 = transform.structured.pack_transpose %unpack with_compute_op(%new) outer_perm = [1, 0] inner_perm = [1, 0] : (!op, !op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A partial tile of a product is padded with one.
!op = !transform.any_op
func.func @f(%a: tensor<2x3xf32>, %out: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x3xf32>) outs(%out : tensor<2xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %v = arith.mulf %acc, %x : f32
    linalg.yield %v : f32
  } -> tensor<2xf32>
  return %r : tensor<2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %new = transform.structured.pack %op packed_sizes = [0, 2] : (!op) -> !op
    transform.yield
  }
}

// -----

// The body still sees the old counter, which also tells it the padding.
!op = !transform.any_op
func.func @f(%a: tensor<2x3xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x3xi32>) outs(%out : tensor<2xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %k = linalg.index 1 : index
    %w = arith.index_cast %k : index to i32
    %v = arith.addi %acc, %w : i32
    linalg.yield %v : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %new = transform.structured.pack %op packed_sizes = [0, 2] : (!op) -> !op
    transform.yield
  }
}

// -----

// The product within a convolution.
!op = !transform.any_op
func.func @f(%a: tensor<2x6x4xf32>, %b: tensor<3x4x6xf32>, %out: tensor<2x4x6xf32>) -> tensor<2x4x6xf32> {
  %r = linalg.conv_1d_nwc_wcf ins(%a, %b : tensor<2x6x4xf32>, tensor<3x4x6xf32>) outs(%out : tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
  return %r : tensor<2x4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %root : (!op) -> !op
    %new = transform.structured.pack_greedily %op matmul_packed_sizes = [2, 0, 2] matmul_padded_sizes_next_multiple_of = [0, 4, 0] matmul_inner_dims_order = [2, 1, 0] : (!op) -> !op
    transform.yield
  }
}

// -----

// Lowering.
!op = !transform.any_op
func.func @f(%a: tensor<5x3xf32>, %out: tensor<5x3xf32>, %tiles: tensor<3x3x2xf32>, %x: f32) -> (tensor<3x3x2xf32>, tensor<5x3xf32>) {
  %packed = linalg.pack %a padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<5x3xf32> -> tensor<3x3x2xf32>
  %plain = linalg.unpack %tiles outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<3x3x2xf32> -> tensor<5x3xf32>
  return %packed, %plain : tensor<3x3x2xf32>, tensor<5x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %pack = transform.structured.match ops{["linalg.pack"]} in %op : (!op) -> !transform.op<"linalg.pack">
    transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %op : (!op) -> !transform.op<"linalg.unpack">
    transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">)
      -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}

// -----

// One tile, beside a dimension that is not tiled.
!op = !transform.any_op
func.func @f(%a: tensor<5x3xf32>, %out: tensor<5x3xf32>, %tiles: tensor<1x3x8xf32>, %x: f32) -> (tensor<1x3x8xf32>, tensor<5x3xf32>) {
  %packed = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [8] into %tiles : tensor<5x3xf32> -> tensor<1x3x8xf32>
  %plain = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [8] into %out : tensor<1x3x8xf32> -> tensor<5x3xf32>
  return %packed, %plain : tensor<1x3x8xf32>, tensor<5x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op { transform.apply_patterns.linalg.decompose_pack_unpack } : !op
    transform.yield
  }
}

// -----

// The pack does the work of the pad and the transpose. The second pad adds a whole tile, and stays.
!op = !transform.any_op
func.func @f(%a: tensor<7x2xf32>, %tiles: tensor<2x2x4xf32>, %more: tensor<3x2x4xf32>, %x: f32) -> (tensor<2x2x4xf32>, tensor<3x2x4xf32>) {
  %padded = tensor.pad %a low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<7x2xf32> to tensor<8x2xf32>
  %packed = linalg.pack %padded inner_dims_pos = [0] inner_tiles = [4] into %tiles : tensor<8x2xf32> -> tensor<2x2x4xf32>
  %swapped = linalg.transpose ins(%packed : tensor<2x2x4xf32>) outs(%tiles : tensor<2x2x4xf32>) permutation = [1, 0, 2]
  %longer = tensor.pad %a low[0, 0] high[5, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<7x2xf32> to tensor<12x2xf32>
  %second = linalg.pack %longer inner_dims_pos = [0] inner_tiles = [4] into %more : tensor<12x2xf32> -> tensor<3x2x4xf32>
  return %swapped, %second : tensor<2x2x4xf32>, tensor<3x2x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op { transform.apply_patterns.tensor.fold_into_pack_and_unpack } : !op
    transform.yield
  }
}

// -----

// The unpack does the work of the slice, and one of nothing is its destination.
!op = !transform.any_op
func.func @f(%tiles: tensor<2x4xf32>, %out: tensor<8xf32>) -> (tensor<7xf32>, tensor<8xf32>) {
  %plain = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [4] into %out : tensor<2x4xf32> -> tensor<8xf32>
  %part = tensor.extract_slice %plain[0] [7] [1] : tensor<8xf32> to tensor<7xf32>
  %empty = tensor.empty() : tensor<2x4xf32>
  %nothing = linalg.unpack %empty inner_dims_pos = [0] inner_tiles = [4] into %out : tensor<2x4xf32> -> tensor<8xf32>
  return %part, %nothing : tensor<7xf32>, tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op { transform.apply_patterns.tensor.fold_into_pack_and_unpack } : !op
    transform.apply_patterns to %op { transform.apply_patterns.linalg.fold_pack_unpack_into_empty } : !op
    transform.yield
  }
}
