// RUN: --split-input-file --transform-interpreter --erase-schedule --canonicalize --cse --mlir-print-local-scope

// One element in the middle of a long loop is skipped, so the fill also stays outside.
!op = !transform.any_op
func.func @f(%t: tensor<101xf32>, %x: f32) -> tensor<101xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<101xf32>) -> tensor<101xf32>
  %r = scf.forall (%i) in (100) shared_outs(%o = %filled) -> tensor<101xf32> {
    %at = affine.apply affine_map<(i) -> (i + i floordiv 50)>(%i)
    %old = tensor.extract_slice %o[%at] [1] [1] : tensor<101xf32> to tensor<1xf32>
    %new = linalg.exp ins(%old : tensor<1xf32>) outs(%old : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %o[%at] [1] [1] : tensor<1xf32> into tensor<101xf32>
    }
  }
  return %r : tensor<101xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %fused:2 = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The loop stops at 64 elements, however many there are: the fill stays.
!op = !transform.any_op
func.func @f(%t: tensor<?xf32>, %x: f32) -> tensor<?xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  %end = affine.min affine_map<()[n] -> (n, 64)>()[%n]
  %r = scf.forall (%at) in (%end) shared_outs(%o = %filled) -> tensor<?xf32> {
    %old = tensor.extract_slice %o[%at] [1] [1] : tensor<?xf32> to tensor<1xf32>
    %new = linalg.exp ins(%old : tensor<1xf32>) outs(%old : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %o[%at] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %fused:2 = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The loop runs over another tensor, which may be shorter: the fill stays.
!op = !transform.any_op
func.func @f(%t: tensor<?xf32>, %x: f32, %short: tensor<?xf32>) -> tensor<?xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  %c0 = arith.constant 0 : index
  %n = tensor.dim %short, %c0 : tensor<?xf32>
  %r = scf.forall (%at) in (%n) shared_outs(%o = %filled) -> tensor<?xf32> {
    %old = tensor.extract_slice %o[%at] [1] [1] : tensor<?xf32> to tensor<1xf32>
    %in = tensor.extract_slice %short[%at] [1] [1] : tensor<?xf32> to tensor<1xf32>
    %new = linalg.exp ins(%in : tensor<1xf32>) outs(%old : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %o[%at] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %fused:2 = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Tiles of a run-time size, computed with `arith`, cover the output: the fill moves in.
!op = !transform.any_op
func.func @f(%t: tensor<?xf32>, %x: f32, %step: index) -> tensor<?xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  %tiles = arith.ceildivsi %n, %step : index
  %r = scf.forall (%i) in (%tiles) shared_outs(%o = %filled) -> tensor<?xf32> {
    %at = arith.muli %i, %step : index
    %left = arith.subi %n, %at : index
    %size = arith.minsi %left, %step : index
    %old = tensor.extract_slice %o[%at] [%size] [1] : tensor<?xf32> to tensor<?xf32>
    %new = linalg.exp ins(%old : tensor<?xf32>) outs(%old : tensor<?xf32>) -> tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %o[%at] [%size] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %fused:2 = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Two counters share one dimension, and cover it: the fill moves in.
!op = !transform.any_op
func.func @f(%t: tensor<24xf32>, %x: f32) -> tensor<24xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<24xf32>) -> tensor<24xf32>
  %r = scf.forall (%i, %j) in (3, 4) shared_outs(%o = %filled) -> tensor<24xf32> {
    %at = affine.apply affine_map<(i, j) -> (i * 8 + j * 2)>(%i, %j)
    %old = tensor.extract_slice %o[%at] [2] [1] : tensor<24xf32> to tensor<2xf32>
    %new = linalg.exp ins(%old : tensor<2xf32>) outs(%old : tensor<2xf32>) -> tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %o[%at] [2] [1] : tensor<2xf32> into tensor<24xf32>
    }
  }
  return %r : tensor<24xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %fused:2 = transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}
