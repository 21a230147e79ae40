// RUN: --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"

// The second product reads its accumulator as a factor too, so it needs a copy.
func.func @twice(%a: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %first = acme.matmul %a, %a into %c : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
  %second = acme.matmul %first, %a into %first : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
  return %second : tensor<2x2xf32>
}
