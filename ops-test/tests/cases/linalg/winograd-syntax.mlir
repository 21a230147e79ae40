// RUN:

func.func @f(%filter: tensor<7x3x3x4xf32>, %image: tensor<1x4x4x4xf32>, %f: tensor<4x4x4x7xf32>,
             %i: tensor<4x4x1x1x1x4xf32>, %product: tensor<4x4x1x1x1x7xf32>, %out: tensor<1x2x2x7xf32>) {
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<7x3x3x4xf32>) outs(%f : tensor<4x4x4x7xf32>) -> tensor<4x4x4x7xf32>
  %1 = linalg.winograd_input_transform fmr(F_2_3) ins(%image : tensor<1x4x4x4xf32>) outs(%i : tensor<4x4x1x1x1x4xf32>) -> tensor<4x4x1x1x1x4xf32>
  %2 = linalg.winograd_output_transform fmr(F_2_3) ins(%product : tensor<4x4x1x1x1x7xf32>) outs(%out : tensor<1x2x2x7xf32>) -> tensor<1x2x2x7xf32>
  return
}
