// RUN: --transform-interpreter --erase-schedule

func.func private @consume(!acme.tile<3x4xf32>)

!any = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    transform.apply_conversion_patterns to %function {
      transform.apply_conversion_patterns.acme.split_tiles
    } {partial_conversion} : !any
    transform.yield
  }
}
