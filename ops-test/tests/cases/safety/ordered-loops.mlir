// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %twice = arith.addi %acc, %acc : i64
    %next = arith.addi %twice, %in : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{would reorder the iterations of loops [0, 1]}}
    %new:2 = transform.structured.tile_using_for %op tile_sizes [0, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %twice = arith.addi %acc, %acc : i64
    %next = arith.addi %twice, %in : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{would reorder the iterations of loops [0, 1]}}
    %new:3 = transform.structured.tile_using_for %op tile_sizes [2, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// Tiles of one row keep the order.
func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %twice = arith.addi %acc, %acc : i64
    %next = arith.addi %twice, %in : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %new:3 = transform.structured.tile_using_for %op tile_sizes [1, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %twice = arith.addi %acc, %acc : i64
    %next = arith.addi %twice, %in : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{would reorder the iterations of loops [0, 1]}}
    %parts = transform.structured.split %op after 2 {dimension = 1} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %twice = arith.addi %acc, %acc : i64
    %next = arith.addi %twice, %in : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.split %op after 2 {dimension = 0} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %twice = arith.addi %acc, %acc : i64
    %next = arith.addi %twice, %in : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{would reorder the iterations of loops [0, 1]}}
    %new = transform.structured.interchange %op iterator_interchange = [1, 0] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// A sum in another order might overflow.
func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %next = arith.addi %acc, %in overflow<nsw> : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{would reorder the iterations of loops [0, 1]}}
    %new:2 = transform.structured.tile_using_for %op tile_sizes [0, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %part = arith.maxsi %in, %acc : i64
    %next = arith.addi %part, %in : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{would reorder the iterations of loops [0, 1]}}
    %new:2 = transform.structured.tile_using_for %op tile_sizes [0, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %part = arith.addi %in, %acc : i64
    %next = arith.addi %part, %in : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_for %op tile_sizes [0, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%x: tensor<4x4xi64>, %init: tensor<i64>) -> tensor<i64> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x4xi64>) outs(%init : tensor<i64>) {
  ^bb0(%in: i64, %acc: i64):
    %next = arith.addi %in, %acc : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %r : tensor<i64>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{use transform.structured.tile_reduction_using_forall}}
    %new:2 = transform.structured.tile_using_forall %op tile_sizes [2, 0] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
  // expected-note @below {{target op}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<4x4xf32>) outs(%a : memref<4x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{an output overlaps an operand: both touch argument #0 of @f}}
    %new:3 = transform.structured.tile_using_for %op tile_sizes [2, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// Parallel loops promise that two arguments do not get in their way.
func.func @f(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<4x4xf32>) outs(%b : memref<4x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_forall %op tile_sizes [2, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<4x4xf32>) outs(%a : memref<4x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_forall %op tile_sizes [2, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
  %left = memref.subview %a[0, 0] [4, 2] [1, 1] : memref<4x4xf32> to memref<4x2xf32, strided<[4, 1]>>
  %right = memref.subview %a[0, 2] [4, 2] [1, 1] : memref<4x4xf32> to memref<4x2xf32, strided<[4, 1], offset: 2>>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%left : memref<4x2xf32, strided<[4, 1]>>) outs(%right : memref<4x2xf32, strided<[4, 1], offset: 2>>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.tile_using_forall %op tile_sizes [1, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
  %left = memref.subview %a[0, 0] [4, 3] [1, 1] : memref<4x4xf32> to memref<4x3xf32, strided<[4, 1]>>
  %right = memref.subview %a[0, 1] [4, 3] [1, 1] : memref<4x4xf32> to memref<4x3xf32, strided<[4, 1], offset: 1>>
  // expected-note @below {{target op}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%left : memref<4x3xf32, strided<[4, 1]>>) outs(%right : memref<4x3xf32, strided<[4, 1], offset: 1>>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{loops [1]}}
    %new:2 = transform.structured.tile_using_forall %op tile_sizes [1, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
  %c1 = arith.constant 1 : index
  // expected-note @below {{target op}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%b : memref<4x4xf32>) outs(%a : memref<4x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    %corner = memref.load %a[%c1, %c1] : memref<4x4xf32>
    %sum = arith.addf %in, %corner : f32
    linalg.yield %sum : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{'memref.load' in the body reaches an operand}}
    %new:2 = transform.structured.tile_using_for %op tile_sizes [0, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
