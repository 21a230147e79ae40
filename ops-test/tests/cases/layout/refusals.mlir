// RUN: --split-input-file --transform-interpreter --verify-diagnostics

// There is no size to pad to.
!op = !transform.any_op
func.func @f(%a: tensor<?xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
  // expected-note @below {{target op}}
  %r = linalg.exp ins(%a : tensor<?xf32>) outs(%out : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    // expected-error @below {{loop #0 has no constant upper bound}}
    %padded:3 = transform.structured.pad %op {padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A longer loop would read before the start.
!op = !transform.any_op
func.func @f(%a: tensor<3xi32>, %out: tensor<3xi32>) -> tensor<3xi32> {
  // expected-note @below {{target op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (2 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<3xi32>) outs(%out : tensor<3xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %v = arith.addi %x, %x : i32
    linalg.yield %v : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @below {{may fall below zero}}
    %padded:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// Padding cannot shorten.
!op = !transform.any_op
func.func @f(%a: tensor<9xf32>, %out: tensor<9xf32>) -> tensor<9xf32> {
  // expected-note @below {{target op}}
  %r = linalg.exp ins(%a : tensor<9xf32>) outs(%out : tensor<9xf32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    // expected-error @below {{a loop is longer than the size}}
    %new:2 = transform.structured.pad_tiling_interface %op to padding_sizes [8] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The slice may be out of bounds, and the loop may not run.
!op = !transform.any_op
func.func @f(%a: tensor<?xf32>, %x: f32, %n: index, %out: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %part = tensor.extract_slice %a[0] [3] [1] : tensor<?xf32> to tensor<3xf32>
    // expected-note @below {{when applied to this op}}
    %padded = tensor.pad %part low[0] high[1] {
    ^bb0(%j: index):
      tensor.yield %x : f32
    } : tensor<3xf32> to tensor<4xf32>
    bufferization.materialize_in_destination %padded in writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    // expected-error @below {{'tensor.extract_slice' may be undefined}}
    %new = transform.structured.hoist_pad %op by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----

// The inner loop of `j` would move past `k`.
!op = !transform.any_op
func.func @f(%a: tensor<4x4xi32>, %out: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%a : tensor<4x4xi32>) outs(%out : tensor<i32>) {
  ^bb0(%x: i32, %acc: i32):
    %d = arith.addi %acc, %acc : i32
    %v = arith.addi %d, %x : i32
    linalg.yield %v : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @below {{would reorder the iterations of loops [0, 1]}}
    %new = transform.structured.pack %op packed_sizes = [2, 0] : (!op) -> !op
    transform.yield
  }
}

// -----

// A difference cannot be regrouped.
!op = !transform.any_op
func.func @f(%a: tensor<2x4xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  // expected-note @below {{attempted to apply to this op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x4xi32>) outs(%out : tensor<2xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %v = arith.subi %acc, %x : i32
    linalg.yield %v : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @below {{not accumulated by one associative and commutative op}}
    %new:4 = transform.structured.split_reduction %op {split_factor = 2} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// Only reductions have partial results.
!op = !transform.any_op
func.func @f(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>, %out: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // expected-error @below {{tiling parallel dimensions is not supported}}
  %r = linalg.matmul ins(%a, %b : tensor<4x4xf32>, tensor<4x4xf32>) outs(%out : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{failed to tile using partial reduction}}
    %new:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [2, 0, 2] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// Winograd's matrices hold fractions.
!op = !transform.any_op
func.func @f(%a: tensor<1x4x4x1xi32>, %b: tensor<1x3x3x1xi32>, %out: tensor<1x2x2x1xi32>) -> tensor<1x2x2x1xi32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%a, %b : tensor<1x4x4x1xi32>, tensor<1x3x3x1xi32>) outs(%out : tensor<1x2x2x1xi32>) -> tensor<1x2x2x1xi32>
  return %r : tensor<1x2x2x1xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!op) -> !op
    // expected-error @below {{needs floats}}
    %new = transform.structured.winograd_conv2d %op {fmr = 0 : i32} : (!op) -> !op
    transform.yield
  }
}

// -----

// This is no matmul: it does not add to its output.
!op = !transform.any_op
func.func @f(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %out: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // expected-note @below {{when applied to this op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%out : tensor<2x2xf32>) {
  ^bb0(%x: f32, %y: f32, %acc: f32):
    %m = arith.mulf %x, %y : f32
    %v = arith.addf %m, %x : f32
    linalg.yield %v : f32
  } -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @below {{no named op has these loops and this body}}
    %new = transform.structured.specialize %op : (!op) -> !op
    transform.yield
  }
}

// -----

// The sum may be one of its own terms.
!op = !transform.any_op
func.func @f(%a: memref<8xf32>, %b: memref<8xf32>, %out: memref<f32>) {
  // expected-note @below {{attempted to apply to this op}}
  linalg.dot ins(%a, %b : memref<8xf32>, memref<8xf32>) outs(%out : memref<f32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.dot"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    // expected-error @below {{may overlap}}
    %new = transform.structured.promote %tiled#0 : (!op) -> !op
    transform.yield
  }
}

// -----

// The rows may have gaps between them.
!op = !transform.any_op
func.func @f(%a: memref<?x4xf32, strided<[?, 1]>>, %out: memref<?x4xf32>) {
  // expected-error @below {{is not known to be contiguous}}
  linalg.exp ins(%a : memref<?x4xf32, strided<[?, 1]>>) outs(%out : memref<?x4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %new = transform.structured.flatten_elementwise %op : (!op) -> !op
    transform.yield
  }
}
