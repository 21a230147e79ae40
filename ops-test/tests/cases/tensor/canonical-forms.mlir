// RUN: --canonicalize --check-meaning
func.func @pads_of_different_dimensions(%t: tensor<6x6xi32>, %i: index, %j: index) -> tensor<4x3xi32> {
  %zero = arith.constant 0 : i32
  %rows = tensor.extract_slice %t[%i, 0] [3, 6] [1, 1] : tensor<6x6xi32> to tensor<3x6xi32>
  %taller = tensor.pad %rows low[0, 0] high[1, 0] {
  ^bb0(%a: index, %b: index):
    tensor.yield %zero : i32
  } : tensor<3x6xi32> to tensor<4x6xi32>
  %columns = tensor.extract_slice %taller[0, %j] [4, 2] [1, 1] : tensor<4x6xi32> to tensor<4x2xi32>
  %wider = tensor.pad %columns low[0, 0] high[0, 1] {
  ^bb0(%a: index, %b: index):
    tensor.yield %zero : i32
  } : tensor<4x2xi32> to tensor<4x3xi32>
  return %wider : tensor<4x3xi32>
}

func.func @pads_merge_only_with_one_element(%t: tensor<?xi32>, %x: i32, %y: i32) -> (tensor<?xi32>, tensor<?xi32>) {
  %first = tensor.pad %t low[1] high[0] {
  ^bb0(%a: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  %same = tensor.pad %first low[1] high[2] {
  ^bb0(%a: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  %other = tensor.pad %first low[1] high[2] {
  ^bb0(%a: index):
    tensor.yield %y : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %same, %other : tensor<?xi32>, tensor<?xi32>
}

func.func @concat_shares_sizes(%a: tensor<2x?xi32>, %b: tensor<1x3xi32>) -> tensor<?x?xi32> {
  %joined = tensor.concat dim(0) %a, %b : (tensor<2x?xi32>, tensor<1x3xi32>) -> tensor<?x?xi32>
  return %joined : tensor<?x?xi32>
}

func.func @one_generated_element(%n: index, %i: index) -> index {
  %squares = tensor.generate %n {
  ^bb0(%k: index):
    %square = arith.muli %k, %k : index
    tensor.yield %square : index
  } : tensor<?xindex>
  %element = tensor.extract %squares[%i] : tensor<?xindex>
  return %element : index
}

func.func @reshapes_of_casts(%t: tensor<2x6xi32>) -> (tensor<?xi32>, tensor<?x?x?xi32>) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %any = tensor.cast %t : tensor<2x6xi32> to tensor<?x?xi32>
  %flat = tensor.collapse_shape %any [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %split = tensor.expand_shape %any [[0], [1, 2]] output_shape [%c2, %c2, %c3] : tensor<?x?xi32> into tensor<?x?x?xi32>
  return %flat, %split : tensor<?xi32>, tensor<?x?x?xi32>
}
