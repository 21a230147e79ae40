// RUN: --transform-interpreter --verify-diagnostics

module attributes {transform.with_named_sequence} {
  transform.named_sequence @again(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    // expected-error @below {{steps are nested more than 1000 deep}}
    %found = transform.collect_matching @again in %op : (!transform.any_op) -> !transform.any_op
    transform.yield %found : !transform.any_op
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.collect_matching @again in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
