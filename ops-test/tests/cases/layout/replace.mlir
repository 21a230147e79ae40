// RUN: --transform-interpreter --erase-schedule

// A constant is replaced.
!op = !transform.any_op
func.func @f() -> index {
  %n = arith.constant 1 : index
  return %n : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %one = transform.structured.match ops{["arith.constant"]} in %f : (!op) -> !op
    %new = transform.structured.replace %one { %four = arith.constant 4 : index } : (!op) -> !op
    transform.yield
  }
}
