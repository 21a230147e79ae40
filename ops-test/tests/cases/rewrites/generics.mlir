// RUN: --transform-interpreter --erase-schedule --verify-diagnostics --check-meaning --max-inputs=12 --split-input-file --mlir-print-local-scope

// The first init holds the input only until it is updated, so the body goes on reading the input.
func.func @repeated(%a: tensor<4xf32>, %b: tensor<4x3xf32>, %unused: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%a, %b, %b, %unused : tensor<4xf32>, tensor<4x3xf32>, tensor<4x3xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32, %u: f32, %sum: f32):
    %p = arith.mulf %y, %z : f32
    %q = arith.mulf %p, %x : f32
    %next = arith.addf %sum, %q : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.linalg.erase_unnecessary_inputs
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @bias(%a: tensor<2x3xi32>, %b: tensor<3xi32>, %bias: tensor<2xi32>) -> tensor<2xi32> {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %p = linalg.matvec ins(%a, %b : tensor<2x3xi32>, tensor<3xi32>) outs(%zeros : tensor<2xi32>) -> tensor<2xi32>
  %r = linalg.add ins(%bias, %p : tensor<2xi32>, tensor<2xi32>) outs(%zeros : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.linalg.fold_add_into_dest
    } : !transform.any_op
    transform.yield
  }
}

// -----

// The image is longer than the op reads, so it is cut once its subscript is a plain loop.
func.func @window_of_one(%image: tensor<1x9xf32>, %filter: tensor<1xf32>, %init: tensor<1x6xf32>) -> tensor<1x6xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(n, w, k) -> (n, w + k)>, affine_map<(n, w, k) -> (k)>, affine_map<(n, w, k) -> (n, w)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%image, %filter : tensor<1x9xf32>, tensor<1xf32>) outs(%init : tensor<1x6xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %next = arith.addf %sum, %p : f32
    linalg.yield %next : f32
  } -> tensor<1x6xf32>
  return %r : tensor<1x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes
    } : !transform.any_op
    transform.yield
  }
}

// -----

// The image is longer than the op reads, so it is cut once its subscript is a plain loop.
func.func @window_of_one(%image: tensor<1x9xf32>, %filter: tensor<1xf32>, %init: tensor<1x6xf32>) -> tensor<1x6xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(n, w, k) -> (n, w + k)>, affine_map<(n, w, k) -> (k)>, affine_map<(n, w, k) -> (n, w)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%image, %filter : tensor<1x9xf32>, tensor<1xf32>) outs(%init : tensor<1x6xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %next = arith.addf %sum, %p : f32
    linalg.yield %next : f32
  } -> tensor<1x6xf32>
  return %r : tensor<1x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
    } : !transform.any_op
    transform.yield
  }
}
