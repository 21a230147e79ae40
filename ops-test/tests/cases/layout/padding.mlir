// RUN: --split-input-file --transform-interpreter --erase-schedule --canonicalize --cse --mlir-print-local-scope --check-meaning

// The last tile of a sum is padded with zeros.
!op = !transform.any_op
func.func @f(%a: tensor<4x10xf32>, %b: tensor<10x4xf32>, %out: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x10xf32>, tensor<10x4xf32>) outs(%out : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled:2 = transform.structured.tile_using_for %op tile_sizes [0, 0, 4] : (!op) -> (!op, !op)
    %padded:3 = transform.structured.pad %tiled#0 {padding_dimensions = [2], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// Zero would win a maximum of negative numbers, so the least number takes its place.
!op = !transform.any_op
func.func @f(%a: tensor<2x3xi8>, %out: tensor<2xi8>) -> tensor<2xi8> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x3xi8>) outs(%out : tensor<2xi8>) {
  ^bb0(%x: i8, %acc: i8):
    %v = arith.maxsi %acc, %x : i8
    linalg.yield %v : i8
  } -> tensor<2xi8>
  return %r : tensor<2xi8>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1], copy_back_op = "none", padding_values = [0 : i8]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// Under `ninf` that is the least finite number.
!op = !transform.any_op
func.func @f(%a: tensor<2x3xf16>, %out: tensor<2xf16>) -> tensor<2xf16> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x3xf16>) outs(%out : tensor<2xf16>) {
  ^bb0(%x: f16, %acc: f16):
    %v = arith.maximumf %acc, %x fastmath<ninf> : f16
    linalg.yield %v : f16
  } -> tensor<2xf16>
  return %r : tensor<2xf16>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A divisor is padded with one.
!op = !transform.any_op
func.func @f(%a: tensor<3xi32>, %b: tensor<3xi32>, %out: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.div ins(%a, %b : tensor<3xi32>, tensor<3xi32>) outs(%out : tensor<3xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.div"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// No padding is neutral for Horner's rule, so the added iterations are skipped.
!op = !transform.any_op
func.func @f(%a: tensor<2x3xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<2x3xi32>) outs(%out : tensor<2xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %d = arith.addi %acc, %acc : i32
    %v = arith.addi %d, %x : i32
    linalg.yield %v : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A body that may trap does not run at all in them.
!op = !transform.any_op
func.func @f(%a: tensor<3xi32>, %out: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<3xi32>) outs(%out : tensor<3xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %i = linalg.index 0 : index
    %w = arith.index_cast %i : index to i32
    %three = arith.constant 3 : i32
    %left = arith.subi %three, %w : i32
    %v = arith.divui %x, %left : i32
    linalg.yield %v : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// The image grows as far as the windows reach: 10, where its own size rounds up to 8.
!op = !transform.any_op
func.func @f(%a: tensor<8xf32>, %b: tensor<3xf32>, %out: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.conv_1d ins(%a, %b : tensor<8xf32>, tensor<3xf32>) outs(%out : tensor<6xf32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A dynamic loop is rounded up as it is.
!op = !transform.any_op
func.func @f(%a: tensor<?xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.exp ins(%a : tensor<?xf32>) outs(%out : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %new:2 = transform.structured.pad_tiling_interface %op to padding_sizes [8] pad_to_multiple_of {padding_values = [#ub.poison, #ub.poison]} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// It is never cut to its size.
!op = !transform.any_op
func.func @f(%a: tensor<?xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.exp ins(%a : tensor<?xf32>) outs(%out : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %new:2 = transform.structured.pad_tiling_interface %op to padding_sizes [8] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Each tile of the first input is padded once, and not for each tile of the second.
!op = !transform.any_op
func.func @f(%a: tensor<6x3xf32>, %b: tensor<3x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<6x3xf32>, tensor<3x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [4, 4] : (!op) -> (!op, !op, !op)
    %padded:3 = transform.structured.pad %tiled#0 {padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded#0[0] : (!op) -> !op
    %new = transform.structured.hoist_pad %pad by 2 loops, transpose by [1, 0] : (!op) -> !op
    transform.yield
  }
}

// -----

// The accumulator stays padded throughout the sum.
!op = !transform.any_op
func.func @f(%a: tensor<6x8xf32>, %b: tensor<8x4xf32>, %out: tensor<6x4xf32>) -> tensor<6x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<6x8xf32>, tensor<8x4xf32>) outs(%out : tensor<6x4xf32>) -> tensor<6x4xf32>
  return %r : tensor<6x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [4, 0, 4] : (!op) -> (!op, !op, !op)
    %padded:3 = transform.structured.pad %tiled#0 {padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded#0[2] : (!op) -> !op
    transform.apply_licm to %tiled#2 : !op
    %new = transform.structured.hoist_pad %pad by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----

// A pad is a fill and an insertion.
!op = !transform.any_op
func.func @f(%a: tensor<?xf32>, %x: f32, %n: index) -> tensor<?xf32> {
  %r = tensor.pad %a low[1] high[%n] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op { transform.apply_patterns.linalg.decompose_pad } : !op
    transform.yield
  }
}
