// RUN: --transform-interpreter

"demo.outer"() ({
  "demo.leaf"() : () -> ()
}) : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  transform.print
  %outer = transform.structured.match ops{["demo.outer"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.print %outer {name = "shape", skip_regions} : !transform.any_op
}
