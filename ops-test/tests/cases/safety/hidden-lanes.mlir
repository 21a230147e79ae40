// RUN: --transform-interpreter --erase-schedule --check-meaning --split-input-file

// The window reaches the padding, which must not be poison.
func.func @window(%arg0: tensor<4xi64>, %arg1: tensor<3xi64>, %arg2: tensor<2xi64>) -> tensor<2xi64> {
  %0 = linalg.conv_1d ins(%arg0, %arg1 : tensor<4xi64>, tensor<3xi64>) outs(%arg2 : tensor<2xi64>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_1d"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %padded, %pad, %copy = transform.structured.pad %0 pad_to_multiple_of [1, 2] {padding_dimensions = [0, 1], padding_values = [#ub.poison, 0, 0]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield 
  }
}

// -----

// Lanes that the outer mask turns off get the passthru.
func.func @f(%arg0: tensor<8xf32>, %arg1: vector<4xi1>, %arg2: vector<4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %cst = arith.constant dense<[0, 1, 2, 3]> : vector<4xindex>
  %cst_0 = arith.constant dense<true> : vector<4xi1>
  %0 = vector.mask %arg1 { vector.gather %arg0[%c0] [%cst], %cst_0, %arg2 : tensor<8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %0 {
      transform.apply_patterns.vector.lower_masked_transfers
    } : !transform.any_op
    transform.yield 
  }
}

// -----

// All lanes are one element.
func.func @f(%arg0: memref<4xf32>, %arg1: vector<4xf32>, %arg2: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [4], strides: [0] : memref<4xf32> to memref<4xf32, strided<[0]>>
  vector.transfer_write %arg1, %reinterpret_cast[%c0] {in_bounds = [true]} : vector<4xf32>, memref<4xf32, strided<[0]>>
  %0 = vector.transfer_read %reinterpret_cast[%c0], %arg2 {in_bounds = [true]} : memref<4xf32, strided<[0]>>, vector<4xf32>
  return %0 : vector<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.memref.erase_dead_alloc_and_stores %0 : (!transform.any_op) -> ()
    transform.yield 
  }
}

// -----

// Where the loop is empty, element 0 need not exist.
#map = affine_map<(d0) -> (0)>
#map1 = affine_map<(d0) -> (d0)>
func.func private @f(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel"]} ins(%arg0 : tensor<?xf32>) outs(%arg1 : tensor<?xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @main() {
  %cst = arith.constant dense<> : tensor<0xf32>
  %cast = tensor.cast %cst : tensor<0xf32> to tensor<?xf32>
  %0 = call @f(%cast, %cast) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match ops{["linalg.generic"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %1 vector_sizes [4] : !transform.any_op
    transform.yield 
  }
}

// -----

// The position of a scalable part scales with it.
func.func @rows(%rows: vector<2x[2]xf32>) -> vector<[4]xf32> {
  %flat = vector.shape_cast %rows : vector<2x[2]xf32> to vector<[4]xf32>
  return %flat : vector<[4]xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_shape_cast
    } : !transform.any_op
    transform.yield
  }
}
