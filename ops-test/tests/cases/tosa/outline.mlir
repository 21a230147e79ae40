// RUN: --transform-interpreter --erase-schedule

// A shape may not come from an argument, so the new function gets a copy of it.
func.func @f(%x: tensor<6xf32>, %init: tensor<2x3xf32>, %from: index, %to: index, %by: index) -> tensor<2x3xf32> {
  %shape = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %last = scf.for %i = %from to %to step %by iter_args(%sum = %init) -> tensor<2x3xf32> {
    %rows = tosa.reshape %x, %shape : (tensor<6xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
    %next = tosa.add %sum, %rows : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
    scf.yield %next : tensor<2x3xf32>
  }
  return %last : tensor<2x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %f, %call = transform.loop.outline %loop {func_name = "loop"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
