// RUN: --transform-interpreter --canonicalize --check-meaning

// Only the width, whose loop may be empty, is clamped. The height stays one, so it can be dropped.
func.func @rows(%image: tensor<1x?x?x2xi32>, %filter: tensor<2x2x2x1xi32>, %out: tensor<1x?x?x1xi32>) -> tensor<1x?x?x1xi32> {
  %r = linalg.conv_2d_nhwc_hwcf ins(%image, %filter : tensor<1x?x?x2xi32>, tensor<2x2x2x1xi32>)
      outs(%out : tensor<1x?x?x1xi32>) -> tensor<1x?x?x1xi32>
  return %r : tensor<1x?x?x1xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %conv = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!transform.any_op) -> !transform.any_op
    %row, %loops:2 = transform.structured.tile_using_for %conv tile_sizes [0, 1, 0, 0, 1]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %flat = transform.structured.decompose %row : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
