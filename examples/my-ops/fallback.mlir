// Rust ops, native steps and steps that only mlir-opt has, in one schedule:
//
//   my-opt matmul.mlir --transform=fallback.mlir --fallback-opt=mlir-opt-22 \
//     | mlir-runner-22 --entry-point-result=i64

!op = !transform.any_op
!size = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    // A Rust op picks the sizes, and tiling is native.
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %m, %n, %k = transform.my.pick_tile_sizes %matmul upto 8 : (!op) -> (!size, !size, !size)
    %tile, %rows, %columns, %depth = transform.structured.tile_using_for %matmul tile_sizes [%m, %n, %k]
      : (!op, !size, !size, !size) -> (!op, !op, !op, !op)

    transform.structured.vectorize %tile : !op

    // %depth still names the innermost loop, which now holds vector code.
    %short = transform.my.match_trip_count %depth atleast 2 : (!op) -> !op
    transform.loop.unroll %short {factor = 2} : !op

    %buffers = transform.bufferization.one_shot_bufferize %root {memcpy_op = "linalg.copy"} : (!op) -> !op
    transform.apply_patterns to %buffers {
      transform.apply_patterns.vector.lower_multi_reduction
      transform.apply_patterns.vector.transfer_permutation_patterns
    } : !op
    %0 = transform.apply_registered_pass "convert-linalg-to-loops" to %buffers : (!op) -> !op
    %1 = transform.apply_registered_pass "convert-vector-to-scf" to %0 : (!op) -> !op
    %2 = transform.apply_registered_pass "expand-strided-metadata" to %1 : (!op) -> !op
    %3 = transform.apply_registered_pass "lower-affine" to %2 : (!op) -> !op
    %4 = transform.apply_registered_pass "convert-scf-to-cf" to %3 : (!op) -> !op

    // The conversion to LLVM runs in mlir-opt, in one process.
    %5 = transform.apply_registered_pass "convert-vector-to-llvm" to %4 : (!op) -> !op
    %6 = transform.apply_registered_pass "convert-to-llvm" to %5 : (!op) -> !op
    %7 = transform.apply_registered_pass "reconcile-unrealized-casts" to %6 : (!op) -> !op
    transform.yield
  }
}
