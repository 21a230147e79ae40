// RUN: --split-input-file --transform-interpreter --verify-diagnostics --erase-schedule --canonicalize --cse --mlir-print-local-scope

// A size that does not divide, and an interchange.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [4, 0, 3] interchange = [2, 1, 0] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// More threads than there may be rows.
!op = !transform.any_op
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled, %loop = transform.structured.tile_using_forall %op num_threads [3] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Tiles that step through a parallel loop, and leave the sum whole.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled, %loop = transform.structured.tile_using_forall %op tile_sizes [5, 2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Windows overlap, and strides scale the offsets.
!op = !transform.any_op
func.func @f(%i: memref<1x11x2xf32>, %k: memref<3xf32>, %o: memref<1x5x2xf32>) {
  linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>}
      ins(%i, %k : memref<1x11x2xf32>, memref<3xf32>) outs(%o : memref<1x5x2xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.pooling_nwc_max"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [0, 2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Tiles that start on a multiple of the divisor can keep a floordiv.
!op = !transform.any_op
func.func @f(%in: tensor<4xi64>, %out: tensor<12xi64>) -> tensor<12xi64> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%in : tensor<4xi64>) outs(%out : tensor<12xi64>) {
  ^bb0(%x: i64, %unused: i64):
    linalg.yield %x : i64
  } -> tensor<12xi64>
  return %r : tensor<12xi64>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [6] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Each tile of a repeating input reads all of it.
!op = !transform.any_op
func.func @f(%in: tensor<3xi64>, %out: tensor<12xi64>) -> tensor<12xi64> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 3)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%in : tensor<3xi64>) outs(%out : tensor<12xi64>) {
  ^bb0(%x: i64, %unused: i64):
    linalg.yield %x : i64
  } -> tensor<12xi64>
  return %r : tensor<12xi64>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [6] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A named op that reads its counters becomes generic, so that their offsets are printed.
!op = !transform.any_op
func.func @f(%low: f64, %high: f64, %seed: i32, %m: memref<4x4xf32>) {
  linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%m : memref<4x4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.fill_rng_2d"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Softmax, across the dimension that it normalizes.
!op = !transform.any_op
func.func @f(%t: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %r = linalg.softmax dimension(1) ins(%t : tensor<4x6xf32>) outs(%t : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Some tiles hold nothing but padding.
!op = !transform.any_op
func.func @f(%t: tensor<5xf32>, %x: f32) -> tensor<12xf32> {
  %r = tensor.pad %t low[4] high[3] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<5xf32> to tensor<12xf32>
  return %r : tensor<12xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [3] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The last packed tile is partial.
!op = !transform.any_op
func.func @f(%t: tensor<14xf32>, %p: tensor<4x4xf32>, %x: f32) -> tensor<4x4xf32> {
  %r = linalg.pack %t padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<14xf32> -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Tiles of an unpack that cut across the packed ones.
!op = !transform.any_op
func.func @f(%t: tensor<12xf32>, %p: tensor<3x4xf32>) -> tensor<12xf32> {
  %r = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %t : tensor<3x4xf32> -> tensor<12xf32>
  return %r : tensor<12xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.unpack"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [3] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// An op from another crate, with no destination of its own.
!op = !transform.any_op
func.func @f(%t: tensor<8xf32>) -> tensor<8xf32> {
  %r = test.tileable_combine %t, %t : tensor<8xf32>
  return %r : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["test.tileable_combine"]} in %root : (!op) -> !op
    %tiled, %loop = transform.structured.tile_using_forall %op tile_sizes [4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Each tile lies within one group of four.
!op = !transform.any_op
func.func @f(%a: tensor<3x4xf32>, %b: tensor<12xf32>) -> tensor<12xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i floordiv 4, i mod 4)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } ins(%a : tensor<3x4xf32>) outs(%b : tensor<12xf32>) {
  ^bb0(%x: f32, %unused: f32):
    linalg.yield %x : f32
  } -> tensor<12xf32>
  return %r : tensor<12xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}
