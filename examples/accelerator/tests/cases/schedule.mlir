// RUN: --transform-interpreter --erase-schedule

func.func @layer(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %function : (!any) -> !any
    %side = transform.param.constant 4 -> !transform.param<i64>
    %small = transform.acme.offload %matmul by %side : (!any, !transform.param<i64>) -> !any
    // A standard op tiles `acme.matmul` further.
    %smaller, %rows = transform.structured.tile_using_for %small tile_sizes [2] : (!any) -> (!any, !any)
    transform.apply_patterns to %function {
      transform.apply_patterns.acme.use_tiles
    } : !any
    %loads = transform.structured.match ops{["acme.load"]} in %function : (!any) -> !any
    transform.acme.place %loads in <bank = 2> : !any
    transform.yield
  }
}
