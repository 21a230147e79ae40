// RUN: not --transform-interpreter

func.func @f() {
  return
}

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.test_produce_invalid_ir %function : !transform.any_op
  transform.annotate %root "demo.later" : !transform.any_op
}
