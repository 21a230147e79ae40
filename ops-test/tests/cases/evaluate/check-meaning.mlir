// RUN: --transform-interpreter --erase-schedule --check-meaning --canonicalize --run=main
func.func @layer(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %two = arith.constant 2.0 : f32
  %t = tensor.splat %two[%c5, %c5] : tensor<?x?xf32>
  %r = call @layer(%t, %t, %t) : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %x = tensor.extract %r[%c0, %c0] : tensor<?x?xf32>
  return %x : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [4, 0, 3]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
