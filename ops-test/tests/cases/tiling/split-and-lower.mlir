// RUN: --split-input-file --transform-interpreter --verify-diagnostics --erase-schedule --canonicalize --cse --mlir-print-local-scope

// Two tile sizes, and no partial tile.
!op = !transform.any_op
func.func @f(%m: memref<13xf32>) {
  linalg.exp ins(%m : memref<13xf32>) outs(%m : memref<13xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %low, %high, %point = transform.structured.multitile_sizes %op {dimension = 0, target_size = 3} : (!op) -> !transform.param<i64>
    %parts = transform.structured.split %op after %point {dimension = 0} : !op, !transform.param<i64>
    %first, %second = transform.split_handle %parts : (!op) -> (!op, !op)
    %a:2 = transform.structured.tile_using_for %first tile_sizes [%low] : (!op, !transform.param<i64>) -> (!op, !op)
    %b:2 = transform.structured.tile_using_for %second tile_sizes [%high] : (!op, !transform.param<i64>) -> (!op, !op)
    transform.yield
  }
}

// -----

// The second part of a reduction goes on from the first.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %parts = transform.structured.split %op after 4 {dimension = 2} : !op
    transform.yield
  }
}

// -----

// Only the dynamic loop is tiled.
!op = !transform.any_op
func.func @f(%a: tensor<?x6xf32>, %b: tensor<6x8xf32>, %c: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x6xf32>, tensor<6x8xf32>) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %r : tensor<?x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled = transform.structured.scalarize %op : (!op) -> !op
    transform.yield
  }
}

// -----

// The loops come out in the interchanged order.
!op = !transform.any_op
func.func @f(%a: memref<3x5xi8>, %x: memref<5xi8>, %y: memref<3xi32>) {
  linalg.matvec ins(%a, %x : memref<3x5xi8>, memref<5xi8>) outs(%y : memref<3xi32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    %generic = transform.structured.generalize %op : (!op) -> !op
    %swapped = transform.structured.interchange %generic iterator_interchange = [1, 0] : (!op) -> !op
    %loops = transform.structured.convert_to_loops %swapped : (!op) -> !op
    transform.yield
  }
}
