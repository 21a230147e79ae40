// RUN: --split-input-file --transform-interpreter --verify-diagnostics

// A negative size.
!op = !transform.any_op
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-note @below {{target op}}
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{expected a size between 0 and}}
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [-4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A size whose multiples overflow.
!op = !transform.any_op
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-note @below {{target op}}
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{expected a size between 0 and}}
    %tiled, %loop = transform.structured.tile_using_forall %op num_threads [9223372036854775807] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// An interchange that names a loop twice.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{target op}}
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{is not a permutation}}
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [2, 2] interchange = [1, 1] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// More sizes than loops.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{target op}}
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{too many tiles provided, expected at most 3 found 4}}
    %tiled, %loop = transform.structured.tile_using_forall %op tile_sizes [1, 1, 0, 1] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// No loop for the handle.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{target op}}
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{a loop handle would stay empty}}
    %tiled, %loop = transform.structured.tile_using_forall %op tile_sizes [0, 0] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A mapping for too few loops.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{target op}}
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{the mapping has 1 entries, but 2 loops are tiled}}
    %tiled, %loop = transform.structured.tile_using_forall %op tile_sizes [2, 2] (mapping = [#gpu.thread<x>]) : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A tile would start inside a group of three.
!op = !transform.any_op
func.func @f(%in: tensor<4xi64>, %out: tensor<12xi64>) -> tensor<12xi64> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%in : tensor<4xi64>) outs(%out : tensor<12xi64>) {
  ^bb0(%x: i64, %unused: i64):
    linalg.yield %x : i64
  } -> tensor<12xi64>
  return %r : tensor<12xi64>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @below {{a tile would read the wrong elements}}
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A reversal.
!op = !transform.any_op
func.func @f(%in: tensor<12xi64>, %out: tensor<12xi64>) -> tensor<12xi64> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (11 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%in : tensor<12xi64>) outs(%out : tensor<12xi64>) {
  ^bb0(%x: i64, %unused: i64):
    linalg.yield %x : i64
  } -> tensor<12xi64>
  return %r : tensor<12xi64>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @below {{a tile would read the wrong elements}}
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Each tile would sum to one by itself.
!op = !transform.any_op
func.func @f(%t: tensor<4x6xf32>) -> tensor<4x6xf32> {
  // expected-note @below {{target op}}
  %r = linalg.softmax dimension(1) ins(%t : tensor<4x6xf32>) outs(%t : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    // expected-error @below {{softmax normalizes over all of it}}
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [0, 3] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A size that does not exist yet.
!op = !transform.any_op
func.func @f(%m: memref<8xf32>, %n: index) {
  // expected-note @below {{target op}}
  linalg.exp ins(%m : memref<8xf32>) outs(%m : memref<8xf32>)
  %size = arith.addi %n, %n : index
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %size = transform.structured.match ops{["arith.addi"]} in %root : (!op) -> !op
    // expected-error @below {{a size is computed after the op that needs it}}
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [%size] : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A negative split point.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{target op}}
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{expected a size between 0 and}}
    %parts = transform.structured.split %op after -1 {dimension = 0} : !op
    transform.yield
  }
}

// -----

// No target size.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{target op}}
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{expected a target size and a divisor between 1 and}}
    %sizes:3 = transform.structured.multitile_sizes %op {dimension = 0, target_size = 0} : (!op) -> !transform.param<i64>
    transform.yield
  }
}

// -----

// Loops over tensors.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{target op}}
  %r = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %r : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{only ops on buffers}}
    %loops = transform.structured.convert_to_loops %op : (!op) -> !op
    transform.yield
  }
}

// -----

// A copy of the load would see the stores.
!op = !transform.any_op
func.func @f(%m: memref<f32>) {
  // expected-note @below {{producer op}}
  %x = memref.load %m[] : memref<f32>
  // expected-note @below {{containing op}}
  scf.forall (%i) in (1) {
    %y = arith.addf %x, %x : f32
    memref.store %y, %m[] : memref<f32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["memref.load"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    // expected-error @below {{it may have side effects}}
    %op_fused:2 = transform.structured.fuse_into_containing_op %op into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// An interchange of loops that have no sizes.
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-error @below {{interchange length exceeds iteration space dimensions (0)}}
    %tiled = transform.structured.fuse %root interchange [1, 0] : (!op) -> !op
    transform.yield
  }
}

// -----

// A split point that its param cannot hold.
!op = !transform.any_op
func.func @f(%a: tensor<900xf32>) -> tensor<900xf32> {
  %r = linalg.exp ins(%a : tensor<900xf32>) outs(%a : tensor<900xf32>) -> tensor<900xf32>
  return %r : tensor<900xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    // expected-error @below {{900 does not fit in 'i8'}}
    %sizes:3 = transform.structured.multitile_sizes %op {dimension = 0, target_size = 3} : (!op) -> !transform.param<i8>
    transform.yield
  }
}

// -----

// One producer is the slice that fusing the other would erase.
!op = !transform.any_op
func.func @f(%a: tensor<8xf32>) -> tensor<8xf32> {
  %e = linalg.exp ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  // expected-note @below {{containing op}}
  %r = scf.forall (%i) in (8) shared_outs(%out = %a) -> tensor<8xf32> {
    // expected-note @below {{producer op}}
    %part = tensor.extract_slice %e[%i] [1] [1] : tensor<8xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %ops = transform.structured.match ops{["linalg.exp", "tensor.extract_slice"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    // expected-error @below {{it is already inside}}
    %fused:2 = transform.structured.fuse_into_containing_op %ops into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}
