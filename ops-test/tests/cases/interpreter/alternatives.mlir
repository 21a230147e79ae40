// RUN: --transform-interpreter --split-input-file --verify-diagnostics --test-transform-dialect-erase-schedule

// A failed region leaves no trace, even of what a nested alternative had kept.
func.func @f() {
  "demo.leaf"() : () -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @try(%function: !transform.any_op {transform.consumed}) -> !transform.any_op {
    %result = transform.alternatives %function : !transform.any_op -> !transform.any_op {
    ^bb0(%scope: !transform.any_op):
      transform.alternatives %scope : !transform.any_op {
      ^bb0(%inner: !transform.any_op):
        %leaf = transform.structured.match ops{["demo.leaf"]} in %inner : (!transform.any_op) -> !transform.any_op
        // expected-remark @below {{erasing}}
        transform.test_emit_remark_and_erase_operand %leaf, "erasing" : !transform.any_op
      }
      %self = transform.test_produce_self_handle_or_forward_operand : () -> !transform.any_op
      transform.match.operation_empty %self : !transform.any_op
      transform.yield %self : !transform.any_op
    }, {
    ^bb0(%scope: !transform.any_op):
      transform.yield %scope : !transform.any_op
    }
    transform.yield %result : !transform.any_op
  }
  transform.named_sequence @find_and_try(%root: !transform.any_op {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %kept = transform.include @try failures(propagate) (%function) : (!transform.any_op) -> !transform.any_op
    transform.annotate %kept "second_region" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %leaf = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.include @find_and_try failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.annotate %leaf "restored" : !transform.any_op
    transform.yield
  }
}

// -----

func.func private @f()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  // expected-error @below {{all alternatives failed}}
  transform.alternatives %function : !transform.any_op {
  ^bb0(%scope: !transform.any_op):
    transform.match.operation_empty %scope : !transform.any_op
  }
}

// -----

// A definite failure is not a reason to try the next region.
func.func private @f()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.alternatives %function : !transform.any_op {
  ^bb0(%scope: !transform.any_op):
    // expected-error @below {{result number overflow}}
    transform.get_consumers_of_result %scope[-1] : (!transform.any_op) -> !transform.any_op
  }, {
  ^bb0(%scope: !transform.any_op):
  }
}

// -----

"demo.leaf"() : () -> ()

transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %leaf = transform.structured.match ops{["demo.leaf"]} in %root : (!transform.any_op) -> !transform.any_op
  %choice = transform.tune.knob<"choice"> = 1 from options = [0, 1] -> !transform.param<i64>
  transform.tune.alternatives<"tag"> selected_region = %choice : !transform.param<i64> {
    transform.annotate %leaf "zero" : !transform.any_op
  }, {
    transform.annotate %leaf "one" : !transform.any_op
  }
}
