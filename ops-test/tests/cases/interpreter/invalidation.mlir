// RUN: --transform-interpreter --split-input-file --verify-diagnostics --test-transform-dialect-erase-schedule

// Consuming an op invalidates the handles to what it holds, and no others.
// expected-note @below {{ancestor payload op}}
"demo.outer"() ({
  // expected-note @below {{nested payload op}}
  "demo.leaf"() : () -> ()
}) : () -> ()
"demo.other"() : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %outer = transform.structured.match ops{["demo.outer"]} in %root : (!transform.any_op) -> !transform.any_op
  %other = transform.structured.match ops{["demo.other"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-note @below {{handle to invalidated ops}}
  %leaf = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-note @below {{invalidated by this transform op that consumes its operand #0}}
  transform.test_consume_operand %outer : !transform.any_op
  transform.annotate %other "fine" : !transform.any_op
  transform.annotate %root "demo.fine" : !transform.any_op
  // expected-error @below {{op uses a handle invalidated}}
  transform.annotate %leaf "stale" : !transform.any_op
}

// -----

// The same holds for values, and when the consumed handle has several ops.
"demo.outer"() ({}) : () -> ()
// expected-note @below {{ancestor op associated with the consumed handle}}
"demo.outer"() ({
  // expected-note @below {{op defining the value as result #1}}
  // expected-note @below {{payload value}}
  %a, %b = "demo.leaf"() : () -> (i1, i1)
}) : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %outers = transform.structured.match ops{["demo.outer"]} in %root : (!transform.any_op) -> !transform.any_op
  %leaf = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-note @below {{invalidated handle}}
  %value = transform.get_result %leaf[-1] : (!transform.any_op) -> !transform.any_value
  // expected-note @below {{invalidated by this transform op}}
  transform.test_consume_operand %outers : !transform.any_op
  // expected-error @below {{op uses a handle invalidated}}
  transform.get_type %value : (!transform.any_value) -> !transform.type
}

// -----

// expected-note @below {{repeated target op}}
"demo.leaf"() : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %leaf = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  %twice = transform.merge_handles %leaf, %leaf : !transform.any_op
  // expected-error @below {{points to a payload entity more than once}}
  transform.test_consume_operand %twice : !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %none = transform.structured.match ops{["demo.absent"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-note @below {{invalidated by this transform op}}
  transform.test_consume_operand %none : !transform.any_op
  // expected-error @below {{handle associated with empty payload and invalidated}}
  transform.annotate %none "stale" : !transform.any_op
}
