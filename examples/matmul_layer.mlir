// A dense layer, relu(input * weights + bias), tiled and fused into one parallel loop. Run it with
//
//   cargo run -- examples/matmul_layer.mlir --transform-interpreter --erase-schedule

func.func @layer(%input: tensor<128x256xf32>, %weights: tensor<256x512xf32>, %bias: tensor<512xf32>)
    -> tensor<128x512xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<128x512xf32>
  %start = linalg.broadcast ins(%bias : tensor<512xf32>) outs(%empty : tensor<128x512xf32>) dimensions = [0]
  %sum = linalg.matmul ins(%input, %weights : tensor<128x256xf32>, tensor<256x512xf32>)
                       outs(%start : tensor<128x512xf32>) -> tensor<128x512xf32>
  %relu = linalg.max ins(%sum, %zero : tensor<128x512xf32>, f32)
                     outs(%empty : tensor<128x512xf32>) -> tensor<128x512xf32>
  return %relu : tensor<128x512xf32>
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %layer = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %bias = transform.structured.match ops{["linalg.broadcast"]} in %layer : (!op) -> !op
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %layer : (!op) -> !op
    %relu = transform.structured.match ops{["linalg.max"]} in %layer : (!op) -> !op

    // One thread for each 32 x 64 tile of the output.
    %relu_tile, %threads = transform.structured.tile_using_forall %relu tile_sizes [32, 64]
        : (!op) -> (!op, !op)

    // Each thread computes the part of the product, and of the bias, that its tile needs.
    %matmul_tile, %with_matmul = transform.structured.fuse_into_containing_op %matmul into %threads
        : (!op, !op) -> (!op, !op)
    %bias_tile, %with_bias = transform.structured.fuse_into_containing_op %bias into %with_matmul
        : (!op, !op) -> (!op, !op)

    // Within a thread, the sum runs in steps of 16.
    %step, %steps = transform.structured.tile_using_for %matmul_tile tile_sizes [0, 0, 16]
        : (!op) -> (!op, !op)

    transform.apply_patterns to %layer {
      transform.apply_patterns.linalg.tiling_canonicalization
    } {apply_cse} : !op
    transform.yield
  }
}
