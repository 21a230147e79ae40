// RUN: --transform-preload-library=transform-library-paths=%p/inputs/library --transform-interpreter --split-input-file --verify-diagnostics

// The declaration is filled from a file that needs another, and the private names stay apart.
"demo.leaf"() : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @tag_leaves(!transform.any_op {transform.readonly})
  transform.named_sequence private @helper(%op: !transform.any_op {transform.readonly}) {
    transform.annotate %op "demo.from_script" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.include @tag_leaves failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.include @helper failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @below {{external definition has mismatching consumption annotations for argument #0}}
  transform.named_sequence @tag(!transform.any_op {transform.consumed})
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @below {{external definition has a mismatching signature}}
  transform.named_sequence @tag(!transform.any_value {transform.readonly})
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}
