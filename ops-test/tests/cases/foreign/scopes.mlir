// RUN: --transform-interpreter --erase-schedule

"gpu.module"() <{sym_name = "kernels"}> ({
  "gpu.func"() <{function_type = (memref<4xindex>) -> ()}> ({
  ^bb0(%buffer: memref<4xindex>):
    affine.for %i = 0 to 4 {
      %a = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
      %b = "gpu.thread_id"() <{dimension = #gpu<dim x>}> : () -> index
      "gpu.barrier"() : () -> ()
      "gpu.barrier"() : () -> ()
      %sum = arith.addi %a, %b : index
      affine.store %sum, %buffer[%i] : memref<4xindex>
    }
    "gpu.return"() : () -> ()
  }) {sym_name = "kernel"} : () -> ()
}) : () -> ()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match ops{["affine.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %kernel = transform.get_parent_op %loop {isolated_from_above} : (!transform.any_op) -> !transform.any_op
    transform.annotate %kernel "isolated" : !transform.any_op
    %same = transform.apply_registered_pass "cse" to %kernel : (!transform.any_op) -> !transform.any_op
    %again = transform.structured.match ops{["affine.for"]} in %same : (!transform.any_op) -> !transform.any_op
    %function, %call = transform.loop.outline %again {func_name = "piece"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
