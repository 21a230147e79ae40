// RUN: --resolve-shaped-type-result-dims --check-meaning

// Each query gets the size that it asked for, also where another one's rewrite answers it.
func.func @chain(%x0: tensor<?x?xf32>, %turned: tensor<?x?xf32>) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x1 = linalg.exp ins(%x0 : tensor<?x?xf32>) outs(%x0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  %rows1 = tensor.dim %x1, %c0 : tensor<?x?xf32>
  %columns1 = tensor.dim %x1, %c1 : tensor<?x?xf32>
  %x2 = linalg.transpose ins(%x1 : tensor<?x?xf32>) outs(%turned : tensor<?x?xf32>) permutation = [1, 0]
  %rows2 = tensor.dim %x2, %c0 : tensor<?x?xf32>
  %x3 = linalg.exp ins(%x2 : tensor<?x?xf32>) outs(%turned : tensor<?x?xf32>) -> tensor<?x?xf32>
  %rows3 = tensor.dim %x3, %c0 : tensor<?x?xf32>
  return %rows1, %columns1, %rows2, %rows3 : index, index, index, index
}
