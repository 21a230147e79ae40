// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics

func.func @f(%t: tensor<8xf32>) {
  // expected-note @below {{'linalg.copy' op}}
  %0 = linalg.copy ins(%t : tensor<8xf32>) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  return
}

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %copy = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-error @below {{setting 'operandSegmentSizes' would make the target invalid}}
  transform.annotate %copy "operandSegmentSizes" : !transform.any_op
}

// -----

// The value suits the first constant only, so neither takes it. The new name is valid, and is set.
func.func @f() {
  %0 = arith.constant 1 : i32
  %1 = arith.constant 1 : i64
  return
}

transform.sequence failures(suppress) {
^bb0(%root: !transform.any_op):
  %constants = transform.structured.match ops{["arith.constant"]} in %root : (!transform.any_op) -> !transform.any_op
  %two = transform.param.constant 2 : i32 -> !transform.any_param
  transform.annotate %constants "value" = %two : !transform.any_op, !transform.any_param
  %function = transform.get_parent_op %constants {deduplicate} : (!transform.any_op) -> !transform.any_op
  %name = transform.param.constant "renamed" -> !transform.any_param
  transform.annotate %function "sym_name" = %name : !transform.any_op, !transform.any_param
}
