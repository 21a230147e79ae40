// RUN: not --transform-interpreter

module attributes {transform.with_named_sequence} {
  transform.named_sequence @inner(%op: !transform.any_op {transform.readonly}) {
    transform.match.operation_name %op ["func.func"] : !transform.any_op
    transform.yield
  }
  transform.named_sequence @outer(%op: !transform.any_op {transform.readonly}) {
    transform.include @inner failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.include @outer failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}
