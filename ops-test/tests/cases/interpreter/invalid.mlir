// RUN: --split-input-file --verify-diagnostics

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{the same number of results as the yield terminator has operands}}
  transform.foreach %root : !transform.any_op -> !transform.any_op {
  ^bb0(%op: !transform.any_op):
  }
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{results and yield operands to have the same op/value/param type}}
  transform.foreach %root : !transform.any_op -> !transform.param<i64> {
  ^bb0(%op: !transform.any_op):
    transform.yield %op : !transform.any_op
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{operation on recursion stack}}
  transform.named_sequence @a() {
    transform.include @b failures(propagate) () : () -> ()
    transform.yield
  }
  // expected-note @below {{operation on recursion stack}}
  transform.named_sequence @b() {
    transform.include @c failures(propagate) () : () -> ()
    transform.yield
  }
  // expected-error @below {{recursion not allowed in named sequences}}
  transform.named_sequence @c() {
    transform.include @a failures(propagate) () : () -> ()
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @below {{argument #0 is consumed in the body but is not marked as such}}
  transform.named_sequence @through_a_region(%ops: !transform.any_op {transform.readonly}) {
    transform.foreach %ops : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      transform.test_consume_operand %op : !transform.any_op
    }
    transform.yield
  }
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{overflow_result is not a valid result index}}
  transform.split_handle %root {overflow_result = -1} : (!transform.any_op) -> !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{nth_parent}}
  transform.get_parent_op %root {nth_parent = 0} : (!transform.any_op) -> !transform.any_op
}

// -----

// expected-error @below {{only supports integer types}}
transform.param.constant 1.0 -> !transform.param<f64>

// -----

// expected-error @below {{"transform.target_tag" attribute must be a string}}
module attributes {transform.target_tag = 1} {}

// -----

// expected-error @below {{expected 1 or more operands}}
%nothing = transform.merge_handles : !transform.any_op

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-error @below {{block argument #0 has more than one potential consumer}}
  %same = transform.sequence %root : !transform.any_op -> !transform.any_op failures(propagate) {
  ^bb0(%loop: !transform.any_op):
    // expected-note @below {{used here as operand #0}}
    transform.loop.unroll %loop {factor = 2} : !transform.any_op
    // expected-note @below {{used here as operand #0}}
    transform.yield %loop : !transform.any_op
  }
}
