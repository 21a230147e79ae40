// RUN: --split-input-file --transform-interpreter --erase-schedule --canonicalize --cse --mlir-print-local-scope --check-meaning

// The image may be higher than its one window.
!op = !transform.any_op
func.func @f(%a: tensor<1x2x7x2xf32>, %b: tensor<1x3xf32>, %out: tensor<1x1x3x2xf32>) -> tensor<1x1x3x2xf32> {
  %r = linalg.pooling_nhwc_max {strides = dense<[3, 2]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>} ins(%a, %b : tensor<1x2x7x2xf32>, tensor<1x3xf32>) outs(%out : tensor<1x1x3x2xf32>) -> tensor<1x1x3x2xf32>
  return %r : tensor<1x1x3x2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.pooling_nhwc_max"]} in %root : (!op) -> !op
    %new = transform.structured.decompose %op : (!op) -> !op
    transform.yield
  }
}

// -----

// The channels of a filter move to the end.
!op = !transform.any_op
func.func @f(%a: tensor<1x4x4x2xf32>, %b: tensor<?x2x2x2xf32>, %out: tensor<1x3x3x?xf32>) -> tensor<1x3x3x?xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%a, %b : tensor<1x4x4x2xf32>, tensor<?x2x2x2xf32>) outs(%out : tensor<1x3x3x?xf32>) -> tensor<1x3x3x?xf32>
  return %r : tensor<1x3x3x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!op) -> !op
    %new = transform.structured.transpose_conv2d %op : (!op) -> !op
    transform.yield
  }
}

// -----

// Strides and dilations go into the gathering.
!op = !transform.any_op
func.func @f(%a: tensor<1x4x6x2xi8>, %b: tensor<2x2x2x3xi8>, %out: tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a, %b : tensor<1x4x6x2xi8>, tensor<2x2x2x3xi8>) outs(%out : tensor<1x2x2x3xi32>) -> tensor<1x2x2x3xi32>
  return %r : tensor<1x2x2x3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!op) -> !op
    %new:2 = transform.structured.convert_conv2d_to_img2col %op : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Each image of a batch gets a copy of a depthwise filter.
!op = !transform.any_op
func.func @f(%a: tensor<2x3x3x4xf32>, %b: tensor<2x2x4xf32>, %out: tensor<2x2x2x4xf32>) -> tensor<2x2x2x4xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc ins(%a, %b : tensor<2x3x3x4xf32>, tensor<2x2x4xf32>) outs(%out : tensor<2x2x2x4xf32>) -> tensor<2x2x2x4xf32>
  return %r : tensor<2x2x2x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.depthwise_conv_2d_nhwc_hwc"]} in %root : (!op) -> !op
    %new:2 = transform.structured.convert_conv2d_to_img2col %op : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Winograd along one side, whose last tile is partial. The last transform is tiled and expanded.
!op = !transform.any_op
func.func @f(%a: tensor<1x5x2x3xf32>, %b: tensor<2x3x1x3xf32>, %out: tensor<1x3x2x2xf32>) -> tensor<1x3x2x2xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%a, %b : tensor<1x5x2x3xf32>, tensor<2x3x1x3xf32>) outs(%out : tensor<1x3x2x2xf32>) -> tensor<1x3x2x2xf32>
  return %r : tensor<1x3x2x2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!op) -> !op
    %new = transform.structured.winograd_conv2d %op {fmr = 0 : i32} : (!op) -> !op
    %last = transform.get_producer_of_operand %new[0] : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %last tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    %loops = transform.structured.decompose_winograd_op %tiled#0 : (!op) -> !op
    transform.yield
  }
}
