// RUN: --transform-interpreter --erase-schedule --split-input-file --verify-diagnostics --mlir-print-local-scope

func.func @other_slice_is_disjoint(%t: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%whole = %t) -> tensor<8xf32> {
    %part = tensor.extract_slice %whole[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %other = tensor.extract_slice %whole[4] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %new = "work.update"(%part, %other) : (tensor<4xf32>, tensor<2xf32>) -> tensor<4xf32>
    %next = tensor.insert_slice %new into %whole[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  } {target}
  return %r : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %target : !transform.any_op
    transform.annotate %target "still_tracked" : !transform.any_op
    transform.yield
  }
}

// -----

func.func @other_slice_overlaps(%t: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%whole = %t) -> tensor<8xf32> {
    %part = tensor.extract_slice %whole[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %other = tensor.extract_slice %whole[3] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %new = "work.update"(%part, %other) : (tensor<4xf32>, tensor<2xf32>) -> tensor<4xf32>
    %next = tensor.insert_slice %new into %whole[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  } {target}
  return %r : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %target : !transform.any_op
    transform.annotate %target "still_tracked" : !transform.any_op
    transform.yield
  }
}

// -----

func.func @vector_in_bounds(%t: tensor<8xf32>, %n: index, %padding: f32) -> tensor<8xf32> {
  %c1 = arith.constant 1 : index
  %at = arith.constant 4 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%whole = %t) -> tensor<8xf32> {
    %part = vector.transfer_read %whole[%at], %padding : tensor<8xf32>, vector<4xf32>
    %new = "work.update"(%part) : (vector<4xf32>) -> vector<4xf32>
    %next = vector.transfer_write %new, %whole[%at] : vector<4xf32>, tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  } {target}
  return %r : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %target : !transform.any_op
    transform.annotate %target "still_tracked" : !transform.any_op
    transform.yield
  }
}

// -----

func.func @vector_hangs_over_the_end(%t: tensor<8xf32>, %n: index, %padding: f32) -> tensor<8xf32> {
  %c1 = arith.constant 1 : index
  %at = arith.constant 6 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%whole = %t) -> tensor<8xf32> {
    %part = vector.transfer_read %whole[%at], %padding : tensor<8xf32>, vector<4xf32>
    %new = "work.update"(%part) : (vector<4xf32>) -> vector<4xf32>
    %next = vector.transfer_write %new, %whole[%at] : vector<4xf32>, tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  } {target}
  return %r : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %target = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %target : !transform.any_op
    transform.annotate %target "still_tracked" : !transform.any_op
    transform.yield
  }
}
