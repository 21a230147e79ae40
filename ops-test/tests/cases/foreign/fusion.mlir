// RUN: --transform-interpreter --erase-schedule

// The first producer is fused. The second may have effects, and stays outside with a warning.
func.func @f(%in: tensor<8xf32>, %out: tensor<8xf32>) -> tensor<8xf32> {
  %known = linalg.map ins(%in : tensor<8xf32>) outs(%out : tensor<8xf32>) (%x: f32, %o: f32) {
    %y = "llvm.fneg"(%x) : (f32) -> f32
    linalg.yield %y : f32
  }
  %unknown = linalg.map ins(%in : tensor<8xf32>) outs(%out : tensor<8xf32>) (%x: f32, %o: f32) {
    %y = "odd.noise"(%x) : (f32) -> f32
    linalg.yield %y : f32
  }
  %sum = linalg.add ins(%known, %unknown : tensor<8xf32>, tensor<8xf32>) outs(%out : tensor<8xf32>) -> tensor<8xf32>
  return %sum : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %add = transform.structured.match ops{["linalg.add"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.fuse %add tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
