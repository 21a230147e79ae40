// RUN: --transform-interpreter='entry-point=go debug-payload-root-tag=here debug-bind-trailing-args=demo.leaf,#4;5' --test-transform-dialect-erase-schedule

"demo.leaf"() : () -> ()
module attributes {transform.target_tag = "here"} {
  "demo.leaf"() : () -> ()
  "demo.leaf"() : () -> ()
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @go(%root: !transform.any_op, %leaves: !transform.any_op, %numbers: !transform.param<i64>) {
    transform.annotate %leaves "number" = %numbers : !transform.any_op, !transform.param<i64>
    transform.yield
  }
}
