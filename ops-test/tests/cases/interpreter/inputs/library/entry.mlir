module attributes {transform.with_named_sequence} {
  transform.named_sequence @tag(!transform.any_op {transform.readonly})
  transform.named_sequence @tag_leaves(%root: !transform.any_op) {
    %leaves = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.include @tag failures(propagate) (%leaves) : (!transform.any_op) -> ()
    transform.yield
  }
}
