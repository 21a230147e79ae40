// RUN: --transform-interpreter --split-input-file --verify-diagnostics --test-transform-dialect-erase-schedule

// Results are the concatenation of what the iterations yield, of any kind.
"demo.outer"() ({
  "demo.leaf"() {first} : () -> ()
  "demo.leaf"() {second} : () -> ()
}) : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %leaves = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  %ops, %sizes = transform.foreach %leaves : !transform.any_op -> !transform.any_op, !transform.param<i64> {
  ^bb0(%leaf: !transform.any_op):
    %parent = transform.get_parent_op %leaf : (!transform.any_op) -> !transform.any_op
    %both = transform.merge_handles %leaf, %parent : !transform.any_op
    %size = transform.num_associations %both : (!transform.any_op) -> !transform.param<i64>
    transform.yield %both, %size : !transform.any_op, !transform.param<i64>
  }
  %count1 = transform.num_associations %ops : (!transform.any_op) -> !transform.param<i64>
  // expected-remark @below {{holds 4 :}}
  transform.debug.emit_param_as_remark %count1, "holds" : !transform.param<i64>
  // The body only reads its argument, so the operand is still valid.
  transform.annotate %leaves "size" = %sizes : !transform.any_op, !transform.param<i64>
}

// -----

// An op that one iteration yields and a later one erases is not in the result.
"demo.outer"() ({
  "demo.leaf"() {first} : () -> ()
  "demo.leaf"() {second} : () -> ()
}) : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %leaves = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  %seen = transform.foreach %leaves : !transform.any_op -> !transform.any_op {
  ^bb0(%leaf: !transform.any_op):
    %old = transform.structured.match attributes {seen} in %root : (!transform.any_op) -> !transform.any_op
    transform.annotate %leaf "seen" : !transform.any_op
    // expected-remark @below {{erasing}}
    transform.test_emit_remark_and_erase_operand %old, "erasing" : !transform.any_op
    transform.yield %leaf : !transform.any_op
  }
  %count1 = transform.num_associations %seen : (!transform.any_op) -> !transform.param<i64>
  // expected-remark @below {{holds 1 :}}
  transform.debug.emit_param_as_remark %count1, "holds" : !transform.param<i64>
}

// -----

"demo.outer"() ({
  "demo.leaf"() {first} : () -> ()
  "demo.leaf"() {second} : () -> ()
}) : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %leaves = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  %seven = transform.param.constant 7 -> !transform.param<i64>
  transform.foreach %leaves, %seven with_zip_shortest : !transform.any_op, !transform.param<i64> {
  ^bb0(%leaf: !transform.any_op, %number: !transform.param<i64>):
    transform.annotate %leaf "number" = %number : !transform.any_op, !transform.param<i64>
  }
}

// -----

"demo.outer"() ({
  "demo.leaf"() {first} : () -> ()
  "demo.leaf"() {second} : () -> ()
}) : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %leaves = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-error @below {{payload size (2) differs from payload size (1) of target #1}}
  transform.foreach %leaves, %root : !transform.any_op, !transform.any_op {
  ^bb0(%leaf: !transform.any_op, %module: !transform.any_op):
  }
}

// -----

// A body that consumes its argument consumes the operand.
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %none = transform.structured.match ops{["demo.absent"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-note @below {{invalidated by this transform op}}
  transform.foreach %none : !transform.any_op {
  ^bb0(%op: !transform.any_op):
    transform.test_consume_operand %op : !transform.any_op
  }
  // expected-error @below {{invalidated by a previously executed transform op}}
  transform.annotate %none "stale" : !transform.any_op
}

// -----

// The walk skips ops that an action has erased, and goes on after an action fails.
"demo.outer"() ({
  // expected-note @below {{when applied to this matching payload}}
  "demo.leaf"() {first} : () -> ()
  "demo.leaf"() {second} : () -> ()
  // expected-remark @below {{reached}}
  "demo.last"() : () -> ()
}) : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_leaf(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["demo.leaf"] : !transform.any_op
    %parent = transform.get_parent_op %op : (!transform.any_op) -> !transform.any_op
    transform.yield %parent : !transform.any_op
  }
  transform.named_sequence @anything(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.yield %op : !transform.any_op
  }
  // expected-note @below {{failed action: silenceable error}}
  transform.named_sequence @erase_second(%parent: !transform.any_op {transform.readonly}) {
    %second = transform.structured.match attributes {second} in %parent : (!transform.any_op) -> !transform.any_op
    // expected-remark @below {{erasing}}
    transform.test_emit_remark_and_erase_operand %second, "erasing" {fail_after_erase} : !transform.any_op
    transform.yield
  }
  transform.named_sequence @report(%op: !transform.any_op {transform.readonly}) {
    transform.debug.emit_remark_at %op, "reached" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %outer = transform.structured.match ops{["demo.outer"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{actions failed}}
    transform.foreach_match in %outer @is_leaf -> @erase_second, @anything -> @report : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
