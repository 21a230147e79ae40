// RUN: --transform-interpreter --erase-schedule --check-meaning --canonicalize

!c = complex<f32>

func.func @product(%a: tensor<2x5x!c>, %b: tensor<5x3x!c>, %c: tensor<2x3x!c>) -> tensor<2x3x!c> {
  %r = linalg.matmul {split} ins(%a, %b : tensor<2x5x!c>, tensor<5x3x!c>) outs(%c : tensor<2x3x!c>) -> tensor<2x3x!c>
  return %r : tensor<2x3x!c>
}

func.func @real_times_complex(%a: tensor<2x5xf32>, %x: tensor<5x!c>, %y: tensor<2x!c>) -> tensor<2x!c> {
  %r = linalg.matvec {pad} ins(%a, %x : tensor<2x5xf32>, tensor<5x!c>) outs(%y : tensor<2x!c>) -> tensor<2x!c>
  return %r : tensor<2x!c>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %product = transform.structured.match attributes {split} in %root : (!transform.any_op) -> !transform.any_op
    %fill, %partial, %merge, %loop = transform.structured.tile_reduction_using_for %product by tile_sizes = [0, 0, 2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %mixed = transform.structured.match attributes {pad} in %root : (!transform.any_op) -> !transform.any_op
    %padded, %pads, %copy = transform.structured.pad %mixed pad_to_multiple_of [4] {padding_dimensions = [1]}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %generic = transform.structured.generalize %padded : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
