// RUN: --split-input-file --transform-interpreter --verify-diagnostics --erase-schedule --canonicalize --cse --mlir-print-local-scope

// Each tile of the accumulator is visited once, so its fill moves in.
!op = !transform.any_op
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>, %zero: f32) -> tensor<?x?xf32> {
  %filled = linalg.fill ins(%zero : f32) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%filled : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled:3 = transform.structured.fuse %op tile_sizes [4, 4] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// With the reduction tiled, the fill stays outside.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %zero: f32) -> tensor<10x8xf32> {
  %filled = linalg.fill ins(%zero : f32) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%filled : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled:3 = transform.structured.fuse %op tile_sizes [5, 0, 3] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// Fusion through a reshape.
!op = !transform.any_op
func.func @f(%t: tensor<12xf32>, %u: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %e = linalg.exp ins(%t : tensor<12xf32>) outs(%t : tensor<12xf32>) -> tensor<12xf32>
  %rows = tensor.expand_shape %e [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %r = linalg.abs ins(%rows : tensor<3x4xf32>) outs(%u : tensor<3x4xf32>) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.abs"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.fuse %op tile_sizes [1] {apply_cleanup} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The threads cover a shared output of dynamic size.
!op = !transform.any_op
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>, %zero: f32) -> tensor<?x?xf32> {
  %filled = linalg.fill ins(%zero : f32) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%filled : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %tiled, %loop = transform.structured.tile_using_forall %op tile_sizes [4] : (!op) -> (!op, !op)
    %fill_fused:2 = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The threads leave two elements alone, which must still be filled.
!op = !transform.any_op
func.func @f(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  %r = scf.forall (%i) in (6) shared_outs(%o = %filled) -> tensor<8xf32> {
    %old = tensor.extract_slice %o[%i] [1] [1] : tensor<8xf32> to tensor<1xf32>
    %new = linalg.exp ins(%old : tensor<1xf32>) outs(%old : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %o[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %fill_fused:2 = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The loop computes all of the producer, and so can yield it to a later user.
!op = !transform.any_op
func.func @f(%t: tensor<8xf32>, %u: tensor<8xf32>) -> tensor<8xf32> {
  %e = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : tensor<8xf32>) {
  ^bb0(%x: f32):
    %y = math.exp %x : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %r = scf.forall (%i) in (8) shared_outs(%o = %u) -> tensor<8xf32> {
    %part = tensor.extract_slice %e[%i] [1] [1] : tensor<8xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %o[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  %sum = arith.addf %e, %r : tensor<8xf32>
  return %sum : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %op_fused:2 = transform.structured.fuse_into_containing_op %op into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// It computes only some, so the later user keeps the original.
!op = !transform.any_op
func.func @f(%t: tensor<8xf32>, %u: tensor<8xf32>) -> tensor<8xf32> {
  %e = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : tensor<8xf32>) {
  ^bb0(%x: f32):
    %y = math.exp %x : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %r = scf.forall (%i) in (6) shared_outs(%o = %u) -> tensor<8xf32> {
    %part = tensor.extract_slice %e[%i] [1] [1] : tensor<8xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %o[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  %sum = arith.addf %e, %r : tensor<8xf32>
  return %sum : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %op_fused:2 = transform.structured.fuse_into_containing_op %op into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Part of a row can be computed alone, unless it holds the sum so far.
!op = !transform.any_op
func.func @squares(%a: tensor<4x6xf32>, %s: tensor<4xf32>) -> tensor<4x6xf32> {
  %sums, %each = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "reduction"]
  } outs(%s, %a : tensor<4xf32>, tensor<4x6xf32>) {
  ^bb0(%so_far: f32, %x: f32):
    %square = arith.mulf %x, %x : f32
    %sum = arith.addf %so_far, %square : f32
    linalg.yield %sum, %square : f32, f32
  } -> (tensor<4xf32>, tensor<4x6xf32>)
  %r = linalg.exp ins(%each : tensor<4x6xf32>) outs(%a : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}
func.func @running_sums(%a: tensor<4x6xf32>, %s: tensor<4xf32>) -> tensor<4x6xf32> {
  %sums, %each = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "reduction"]
  } outs(%s, %a : tensor<4xf32>, tensor<4x6xf32>) {
  ^bb0(%so_far: f32, %x: f32):
    %square = arith.mulf %x, %x : f32
    %sum = arith.addf %so_far, %square : f32
    linalg.yield %sum, %sum : f32, f32
  } -> (tensor<4xf32>, tensor<4x6xf32>)
  %r = linalg.exp ins(%each : tensor<4x6xf32>) outs(%a : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.fuse %op tile_sizes [0, 3] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Whole rows of running sums can.
!op = !transform.any_op
func.func @running_sums(%a: tensor<4x6xf32>, %s: tensor<4xf32>) -> tensor<4x6xf32> {
  %sums, %each = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "reduction"]
  } outs(%s, %a : tensor<4xf32>, tensor<4x6xf32>) {
  ^bb0(%so_far: f32, %x: f32):
    %square = arith.mulf %x, %x : f32
    %sum = arith.addf %so_far, %square : f32
    linalg.yield %sum, %sum : f32, f32
  } -> (tensor<4xf32>, tensor<4x6xf32>)
  %r = linalg.exp ins(%each : tensor<4x6xf32>) outs(%a : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.fuse %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Fusion through a slice that drops a dimension.
!op = !transform.any_op
func.func @f(%a: tensor<3x20xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %all = linalg.abs ins(%a : tensor<3x20xf32>) outs(%a : tensor<3x20xf32>) -> tensor<3x20xf32>
  %row = tensor.extract_slice %all[1, 2] [1, 8] [1, 1] : tensor<3x20xf32> to tensor<8xf32>
  %r = linalg.exp ins(%row : tensor<8xf32>) outs(%b : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.fuse %op tile_sizes [4] {apply_cleanup} : (!op) -> (!op, !op)
    transform.yield
  }
}
