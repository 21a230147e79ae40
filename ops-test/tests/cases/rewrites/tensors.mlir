// RUN: --transform-interpreter --erase-schedule --verify-diagnostics --check-meaning --max-inputs=12 --split-input-file --mlir-print-local-scope

func.func @concat(%a: tensor<2x?xi8>, %none: tensor<2x0xi8>, %b: tensor<2x3xi8>) -> tensor<2x?xi8> {
  %r = tensor.concat dim(1) %a, %b, %none : (tensor<2x?xi8>, tensor<2x3xi8>, tensor<2x0xi8>) -> tensor<2x?xi8>
  return %r : tensor<2x?xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.tensor.decompose_concat
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @empty(%n: index) -> tensor<?xf32> {
  %e = tensor.empty(%n) : tensor<?x8x5xf32>
  %s = tensor.extract_slice %e[0, 1, 0] [%n, 1, 3] [1, 1, 1] : tensor<?x8x5xf32> to tensor<?x3xf32>
  %c = tensor.collapse_shape %s [[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
  return %c : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.tensor.fold_tensor_empty
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @padded_constant() -> tensor<3x3xi8> {
  %t = arith.constant dense<[[1, 2]]> : tensor<1x2xi8>
  %r = tensor.pad %t low[1, 0] high[1, 1] {
  ^bb0(%i: index, %j: index):
    %nine = arith.constant 9 : i8
    tensor.yield %nine : i8
  } : tensor<1x2xi8> to tensor<3x3xi8>
  return %r : tensor<3x3xi8>
}

func.func @too_large_to_list(%x: i8) -> tensor<4000000001xi8> {
  %t = arith.constant dense<1> : tensor<1xi8>
  %nine = arith.constant 9 : i8
  // expected-warning @below {{skipped @too_large_to_list}}
  %r = tensor.pad %t low[0] high[4000000000] {
  ^bb0(%i: index):
    tensor.yield %nine : i8
  } : tensor<1xi8> to tensor<4000000001xi8>
  return %r : tensor<4000000001xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.tensor.rewrite_as_constant
    } : !transform.any_op
    transform.yield
  }
}

// -----

// The second result is as long as its init, which may be longer than the loop reaches.
func.func @sizes(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %r:2 = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i)>],
    iterator_types = ["parallel"]
  } ins(%a : tensor<?xf32>) outs(%b, %c : tensor<?xf32>, tensor<?xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    linalg.yield %x, %x : f32, f32
  } -> (tensor<?xf32>, tensor<?xf32>)
  %first = tensor.dim %r#0, %c0 : tensor<?xf32>
  %second = tensor.dim %r#1, %c0 : tensor<?xf32>
  return %first, %second : index, index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } : !transform.any_op
    transform.yield
  }
}
