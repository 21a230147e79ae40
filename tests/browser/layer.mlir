func.func @layer(%input: tensor<64x128xf32>, %weights: tensor<128x32xf32>, %bias: tensor<64x32xf32>) -> tensor<64x32xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<64x32xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<64x32xf32>) -> tensor<64x32xf32>
  %product = linalg.matmul ins(%input, %weights : tensor<64x128xf32>, tensor<128x32xf32>) outs(%zeros : tensor<64x32xf32>) -> tensor<64x32xf32>
  %sum = linalg.add ins(%product, %bias : tensor<64x32xf32>, tensor<64x32xf32>) outs(%empty : tensor<64x32xf32>) -> tensor<64x32xf32>
  return %sum : tensor<64x32xf32>
}
