// RUN: --canonicalize

func.func @stays_in_the_registers(%a: !acme.tile<2x2xf32>) -> !acme.tile<2x2xf32> {
  %0 = acme.store %a : <2x2xf32>
  %1 = acme.load %0 : <2x2xf32>
  return %1 : !acme.tile<2x2xf32>
}

func.func @stays_outside(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = acme.load %a : <2x2xf32>
  %1 = acme.store %0 : <2x2xf32>
  return %1 : tensor<2x2xf32>
}

func.func @no_terms(%a: tensor<2x0xf32>, %b: tensor<0x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = acme.matmul %a, %b into %c : tensor<2x0xf32>, tensor<0x2xf32>, tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
