// RUN:
func.func @every_op(%t: tensor<6x?xf32>, %n: index, %x: f32, %at: tensor<3x1xi32>, %shape: tensor<1xindex>) {
  %0 = tensor.empty(%n) : tensor<?x2xf32>
  %1 = tensor.cast %t : tensor<6x?xf32> to tensor<*xf32>
  %2 = tensor.bitcast %t : tensor<6x?xf32> to tensor<6x?xui32>
  %3 = tensor.concat dim(0) %t, %0 : (tensor<6x?xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %4 = tensor.dim {note} %1, %n : tensor<*xf32>
  %5 = tensor.rank %1 : tensor<*xf32>
  %6 = tensor.extract %t[%n, %n] : tensor<6x?xf32>
  %7 = tensor.insert %x into %t[%n, %n] : tensor<6x?xf32>
  %8 = tensor.from_elements %x, %6 : tensor<2x1xf32>
  %9 = tensor.splat %x[%n] : tensor<?xf32>
  %10 = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex>
  %11 = tensor.extract_slice %t[2, %n] [1, %n] [1, 2] : tensor<6x?xf32> to tensor<?xf32>
  %12 = tensor.insert_slice %11 into %t[5, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<6x?xf32>
  %13 = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 3, %n] : tensor<6x?xf32> into tensor<2x3x?xf32>
  %14 = tensor.collapse_shape %13 [[0], [1, 2]] : tensor<2x3x?xf32> into tensor<2x?xf32>
  %15 = tensor.reshape %t(%shape) : (tensor<6x?xf32>, tensor<1xindex>) -> tensor<?xf32>
  %16 = tensor.pad %t nofold low[1, %n] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<6x?xf32> to tensor<9x?xf32>
  %17 = tensor.gather %t[%at] gather_dims([0]) : (tensor<6x?xf32>, tensor<3x1xi32>) -> tensor<3x?xf32>
  %18 = tensor.scatter %17 into %t[%at] scatter_dims([0]) unique
      : (tensor<3x?xf32>, tensor<6x?xf32>, tensor<3x1xi32>) -> tensor<6x?xf32>
  return
}
