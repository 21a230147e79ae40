// From the root of the repository:
//
//     cargo run -p my-ops -- examples/my-ops/kernel.mlir --transform-interpreter --erase-schedule

module attributes {transform.with_named_sequence} {
  func.func private @step(f32) -> f32
  func.func private @fast_step(f32) -> f32

  func.func @iterate(%start: f32) -> f32 {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c64 = arith.constant 64 : index
    %end = scf.for %i = %c0 to %c64 step %c2 iter_args(%x = %start) -> f32 {
      %next = func.call @step(%x) : (f32) -> f32
      scf.yield %next : f32
    }
    return %end : f32
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %hot = transform.my.match_trip_count %loop atleast 32 : (!transform.any_op) -> !transform.any_op
    %calls = transform.structured.match ops{["func.call"]} in %hot : (!transform.any_op) -> !transform.any_op
    transform.my.change_call_target %calls, "fast_step" : !transform.any_op
    %region = transform.my.wrap_in_execute_region %hot : (!transform.any_op) -> !transform.op<"scf.execute_region">
    transform.yield
  }
}
