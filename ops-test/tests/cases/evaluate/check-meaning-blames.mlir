// RUN: not --transform-interpreter --check-meaning
func.func @first(%x: i8) -> i8 {
  %k = arith.constant {first} 2 : i8
  %y = arith.muli %x, %k : i8
  return %y : i8
}

func.func @second(%x: i8) -> i8 {
  %k = arith.constant {second} 2 : i8
  %y = arith.muli %x, %k : i8
  return %y : i8
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %three = transform.param.constant 3 : i8 -> !transform.any_param
    %function = transform.structured.match ops{["func.func"]} attributes {sym_name = "first"} in %root
      : (!transform.any_op) -> !transform.any_op
    // This change is undone, so it is not to blame.
    transform.alternatives %function : !transform.any_op {
    ^bb0(%scope: !transform.any_op):
      %k = transform.structured.match attributes {first} in %scope : (!transform.any_op) -> !transform.any_op
      %four = transform.param.constant 4 : i8 -> !transform.any_param
      transform.annotate %k "value" = %four : !transform.any_op, !transform.any_param
      transform.match.operation_name %k ["no.such_op"] : !transform.any_op
    }, {
    ^bb0(%scope: !transform.any_op):
    }
    %k = transform.structured.match attributes {second} in %root : (!transform.any_op) -> !transform.any_op
    transform.annotate %k "value" = %three : !transform.any_op, !transform.any_param
    transform.apply_cse to %function : !transform.any_op
    transform.yield
  }
}
