// RUN: --transform-interpreter --split-input-file --verify-diagnostics --test-transform-dialect-erase-schedule

// A body that consumes its own handles and arguments can be entered again.
"demo.outer"() ({
  "demo.leaf"() {first} : () -> ()
  "demo.leaf"() {second} : () -> ()
}) : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %leaves = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.foreach %leaves : !transform.any_op {
  ^bb0(%leaf: !transform.any_op):
    %copy = transform.test_copy_payload %leaf : (!transform.any_op) -> !transform.any_op
    transform.test_consume_operand %copy : !transform.any_op
  }
}

// -----

// An outer handle is gone on the second entry.
"demo.leaf"() : () -> ()
"demo.leaf"() : () -> ()
// expected-note @below {{ancestor payload op}}
// expected-note @below {{nested payload op}}
"demo.shared"() : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %leaves = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-note @below {{handle to invalidated ops}}
  %shared = transform.structured.match ops{["demo.shared"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.foreach %leaves : !transform.any_op {
  ^bb0(%leaf: !transform.any_op):
    // expected-error @below {{op uses a handle invalidated by a previously executed transform op}}
    // expected-note @below {{invalidated by this transform op that consumes its operand #0}}
    transform.test_consume_operand %shared : !transform.any_op
  }
}

// -----

// What a callee erases leaves its caller's handles, which stay valid.
"demo.outer"() ({
  "demo.leaf"() {first} : () -> ()
  "demo.leaf"() {second} : () -> ()
}) : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @erase_first(%scope: !transform.any_op {transform.readonly}) {
    %first = transform.structured.match attributes {first} in %scope : (!transform.any_op) -> !transform.any_op
    // expected-remark @below {{erasing}}
    transform.test_emit_remark_and_erase_operand %first, "erasing" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %leaves = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.include @erase_first failures(propagate) (%root) : (!transform.any_op) -> ()
    %count1 = transform.num_associations %leaves : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{holds 1 :}}
    transform.debug.emit_param_as_remark %count1, "holds" : !transform.param<i64>
    transform.yield
  }
}

// -----

// A matcher may enter its own sequence again, and finds its handles unchanged afterwards.
"demo.outer"() ({
  "demo.leaf"() {first} : () -> ()
  "demo.leaf"() {second} : () -> ()
}) : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @has_parent(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["demo.outer"] : !transform.any_op
    %leaves = transform.structured.match ops{["demo.leaf"]} in %op : (!transform.any_op) -> !transform.any_op
    %none = transform.collect_matching @has_parent in %leaves : (!transform.any_op) -> !transform.any_op
    %count1 = transform.num_associations %none : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{holds 0 :}}
    transform.debug.emit_param_as_remark %count1, "holds" : !transform.param<i64>
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %found = transform.collect_matching @has_parent in %root : (!transform.any_op) -> !transform.any_op
    transform.annotate %found "found" : !transform.any_op
    transform.yield
  }
}

// -----

// An extension lives across ops and regions until it is removed.
// expected-note @below {{associated payload op}}
"demo.leaf"() : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %leaf = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.sequence %root : !transform.any_op failures(propagate) {
  ^bb0(%inner: !transform.any_op):
    transform.test_add_test_extension "kept"
  }
  // expected-remark @below {{extension present, kept}}
  transform.test_check_if_test_extension_present %leaf : !transform.any_op
  transform.test_remove_test_extension
  // expected-remark @below {{extension absent}}
  transform.test_check_if_test_extension_present %leaf : !transform.any_op
}
