// RUN: --transform-interpreter --erase-schedule --verify-diagnostics --check-meaning --max-inputs=12 --split-input-file --mlir-print-local-scope

func.func @strided_slice_of_slice(%t: tensor<32x4xf32>, %i: index) -> tensor<3xf32> {
  %a = tensor.extract_slice %t[%i, 2] [8, 1] [3, 1] : tensor<32x4xf32> to tensor<8xf32>
  %b = tensor.extract_slice %a[1] [3] [2] : tensor<8xf32> to tensor<3xf32>
  return %b : tensor<3xf32>
}

func.func @insertion_that_only_adds_a_dimension(%t: tensor<3xf32>, %row: tensor<1x3xf32>, %all: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %a = tensor.insert_slice %t into %row[0, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<1x3xf32>
  %b = tensor.insert_slice %a into %all[2, 0] [1, 3] [1, 1] : tensor<1x3xf32> into tensor<5x3xf32>
  return %b : tensor<5x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @slice_of_expansion(%t: tensor<9xf32>) -> tensor<2xf32> {
  %e = tensor.empty() : tensor<1x9xf32>
  %a = tensor.insert_slice %t into %e[0, 0] [1, 9] [1, 1] : tensor<9xf32> into tensor<1x9xf32>
  %b = tensor.extract_slice %a[0, 4] [1, 2] [1, 1] : tensor<1x9xf32> to tensor<2xf32>
  return %b : tensor<2xf32>
}

func.func @expansion_of_slice(%t: tensor<3x3x9xf32>) -> tensor<1x5xf32> {
  %a = tensor.extract_slice %t[1, 2, 0] [1, 1, 5] [1, 1, 1] : tensor<3x3x9xf32> to tensor<5xf32>
  %e = tensor.empty() : tensor<1x5xf32>
  %b = tensor.insert_slice %a into %e[0, 0] [1, 5] [1, 1] : tensor<5xf32> into tensor<1x5xf32>
  return %b : tensor<1x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.tensor.drop_redundant_insert_slice_rank_expansion
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @unit_reshapes(%t: tensor<6x9xf32>, %n: index) -> tensor<6x9xf32> {
  %a = tensor.extract_slice %t[2, 0] [1, %n] [1, 1] : tensor<6x9xf32> to tensor<1x?xf32>
  %b = tensor.collapse_shape %a [[0, 1]] : tensor<1x?xf32> into tensor<?xf32>
  %c = math.exp %b : tensor<?xf32>
  %d = tensor.expand_shape %c [[0, 1]] output_shape [1, %n] : tensor<?xf32> into tensor<1x?xf32>
  %e = tensor.insert_slice %d into %t[3, 0] [1, %n] [1, 1] : tensor<1x?xf32> into tensor<6x9xf32>
  return %e : tensor<6x9xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.tensor.reassociative_reshape_folding
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @whole_rows_move_up(%t: tensor<7x3xf32>) -> (tensor<6xf32>, tensor<4xf32>) {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<7x3xf32> into tensor<21xf32>
  %rows = tensor.extract_slice %flat[9] [6] [1] : tensor<21xf32> to tensor<6xf32>
  %ragged = tensor.extract_slice %flat[9] [4] [1] : tensor<21xf32> to tensor<4xf32>
  return %rows, %ragged : tensor<6xf32>, tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.tensor.bubble_up_extract_slice
    } : !transform.any_op
    transform.yield
  }
}

// -----

// The second read stops at the end of the slice, so it keeps it.
func.func @transfers(%t: tensor<9x9xf32>, %i: index, %x: f32) -> (tensor<9x9xf32>, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %column = tensor.extract_slice %t[2, %i] [4, 1] [1, 1] : tensor<9x9xf32> to tensor<4xf32>
  %v = vector.transfer_read %column[%c0], %x {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
  %clipped = vector.transfer_read %column[%i], %x : tensor<4xf32>, vector<4xf32>
  %e = tensor.empty() : tensor<4xf32>
  %w = vector.transfer_write %v, %e[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<4xf32>
  %r = tensor.insert_slice %w into %t[%i, 1] [1, 4] [1, 1] : tensor<4xf32> into tensor<9x9xf32>
  return %r, %clipped : tensor<9x9xf32>, vector<4xf32>
}

func.func @masked(%t: tensor<9xf32>, %i: index, %x: f32, %m: vector<4xi1>) -> vector<4xf32> {
  %part = tensor.extract_slice %t[2] [6] [1] : tensor<9xf32> to tensor<6xf32>
  %v = vector.mask %m { vector.transfer_read %part[%i], %x {in_bounds = [true]} : tensor<6xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %v : vector<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %target {
      transform.apply_patterns.tensor.fold_tensor_subset_ops
    } : !transform.any_op
    transform.yield
  }
}
