// RUN: --transform-interpreter --split-input-file --verify-diagnostics --test-transform-dialect-erase-schedule

func.func @f(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %product = arith.muli %sum, %y : i32
  %difference = arith.subi %product, %sum : i32
  return %difference : i32
}

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %product = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
  %sum = transform.get_producer_of_operand %product[0] : (!transform.any_op) -> !transform.any_op
  transform.annotate %sum "producer" : !transform.any_op
  %users = transform.get_consumers_of_result %sum[0] : (!transform.any_op) -> !transform.any_op
  transform.annotate %users "user" : !transform.any_op
  %left = transform.get_operand %users[except(-1)] : (!transform.any_op) -> !transform.any_value
  %definitions = transform.get_defining_op %left : (!transform.any_value) -> !transform.any_op
  transform.annotate %definitions "left_operand" : !transform.any_op
  %types = transform.get_type %left : (!transform.any_value) -> !transform.type
  transform.annotate %users "left_type" = %types : !transform.any_op, !transform.type
  %parents = transform.get_parent_op %users {deduplicate, isolated_from_above} : (!transform.any_op) -> !transform.any_op
  %count1 = transform.num_associations %parents : (!transform.any_op) -> !transform.param<i64>
  // expected-remark @below {{holds 1 :}}
  transform.debug.emit_param_as_remark %count1, "holds" : !transform.param<i64>
  %integers = transform.structured.match filter_result_type = i32 filter_operand_types = [i32] in %parents : (!transform.any_op) -> !transform.any_op
  %first, %rest = transform.split_handle %integers {overflow_result = 1} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  %count2 = transform.num_associations %rest : (!transform.any_op) -> !transform.param<i64>
  // expected-remark @below {{holds 2 :}}
  transform.debug.emit_param_as_remark %count2, "holds" : !transform.param<i64>
  %nine = transform.replicate num(%integers) %integers : !transform.any_op, !transform.any_op
  %count3 = transform.num_associations %nine : (!transform.any_op) -> !transform.param<i64>
  // expected-remark @below {{holds 9 :}}
  transform.debug.emit_param_as_remark %count3, "holds" : !transform.param<i64>
  %three = transform.select "arith.subi" in %nine : (!transform.any_op) -> !transform.any_op
  %count4 = transform.num_associations %three : (!transform.any_op) -> !transform.param<i64>
  // expected-remark @below {{holds 3 :}}
  transform.debug.emit_param_as_remark %count4, "holds" : !transform.param<i64>
  %one = transform.merge_handles deduplicate %three : !transform.any_op
  %typed = transform.cast %one : !transform.any_op to !transform.op<"arith.subi">
  transform.annotate %typed "selected" : !transform.op<"arith.subi">
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-note @below {{value # 0 associated with the parameter defined here}}
  %small = transform.param.constant -1 -> !transform.param<i64>
  %large = transform.param.constant 1 -> !transform.param<i64>
  transform.match.param.cmpi lt %small, %large : !transform.param<i64>
  transform.match.param.cmpi ne %small, %large : !transform.param<i64>
  // expected-error @below {{expected parameter to be greater than or equal to 1, got -1}}
  transform.match.param.cmpi ge %small, %large : !transform.param<i64>
}

// -----

// expected-note @below {{payload operation}}
"demo.leaf"() : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{incompatible payload operation name expected scf.for vs demo.leaf}}
  transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
}

// -----

// A suppressed failure leaves empty results, and the steps after it run.
"demo.leaf"() : () -> ()

transform.sequence failures(suppress) {
^bb0(%root: !transform.any_op):
  %leaf = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  %producer = transform.get_producer_of_operand %leaf[-1] : (!transform.any_op) -> !transform.any_op
  %count1 = transform.num_associations %producer : (!transform.any_op) -> !transform.param<i64>
  // expected-remark @below {{holds 0 :}}
  transform.debug.emit_param_as_remark %count1, "holds" : !transform.param<i64>
  %operands = transform.get_operand %leaf[-9223372036854775808] : (!transform.any_op) -> !transform.any_value
  %count2 = transform.num_associations %operands : (!transform.any_value) -> !transform.param<i64>
  // expected-remark @below {{holds 0 :}}
  transform.debug.emit_param_as_remark %count2, "holds" : !transform.param<i64>
}

// -----

// expected-note @below {{payload op}}
// expected-error @below {{fail_to_verify is set}}
"demo.outer"() ({
  "demo.leaf"() : () -> ()
}) : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %outer = transform.structured.match ops{["demo.outer"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.verify %outer : !transform.any_op
  transform.test_produce_invalid_ir %outer : !transform.any_op
  // expected-error @below {{failed to verify payload op}}
  transform.verify %outer : !transform.any_op
}

// -----

func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  return %same : i32
}

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  %limit = transform.param.constant 4 -> !transform.param<i64>
  %clean = transform.apply_registered_pass "canonicalize"
    with options = {"max-iterations" = %limit, "top-down" = true} to %function : (!transform.any_op, !transform.param<i64>) -> !transform.any_op
  transform.annotate %clean "cleaned" : !transform.any_op
}
