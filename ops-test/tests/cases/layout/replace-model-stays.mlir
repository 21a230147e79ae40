// RUN: --canonicalize --cse

// The model has no use, and yet it is no dead code.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @swap(%old: !transform.any_op {transform.consumed}) {
    %new = transform.structured.replace %old { %four = arith.constant 4 : index } : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
