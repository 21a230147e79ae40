func.func @whole_tiles(%a: tensor<4x6xf32>, %b: tensor<6x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<4x6xf32>, tensor<6x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

func.func @partial_tiles(%a: tensor<3x5xf64>, %b: tensor<5x2xf64>, %c: tensor<3x2xf64>) -> tensor<3x2xf64> {
  %0 = linalg.matmul ins(%a, %b : tensor<3x5xf64>, tensor<5x2xf64>) outs(%c : tensor<3x2xf64>) -> tensor<3x2xf64>
  return %0 : tensor<3x2xf64>
}
