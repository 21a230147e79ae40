// RUN: --transform-interpreter --verify-diagnostics -o /dev/null

module @inner attributes {test.chosen} {
  // expected-error @below {{the global is used outside of what is bufferized}}
  ml_program.global public mutable @g(dense<1> : tensor<4xi32>) : tensor<4xi32>
}

func.func @outside() -> tensor<4xi32> {
  %loaded = ml_program.global_load @inner::@g : tensor<4xi32>
  return %loaded : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %inner = transform.structured.match attributes {test.chosen} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{bufferization failed}}
    %done = transform.bufferization.one_shot_bufferize %inner : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
