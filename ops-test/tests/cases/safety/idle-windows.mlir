// RUN: --transform-interpreter --check-meaning --assume-no-alias -o /dev/null

// With an empty filter nothing is read, so the image may be too small for the windows.
func.func @empty_filter(%image: memref<?x?xf32>, %filter: memref<?x?xf32>, %out: memref<?x?xf32>) {
  linalg.conv_2d ins(%image, %filter : memref<?x?xf32>, memref<?x?xf32>) outs(%out : memref<?x?xf32>)
  return
}

// With no output channels, an image that is too small is a shape error that does no harm. Its slice stays static.
func.func @no_channels(%n: index) -> tensor<1x4x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %width = arith.andi %n, %c1 : index
  %image = tensor.empty(%width) : tensor<1x?x1xf32>
  %out = tensor.empty(%c0) : tensor<1x4x?xf32>
  %filter = tensor.empty(%c0) : tensor<3x1x?xf32>
  %r = linalg.conv_1d_nwc_wcf ins(%image, %filter : tensor<1x?x1xf32>, tensor<3x1x?xf32>) outs(%out : tensor<1x4x?xf32>) -> tensor<1x4x?xf32>
  return %r : tensor<1x4x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match ops{["linalg.conv_2d", "linalg.conv_1d_nwc_wcf"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loops:2 = transform.structured.tile_using_for %ops tile_sizes [1, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
