// RUN: --transform-interpreter --test-transform-dialect-erase-schedule

// The name `scg.for` is close to a known one too, but the payload has such an op.
"scg.for"() : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %typo = transform.structured.match ops{["scf.fro"]} in %root : (!transform.any_op) -> !transform.any_op
  %present = transform.structured.match ops{["scg.for"]} in %root : (!transform.any_op) -> !transform.any_op
  %unrelated = transform.structured.match ops{["demo.kernel"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.get_parent_op %typo {dedupliacte, my_own_note} : (!transform.any_op) -> !transform.any_op
}
