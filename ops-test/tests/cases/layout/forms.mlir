// RUN: --split-input-file --transform-interpreter --erase-schedule --canonicalize --cse --mlir-print-local-scope --check-meaning

// A product whose loops, factors and terms all stand in another order.
!op = !transform.any_op
func.func @f(%a: tensor<4x2xi8>, %b: tensor<4x3xi8>, %out: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(k, j, i) -> (k, i)>, affine_map<(k, j, i) -> (k, j)>, affine_map<(k, j, i) -> (i, j)>], iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%a, %b : tensor<4x2xi8>, tensor<4x3xi8>) outs(%out : tensor<2x3xi32>) {
  ^bb0(%x: i8, %y: i8, %acc: i32):
    %p = arith.extui %x : i8 to i32
    %q = arith.extui %y : i8 to i32
    %m = arith.muli %q, %p : i32
    %v = arith.addi %m, %acc : i32
    linalg.yield %v : i32
  } -> tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %new = transform.structured.specialize %op : (!op) -> !op
    transform.yield
  }
}

// -----

// A strided convolution finds its name again.
!op = !transform.any_op
func.func @f(%a: tensor<1x2x4x6xf32>, %b: tensor<2x2x2xf32>, %out: tensor<1x2x2x3xf32>) -> tensor<1x2x2x3xf32> {
  %r = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a, %b : tensor<1x2x4x6xf32>, tensor<2x2x2xf32>) outs(%out : tensor<1x2x2x3xf32>) -> tensor<1x2x2x3xf32>
  return %r : tensor<1x2x2x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.depthwise_conv_2d_nchw_chw"]} in %root : (!op) -> !op
    %generic = transform.structured.generalize %op : (!op) -> !op
    %new = transform.structured.specialize %generic : (!op) -> !op
    transform.yield
  }
}

// -----

// The operands of a difference change places.
!op = !transform.any_op
func.func @f(%a: tensor<4xi32>, %b: tensor<4xi32>, %out: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) {
  ^bb0(%x: i32, %y: i32, %acc: i32):
    %v = arith.subi %y, %x : i32
    linalg.yield %v : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %new = transform.structured.specialize %op : (!op) -> !op
    transform.yield
  }
}

// -----

// The old counters are digits of the new one.
!op = !transform.any_op
func.func @f(%a: tensor<?x3xi64>, %out: tensor<?x3xi64>) -> tensor<?x3xi64> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<?x3xi64>) outs(%out : tensor<?x3xi64>) {
  ^bb0(%x: i64, %acc: i64):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %d = arith.subi %i, %j : index
    %v = arith.index_cast %d : index to i64
    linalg.yield %v : i64
  } -> tensor<?x3xi64>
  return %r : tensor<?x3xi64>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %new = transform.structured.flatten_elementwise %op : (!op) -> !op
    transform.yield
  }
}

// -----

// The cast stays unsigned.
!op = !transform.any_op
func.func @f(%a: tensor<2x?xi8>, %b: tensor<?x3xi8>, %out: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %r = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<2x?xi8>, tensor<?x3xi8>) outs(%out : tensor<2x3xi32>) -> tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %new = transform.structured.transpose_matmul %op <rhs> : (!op) -> !op
    transform.yield
  }
}

// -----

// Softmax.
!op = !transform.any_op
func.func @f(%a: tensor<?x2xf32>, %out: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %r = linalg.softmax dimension(0) ins(%a : tensor<?x2xf32>) outs(%out : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %new = transform.structured.decompose_interface %op : (!op) -> !op
    transform.yield
  }
}

// -----

// Eleven iterations are 6 + 4 + 1.
!op = !transform.any_op
func.func @f(%a: memref<11xf32>, %out: memref<11xf32>) {
  linalg.exp ins(%a : memref<11xf32>) outs(%out : memref<11xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %sizes, %chunks = transform.structured.continuous_tile_sizes %op {dimension = 0, target_size = 6} : (!op) -> !transform.param<i64>
    %parts = transform.structured.split %op after %chunks {dimension = 0, multiway} : !op, !transform.param<i64>
    transform.yield
  }
}
