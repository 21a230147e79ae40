// RUN: --transform-interpreter --verify-diagnostics --split-input-file
transform.with_pdl_patterns {
^bb0(%root: !transform.any_op):
  pdl.pattern @p : benefit(1) {
    %op = operation
    // expected-error @below {{names the constraint 'absent', which is not registered}}
    apply_native_constraint "absent"(%op : !pdl.operation)
    rewrite %op with "transform.dialect"
  }
  sequence %root : !transform.any_op failures(propagate) {
  ^bb0(%scope: !transform.any_op):
    pdl_match @p in %scope : (!transform.any_op) -> !transform.any_op
  }
}

// -----

transform.sequence failures(propagate) {
^bb0(%scope: !transform.any_op):
  // expected-error @below {{can only be matched inside a transform.with_pdl_patterns}}
  pdl_match @p in %scope : (!transform.any_op) -> !transform.any_op
}

// -----

// expected-error @below {{must form a connected component}}
pdl.pattern : benefit(1) {
  %here = operation "my.here"
  // expected-note @below {{disconnected}}
  %there = operation "my.there"
  rewrite %here {
    erase %there
  }
}

// -----

pdl.pattern : benefit(1) {
  // expected-error @below {{expected a bindable user}}
  %loose = operand
  %op = operation
  rewrite %op with "f"
}
