// Takes layer.mlir to loops of vector ops on buffers. Leave out --run to see the code.
//
//   my-opt layer.mlir --transform=layer-schedule.mlir --check-meaning --run=main

!op = !transform.any_op
!size = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    // Work on six rows at a time.
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %rows, %row_loop = transform.structured.tile_using_for %matmul tile_sizes [6] : (!op) -> (!op, !op)

    // A Rust op picks block sizes that divide the problem, and the operands are packed into such blocks.
    %m, %n, %k = transform.my.pick_tile_sizes %rows upto 8 : (!op) -> (!size, !size, !size)
    %packed = transform.structured.pack %rows packed_sizes = [%m, %n, %k] : (!op, !size, !size, !size) -> !op
    %block, %loops:3 = transform.structured.tile_using_for %packed tile_sizes [1, 1, 1]
      : (!op) -> (!op, !op, !op, !op)

    %packs = transform.structured.match ops{["linalg.pack", "linalg.unpack"]} in %root : (!op) -> !op
    transform.structured.vectorize %packs : !op
    %layer = transform.structured.match attributes {sym_name = "layer"} in %root : (!op) -> !op
    transform.apply_patterns to %layer {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
    } : !op
    %vectors = transform.structured.vectorize_children_and_apply_patterns %layer : (!op) -> !op
    transform.apply_patterns to %vectors {
      transform.apply_patterns.vector.lower_contraction
      transform.apply_patterns.vector.lower_outerproduct
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op

    %buffers = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
      {bufferize_function_boundaries = true} : (!op) -> !op
    %freed = transform.apply_registered_pass "buffer-deallocation-pipeline" to %buffers : (!op) -> !op
    transform.yield
  }
}
