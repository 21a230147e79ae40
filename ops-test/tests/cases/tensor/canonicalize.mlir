// RUN: --canonicalize

func.func @constant_sizes_become_static(%t: tensor<8x8xf32>, %x: f32) -> tensor<?x?xf32> {
  %c2 = arith.constant 2 : index
  %empty = tensor.empty(%c2) : tensor<?x8xf32>
  %loose = tensor.cast %t : tensor<8x8xf32> to tensor<?x?xf32>
  %part = tensor.extract_slice %loose[%c2, 0] [%c2, 4] [1, 1] : tensor<?x?xf32> to tensor<?x4xf32>
  %both = tensor.insert_slice %part into %empty[0, 4] [%c2, 4] [1, 1] : tensor<?x4xf32> into tensor<?x8xf32>
  %padded = tensor.pad %both low[%c2, 0] high[0, %c2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x8xf32> to tensor<?x?xf32>
  return %padded : tensor<?x?xf32>
}

func.func @slice_past_the_end_stays_dynamic(%t: tensor<8xf32>) -> tensor<?xf32> {
  %c9 = arith.constant 9 : index
  %part = tensor.extract_slice %t[0] [%c9] [1] : tensor<8xf32> to tensor<?xf32>
  return %part : tensor<?xf32>
}

func.func @cast_that_asserts_a_size_stays(%t: tensor<?x?xf32>) -> tensor<?x8xf32> {
  %0 = tensor.cast %t : tensor<?x?xf32> to tensor<4x?xf32>
  %1 = tensor.cast %0 : tensor<4x?xf32> to tensor<?x8xf32>
  return %1 : tensor<?x8xf32>
}

func.func @reads_see_writes(%t: tensor<?xf32>, %u: tensor<2xf32>, %i: index, %x: f32) -> (f32, tensor<2xf32>, index) {
  %c0 = arith.constant 0 : index
  %0 = tensor.insert %x into %t[%c0] : tensor<?xf32>
  %element = tensor.extract %0[%c0] : tensor<?xf32>
  %1 = tensor.insert_slice %u into %t[%i] [2] [1] : tensor<2xf32> into tensor<?xf32>
  %part = tensor.extract_slice %1[%i] [2] [1] : tensor<?xf32> to tensor<2xf32>
  %size = tensor.dim %1, %c0 : tensor<?xf32>
  return %element, %part, %size : f32, tensor<2xf32>, index
}

func.func @element_of_a_reshaped_constant() -> i32 {
  %c1 = arith.constant 1 : index
  %all = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %rows = tensor.expand_shape %all [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %five = tensor.extract %rows[%c1, %c1] : tensor<2x3xi32>
  return %five : i32
}

func.func @reshapes_merge(%t: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %0 = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
  return %1 : tensor<6x4xf32>
}

func.func @reshape_to_own_sizes(%t: tensor<?x?xf32>) -> (tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %d = tensor.dim %t, %c0 : tensor<?x?xf32>
  %e = tensor.dim %t, %c1 : tensor<?x?xf32>
  %s = tensor.from_elements %d, %e : tensor<2xindex>
  %r = tensor.reshape %t(%s) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @element_of_a_cast(%t: tensor<4xi32>) -> (index) {
  %c1 = arith.constant 1 : index
  %0 = arith.index_cast %t : tensor<4xi32> to tensor<4xindex>
  %1 = tensor.extract %0[%c1] : tensor<4xindex>
  return %1 : index
}
