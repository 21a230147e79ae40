!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %add = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %tiled, %grid = transform.structured.tile_using_forall %add tile_sizes [16, 8] : (!op) -> (!op, !op)
    %fused, %loop = transform.structured.fuse_into_containing_op %matmul into %grid : (!op, !op) -> (!op, !op)
    %init, %outer = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    %function = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_dce to %function : !op
    transform.apply_cse to %function : !op
    transform.alternatives %function : !op {
    ^bb0(%scope: !op):
      %inner = transform.structured.match ops{["linalg.matmul"]} in %scope : (!op) -> !op
      %part, %k = transform.structured.tile_using_for %inner tile_sizes [0, 0, 48] : (!op) -> (!op, !op)
      transform.structured.vectorize %part vector_sizes [8, 8, 48] : !op
    }, {
    ^bb0(%scope: !op):
      %inner = transform.structured.match ops{["linalg.matmul"]} in %scope : (!op) -> !op
      %part, %k = transform.structured.tile_using_for %inner tile_sizes [0, 0, 32] : (!op) -> (!op, !op)
      transform.structured.vectorize %part : !op
    }
    %result = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %result {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.vector.reduction_to_contract
      transform.apply_patterns.vector.transfer_permutation_patterns
    } : !op
    transform.yield
  }
}
