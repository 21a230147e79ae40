// RUN: --canonicalize --check-meaning
func.func @joined_fills(%x: i32, %a: tensor<2xi32>, %b: tensor<3xi32>) -> tensor<5xi32> {
  %first = linalg.fill ins(%x : i32) outs(%a : tensor<2xi32>) -> tensor<2xi32>
  %second = linalg.fill ins(%x : i32) outs(%b : tensor<3xi32>) -> tensor<3xi32>
  %joined = tensor.concat dim(0) %first, %second : (tensor<2xi32>, tensor<3xi32>) -> tensor<5xi32>
  return %joined : tensor<5xi32>
}

func.func @moved_fill(%x: i32, %a: tensor<2x3xi32>, %b: tensor<3x2xi32>, %c: tensor<2x3xi32>) -> (tensor<3x2xi32>, tensor<2x3xi32>, tensor<6xi32>) {
  %filled = linalg.fill ins(%x : i32) outs(%a : tensor<2x3xi32>) -> tensor<2x3xi32>
  %turned = linalg.transpose ins(%filled : tensor<2x3xi32>) outs(%b : tensor<3x2xi32>) permutation = [1, 0]
  %copied = linalg.copy ins(%filled : tensor<2x3xi32>) outs(%c : tensor<2x3xi32>) -> tensor<2x3xi32>
  %flat = tensor.collapse_shape %filled [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  return %turned, %copied, %flat : tensor<3x2xi32>, tensor<2x3xi32>, tensor<6xi32>
}

func.func @two_broadcasts(%row: tensor<2xi32>, %a: tensor<2x3xi32>, %b: tensor<4x2x3xi32>) -> tensor<4x2x3xi32> {
  %plane = linalg.broadcast ins(%row : tensor<2xi32>) outs(%a : tensor<2x3xi32>) dimensions = [1]
  %cube = linalg.broadcast ins(%plane : tensor<2x3xi32>) outs(%b : tensor<4x2x3xi32>) dimensions = [0]
  return %cube : tensor<4x2x3xi32>
}

func.func @tiles_that_divide(%t: tensor<4xi32>, %dest: tensor<2x2xi32>, %x: i32) -> tensor<2x2xi32> {
  %packed = linalg.pack %t padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %dest : tensor<4xi32> -> tensor<2x2xi32>
  return %packed : tensor<2x2xi32>
}
