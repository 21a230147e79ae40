// RUN: --transform-interpreter --check-meaning --split-input-file -o /dev/null

// There are more threads than elements. Those without work must read no packed tile.
func.func @unpack(%packed: tensor<2x4xi32>, %out: tensor<8xi32>) -> tensor<8xi32> {
  %r = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [4] into %out : tensor<2x4xi32> -> tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func @unpack_whole_tiles(%packed: tensor<11x2xi32>, %out: tensor<22xi32>) -> tensor<22xi32> {
  %r = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<11x2xi32> -> tensor<22xi32>
  return %r : tensor<22xi32>
}

// The slice of the input runs to its end, which an idle thread may be past.
func.func @remainder(%in: tensor<1xi32>, %out: tensor<1xi32>) -> tensor<1xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 4)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%in : tensor<1xi32>) outs(%out : tensor<1xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<1xi32>
  return %r : tensor<1xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match ops{["linalg.unpack", "linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loops = transform.structured.tile_using_forall %ops num_threads [16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
