// RUN: --transform-infer-effects --transform-dialect-check-uses --verify-diagnostics

module attributes {transform.with_named_sequence} {
  // expected-note @below {{allocated here}}
  transform.named_sequence @f(%eaten: !transform.any_op, %read: !transform.any_op) {
    transform.annotate %eaten "before" : !transform.any_op
    transform.foreach %read : !transform.any_op {
    ^bb0(%op: !transform.any_op):
      transform.annotate %op "unaffected" : !transform.any_op
    }
    // expected-note @below {{freed here}}
    transform.test_consume_operand %eaten : !transform.any_op
    transform.sequence %read : !transform.any_op failures(propagate) {
    ^bb0(%op: !transform.any_op):
      // expected-warning @below {{operand #0 may be used after free}}
      transform.annotate %eaten "after" : !transform.any_op
    }
    transform.yield
  }
}
