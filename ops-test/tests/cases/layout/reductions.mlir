// RUN: --split-input-file --transform-interpreter --erase-schedule --canonicalize --cse --mlir-print-local-scope --check-meaning

// Blocks of iterations. The body still sees the old counter.
!op = !transform.any_op
func.func @f(%a: tensor<2x12xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x12xi32>) outs(%out : tensor<2xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %k = linalg.index 1 : index
    %w = arith.index_cast %k : index to i32
    %t = arith.muli %w, %x : i32
    %v = arith.minui %acc, %t : i32
    linalg.yield %v : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %new:4 = transform.structured.split_reduction %op {split_factor = 3, insert_split_dimension = 1} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// Iterations in turn.
!op = !transform.any_op
func.func @f(%a: tensor<2x12xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x12xi32>) outs(%out : tensor<2xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %k = linalg.index 1 : index
    %w = arith.index_cast %k : index to i32
    %t = arith.muli %w, %x : i32
    %v = arith.minui %acc, %t : i32
    linalg.yield %v : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %new:4 = transform.structured.split_reduction %op {split_factor = 3, inner_parallel} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// Scaled subscripts reach into a window.
!op = !transform.any_op
func.func @f(%a: tensor<9xf32>, %b: tensor<6xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.conv_1d ins(%a, %b : tensor<9xf32>, tensor<6xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!op) -> !op
    %new:4 = transform.structured.split_reduction %op {split_factor = 2, use_scaling_algorithm, use_alloc} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// A partial sum may overflow where the running sum did not, so `nsw` goes.
!op = !transform.any_op
func.func @f(%a: tensor<2x?xi8>, %out: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x?xi8>) outs(%out : tensor<2xi8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = arith.addi %acc, %x overflow<nsw> : i8
    linalg.yield %v : i8
  } -> tensor<2xi8>
  return %r : tensor<2xi8>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %new:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 4] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// The last thread has no work, and leaves its NaN, which `maxnumf` ignores.
!op = !transform.any_op
func.func @f(%a: tensor<2x5xf32>, %out: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x5xf32>) outs(%out : tensor<2xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %v = arith.maxnumf %acc, %x : f32
    linalg.yield %v : f32
  } -> tensor<2xf32>
  return %r : tensor<2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %new:4 = transform.structured.tile_reduction_using_forall %op by num_threads = [0, 4] mapping = [#gpu.thread<x>] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
