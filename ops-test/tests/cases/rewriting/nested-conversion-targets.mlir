// RUN: --transform-interpreter --erase-schedule

// A match lists the inner loop first, though it can only be lowered after the outer one.
func.func @nest(%n: index) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      "demo.body"(%i, %j) : (index, index) -> ()
    }
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_conversion_patterns to %loops {
      transform.apply_conversion_patterns.scf.scf_to_control_flow
    } with type_converter {
      transform.apply_conversion_patterns.transform.test_type_converter
    } {legal_dialects = ["arith", "cf"], illegal_dialects = ["scf"], partial_conversion} : !transform.any_op
    transform.yield
  }
}
